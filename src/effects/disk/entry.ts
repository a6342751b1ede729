import type { Origin } from '../../model/origin';

/** A file's bytes, loaded only when somebody needs them. */
export type Content =
  | { from: 'bytes'; bytes: Uint8Array }
  /** The bytes that this path holds on the real disk now. */
  | { from: 'disk'; path: string }
  | { from: 'git'; blob: string; load(): Promise<Uint8Array | undefined> }
  /** `keeps` is the earlier content, where the change adds to it or edits it in place rather than replacing it. */
  | { from: 'unknown'; keeps?: Content };

export type Entry =
  | { type: 'file'; executable: boolean; content: Content; origins: readonly Origin[] }
  | { type: 'symlink'; target: string }
  | { type: 'directory' }
  | { type: 'special' };
