import { foldersOf, isAtOrBelow } from '../../model/git-names';
import type { Origin } from '../../model/origin';
import type { Tree } from '../../model/repository';
import { excerpt, listed } from '../../model/text';
import { filterInTurns, giveWay } from '../../model/turns';
import { outsideOrigins } from './outside-refs';
import { differing, isHidden, mergeTrees, overlaid, same } from './state/trees';
import type { GitStep } from './step';

/** The index, with a doubt where it holds entries whose treatment Writ does not model. */
export async function plainIndex(step: GitStep): Promise<Tree> {
  const [index, status] = await Promise.all([step.checkout.index(), step.checkout.repository.status()]);
  for (const { path: name, intended } of status) {
    await giveWay();
    if (intended || index.get(name)?.flag)
      step.doubt(`${excerpt(name)} is conflicted, hidden from git or only announced`);
    if (name.includes('\uFFFD')) step.doubt('the name of a file is not UTF-8');
  }
  return index;
}

/** Marks what comes from somebody else's ref as outside text. */
export async function originsOfRevision(step: GitStep, revision: string | undefined): Promise<Origin[]> {
  const origins = await outsideOrigins(step.prediction, step.checkout, revision ? [revision] : []);
  step.prediction.shows(origins);
  return origins;
}

/** Overwrites these files with what `source` holds, whatever they hold now. */
export async function overwrite(step: GitStep, source: Tree, names: readonly string[], origins?: readonly Origin[]) {
  const { files } = step.checkout;
  const index = await step.checkout.index();
  const now = await files.versions(names, index);
  const stale = await filterInTurns(names, (name) => !same(now.get(name), source.get(name)));
  for (const name of stale) {
    await giveWay();
    if (isHidden(index.get(name))) step.doubt(`git is told not to look at ${excerpt(name)}`);
    if (isObstructed(step, name)) step.doubt(`a file and a folder both claim ${excerpt(name)}`);
    if (name.includes('\uFFFD')) step.doubt('the name of a file is not UTF-8');
  }
  await files.write(
    source,
    stale.filter((name) => index.get(name)?.flag !== 'skip-worktree'),
    origins,
  );
}

/** Discards all changes to tracked files, as `reset --hard` does. Untracked files in the way go too. */
export async function resetTo(step: GitStep, target: Tree, origins?: readonly Origin[]): Promise<void> {
  const index = await plainIndex(step);
  await overwrite(step, target, [...new Set([...index.keys(), ...target.keys()])], origins);
  step.checkout.setIndex(target);
  await resetSubmodules(step, target.keys());
}

/** With `--recurse-submodules`, discarding reaches into the submodules among these paths. */
export async function resetSubmodules(step: GitStep, names: Iterable<string>): Promise<void> {
  const { files } = step.checkout;
  if (!(await step.isTurnedOn('--recurse-submodules', 'submodule.recurse'))) return;
  const index = await step.checkout.index();
  for (const name of [...names].filter((each) => index.get(each)?.mode === '160000' && files.isRepository(each))) {
    step.doubt('it reaches into submodules');
    await step.git(['reset', '--hard', '--recurse-submodules'], files.pathOf(name));
  }
}

/**
 * Goes from one tree to another and carries local changes along, as switching branches does.
 * Git refuses where a local change is in the way, and then the answer is false.
 */
export async function carryOver(step: GitStep, from: Tree, to: Tree, origins?: readonly Origin[]): Promise<boolean> {
  const changed = differing(from, to);
  if (changed.length === 0) return true;
  const { files } = step.checkout;
  const index = await plainIndex(step);
  const pending = changed.filter((name) => !same(index.get(name), to.get(name)));
  const now = await files.versions(changed, index);
  const inTheWay = pending.filter((name) => !index.has(name) && now.has(name));
  // Git takes ignored files for expendable, and overwrites them without a word.
  const ignored = new Set(
    inTheWay.length > 0 ? (await files.others(index)).ignored.map((name) => name.replace(/\/$/, '')) : [],
  );
  const isBlocked = (name: string) =>
    !same(index.get(name), from.get(name)) ||
    (now.has(name) &&
      index.get(name)?.mode !== '160000' &&
      !same(now.get(name), index.get(name)) &&
      (index.has(name) || !isAtOrBelow(ignored, name)));
  const blocked = new Set(pending.filter(isBlocked));
  const obstructed = new Set(
    changed.filter((name) => isObstructed(step, name) || (now.has(name) && !index.has(name) && !to.has(name))),
  );
  if (obstructed.size > 0) step.doubt(`something else is in the place of ${excerpt([...obstructed][0] ?? '')}`);
  if (changed.some((name) => /(^|\/)\.gitignore$/.test(name)) && inTheWay.length > 0)
    step.doubt('the ignore rules change');
  if (changed.some((name) => (to.get(name) ?? from.get(name))?.mode === '160000')) step.doubt('a submodule changes');
  if (changed.some((name) => isHidden(index.get(name))))
    step.doubt('it changes a file that git is told not to look at');
  if (step.isStoppedBy(blocked.size > 0)) return false;

  await files.write(
    to,
    pending.filter((name) => !blocked.has(name) && !obstructed.has(name)),
    origins,
  );
  step.checkout.setIndex(overlaid(index, to, pending));
  return true;
}

/**
 * Merges the changes from `base` to `theirs` into the index and the files, and gives the new index, or nothing where git refuses.
 * A file that both sides changed is edited in place to a content that Writ does not know.
 */
export async function mergeIn(
  step: GitStep,
  base: Tree,
  theirs: Tree,
  origins: readonly Origin[] = [],
): Promise<Tree | undefined> {
  const { files } = step.checkout;
  const ours = await plainIndex(step);
  const { tree, contested } = mergeTrees(base, ours, theirs);
  if (contested.length > 0) step.doubt(`both sides change ${listed(contested.map((name) => excerpt(name, 60)))}`);
  if ((await files.edited(ours)).some((name) => !files.typeOf(name) && !same(ours.get(name), tree.get(name))))
    step.doubt('it merges into a file that is missing');
  if (!(await carryOver(step, ours, tree, origins))) return undefined;
  await step.prediction.checkingOut(async () => {
    for (const name of contested.filter((each) => files.typeOf(each) === 'file'))
      step.prediction.edit(files.pathOf(name), undefined, origins);
  });
  return tree;
}

function isObstructed({ checkout: { files } }: GitStep, name: string): boolean {
  const isFolder = (folder: string) => (files.typeOf(folder) ?? 'directory') === 'directory';
  return (files.typeOf(name) === 'directory' && !files.isRepository(name)) || !foldersOf(name).every(isFolder);
}
