import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { blobId, digest } from '../../model/digest';
import { excerpt } from '../../model/text';
import { attempt, statOf } from '../../workspace/disk';
import type { Layer } from './view';

/** What is at a path. Unlike a delta's states, it knows folders, all permissions and a file's time. */
const RehearsedPath = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('file'), blob: z.string(), permissions: z.int(), modified: z.number() }),
  z.strictObject({ type: z.literal('symlink'), target: z.string() }),
  z.strictObject({ type: z.literal('directory'), permissions: z.int() }),
]);
export type RehearsedPath = z.infer<typeof RehearsedPath>;

/** The change of one path. In a list of steps, a folder comes before all that is in it. */
export const PathChange = z.strictObject({
  path: z.string(),
  before: RehearsedPath.nullable(),
  after: RehearsedPath.nullable(),
});
export type PathChange = z.infer<typeof PathChange>;

/** A path that a command looked at, and how it stood. */
export const PathStamp = z.strictObject({ path: z.string(), listed: z.boolean(), stamp: z.string() });
export type PathStamp = z.infer<typeof PathStamp>;

/** It follows no link in the last part of the path. `keep` is given a file's bytes, and returns their id. */
export function stateAt(file: string, keep: (bytes: Buffer) => string = blobId): RehearsedPath | null {
  const stat = statOf(file);
  if (!stat) return null;
  const permissions = stat.mode & 0o7777;
  if (stat.isSymbolicLink()) return { type: 'symlink', target: fs.readlinkSync(file) };
  if (stat.isDirectory()) return { type: 'directory', permissions };
  if (!stat.isFile()) throw new Error(`${path.basename(file)} is a pipe, a socket or a device`);
  return { type: 'file', blob: keep(fs.readFileSync(file)), permissions, modified: stat.mtimeMs };
}

/** All of it but a file's time. */
export function withoutTime(state: RehearsedPath | null): string {
  return JSON.stringify(state, ['type', 'blob', 'target', 'permissions']);
}

export function sameState(one: RehearsedPath | null, other: RehearsedPath | null): boolean {
  return withoutTime(one) === withoutTime(other);
}

/** Of a folder that was not listed, only its being there matters. */
export function stampAt(file: string, listed: boolean): string {
  const stat = statOf(file);
  if (!stat) return 'missing';
  if (!stat.isDirectory()) return [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join();
  return listed ? digest(attempt(() => fs.readdirSync(file).sort()) ?? null) : 'folder';
}

export function firstBroken(premises: readonly PathStamp[]): PathStamp | undefined {
  return premises.find(({ path: file, listed, stamp }) => stampAt(file, listed) !== stamp);
}

const MOST_STEPS = 5000;
const LARGEST_FILE = 16 * 1024 * 1024;

/** How the overlays differ from the real disk. It throws, with words that fit after "it", if that is too much to keep. */
export class Changes {
  readonly steps: PathChange[] = [];
  /** The bytes of every file in the steps, old and new, by id. */
  readonly contents = new Map<string, Uint8Array>();
  /** Why the steps may not have the command's very effect. Each completes a sentence that starts with "it". */
  readonly obstacles = new Set<string>();

  constructor(
    layers: readonly Layer[],
    root: string,
    private bytesLeft: number,
  ) {
    for (const { folder, upper, merged } of layers) this.compare(folder, root + merged, root + upper, true);
  }

  /**
   * Only what is in the upper folder can be new. Whether a name is gone is asked of the merged one, which knows of deletions
   * and of replaced folders. Nothing is looked up below a link: `merged` is left out there, or `existed` is false.
   */
  private compare(file: string, merged: string | undefined, upper: string, existed: boolean): void {
    if (file.includes('\uFFFD')) throw new Error('changed a file whose name is not text');
    const before = existed ? this.state(file, file) : null;
    const after = merged ? this.state(merged, file) : null;
    const touched = before?.type === 'file' && after?.type === 'file' && before.modified !== after.modified;
    if ((touched || !sameState(before, after)) && this.steps.push({ path: file, before, after }) > MOST_STEPS)
      throw new Error('changed too many files');

    const old = new Set(before?.type === 'directory' ? fs.readdirSync(file) : []);
    const now = new Set(merged && after?.type === 'directory' ? fs.readdirSync(merged) : []);
    const written = new Set(now.size > 0 ? fs.readdirSync(upper) : []);
    for (const name of [...new Set([...old, ...written])].sort()) {
      const inner = merged && now.has(name) ? path.join(merged, name) : undefined;
      if (!inner || written.has(name))
        this.compare(path.join(file, name), inner, path.join(upper, name), old.has(name));
    }
  }

  private state(source: string, file: string): RehearsedPath | null {
    const stat = statOf(source);
    if (stat?.isFile()) {
      this.bytesLeft -= stat.size;
      if (stat.size > LARGEST_FILE || this.bytesLeft < 0) throw new Error('changed too much to keep');
      if (stat.nlink > 1) this.obstacles.add(`changed ${excerpt(file)}, which has a second name`);
      if (stat.uid !== process.getuid?.()) this.obstacles.add(`changed ${excerpt(file)}, which is another user's`);
    } else if (stat && !stat.isDirectory() && !stat.isSymbolicLink())
      throw new Error('made or removed a pipe or a socket');
    return stateAt(source, (bytes) => {
      const blob = blobId(bytes);
      this.contents.set(blob, bytes);
      return blob;
    });
  }
}
