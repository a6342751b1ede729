import path from 'node:path';
import { foldersOf, isAtOrBelow, withoutSlash } from '../../model/git-names';
import { isWithin } from '../../model/paths';
import type { Repository, StatusEntry } from '../../model/repository';
import { filterInTurns, giveWay, mapInTurns } from '../../model/turns';
import type { Prediction } from '../prediction';
import { checkoutAt } from './state/checkout';
import { heldIds } from './state/revisions';
import { nameIn, pathIn } from './state/work-tree';

/** How git stands to a path on the real disk. */
export interface GitStanding {
  /** A file that is staged but in no commit counts as untracked. */
  state: 'clean' | 'modified' | 'untracked' | 'ignored' | 'no-repository';
  /** The committed bytes of a modified file. */
  committed?: () => Promise<Uint8Array | undefined>;
}

/** As git names them. */
export type UntrackedFiles = Map<Repository, string[]>;

/**
 * The standing of each file, and of all that is not clean below each folder. One call serves many paths.
 * An ignored folder is one entry, and so is a `.git` folder with commits or stashes that no remote has.
 * A folder itself is listed only where it is ignored, such a `.git`, or in no repository.
 * The answers are added to `standings`. Untracked files that were not asked about may be very many, and go to `untracked`.
 */
export async function gitStandings(
  prediction: Prediction,
  paths: readonly string[],
  standings = new Map<string, GitStanding>(),
  untracked: UntrackedFiles = new Map(),
): Promise<Map<string, GitStanding>> {
  const { workspace } = prediction.context;
  const asked = new Map<Repository, string[]>();
  for (const file of paths) {
    await giveWay();
    const repository = await workspace.repository(isFolder(prediction, file) ? file : path.dirname(file));
    if (!repository) standings.set(file, { state: 'no-repository' });
    else if (!asked.get(repository)?.push(file)) asked.set(repository, [file]);
  }
  for (const [repository, files] of asked) await addStandings(prediction, repository, files, standings, untracked);
  return standings;
}

async function addStandings(
  prediction: Prediction,
  repository: Repository,
  files: readonly string[],
  standings: Map<string, GitStanding>,
  untracked: UntrackedFiles,
): Promise<void> {
  const names = await mapInTurns(files, (file) => nameIn(repository, file));
  const [status, index] = await Promise.all([repository.status(names), repository.index(names)]);
  const [wanted, others] = [new Set(names), untracked.get(repository) ?? []];
  untracked.set(repository, others);
  const listed = new Map<string, StatusEntry>();
  await mapInTurns(status, (entry) => {
    const name = withoutSlash(entry.path);
    // A file that was taken out of the index is listed twice. Its first entry knows what HEAD holds.
    if (listed.has(name)) return;
    if (entry.state !== 'untracked' || name !== entry.path || wanted.has(name)) listed.set(name, entry);
    else others.push(name);
  });
  const set = (name: string, standing: GitStanding) => standings.set(pathIn(repository, name), standing);
  const folders = new Set<string>();
  const unlisted: string[] = [];

  for (const name of names) {
    await giveWay();
    const entry = listed.get(name);
    if (name.split('/')[0] === '.git') set(name, { state: 'untracked' });
    else if (foldersOf(name).some((folder) => listed.get(folder)?.state === 'ignored')) set(name, { state: 'ignored' });
    else if (isFolder(prediction, pathIn(repository, name))) folders.add(name);
    else if (entry) set(name, standingOf(repository, entry));
    else if (index.has(name)) set(name, { state: 'clean' });
    else unlisted.push(name);
  }
  const ignored = await repository.ignored(unlisted);
  for (const name of unlisted) set(name, { state: ignored.has(name) ? 'ignored' : 'untracked' });
  if (folders.size === 0) return;

  const nested: string[] = [];
  for (const [name, { mode }] of index) if (mode === '160000' && isAtOrBelow(folders, name)) nested.push(name);
  for (const [name, entry] of listed) {
    await giveWay();
    if (!isAtOrBelow(folders, name) || index.get(name)?.mode === '160000') continue;
    if (entry.state === 'untracked' && entry.path.endsWith('/')) nested.push(name);
    // A changed file may have been deleted.
    else if (entry.state !== 'changed' || prediction.disk.real.entry(pathIn(repository, name)))
      set(name, standingOf(repository, entry));
  }
  for (const name of nested) {
    const root = pathIn(repository, name);
    const inner = await prediction.context.workspace.repository(root);
    if (inner?.root === root) await addStandings(prediction, inner, [root], standings, untracked);
    else if (prediction.context.workspace.list(root).length > 0) set(name, { state: 'untracked' });
  }
  if (folders.has('') && (await holdsOnlyCopies(repository))) set('.git', { state: 'untracked' });
}

/** Those in a folder: how many they are, and their paths, which are spelled out only as far as they are read. */
export async function untrackedIn(folder: string, untracked: UntrackedFiles) {
  const lists = await mapInTurns(untracked, async ([repository, names]) => {
    const prefix = isWithin(folder, repository.root) ? '' : `${nameIn(repository, folder)}/`;
    return { repository, names: await filterInTurns(names, (name) => name.startsWith(prefix)) };
  });
  function* paths() {
    for (const { repository, names } of lists) for (const name of names) yield pathIn(repository, name);
  }
  return { count: lists.reduce((sum, { names }) => sum + names.length, 0), paths: paths() };
}

function standingOf(repository: Repository, { state, committed }: StatusEntry): GitStanding {
  if (committed) return { state: 'modified', committed: () => repository.blob(committed.id) };
  return { state: state === 'ignored' ? 'ignored' : 'untracked' };
}

/** Whether deleting the work tree would take history with it that no remote has. */
async function holdsOnlyCopies(repository: Repository): Promise<boolean> {
  if (repository.commonFolder !== path.join(repository.root, '.git')) return false;
  const refs = [...(await repository.refs())];
  const tips = (pattern: RegExp) => refs.filter(([name]) => pattern.test(name)).map(([, ref]) => ref.commit);
  return (await repository.commits(tips(/^refs\/(heads\/|stash$)/), tips(/^refs\/remotes\//), 1)).length > 0;
}

function isFolder(prediction: Prediction, file: string): boolean {
  return prediction.disk.real.entry(file)?.type === 'directory';
}

/** Whether git would still hold this content of the file after the action: in a commit, a stash or the index. */
export async function keptByGit(prediction: Prediction, file: string, blob: string): Promise<boolean> {
  const checkout = await checkoutAt(prediction, path.dirname(file));
  if (!checkout || !prediction.disk.entry(checkout.store.repository.commonFolder)) return false;
  const held = await heldIds(checkout);
  // Git knows a file that it converts, or one that Writ did not read, by another id than that of its bytes.
  const ids = [blob, ...(await checkout.files.idsOfRealFile(checkout.files.nameOf(file)))];
  return ids.some((id) => held.has(id));
}
