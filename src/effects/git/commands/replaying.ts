import type { Origin } from '../../../model/origin';
import type { Commit } from '../../../model/repository';
import { excerpt, listed } from '../../../model/text';
import { type Data, literal } from '../../data';
import { MOST_COMMITS } from '../losses';
import { carryOver, mergeIn, originsOfRevision, plainIndex } from '../moves';
import { differing, mergeTrees, overlaid } from '../state/trees';
import { type GitStep, type Subcommand, type SubcommandTable, spelled } from '../step';
import { COMMIT_HOOKS, noteAuthorship } from './commit';
import { endsSequence, SEQUENCE, STRATEGY } from './merging';

const MOST_REPLAYED = 10;

const pick: Subcommand = {
  options: '--no-edit -x -s|--signoff',
  inexactOptions: `${SEQUENCE} -n|--no-commit -m|--mainline= --strategy= -X|--strategy-option= --cleanup=`,
  hooks: COMMIT_HOOKS,
  predict: pickCommits,
};

export const REPLAYING: SubcommandTable = {
  rebase: {
    options: '--show-current-patch',
    inexactOptions: `${SEQUENCE} ${STRATEGY} --onto= -x|--exec= -i|--interactive --root --autostash -C= --edit-todo`,
    hooks: `pre-rebase post-checkout ${COMMIT_HOOKS}`,
    reads: (options) => options.has('--show-current-patch'),
    async predict(step) {
      const { options, checkout } = step;
      if (await endsSequence(step)) return;
      const [upstream = literal('@{upstream}'), branch] = options.operands;
      const onto = options.value('--onto') ?? upstream;
      if (options.operands.length !== 1) step.doubt('Writ does not model this form of git rebase');
      if (branch) await step.git(['checkout', branch, '--']);
      const current = await checkout.branch();
      step.report(`rebase ${excerpt(current ?? 'HEAD')} onto ${excerpt(onto.text)}`, { target: current });
      await rebase(
        step,
        await step.commitOf(upstream),
        await step.commitOf(onto),
        await originsOfRevision(step, onto.text),
      );
      for (const command of options.values('--exec'))
        await step.call.script(command, { cwd: checkout.repository.root });
    },
  },
  'cherry-pick': pick,
  revert: pick,
};

/** Puts the current branch's commits since `upstream` on top of `onto`. */
export async function rebase(
  step: GitStep,
  upstream: string | undefined,
  onto: string | undefined,
  origins: readonly Origin[],
): Promise<void> {
  const { checkout, store } = step;
  const ours = await checkout.commit();
  if (!ours || !upstream || !onto) return step.doubt('Writ cannot tell what it rebases');
  const [headTree, index] = [await checkout.headTree(), await plainIndex(step)];
  const isDirty = differing(headTree, index).length > 0 || (await checkout.files.edited(index)).length > 0;
  if (isDirty && (await step.isTurnedOn('--autostash', 'rebase.autostash'))) step.doubt('it stashes changes meanwhile');
  if (step.isStoppedBy(isDirty)) return;

  const [base] = await store.mergeBases(ours, upstream);
  const own = await store.between([ours], [upstream], MOST_COMMITS);
  if (!base || (await step.setting('rebase.updaterefs')) || own.some(({ parents }) => parents.length !== 1))
    step.doubt('Writ does not model this kind of rebase');
  if (base === onto && !step.options.has('--interactive')) return;
  const { tree, contested } = mergeTrees(await store.tree(base), headTree, await store.tree(onto));
  if (contested.length > 0 || (await crossesPaths(step, own, await store.between([onto], [ours], MOST_COMMITS))))
    step.doubt('its commits may not apply one by one');
  await noteAuthorship(step);
  if (!(await carryOver(step, headTree, tree, origins))) return;

  let [tip, tipTree] = [onto, await store.tree(onto)];
  // Each commit costs a listing of its files, so a long branch is taken for one commit.
  if (own.length > MOST_REPLAYED) step.doubt('it rebases many commits');
  for (const { id, parents, subject } of own.slice(0, own.length > MOST_REPLAYED ? 1 : undefined).toReversed()) {
    const [before, after] = [await store.tree(parents[0]), await store.tree(id)];
    tipTree = id === ours ? tree : overlaid(tipTree, after, differing(before, after));
    tip = store.plan({ tree: tipTree, parents: [tip], subject, replaces: ours });
  }
  await checkout.advance(tip);
}

/** Whether the two lines of commits touch a common file, or one that an untracked file is in the way of. */
async function crossesPaths(
  { store, checkout }: GitStep,
  ours: readonly Commit[],
  theirs: readonly Commit[],
): Promise<boolean> {
  if (ours.length >= MOST_COMMITS || theirs.length >= MOST_COMMITS) return true;
  const [own, other] = [await store.changes(ours), await store.changes(theirs)];
  const [names, index] = [new Set(own.map(({ path }) => path)), await checkout.index()];
  return (
    other.some(({ path }) => names.has(path)) ||
    [...own, ...other].some(({ path }) => !index.has(path) && checkout.files.typeOf(path))
  );
}

async function pickCommits(step: GitStep): Promise<void> {
  const { options, checkout, store } = step;
  if (await endsSequence(step)) return;
  const [branch, commits] = [await checkout.branch(), !options.has('--no-commit')];
  step.report(`${step.name} ${listed(spelled(options.operands))}`, {
    kind: commits ? 'git.commit' : 'git.change',
    target: branch,
  });
  if (options.operands.length !== 1) step.doubt('it takes several commits');
  await noteAuthorship(step);
  for (const word of options.operands) {
    const [head, headTree] = [await checkout.commit(), await checkout.headTree()];
    const [before, after] = await sidesOf(step, word);
    if (!head || !after) return step.doubt('Writ cannot tell what it applies');
    if (step.isStoppedBy(commits && differing(headTree, await checkout.index()).length > 0)) return;
    const [from, to] = step.name === 'revert' ? [after, before] : [before, after];
    const tree = await mergeIn(
      step,
      await store.tree(from),
      await store.tree(to),
      await originsOfRevision(step, word.text),
    );
    if (!tree || !commits) continue;
    if (differing(headTree, tree).length === 0) step.doubt('git stops at a commit that changes nothing');
    await checkout.advance(store.plan({ tree, parents: [head], subject: `${step.name} ${word.text}` }));
  }
}

/** The commits before and after a change that is named as one commit or as a range. */
async function sidesOf(step: GitStep, word: Data): Promise<(string | undefined)[]> {
  const [start, end] = word.text.includes('..') ? word.text.split('..') : [undefined, word.text];
  const after = await step.commitOf({ ...word, text: end || 'HEAD' });
  const parents = (after && (await step.store.commit(after))?.parents) || [];
  if (start !== undefined || parents.length > 1) step.doubt('it takes a range or a merge');
  if (start === undefined || !after) return [parents[0], after];
  const before = await step.commitOf({ ...word, text: start || 'HEAD' });
  return [before && (await step.store.mergeBases(before, after))[0], after];
}
