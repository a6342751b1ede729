import fs from 'node:fs';
import path from 'node:path';
import { blobId } from '../../model/digest';
import { excerpt } from '../../model/text';
import { statOf } from '../../workspace/snapshots/files';
import { type Node, nodeAt, type Step, sameNode } from './nodes';
import type { Layer } from './view';

const MOST_STEPS = 5000;
const LARGEST_FILE = 16 * 1024 * 1024;

/** How the overlays differ from the real disk. It throws, with words that fit after "it", if that is too much to keep. */
export class Changes {
  readonly steps: Step[] = [];
  /** The bytes of every file in the steps, old and new, by id. */
  readonly contents = new Map<string, Uint8Array>();
  /** Why the steps may not have the command's very effect. Each fits after "it". */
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
    const before = existed ? this.node(file, file) : null;
    const after = merged ? this.node(merged, file) : null;
    const touched = before?.type === 'file' && after?.type === 'file' && before.modified !== after.modified;
    if ((touched || !sameNode(before, after)) && this.steps.push({ path: file, before, after }) > MOST_STEPS)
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

  private node(source: string, file: string): Node | null {
    const stat = statOf(source);
    if (stat?.isFile()) {
      this.bytesLeft -= stat.size;
      if (stat.size > LARGEST_FILE || this.bytesLeft < 0) throw new Error('changed too much to keep');
      if (stat.nlink > 1) this.obstacles.add(`changed ${excerpt(file)}, which has a second name`);
      if (stat.uid !== process.getuid?.()) this.obstacles.add(`changed ${excerpt(file)}, which is another user's`);
    } else if (stat && !stat.isDirectory() && !stat.isSymbolicLink())
      throw new Error('made or removed a pipe or a socket');
    return nodeAt(source, (bytes) => {
      const blob = blobId(bytes);
      this.contents.set(blob, bytes);
      return blob;
    });
  }
}
