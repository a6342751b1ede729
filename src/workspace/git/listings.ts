import { CONFLICT } from '../../model/delta';
import { blobId } from '../../model/digest';
import { PatchedMap } from '../../model/patched-map';
import type { Commit, IndexEntry, Ref, StatusEntry, Tree, TreeEntry } from '../../model/repository';
import { mapInTurns } from '../../model/turns';

const EMPTY_BLOB = blobId(new Uint8Array());

export const REF_FORMAT = '--format=%(refname) %(objectname) %(*objectname) %(symref)';
/** What `parseStatus` reads. */
export const STATUS_FORMAT = ['--porcelain=v2', '-z', '--untracked-files=all', '--ignored=matching', '--no-renames'];
export const COMMIT_FORMAT = '--format=%x00%H %P%n%ae%n%s';

/** The records of a listing made with `-z`. */
export function records(listing: string): string[] {
  return listing.split('\0').slice(0, -1);
}

export function parseRefs(listing: string): Map<string, Ref> {
  const refs = new Map<string, Ref>();
  for (const line of listing.split('\n')) {
    const [name, id, peeled, target] = line.split(' ');
    if (name && id) refs.set(name, { id, commit: peeled || id, ...(target && { target }) });
  }
  return refs;
}

export function parseCommits(listing: string): Commit[] {
  return listing
    .split('\0')
    .slice(1)
    .map((record) => {
      const [ids = '', author = '', subject = ''] = record.split('\n');
      const [id = '', ...parents] = ids.trim().split(' ');
      return { id, parents, author, subject };
    });
}

/** From `ls-tree -r -z`. It is held as its differences from the index, which git lists in the same order. */
export async function parseTree(listing: string, index: ReadonlyMap<string, IndexEntry> = new Map()): Promise<Tree> {
  const changes = new Map<string, TreeEntry | undefined>();
  const ahead = index.keys();
  await mapInTurns(records(listing), (record) => {
    const [[mode, , id], path] = splitAtTab(record);
    const entry = entryOf(mode, id);
    if (!entry) return;
    const staged = changes.has(path) ? undefined : index.get(path);
    if (staged)
      for (let name = ahead.next().value; name && name !== path; name = ahead.next().value)
        changes.set(name, undefined);
    if (!staged || staged.flag || staged.id !== id || staged.mode !== mode) changes.set(path, entry);
  });
  for (const name of ahead) changes.set(name, undefined);
  return index.size > 0 ? new PatchedMap(index, changes) : (changes as Tree);
}

/** From `ls-tree -r -d -z`. */
export async function parseFolders(listing: string): Promise<Map<string, string>> {
  const folders = new Map<string, string>();
  await mapInTurns(records(listing), (record) => {
    const [[, type, id = ''], path] = splitAtTab(record);
    if (type === 'tree') folders.set(path, id);
  });
  return folders;
}

/** From `ls-files --stage -v -z`, whose tag is `S` for skip-worktree and in lower case for assume-unchanged. */
export async function parseIndex(listing: string): Promise<Map<string, IndexEntry>> {
  const index = new Map<string, IndexEntry>();
  await mapInTurns(records(listing), (record) => {
    const [[tag = '', mode, id, stage], path] = splitAtTab(record);
    const entry: IndexEntry | undefined = entryOf(mode, id);
    if (!entry) return;
    if (stage !== '0') entry.flag = 'conflicted';
    else if (tag.toUpperCase() === 'S') entry.flag = 'skip-worktree';
    else if (tag === tag.toLowerCase()) entry.flag = 'assume-unchanged';
    index.set(path, entry);
  });
  return index;
}

/** From `status --porcelain=v2 --no-renames -z`. */
export async function parseStatus(listing: string): Promise<StatusEntry[]> {
  return (await mapInTurns(records(listing), statusEntryOf)).filter((entry) => entry !== undefined);
}

function statusEntryOf(record: string): StatusEntry | undefined {
  if (record.startsWith('? ')) return { path: record.slice(2), state: 'untracked', unstaged: true };
  if (record.startsWith('! ')) return { path: record.slice(2), state: 'ignored', unstaged: true };
  const words = record.split(' ');
  const from = (start: number) => words.slice(start).join(' ');
  if (words[0] === 'u')
    return { path: from(10), state: 'changed', committed: entryOf(words[4], words[8]), unstaged: true };
  if (words[0] !== '1') return undefined;
  const inWorkTree = words[1]?.[1];
  const entry = { path: from(8), committed: entryOf(words[3], words[6]), unstaged: inWorkTree !== '.' };
  // Once its file is gone, an announced path looks like a deleted empty file.
  const intended = inWorkTree === 'A' || (words[1] === '.D' && words[7] === EMPTY_BLOB);
  return { ...entry, state: 'changed', ...(intended && { intended }) };
}

/** From `diff-tree -r -z`: modes and ids before and after, then the path. A merge has one "before" for each parent. */
export function parseChanges(listing: string): { path: string; entry: TreeEntry | null }[] {
  return [...listing.matchAll(/(:+)([^\0]*)\0([^\0]*)\0/g)].map(([, parents = '', sides = '', path = '']) => {
    const words = sides.split(' ');
    return { path, entry: entryOf(words[parents.length], words.at(-2)) ?? null };
  });
}

/** From `diff-index --cached -z`: what the index holds of each path that differs from the commit, as "MODE ID". */
export function parseStaged(listing: string): Map<string, string> {
  const entries = [...listing.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0/g)];
  return new Map(entries.map(([, mode, id, how, path = '']) => [path, how === 'U' ? CONFLICT : `${mode} ${id}`]));
}

function splitAtTab(record: string): [words: string[], path: string] {
  const tab = record.indexOf('\t');
  return [record.slice(0, tab).split(' '), record.slice(tab + 1)];
}

function entryOf(mode: string | undefined, id = ''): TreeEntry | undefined {
  return mode === '100644' || mode === '100755' || mode === '120000' || mode === '160000' ? { id, mode } : undefined;
}
