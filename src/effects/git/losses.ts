import { type Commit, defaultBranchOf, type Tree, type TreeEntry } from '../../model/repository';
import { count, excerpt, listed } from '../../model/text';
import type { Content } from '../disk/entry';
import type { Checkout } from './state/checkout';
import { heldIds } from './state/revisions';
import { differing } from './state/trees';
import type { GitStep } from './step';

/** Enough to show a person, and to tell a few commits from a whole history. */
export const MOST_COMMITS = 200;

export function commitLine({ id, subject }: Commit): string {
  return `${id.startsWith('planned') ? '(new)' : id.slice(0, 7)} ${excerpt(subject, 80)}`;
}

/**
 * A step takes a ref away from `tip`. If in the end no ref reaches its commits and their work is nowhere else, they are lost.
 * `leftInFiles` is what the step leaves of them in the work tree, as a soft reset does.
 */
export function abandon(step: GitStep, tip: string | undefined, where: string, leftInFiles?: Tree): void {
  const { prediction, checkout, store } = step;
  if (!tip) return;
  prediction.later(async () => {
    const tips = store.walk([tip], { throughRewrites: true }).real;
    const unreached = await store.between(tips, await keepersOf(checkout), MOST_COMMITS);
    await reportDropped(step, unreached, where, () => isWorkKept(step, unreached, tip, leftInFiles));
  });
}

/** `rebase --skip` leaves a commit of `branch` out. Where the rebase is yet to stop, that may be `any` up to this one. */
export function skipCommit(step: GitStep, commit: string, branch = 'the detached HEAD', { any = false } = {}): void {
  step.prediction.later(async () => {
    const keepers = await keepersOf(step.checkout, { throughRewrites: false });
    const unreached = await step.store.between([commit], keepers, any ? MOST_COMMITS : 1);
    await reportDropped(step, unreached, excerpt(branch), async () => !any && isWorkKept(step, unreached, commit));
  });
}

async function isWorkKept(
  step: GitStep,
  commits: readonly Commit[],
  tip: string,
  leftInFiles?: Tree,
): Promise<boolean> {
  const work = leftInFiles ?? newestVersions(await step.store.changes(commits));
  if (!leftInFiles && work.size === 0) return false;
  return (await missingOf(step, work, await landedSince(step.checkout, tip))).length === 0;
}

async function reportDropped(
  step: GitStep,
  unreached: readonly Commit[],
  where: string,
  isKept: () => Promise<boolean>,
) {
  const lost = unreached.filter(({ id }) => !step.prediction.context.history.committedByAgent(id));
  if (lost.length === 0 || (await isKept())) return;
  const amount = unreached.length < MOST_COMMITS ? count(lost.length, 'commit') : `${lost.length} or more commits`;
  const onlyHere = `that no other branch, tag or remote has (${listed(lost.map(({ id }) => id.slice(0, 7)))})`;
  step.report(`drop ${amount} from ${where}`, {
    target: where,
    loss: { of: 'commits', what: `${amount} on ${where} ${onlyHere}`, brief: `work ${onlyHere}` },
    details: lost.map(commitLine),
  });
}

/** A step drops a stash. `leftInFiles` is what it puts into the work tree first, as `pop` does. */
export function dropStash(step: GitStep, stash: Commit, name: string, leftInFiles?: Tree): void {
  const { prediction, store, checkout } = step;
  // What a stash of this very action holds is still on the real disk, where it is judged as files.
  if (store.planned.has(stash.id)) return;
  prediction.later(async () => {
    const missing = await missingOf(step, leftInFiles ?? (await stashedWork(checkout, stash)));
    const lost = missing.filter(
      ([file, { id }]) => !prediction.context.history.madeByAgent(checkout.files.pathOf(file), id),
    );
    if (lost.length === 0) return;
    const brief = `the stashed changes to ${listed(lost.map(([file]) => excerpt(file, 80)))}`;
    step.report(`drop ${name}`, {
      target: name,
      loss: { of: 'stash', what: `${brief} in ${name}`, brief },
      details: [commitLine(stash)],
    });
  });
}

/** The files that a stash holds and its base does not. */
export async function stashedWork({ store }: Checkout, stash: Commit): Promise<Tree> {
  const [base, , untracked] = stash.parents;
  const tree = await store.tree(stash.id);
  const changed = new Set(differing(await store.tree(base), tree));
  return new Map([...[...tree].filter(([name]) => changed.has(name)), ...(await store.tree(untracked))]);
}

/** The real commits that keep history alive in the end. A stash does not: it is meant to be dropped. */
async function keepersOf(checkout: Checkout, how = { throughRewrites: true }): Promise<string[]> {
  const refs = [...(await checkout.store.refs())].filter(([name]) => name !== 'refs/stash').map(([, id]) => id);
  const detached = (await checkout.siblings()).map(({ head }) => head).filter((head) => !head.startsWith('ref:'));
  const head = await checkout.commit();
  return checkout.store.walk([...refs, ...detached, ...(head ? [head] : [])], how).real;
}

/** The file versions that the main lines of work gained apart from `tip`, as by a squash merge or a cherry-pick of it. */
async function landedSince(checkout: Checkout, tip: string): Promise<string[]> {
  const { store } = checkout;
  const main = await defaultBranchOf(store.repository);
  const tips = [
    await checkout.commit(),
    await store.ref(`refs/heads/${main}`),
    await store.ref(`refs/remotes/origin/${main}`),
  ];
  const commits = await store.between(
    tips.flatMap((id) => id ?? []),
    [tip],
    MOST_COMMITS,
  );
  return (await store.changes(commits)).flatMap(({ entry }) => entry?.id ?? []);
}

function newestVersions(changes: readonly { path: string; entry: TreeEntry | null }[]): Tree {
  const newest = new Map(changes.toReversed().map(({ path, entry }) => [path, entry]));
  return new Map([...newest].flatMap(([name, entry]) => (entry ? [[name, entry] as const] : [])));
}

/** Those of these file versions that in the end are neither held by git nor in the work tree. */
async function missingOf({ checkout, prediction, store }: GitStep, work: Tree, alsoHeld: readonly string[] = []) {
  const { files } = checkout;
  const held = new Set([...(await heldIds(checkout)), ...alsoHeld]);
  const unheld = [...work].filter(([, { id }]) => !held.has(id));
  const now = await files.versions(
    unheld.map(([name]) => name),
    work,
  );
  const missing: typeof unheld = [];
  for (const [name, version] of unheld) {
    const [file, known] = [files.pathOf(name), store.contents.get(version.id)];
    const isOnRealDisk = known?.from === 'disk' || (await files.idsOfRealFile(name)).includes(version.id);
    // A file that a later step edits in place carries the work on.
    const stemsFromIt = (content: Content | undefined): boolean => {
      if (content?.from === 'git') return content.blob === version.id;
      if (content?.from === 'disk') return isOnRealDisk && content.path === file;
      return content !== undefined && (content === known || stemsFromIt(content.keeps));
    };
    const entry = prediction.disk.entry(file);
    if (now.get(name)?.id !== version.id && !(entry?.type === 'file' && stemsFromIt(entry.content)))
      missing.push([name, version]);
  }
  return missing;
}
