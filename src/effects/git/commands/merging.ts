import type { Origin } from '../../../model/origin';
import { excerpt, listed } from '../../../model/text';
import { type Data, literal } from '../../data';
import { carryOver, mergeIn, originsOfRevision, plainIndex } from '../moves';
import { differing } from '../state/trees';
import { type Step, type Subcommand, type SubcommandTable, spelled } from '../step';
import { COMMIT_HOOKS, MESSAGE_OPTIONS, messageFields, messageOf, noteAuthorship } from './commit';
import { discardStaged } from './reset';

const SEQUENCE = '--continue --abort --skip --quit';
export const STRATEGY = '-s|--strategy= -X|--strategy-option=';

const pick: Subcommand = {
  options: `${SEQUENCE} -n|--no-commit -m|--mainline= --strategy= -X|--strategy-option= --cleanup=`,
  hooks: COMMIT_HOOKS,
  predict: pickCommits,
};

export const MERGING: SubcommandTable = {
  merge: {
    options: `${MESSAGE_OPTIONS} --ff --no-ff --ff-only --no-edit -n|--no-stat --stat --log --no-verify --signoff --commit`,
    inexactOptions: `${SEQUENCE} ${STRATEGY} --squash --no-commit --autostash --into-name= --cleanup=`,
    hooks: 'pre-merge-commit prepare-commit-msg commit-msg post-merge',
    async predict(step) {
      const { operands } = step.options;
      if (await endsSequence(step)) return;
      const branch = await step.checkout.branch();
      const fields = messageFields(await messageOf(step));
      step.report(`merge ${listed(spelled(operands)) || 'its upstream'} into ${excerpt(branch ?? 'HEAD')}`, {
        target: branch,
        fields,
      });
      if (operands.length > 1) step.doubt('it merges several branches');
      for (const word of operands.length > 0 ? operands : [literal('@{upstream}')])
        await merge(step, await step.commitOf(word), await originsOfRevision(step, word.text));
    },
  },
  rebase: {
    options: `${SEQUENCE} ${STRATEGY} --onto= -x|--exec= -i|--interactive --root --autostash -C= --edit-todo --show-current-patch`,
    reads: (options) => options.has('--show-current-patch'),
    async predict(step) {
      const { options, checkout } = step;
      if (await endsSequence(step)) return;
      const [upstream = literal('@{upstream}'), branch] = options.operands;
      const onto = options.value('--onto') ?? upstream;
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

/** Deals with `--continue`, `--abort` and the like, and tells whether the command is one of those. */
export async function endsSequence(step: Step): Promise<boolean> {
  const action = step.options.given.find(({ name }) => SEQUENCE.split(' ').includes(name))?.name.slice(2);
  if (!action) return false;
  step.report(`${action} the ${step.name}`, { verb: `${step.name} ${action}` });
  step.doubt(`Writ does not follow a ${step.name} that is under way`);
  if ((action === 'abort' || action === 'skip') && step.checkout.isBusy) {
    await discardStaged(step, { andUnstaged: step.name === 'rebase' });
  }
  return true;
}

export async function merge(step: Step, theirs: string | undefined, origins: readonly Origin[]): Promise<void> {
  const { options, checkout, store } = step;
  const ours = await checkout.commit();
  if (!theirs) return;
  const bases = ours ? await store.mergeBases(ours, theirs) : [];
  if (bases[0] === theirs) return;
  const setting = await step.setting('merge.ff');
  const policy =
    options.given.findLast(({ name }) => /^--(no-)?ff(-only)?$/.test(name))?.name ??
    (setting === 'only' ? '--ff-only' : setting === 'false' ? '--no-ff' : '--ff');
  const hasOwnOptions =
    (await step.setting(`branch.${await checkout.branch()}.mergeoptions`)) ?? (await step.setting('merge.autostash'));
  if (hasOwnOptions || bases.length > 1 || (await step.setting('merge.verifysignatures')))
    step.doubt('Writ does not model this kind of merge');
  const [headTree, theirTree] = [await checkout.headTree(), await store.tree(theirs)];

  if (!ours || (bases[0] === ours && policy !== '--no-ff')) {
    if ((await carryOver(step, headTree, theirTree, origins)) && !options.has('--squash'))
      await checkout.advance(theirs);
    return;
  }
  const isStaged = differing(headTree, await plainIndex(step)).length > 0;
  if (step.isStoppedBy(policy === '--ff-only' || bases.length === 0 || isStaged)) return;
  await noteAuthorship(step);
  const tree = await mergeIn(step, await store.tree(bases[0]), theirTree, origins);
  if (tree && !options.has('--squash --no-commit'))
    await checkout.advance(store.plan({ tree, parents: [ours, theirs], subject: 'Merge' }));
}

/** All of the branch's own commits are taken for one, which lands on `onto`. */
export async function rebase(
  step: Step,
  upstream: string | undefined,
  onto: string | undefined,
  origins: readonly Origin[],
): Promise<void> {
  const { checkout, store } = step;
  step.doubt('Writ does not replay a rebase commit by commit');
  const ours = await checkout.commit();
  if (!ours || !upstream || !onto) return;
  const [base] = await store.mergeBases(ours, upstream);
  if (base === onto && !step.options.has('--interactive')) return;
  const headTree = await checkout.headTree();
  const index = await checkout.index();
  const merged = await mergeIn(step, await store.tree(base), await store.tree(onto), origins);
  const staged = new Set(differing(headTree, index));
  const tree = new Map([...(merged ?? headTree)].filter(([name]) => !staged.has(name) || headTree.has(name)));
  await checkout.advance(
    base === ours ? onto : store.plan({ tree, parents: [onto], subject: 'the rebased commits', replaces: ours }),
  );
}

async function pickCommits(step: Step): Promise<void> {
  const { options, checkout, store } = step;
  if (await endsSequence(step)) return;
  const [branch, commits] = [await checkout.branch(), !options.has('--no-commit')];
  step.report(`${step.name} ${listed(spelled(options.operands))}`, {
    kind: commits ? 'git.commit' : 'git.change',
    target: branch,
  });
  step.doubt(`Writ does not model all of git ${step.name}`);
  for (const word of options.operands) {
    const [before, after] = await sidesOf(step, word);
    const [from, to] = step.name === 'revert' ? [after, before] : [before, after];
    const tree =
      after &&
      (await mergeIn(step, await store.tree(from), await store.tree(to), await originsOfRevision(step, word.text)));
    const head = await checkout.commit();
    if (tree && head && commits)
      await checkout.advance(store.plan({ tree, parents: [head], subject: `${step.name} ${word.text}` }));
  }
}

/** The commits before and after a change that is named as one commit or as a range. */
async function sidesOf(step: Step, word: Data): Promise<(string | undefined)[]> {
  const [start, end] = word.text.includes('..') ? word.text.split('..') : [`${word.text}^`, word.text];
  const [before, after] = [
    await step.commitOf({ ...word, text: start || 'HEAD' }),
    await step.commitOf({ ...word, text: end || 'HEAD' }),
  ];
  return before && after ? [(await step.store.mergeBases(before, after))[0], after] : [undefined, after];
}
