import fs from 'node:fs';
import path from 'node:path';
import { blobId } from '../../src/model/digest';

/** Every file and link below a folder, `.git` aside, as a delta states it. */
export function treeOf(folder, tree = {}) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isSymbolicLink()) tree[file] = { blob: blobId(fs.readlinkSync(file, 'buffer')), mode: '120000' };
    else if (entry.isFile())
      tree[file] = { blob: blobId(fs.readFileSync(file)), mode: fs.statSync(file).mode & 0o100 ? '100755' : '100644' };
    else if (entry.isDirectory() && entry.name !== '.git') treeOf(file, tree);
  }
  return tree;
}

/** The `files` of the delta between two trees. */
export function changesBetween(before, after) {
  return Object.keys({ ...before, ...after })
    .sort()
    .map((file) => ({ path: file, before: before[file] ?? null, after: after[file] ?? null }))
    .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after));
}
