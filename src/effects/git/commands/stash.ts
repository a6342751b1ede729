import type { Commit, Tree } from '../../../model/repository';
import { excerpt } from '../../../model/text';
import type { Data } from '../../data';
import { dropStash, stashedWork } from '../losses';
import { mergeIn, overwrite, plainIndex } from '../moves';
import { Pathspec } from '../pathspec';
import { judgeStaged } from '../staged-work';
import { differing, EMPTY_TREE, isHidden, overlaid, same } from '../state/trees';
import type { GitStep, SubcommandTable } from '../step';

export const STASH: SubcommandTable = {
  stash: {
    options: '-m|--message= -u|--include-untracked -k|--keep-index',
    inexactOptions: '-a|--all -p|--patch -S|--staged --index --pathspec-from-file=',
    reads: ({ operands, separator }) => separator !== 0 && ['list', 'show', 'create'].includes(operands[0]?.text ?? ''),
    predict: stash,
  },
};

async function stash(step: GitStep): Promise<void> {
  const { options, store } = step;
  const [first, ...rest] = options.operands;
  const namesAction = first && options.separator !== 0;
  const action = namesAction ? first.text : 'push';
  const saves = action === 'push' || action === 'save';
  step.report(saves ? 'stash uncommitted changes' : `${excerpt(action)} a stash`, {
    verb: saves ? 'stash' : `stash ${excerpt(action)}`,
  });
  if (saves) return save(step, action === 'save' ? [] : namesAction ? rest : options.operands);

  const stack = await store.stashes();
  const word = action === 'branch' ? rest[1] : rest[0];
  const position = positionOf(word);
  const chosen = position === undefined ? undefined : stack[position];
  switch (action) {
    case 'apply':
    case 'pop':
      if (position === undefined) return step.doubt('Writ cannot tell which stash it means');
      return chosen ? apply(step, chosen, action === 'pop' ? position : undefined) : step.refuse();
    case 'drop':
      // Where the stash is not known, it may be any.
      if (position === undefined) return drop(step, [...stack.keys()]);
      return chosen ? drop(step, [position]) : step.refuse();
    case 'clear':
      return drop(step, [...stack.keys()]);
    case 'branch':
      step.doubt('Writ does not model git stash branch');
      return rest[0] && step.git(['switch', '-c', rest[0], ...(chosen?.parents.slice(0, 1) ?? [])]);
    case 'store':
      return step.doubt('Writ does not model git stash store');
    default:
      return first?.known ? step.refuse() : step.prediction.unknown(`run git stash ${excerpt(action)}`);
  }
}

function positionOf(word: Data | undefined): number | undefined {
  const match = word ? /^(?:(\d+)|(?:refs\/)?stash@\{(\d+)\})$/.exec(word.text) : [];
  return match ? Number(match[1] ?? match[2] ?? 0) : undefined;
}

async function save(step: GitStep, paths: readonly Data[]): Promise<void> {
  const { options, checkout, store } = step;
  const { files } = checkout;
  const head = await checkout.commit();
  const pathspec = new Pathspec(step, paths);
  // Which changes these take is not known, so they count as staying where they are.
  if (options.has('--patch --staged') || !pathspec.isKnown) return;
  if (!head) return step.refuse();
  const [index, headTree] = [await plainIndex(step), await checkout.headTree()];
  const changed = pathspec.among(differing(headTree, index), await files.edited(index));
  const others = options.has('--include-untracked --all') ? await files.others(index) : undefined;
  const ignoredFiles = options.has('--all') ? others?.ignored : undefined;
  const untracked = pathspec.among(others?.untracked ?? [], ignoredFiles ?? []).filter((name) => !name.endsWith('/'));
  const isPlain =
    pathspec.unmatched([...index.keys(), ...untracked]).length === 0 && !paths.some(({ text }) => /[*?[:]/.test(text));
  if (others && !isPlain) step.doubt('git may stash only part of these paths');
  if (others && step.cwd !== checkout.repository.root) step.doubt('it may remove the folder that it runs in');
  if (step.isStoppedBy(!others && pathspec.unmatched([...index.keys()]).length > 0)) return;
  if (changed.length + untracked.length === 0) return;

  const now = await files.versions(changed, index);
  const isOdd = (name: string) =>
    now.has(name)
      ? !index.has(name) || same(now.get(name), headTree.get(name))
      : !headTree.has(name) || (paths.length > 0 && !index.has(name));
  if (changed.some(isOdd)) step.doubt('the index and the work tree pull a file in opposite directions');
  judgeStaged(step, [...changed, ...untracked]);
  const part = (tree: Tree) => store.plan({ tree, parents: [], subject: '' });
  const parents = [head, part(index), ...(untracked.length > 0 ? [part(await files.versions(untracked, index))] : [])];
  const subject = options.value('--message')?.text ?? 'WIP';
  const id = store.plan({
    tree: overlaid(
      index,
      now,
      changed.filter((name) => !isHidden(index.get(name))),
    ),
    parents,
    subject,
  });
  await store.setStashes([{ id, parents, subject }, ...(await store.stashes())]);

  const kept = options.has('--keep-index') ? index : headTree;
  if (options.has('--keep-index') && changed.some((name) => !index.has(name))) step.doubt('it keeps a staged deletion');
  await files.write(EMPTY_TREE, untracked);
  await overwrite(step, kept, changed);
  checkout.setIndex(overlaid(index, kept, changed));
  if (others && [...changed, ...untracked].some((name) => name.endsWith('.gitignore')))
    step.doubt('the ignore rules change');
}

async function apply(step: GitStep, stash: Commit, dropAt: number | undefined): Promise<void> {
  const { checkout, store } = step;
  const [base, , untrackedPart] = stash.parents;
  const [before, untracked] = [await checkout.index(), await store.tree(untrackedPart)];
  const merged = await mergeIn(step, await store.tree(base), await store.tree(stash.id));
  const free = [...untracked.keys()].filter((name) => !checkout.files.typeOf(name));
  if (free.length < untracked.size || (!merged && untracked.size > 0))
    step.doubt('git may restore only part of the stash');
  if (!merged) return;
  await overwrite(step, untracked, free);
  // New files stay staged, and the rest of the index is as it was.
  checkout.setIndex(
    overlaid(
      before,
      merged,
      [...merged.keys()].filter((name) => !before.has(name)),
    ),
  );
  if (dropAt === undefined) return;
  const names = [...(await stashedWork(checkout, stash)).keys()];
  const planned = store.planned.get(stash.id);
  // Git keeps a stash that it cannot apply cleanly, and in `git stash && git pull && git stash pop` the pop may not run.
  if (planned && (!step.isSure || planned.scope.join() !== step.prediction.scope.join())) {
    planned.mayBeGone = true;
    step.doubt('the stash may stay');
  } else if (step.isSure) await drop(step, [dropAt], await checkout.files.versions(names, merged));
}

async function drop(step: GitStep, positions: readonly number[], leftInFiles?: Tree): Promise<void> {
  const stack = await step.store.stashes();
  if (step.options.operands.length > 2) step.doubt('git may refuse these words');
  for (const [position, stash] of stack.entries())
    if (positions.includes(position)) dropStash(step, stash, `stash@{${position}}`, leftInFiles);
  await step.store.setStashes(stack.filter((_, position) => !positions.includes(position)));
}
