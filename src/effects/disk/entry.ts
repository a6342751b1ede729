import type { Origin } from '../../model/origin';

/** A file's bytes, loaded only when somebody needs them. */
export type Content =
  /** `keeps` is the earlier content, where the change edits it in place rather than replacing it. */
  | { from: 'bytes'; bytes: Uint8Array; keeps?: Content }
  /** The bytes that this path holds on the real disk now. */
  | { from: 'disk'; path: string }
  | { from: 'git'; blob: string; load(): Promise<Uint8Array | undefined> }
  /** An archive `holds` the contents that can be taken out of it again. */
  | { from: 'unknown'; keeps?: Content; holds?: readonly Content[] };

export interface FileEntry {
  type: 'file';
  executable: boolean;
  content: Content;
  origins: readonly Origin[];
}

export type Entry = FileEntry | { type: 'symlink'; target: string } | { type: 'directory' } | { type: 'special' };

/** A file that a step makes, or may have made, with bytes that Writ does not see. */
export const UNSEEN_FILE: Entry = { type: 'file', executable: false, content: { from: 'unknown' }, origins: [] };
