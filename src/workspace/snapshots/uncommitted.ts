import fs from 'node:fs';
import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import type { FileState } from '../../model/delta';
import type { Repository, TreeEntry } from '../../model/repository';
import type { Places } from '../../model/workspace';
import { attempt } from '../disk';
import { parseStatus, parseTree, STATUS_FORMAT } from '../git/listings';
import { runGit, withoutFilters } from '../git/run';
import type { SnapshotStore } from './files';
import { filesAt } from './files';

/** A folder that git does not track is kept only up to this many names: a larger one is as a rule dependencies. */
const MOST_IN_IGNORED = 200;
const MOST_WITHOUT_GIT = 2000;
const isNeverKept = (file: string) => isToolOutput(file) || /[/\\]\.git([/\\]|$)/.test(file);

/** All in a workspace that git could not bring back. */
export interface Uncommitted {
  files: string[];
  /** Folders whose files are not listed. */
  unlisted: string[];
  commit?: string;
  /** What that commit holds of the changed files. Missing where the files were listed without git. */
  committed?: Map<string, TreeEntry>;
}

/** It costs one `git status`. */
export async function uncommittedWork(places: Places, repository: Repository | undefined): Promise<Uncommitted> {
  const { root, home, writHome } = places;
  const work: Uncommitted = { files: [], unlisted: [] };
  const add = (top: string, most: number) => {
    const skipped = top === writHome || isNeverKept(top.slice(root.length));
    const files = skipped ? undefined : filesAt(top, most);
    if (files) work.files.push(...files.filter((file) => !isNeverKept(file.slice(root.length))));
    else work.unlisted.push(top);
  };
  if (!repository) {
    const holdsHome = (home + path.sep).startsWith(path.join(root, path.sep));
    for (const name of attempt(() => fs.readdirSync(root)) ?? [])
      if (!holdsHome || !name.startsWith('.')) add(path.join(root, name), holdsHome ? 0 : MOST_WITHOUT_GIT);
    return work;
  }

  const settings = withoutFilters(await repository.config());
  const listing = await runGit(places, ['status', ...STATUS_FORMAT, '--ignore-submodules=all'], { settings });
  work.committed = new Map();
  work.commit = (await repository.head()).commit;
  // Git lists changed files first and ignored ones last, which is also the order in which they deserve to be kept.
  for (const entry of parseStatus(listing.toString())) {
    const file = path.resolve(root, entry.path);
    if (entry.committed) work.committed.set(file, entry.committed);
    if (entry.path.endsWith('/')) add(file, MOST_IN_IGNORED);
    else if (entry.state === 'changed' || !isNeverKept(`/${entry.path}`)) work.files.push(file);
  }
  return work;
}

/** For files that were clean before and have changed since: what they held. Null stands for a file that was not there. */
export async function formerlyClean(
  before: Uncommitted,
  after: Uncommitted,
  repository: Repository,
): Promise<Map<string, TreeEntry | null>> {
  if (before.commit === after.commit) return after.committed ?? new Map();
  const treeOf = async (commit?: string) => (commit ? repository.tree(commit) : parseTree(''));
  const [old, now] = await Promise.all([treeOf(before.commit), treeOf(after.commit)]);
  const held = new Map<string, TreeEntry | null>(after.committed);
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [was, is] = [old.get(name), now.get(name)];
    if (was?.id !== is?.id || was?.mode !== is?.mode) held.set(path.join(repository.root, name), was ?? null);
  }
  return held;
}

/** Copies committed files into the store, as a checkout would write them. */
export async function keepCommitted(
  entries: ReadonlyMap<string, TreeEntry>,
  repository: Repository,
  places: Places,
  store: SnapshotStore,
): Promise<Map<string, FileState>> {
  const states = new Map<string, FileState>();
  if (entries.size === 0) return states;
  const nameOf = (file: string) => path.relative(repository.root, file).replaceAll(path.sep, '/');
  const input = [...entries.values()].map(({ id }) => `${id}\n`).join('');
  const conversions = await repository.conversions([...entries.keys()].map(nameOf));
  let rest = await runGit(places, ['cat-file', '--batch'], { input }).catch(() => Buffer.alloc(0));
  for (const [file, { id, mode }] of entries) {
    // Each answer is "ID blob SIZE", the bytes and a line break, or else "ID missing".
    const start = rest.indexOf('\n') + 1;
    const size = Number(rest.toString('latin1', 0, start).split(' ')[2]);
    let bytes: Buffer | undefined = Number.isNaN(size) ? undefined : rest.subarray(start, start + size);
    rest = rest.subarray(start + (bytes ? size + 1 : 0));
    if (bytes && mode !== '120000' && conversions.get(nameOf(file)) === 'always') {
      const settings = withoutFilters(await repository.config());
      const converted = await runGit(places, ['cat-file', '--filters', `--path=${nameOf(file)}`, id], { settings });
      // With no line ending changed, a filter such as Git LFS is at work, and Writ runs none.
      bytes = converted.equals(bytes) ? undefined : converted;
    }
    if (mode !== '160000') states.set(file, { blob: bytes ? store.put(bytes) : null, mode });
  }
  return states;
}
