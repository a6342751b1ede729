import path from 'node:path';
import { CONFLICT, isStaged, isStash, type RefChange, STAGED, STASH } from '../../model/delta';
import { remember } from '../../model/recent';
import type { Repository } from '../../model/repository';
import { messageOf } from '../../model/text';
import { namesIn, readFile, statOf } from '../disk';
import { openRepository } from '../git';
import { parseStaged } from '../git/listings';
import { stampOfRefs } from '../git/ref-files';
import { runGit } from '../git/run';
import { decodeNames } from '../names';
import { stampOfFiles } from '../stamps';

/** By the names that `RefChange` describes. */
type RefStates = ReadonlyMap<string, string>;

const MOST_REMEMBERED = 64;
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** While one of these is in git's folder, the index belongs to an operation that git must finish or abort. */
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

const lastSeen = new Map<string, { stamp: string; states: RefStates }>();

/** HEAD, every ref, every stash and what is staged. */
export async function refStates(repository: Repository): Promise<RefStates> {
  const { root } = repository;
  const stamp = stampOfStates(repository);
  const seen = lastSeen.get(root);
  if (seen && seen.stamp === stamp) return seen.states;
  const { branch, commit } = await repository.head();
  const differences = ['diff-index', '--cached', '-z', '--no-renames', '--ita-invisible-in-index'];
  const [refs, stashes, staged] = await Promise.all([
    repository.refs(),
    repository.stashes(),
    // A damaged index must not hide the branches.
    runGit({ root }, [...differences, commit ?? EMPTY_TREE, '--']).then(decodeNames, () => ''),
  ]);
  const states = new Map([['HEAD', branch ? `ref: refs/heads/${branch}` : (commit ?? '')]]);
  for (const [name, { id, target }] of refs) if (!target) states.set(name, id);
  for (const { id } of stashes.toReversed()) states.set(STASH + id.slice(0, 12), id);
  for (const [file, entry] of parseStaged(staged)) states.set(STAGED + file, entry);
  if (stamp && stamp === stampOfStates(repository)) remember(lastSeen, root, { stamp, states }, MOST_REMEMBERED);
  return states;
}

function stampOfStates(repository: Repository): string | undefined {
  const refs = stampOfRefs(repository);
  return refs && refs + stampOfFiles([path.join(repository.gitFolder, 'index')]);
}

/** The full names of the branches that the repository's other work trees have checked out. */
export function branchesElsewhere({ gitFolder, commonFolder }: Repository): string[] {
  const linked = path.join(commonFolder, 'worktrees');
  return [commonFolder, ...namesIn(linked).map((name) => path.join(linked, name))]
    .filter((folder) => folder !== gitFolder)
    .flatMap((folder) => /^ref: (.*)/.exec(readFile(path.join(folder, 'HEAD'))?.toString() ?? '')?.[1] ?? []);
}

export function refChanges(repository: string, before: RefStates, after: RefStates): RefChange[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ repository, name, before: before.get(name) ?? null, after: after.get(name) ?? null }))
    .filter((change) => change.before !== change.after);
}

/** The branch that is checked out, or `HEAD` where none is. */
export function branchOf(states: RefStates): string {
  return states.get('HEAD')?.match(/^ref: (.*)/)?.[1] ?? 'HEAD';
}

interface RefsUndone {
  /** What was changed, or in a dry run would be. */
  refs: RefChange[];
  /** Those of the given changes that are taken back. */
  taken: RefChange[];
  /** Why each name was left alone. */
  left: Map<string, string>;
}

/**
 * Takes back changes of one repository's refs, where each ref still is where they left it. They come in groups, one
 * for each action, newest first.
 */
export async function undoRefs(root: string, actions: readonly RefChange[][], dryRun: boolean): Promise<RefsUndone> {
  const repository = await openRepository(root);
  if (!repository) return { refs: [], taken: [], left: new Map([[root, 'is no longer a repository']]) };
  const now = await refStates(repository);
  const { wanted, taken, left } = await planRefs(repository, now, actions);
  if (dryRun) return { refs: refChanges(root, now, wanted), taken, left };

  const changes = refChanges(root, now, wanted);
  const staged = changes.filter(({ name }) => isStaged(name));
  const attemptOn = (group: readonly RefChange[], step: Promise<unknown>) =>
    step.catch((error) => {
      for (const { name } of group) left.set(name, `could not be changed (${messageOf(error)})`);
      taken.splice(0, Infinity, ...taken.filter(({ name }) => !group.some((change) => change.name === name)));
    });
  const statesNow = async () => refStates((await openRepository(root)) ?? repository);

  // What is staged is a difference from HEAD, so it is taken out before HEAD moves, and put in afterwards.
  await attemptOn(staged, unstage(repository, staged, now.get(branchOf(now))));
  for (const change of changes) if (!isStaged(change.name)) await attemptOn([change], setRef(change));
  const moved = await statesNow();
  const [from, to] = [now.get(branchOf(now)), moved.get(branchOf(moved))];
  // Git refuses if following HEAD would overwrite something that was staged since.
  if (from && to && from !== to)
    await runGit({ root }, ['read-tree', '-m', '-i', from, to]).catch(() => left.set('The index', 'has changed since'));
  const entries = staged.flatMap(({ name, after }) => (after ? [[name, String(after)] as const] : []));
  await attemptOn(staged, setIndex(root, entries));
  return { refs: refChanges(root, now, await statesNow()), taken, left };
}

async function planRefs(repository: Repository, now: RefStates, actions: readonly RefChange[][]) {
  const wanted = new Map(now);
  const left = new Map<string, string>();
  let taken: RefChange[] = [];
  const takeBack = (change: RefChange, obstacle: string | false) => {
    const { name, before, after } = change;
    const current = wanted.get(name) ?? null;
    if (left.has(name)) return;
    const whyNot = current !== before && (obstacle || (current !== after && 'has changed since'));
    if (whyNot) return void left.set(name, whyNot);
    if (before === null) wanted.delete(name);
    else wanted.set(name, before);
    taken.push(change);
  };
  const keep = (name: string, why: string) => {
    const state = now.get(name);
    if (state === undefined || wanted.get(name) === state) return;
    wanted.set(name, state);
    left.set(name, why);
    taken = taken.filter((change) => change.name !== name);
  };

  const elsewhere = branchesElsewhere(repository);
  for (const change of actions.flat())
    if (!isStaged(change.name))
      takeBack(change, elsewhere.includes(change.name) && 'is checked out in another work tree');
  if (left.has(branchOf(now))) keep('HEAD', 'is on a branch with later work');
  if (!wanted.has(branchOf(wanted))) keep(branchOf(wanted), 'is checked out');
  if (!wanted.has(branchOf(wanted))) keep('HEAD', 'was on a branch that is gone');

  const busy = UNDER_WAY.some((name) => statOf(path.join(repository.gitFolder, name)));
  const missing = await missingObjects(repository.root, actions.flat());
  for (const changes of actions) {
    const headStays = changes.some((each) => ['HEAD', branchOf(now)].includes(each.name) && !taken.includes(each));
    for (const change of changes.filter(({ name }) => isStaged(name)))
      takeBack(
        change,
        (busy && 'belongs to a merge or rebase, which git must finish or abort') ||
          (headStays && 'belongs to a commit that stays') ||
          (change.before === CONFLICT && 'was a conflict, which undo cannot stage') ||
          (missing.has(idOf(change.before)) && 'is no longer kept'),
      );
  }
  return { wanted, taken, left };
}

function idOf(entry: string | null): string {
  return entry?.split(' ')[1] ?? '';
}

/** Git drops a version that was only ever staged after some time, and would stage its id all the same. */
async function missingObjects(root: string, changes: readonly RefChange[]): Promise<Set<string>> {
  const files = changes.filter(({ name, before }) => isStaged(name) && /^1[02]/.test(before ?? ''));
  if (files.length === 0) return new Set();
  const input = files.map(({ before }) => `${idOf(before)}\n`).join('');
  const answers = await runGit({ root }, ['cat-file', '--batch-check'], { input });
  return new Set(answers.toString().match(/^\w+(?= missing$)/gm));
}

async function unstage(repository: Repository, staged: readonly RefChange[], head: string | undefined): Promise<void> {
  const names = staged.filter(({ before }) => before).map(({ name }) => name);
  const tree = head && names.length > 0 ? await repository.tree(head) : undefined;
  const entries = names.map((name) => {
    const { mode = '0', id = '0'.repeat(head?.length ?? 40) } = tree?.get(name.slice(STAGED.length)) ?? {};
    return [name, `${mode} ${id}`] as const;
  });
  await setIndex(repository.root, entries);
}

async function setIndex(root: string, entries: readonly (readonly [name: string, entry: string])[]): Promise<void> {
  const input = entries.map(([name, entry]) => `${entry}\t${name.slice(STAGED.length)}\0`).join('');
  if (input) await runGit({ root }, ['update-index', '-z', '--index-info'], { input });
}

async function setRef({ repository: root, name, before, after }: RefChange): Promise<unknown> {
  const git = async (...args: string[]) => (await runGit({ root }, args)).toString().trim();
  if (typeof after === 'string' && after.startsWith('ref: '))
    return git('symbolic-ref', '-m', 'writ undo', 'HEAD', after.slice(5));
  if (name === 'HEAD') return git('update-ref', '--no-deref', '-m', 'writ undo', 'HEAD', String(after));
  if (!isStash(name))
    return after === null
      ? git('update-ref', '-d', name, before ?? '')
      : git('update-ref', '-m', 'writ undo', name, String(after), before ?? '');
  if (typeof after === 'string')
    return git('stash', 'store', '-m', await git('show', '-s', '--format=%s', after), after);
  const stashes = (await git('rev-list', '--walk-reflogs', 'refs/stash', '--')).split('\n');
  return git('stash', 'drop', `stash@{${stashes.indexOf(before ?? '')}}`);
}
