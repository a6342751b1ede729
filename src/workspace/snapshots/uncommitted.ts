import path from 'node:path';
import type { FileState } from '../../model/delta';
import { isWithin } from '../../model/paths';
import type { Repository, StatusEntry, TreeEntry } from '../../model/repository';
import { filterInTurns, giveWay, mapInTurns } from '../../model/turns';
import type { Places } from '../../model/workspace';
import { listBelow, MOST_KEPT, namesIn, statOf } from '../disk';
import { openRepository } from '../git';
import { readBlobs } from '../git/blobs';
import { lfsObjectOf } from '../git/lfs';
import { parseChanges } from '../git/listings';
import { runGit, withoutFilters } from '../git/run';
import { decodeNames } from '../names';
import { submodulesOf, workTreeStatus } from '../watch/status';
import { DiskScan } from './scan';
import type { SnapshotStore } from './store';

/** A folder that git does not list is kept up to this many names. Each name costs time before and after every command. */
const MOST_IN_FOLDER = { rebuildable: 200, other: 2000 };
const MOST_INNER_REPOSITORIES = 16;
const NEVER_KEPT = /[/\\](node_modules|\.git)([/\\]|$)/;

/** Whether a tool would make this file or folder again. */
export type IsRebuildable = (file: string, ignored: boolean) => boolean;

/** All in a workspace that git could not bring back. */
export interface Uncommitted {
  files: string[];
  folders: string[];
  /** Folders that are too large to keep, each with whether a loss inside it matters. */
  unlisted: Map<string, boolean>;
  /** The untracked files of `givenUp` folders that hold more than can be kept, as git names them. `files` and `status` lack them. */
  surplus: string[];
  commit?: string;
  /** See `WorkTreeStatus`. */
  moment?: string;
  /** By absolute path. Missing where the files were listed without git. */
  status?: Map<string, StatusEntry>;
}

/** It may have a few files too many, and `status` lacks those. That is not so if anything was written `exactSince`. */
export async function uncommittedWork(
  places: Places,
  repository: Repository | undefined,
  isRebuildable: IsRebuildable,
  { exactSince, givenUp = [] }: { exactSince?: string | null; givenUp?: readonly string[] } = {},
): Promise<Uncommitted> {
  const { root, home } = places;
  const work: Uncommitted = { files: [], folders: [], unlisted: new Map(), surplus: [] };
  const isKept = (file: string) => isEverKept(file, places);
  const add = (top: string, most: number) => {
    const { files, folders, whole } = isKept(top) ? listBelow(top, most) : { files: [], folders: [], whole: false };
    if (!whole) return void work.unlisted.set(top, isKept(top) && most === MOST_IN_FOLDER.other);
    work.files.push(...files.filter(isKept));
    work.folders.push(...folders.filter(isKept));
  };
  const limitOf = (top: string, ignored: boolean) =>
    MOST_IN_FOLDER[isRebuildable(top, ignored) ? 'rebuildable' : 'other'];
  if (!repository) {
    const holdsHome = isWithin(root, home);
    for (const top of namesIn(root).map((name) => path.join(root, name)))
      if (!holdsHome || !path.basename(top).startsWith('.')) add(top, holdsHome ? 0 : limitOf(top, false));
    return work;
  }

  const { entries, touched, moment } = await workTreeStatus(places, repository, exactSince);
  work.files.push(...touched.map((name) => path.join(root, name)));
  work.moment = moment;
  const status = new Map<string, StatusEntry>();
  work.status = status;
  work.commit = (await repository.head()).commit;
  const crowded = await filterInTurns(
    givenUp.map((top) => `${path.relative(root, top).replaceAll(path.sep, '/')}/`),
    (folder) => entries.reduce((sum, entry) => sum + Number(isUntrackedIn(folder, entry)), 0) > MOST_KEPT.names,
  );
  // Git lists changed files first and ignored ones last, which is also the order in which they deserve to be kept.
  await mapInTurns(entries, (entry) => {
    if (crowded.some((folder) => isUntrackedIn(folder, entry))) return void work.surplus.push(entry.path);
    const file = path.resolve(root, entry.path);
    // A file that was taken out of the index is listed twice. Its first entry knows what HEAD holds.
    if (!status.has(file)) status.set(file, entry);
    if (entry.path.endsWith('/')) add(file, limitOf(file, entry.state === 'ignored'));
    else if (entry.state === 'changed' || isKept(file)) work.files.push(file);
  });
  return work;
}

export function isEverKept(file: string, { root, writHome }: Places): boolean {
  return file !== writHome && !NEVER_KEPT.test(file.slice(root.length));
}

function isUntrackedIn(folder: string, { state, path: name }: StatusEntry): boolean {
  return state === 'untracked' && name.startsWith(folder) && !name.endsWith('/');
}

/** The uncommitted files of submodules, and of clones that are too large to keep whole. Git lists neither from above. */
export async function innerWork(places: Places, { unlisted }: Uncommitted): Promise<string[]> {
  const submodules = submodulesOf(places.root).map((name) => path.join(places.root, name));
  const roots = [...submodules, ...[...unlisted.keys()].filter((root) => statOf(path.join(root, '.git')))];
  const lists = roots.slice(0, MOST_INNER_REPOSITORIES).map(async (root) => {
    const repository = await openRepository(root, places.home);
    const status = repository && (await workTreeStatus(places, repository).catch(() => undefined));
    const listed = status?.entries.filter(({ state }) => state !== 'ignored').map((entry) => entry.path) ?? [];
    return [...(status?.touched ?? []), ...listed].map((name) => path.resolve(root, name));
  });
  return (await Promise.all(lists)).flat();
}

/** For files that were clean at `commit` and have changed since: what they held. Null for a file that was not there. */
export async function formerlyClean(
  commit: string | undefined,
  after: Uncommitted,
  repository: Repository,
): Promise<Map<string, TreeEntry | null>> {
  const held = new Map<string, TreeEntry | null>();
  for (const [file, { committed }] of after.status ?? []) if (committed) held.set(file, committed);
  if (commit === after.commit) return held;
  const noFiles = async () => String(await runGit(repository, ['hash-object', '-t', 'tree', '--stdin'])).trim();
  const sides = [after.commit ?? (await noFiles()), commit ?? (await noFiles())];
  const listing = await runGit(repository, [
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    ...sides,
    '--',
  ]);
  for (const { path: name, entry } of parseChanges(decodeNames(listing)))
    held.set(path.join(repository.root, name), entry);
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
  const conversions = await repository.conversions([...entries.keys()].map(nameOf));
  const lfsScan = new DiskScan(store, false);
  const blobs = await readBlobs(
    places,
    [...entries.values()].map(({ id }) => id),
  ).catch(() => undefined);
  for (const [file, { id, mode }] of entries) {
    await giveWay();
    let bytes = blobs?.get(id);
    if (bytes && mode !== '120000' && conversions.get(nameOf(file)) === 'always') {
      const settings = withoutFilters(await repository.config());
      // Writ runs no filter. Git LFS has the bytes in a file of its own, and what is under another was kept beforehand.
      const object = lfsObjectOf(bytes, repository);
      if (object && mode !== '160000') {
        states.set(file, { blob: (await lfsScan.at(object, false)).state?.blob ?? null, mode });
        continue;
      }
      bytes = await runGit(places, ['cat-file', '--filters', `--path=${nameOf(file)}`, id], { settings });
    }
    if (mode !== '160000') states.set(file, { blob: bytes ? store.put(bytes) : null, mode });
  }
  return states;
}
