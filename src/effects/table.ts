/** Spreads keys that list several names, separated by white space. */
export function table<Entry>(entries: Readonly<Record<string, Entry>>): Map<string, Entry> {
  return new Map(
    Object.entries(entries).flatMap(([names, entry]) => names.split(/\s+/).map((name) => [name, entry] as const)),
  );
}
