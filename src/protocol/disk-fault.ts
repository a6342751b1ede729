const FULL = "the disk that holds Writ's records is full, and the user must free some space";

const FAULTS = new Map([
  ['ENOSPC', FULL],
  ['EDQUOT', FULL],
  ['EROFS', "the disk that holds Writ's records is read-only, and the user must make it writable"],
]);

/** The cause and its remedy, if the error is one that only the user can mend. */
export function diskFaultOf(error: unknown): string | undefined {
  return FAULTS.get((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
