// Writ runs no filter, so git takes an LFS file that was only touched for a changed one: the index holds its pointer.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { blobId } from '../../model/digest';
import type { IndexEntry, Repository, StatusEntry } from '../../model/repository';
import { encodeNames } from '../names';

/** The status, in which those of the `filtered` files that are what the index points to count as the index's. */
export async function withLfsFiles(
  root: string,
  status: readonly StatusEntry[],
  index: ReadonlyMap<string, IndexEntry>,
  filtered: ReadonlySet<string>,
): Promise<StatusEntry[]> {
  const entries: StatusEntry[] = [];
  for (const entry of status) {
    const staged = filtered.has(entry.path) ? index.get(entry.path) : undefined;
    if (!staged || staged.flag || !(await isPointedTo(path.join(root, entry.path), staged))) entries.push(entry);
    else if (entry.committed?.id !== staged.id || entry.committed.mode !== staged.mode)
      entries.push({ ...entry, unstaged: false });
  }
  return entries;
}

/** Where the content lies that these bytes point to, if they are a pointer. */
export function lfsObjectOf(bytes: Buffer, { commonFolder }: Repository): string | undefined {
  const id = /^version https:\/\/git-lfs\S+\noid sha256:([0-9a-f]{64})\n/.exec(bytes.toString('latin1', 0, 200))?.[1];
  return id && path.join(commonFolder, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
}

async function isPointedTo(file: string, { id }: IndexEntry): Promise<boolean> {
  const name = encodeNames(file);
  const stat = fs.lstatSync(name, { throwIfNoEntry: false });
  if (!stat?.isFile()) return false;
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(name)) hash.update(chunk);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${hash.digest('hex')}\nsize ${stat.size}\n`;
  return blobId(Buffer.from(pointer)) === id;
}
