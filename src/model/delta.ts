import * as z from 'zod';

export const FileState = z.strictObject({
  /** Git's id of the bytes on disk. Null only in a delta that is not exact. */
  blob: z.string().nullable(),
  /** `040000` stands for a whole folder, in a delta that is not exact because the folder is too large to list. */
  mode: z.enum(['100644', '100755', '120000', '040000']),
  /** Only as seen on the disk, and only where they are neither 644 nor 755. */
  permissions: z.int().optional(),
});
export type FileState = z.infer<typeof FileState>;

/**
 * Who made a change that was seen after an action, where it is not the action's own work: a `build`, which would make it
 * again, or someone `unknown`, who may be the user.
 */
const writer = z.enum(['build', 'unknown']).optional();

/** A rename is two changes. The path is absolute. */
export const FileChange = z.strictObject({
  path: z.string(),
  before: FileState.nullable(),
  after: FileState.nullable(),
  writer,
  /** It counts as the action's, since the code that ran writes this file. A person may have saved it too. */
  presumed: z.literal(true).optional(),
});
export type FileChange = z.infer<typeof FileChange>;

/**
 * A folder's permissions, or null where it is not there. With `movedTo` it was renamed after its files had changed.
 * A file that is too large to keep is recorded so too.
 */
export const FolderChange = z.strictObject({
  path: z.string(),
  before: z.int().nullable(),
  after: z.int().nullable(),
  movedTo: z.string().optional(),
  writer,
});
export type FolderChange = z.infer<typeof FolderChange>;

/**
 * `after` is `{tree}` for a commit that does not exist yet. `HEAD` holds an id, or `ref: refs/heads/NAME`.
 *
 * Among observed changes, each stash counts as a ref, `stash ID`, so that one from the middle of the list can come back.
 * So does each path where the index differs from HEAD: `staged PATH` holds "MODE ID", or `CONFLICT`.
 */
export const RefChange = z.strictObject({
  repository: z.string(),
  name: z.string(),
  before: z.string().nullable(),
  after: z.union([z.string(), z.strictObject({ tree: z.string() })]).nullable(),
  writer,
});
export type RefChange = z.infer<typeof RefChange>;

export const STASH = 'stash ';
export const STAGED = 'staged ';
export const CONFLICT = 'conflict';
export const isStash = (name: string) => name.startsWith(STASH);
export const isStaged = (name: string) => name.startsWith(STAGED);
export const followsRemote = (name: string) => name.startsWith('refs/remotes/');

/** A change of files and refs. It is exact, or `gaps` says why not. */
export const Delta = z.strictObject({
  exact: z.boolean(),
  gaps: z.array(z.string()),
  files: z.array(FileChange),
  refs: z.array(RefChange),
  /** Only among observed changes. */
  folders: z.array(FolderChange).optional(),
});
export type Delta = z.infer<typeof Delta>;

export type DeltaPart = FileChange | FolderChange | RefChange;

export const nameOf = (part: DeltaPart): string => ('path' in part ? part.path : part.name);

/** Undo does not change a remote, and takes stashes back one by one. */
export const isUndoable = ({ name }: RefChange) => !followsRemote(name) && name !== 'refs/stash';

/** All that undo could take back. */
export function partsOf({ files, folders = [], refs }: Delta): DeltaPart[] {
  return [...files, ...folders, ...refs.filter(isUndoable)];
}

/** The same, but for permissions that git does not keep. */
export function sameContent(one: FileState | null, other: FileState | null): boolean {
  return one?.blob === other?.blob && one?.mode === other?.mode;
}

/** One step of an action on the disk. It shows what a delta leaves out: folders, permissions and passing states. */
export interface DiskWrite {
  path: string;
  /** A `folder` stands for all that is in it. `output` is a file that a program fills bit by bit. */
  kind: 'file' | 'output' | 'folder' | 'permissions';
}
