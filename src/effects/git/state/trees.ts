import { createHash } from 'node:crypto';
import { foldersOf, parentOf } from '../../../model/git-names';
import { PatchedMap } from '../../../model/patched-map';
import type { IndexEntry, Tree, TreeEntry } from '../../../model/repository';
import { giveWay, mapInTurns } from '../../../model/turns';

export const EMPTY_TREE: Tree = new Map();

export function same(one: TreeEntry | undefined, other: TreeEntry | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

/** Git is told not to look at the file, so it neither stages nor stashes its edits. */
export function isHidden(entry: IndexEntry | undefined): boolean {
  return entry?.flag === 'assume-unchanged' || entry?.flag === 'skip-worktree';
}

/** The paths at which two trees differ. */
export function differing(one: Tree, other: Tree): string[] {
  if (one === other) return [];
  const [left, right] = [new PatchedMap(one), new PatchedMap(other)];
  if (left.base === right.base) {
    const patched = new Set([...left.changes.keys(), ...right.changes.keys()]);
    const names = [...patched].filter((name) => !same(one.get(name), other.get(name))).sort();
    return [...names.filter((name) => one.has(name)), ...names.filter((name) => !one.has(name))];
  }
  const changed = [...one].filter(([name, entry]) => !same(entry, other.get(name))).map(([name]) => name);
  return changed.concat([...other.keys()].filter((name) => !one.has(name)));
}

/** A copy of `tree` in which these paths are as `source` has them. */
export function overlaid(tree: Tree, source: Tree, names: Iterable<string>): Tree {
  return new PatchedMap(
    tree,
    [...names].map((name) => [name, source.get(name)]),
  );
}

export function foldersIn(tree: Tree): Set<string> {
  const parents = new Set<string>();
  for (const name of tree.keys()) parents.add(parentOf(name));
  return new Set([...parents].flatMap((folder) => [...foldersOf(folder), folder]));
}

/** The id that `git write-tree` would print. The files in a folder whose id is `known` are not looked at. */
export async function treeId(tree: Tree, known: ReadonlyMap<string, string> = new Map()): Promise<string> {
  const rows = new Map<string, FolderRow>();
  let passed: string | undefined;
  await mapInTurns(tree, ([name, entry]) => {
    if (passed && name.startsWith(passed)) return;
    const folder = foldersOf(name).find((each) => known.has(each));
    passed = folder && `${folder}/`;
    rows.set(folder ?? name, folder ? { id: known.get(folder) ?? '', mode: FOLDER } : entry);
  });
  return folderId([...rows]);
}

const FOLDER = '40000';
type FolderRow = TreeEntry | { id: string; mode: typeof FOLDER };

async function folderId(files: [name: string, entry: FolderRow][]): Promise<string> {
  await giveWay();
  const rows: { order: Buffer; bytes: Buffer }[] = [];
  const add = (mode: string, name: string, id: string) =>
    rows.push({
      order: Buffer.from(mode === FOLDER ? `${name}/` : name),
      bytes: Buffer.concat([Buffer.from(`${mode} ${name}\0`), Buffer.from(id, 'hex')]),
    });
  const folders = new Map<string, typeof files>();
  for (const [name, entry] of files) {
    const slash = name.indexOf('/');
    if (slash < 0) add(entry.mode, name, entry.id);
    else if (!folders.get(name.slice(0, slash))?.push([name.slice(slash + 1), entry]))
      folders.set(name.slice(0, slash), [[name.slice(slash + 1), entry]]);
  }
  for (const [name, inner] of folders) add(FOLDER, name, await folderId(inner));
  const body = Buffer.concat(rows.sort((one, other) => one.order.compare(other.order)).map((row) => row.bytes));
  return createHash('sha1').update(`tree ${body.length}\0`).update(body).digest('hex');
}

export interface TreeMerge {
  /** It holds our side of each contested path. */
  tree: Tree;
  /** The paths that git would have to merge line by line, or where a rename could change the result. */
  contested: string[];
}

/** Merges whole files: where only one side changed a file, that side wins. */
export function mergeTrees(base: Tree, ours: Tree, theirs: Tree): TreeMerge {
  const [ourChanges, theirChanges] = [differing(base, ours), differing(base, theirs)];
  const changedByUs = new Set(ourChanges);
  const contested = theirChanges.filter(
    // A file that both deleted may have been renamed by one of them.
    (name) => changedByUs.has(name) && !(theirs.has(name) && same(ours.get(name), theirs.get(name))),
  );
  const baseFolders = foldersIn(base);
  const displaced = (changes: string[], side: Tree, other: Tree) => {
    const added = changes.filter((name) => side.has(name) && !base.has(name));
    const folders = added.length > 0 ? foldersIn(other) : baseFolders;
    const isGone = (folder: string) => folder !== '' && baseFolders.has(folder) && !folders.has(folder);
    return added.filter(
      (name) =>
        (folders.has(name) && ourChanges.length > 0) ||
        foldersOf(name).some((folder) => isGone(folder) || (other.has(folder) && ourChanges.length > 0)),
    );
  };
  return {
    tree: overlaid(
      ours,
      theirs,
      theirChanges.filter((name) => !changedByUs.has(name)),
    ),
    contested: [...contested, ...displaced(ourChanges, ours, theirs), ...displaced(theirChanges, theirs, ours)],
  };
}
