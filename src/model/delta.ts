import * as z from 'zod';

export const FileState = z.strictObject({
  /** Git's id of the bytes on disk. Null only in a delta that is not exact. */
  blob: z.string().nullable(),
  /** `040000` stands for a whole folder, in a delta that is not exact because the folder is too large to list. */
  mode: z.enum(['100644', '100755', '120000', '040000']),
});
export type FileState = z.infer<typeof FileState>;

/** A rename is two changes. The path is absolute. */
export const FileChange = z.strictObject({
  path: z.string(),
  before: FileState.nullable(),
  after: FileState.nullable(),
});
export type FileChange = z.infer<typeof FileChange>;

/** `after` is `{tree}` for a commit that does not exist yet. `HEAD` holds an id, or `ref: refs/heads/NAME`. */
export const RefChange = z.strictObject({
  repository: z.string(),
  name: z.string(),
  before: z.string().nullable(),
  after: z.union([z.string(), z.strictObject({ tree: z.string() })]).nullable(),
});
export type RefChange = z.infer<typeof RefChange>;

/** A change of files and refs. It is exact, or `gaps` says why not. */
export const Delta = z.strictObject({
  exact: z.boolean(),
  gaps: z.array(z.string()),
  files: z.array(FileChange),
  refs: z.array(RefChange),
});
export type Delta = z.infer<typeof Delta>;
