import type { Repository } from './repository';

export type DiskEntry =
  | { type: 'file'; size: number; executable: boolean; hardLinked?: true }
  | { type: 'symlink'; target: string }
  | { type: 'directory' }
  /** A device, socket or pipe. Never read. */
  | { type: 'special' };

/** The places that decide what a path means. All are absolute, with links resolved. */
export interface Places {
  /** The top of the repository that the session started in, or its first folder where there is none. */
  root: string;
  home: string;
  temp: readonly string[];
  writHome: string;
  platform: NodeJS.Platform;
}

/** The disk, read-only. It is all that the effect adapters see of the machine, and lives for one action. */
export interface Workspace extends Places {
  /** The variables that Writ was started with, which as a rule are those of the user's shell. */
  environment?: Readonly<Record<string, string | undefined>>;
  /** Does not follow a link in the last part of the path. */
  entry(path: string): DiskEntry | undefined;
  /** Nothing where the file is missing, unreadable or too large. */
  read(path: string): Uint8Array | undefined;
  list(directory: string): string[];
  /** While this stays the same, so do a folder's names or a file's bytes. Nothing where that cannot be told. */
  stamp?(file: string): string | undefined;
  /** On Windows, the path that a mapped drive or a short name such as PROGRA~1 stands for. */
  unaliased?(path: string): string;
  /** Whether the user may change this file or folder, which exists. Left out, they may change all. */
  writable?(path: string): boolean;
  /** Whether a snapshot has room for these files and folders together. Left out, it has. */
  canKeep?(paths: readonly string[]): Promise<boolean>;
  /** The repository whose work tree holds this folder. */
  repository(directory: string): Promise<Repository | undefined>;
}

export function readText(workspace: Workspace, file: string): string | undefined {
  const bytes = workspace.read(file);
  return bytes && new TextDecoder().decode(bytes);
}
