import { isOutsideText, type Origin } from '../../../model/origin';
import { excerpt, listed } from '../../../model/text';
import { type Data, literal, unresolved } from '../../data';
import { skipCommit } from '../losses';
import { carryOver, mergeIn, originsOfRevision, overwrite, plainIndex } from '../moves';
import { judgeStagedPatch } from '../staged-work';
import { differing } from '../state/trees';
import { type GitStep, type SubcommandTable, spelled } from '../step';
import { MESSAGE_OPTIONS, messageFields, messageOf, noteAuthorship } from './commit';
import { discardStaged } from './reset';

export const SEQUENCE = '--continue --abort --skip --quit';
export const STRATEGY = '-s|--strategy= -X|--strategy-option=';

export const MERGING: SubcommandTable = {
  merge: {
    options: `${MESSAGE_OPTIONS} --ff --no-ff --ff-only --no-edit -n|--no-stat --stat --log --no-verify --signoff --squash`,
    inexactOptions: `${SEQUENCE} ${STRATEGY} --no-commit --autostash --into-name= --cleanup=`,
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
};

/** Deals with `--continue`, `--abort` and the like, and tells whether the command is one of those. */
export async function endsSequence(step: GitStep): Promise<boolean> {
  const action = step.options.given.find(({ name }) => SEQUENCE.split(' ').includes(name))?.name.slice(2);
  if (!action) return false;
  step.report(`${action} the ${step.name}`, { verb: `${step.name} ${action}` });
  step.doubt(`Writ does not follow a ${step.name} that is under way`);
  if ((action === 'abort' || action === 'skip') && step.checkout.isBusy)
    await discardStaged(step, { andUnstaged: step.name === 'rebase' });
  if (step.name === 'rebase' && action !== 'quit') await endRebase(step, action);
  return true;
}

/** A rebase works on a detached HEAD, and ends on its branch. */
async function endRebase(step: GitStep, action: string): Promise<void> {
  const { checkout, store } = step;
  const name =
    (await checkout.stateFile('rebase-merge/head-name')) ?? (await checkout.stateFile('rebase-apply/head-name'));
  const branch = /^refs\/heads\/(.+)/.exec(name ?? '')?.[1];
  const reached = await checkout.commit();
  if (!reached) return;
  // Unlike a cherry-pick or a patch, the commit that a rebase skips does not stay where it came from.
  const skipped = name ? await checkout.stateFile('REBASE_HEAD') : store.planned.get(reached)?.replaces;
  if (action === 'skip' && skipped) skipCommit(step, skipped, branch ?? (await checkout.branch()), { any: !name });
  if (!branch) return;
  await checkout.setHead({ branch });
  const rewritten = { tree: await checkout.index(), parents: [reached], subject: 'the rebased commits' };
  if (action !== 'abort') await checkout.advance(store.plan({ ...rewritten, replaces: await checkout.commit() }));
}

export async function merge(step: GitStep, theirs: string | undefined, origins: readonly Origin[]): Promise<void> {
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
  if (
    hasOwnOptions ||
    (options.has('--squash') && (policy === '--no-ff' || !ours)) ||
    bases.length > 1 ||
    (await step.setting('merge.verifysignatures'))
  )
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

const PATCH_OPTIONS = '-p= -C= --directory= --include= --exclude= --whitespace=';

export const PATCHES: SubcommandTable = {
  apply: {
    options: `${PATCH_OPTIONS} -R|--reverse --cached --index --check --stat --numstat --summary --apply --unsafe-paths`,
    reads: (options) => options.has('--check --stat --numstat --summary') && !options.has('--apply'),
    async predict(step) {
      step.report(
        `apply ${listed(spelled(step.options.operands)) || 'a patch'}${step.options.has('--cached') ? ' to the index' : ''}`,
      );
      await applyPatches(step);
    },
  },
  am: {
    options: `${PATCH_OPTIONS} --continue --abort --skip --quit --patch-format= --show-current-patch`,
    reads: (options) => options.has('--show-current-patch'),
    async predict(step) {
      if (await endsSequence(step)) return;
      step.report(`commit ${listed(spelled(step.options.operands)) || 'a patch'}`, {
        kind: 'git.commit',
        target: await step.checkout.branch(),
      });
      await applyPatches(step);
    },
  },
};

/** A patch whose text is known changes files as the `patch` program would. */
async function applyPatches(step: GitStep): Promise<void> {
  const { options, prediction, checkout, call } = step;
  step.doubt(`Writ does not model all of git ${step.name}`);

  for (const word of options.operands.length > 0 ? options.operands : [literal('-')]) {
    const patch: Data = word.text === '-' ? (call.stdin ?? unresolved('')) : await prediction.readWord(step.cwd, word);
    if (patch.known && options.has('--cached')) await judgeStagedPatch(step, patch.text);
    else if (patch.known) {
      const cwd = prediction.disk.resolve(checkout.repository.root, options.value('--directory')?.text ?? '.');
      const flags = [`-p${options.value('-p')?.text ?? 1}`, ...(options.has('--reverse') ? ['-R'] : [])];
      await call.run(
        ['patch', ...flags].map((text) => literal(text)),
        { cwd, stdin: patch },
      );
    } else if (options.has('--unsafe-paths') || patch.origins.some(({ kind }) => isOutsideText(kind))) {
      prediction.unknown('apply a patch from outside that Writ cannot read first', patch.origins);
    } else if (options.has('--reverse') && !options.has('--cached')) {
      // As in `git diff | git apply -R`.
      const index = await checkout.index();
      await overwrite(step, index, await checkout.files.edited(index));
    }
  }
}
