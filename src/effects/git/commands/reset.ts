import { excerpt, listed } from '../../../model/text';
import type { Data } from '../../data';
import { abandon } from '../losses';
import { carryOver, originsOfRevision, overwrite, plainIndex, resetTo } from '../moves';
import { Pathspec } from '../pathspec';
import { commitNamed } from '../state/revisions';
import { differing, overlaid } from '../state/trees';
import { type Step, type SubcommandTable, spelled } from '../step';
import { treeOf } from './switching';

const MODES = ['--soft', '--mixed', '--hard', '--keep', '--merge'];

export const RESET: SubcommandTable = {
  reset: {
    options: '--soft --mixed --hard --refresh --recurse-submodules',
    inexactOptions: '--keep --merge -p|--patch -N|--intent-to-add --pathspec-from-file=',
    async predict(step) {
      const { options, checkout } = step;
      const mode = options.given.findLast(({ name }) => MODES.includes(name))?.name;
      const [first, ...rest] = options.operands;
      const namesFile = async (word: Data) =>
        !mode && word.known && !(await commitNamed(checkout, word.text)) && (await isPath(step, word));
      const hasRevision = options.separator === undefined ? first && !(await namesFile(first)) : options.separator > 0;
      const paths = hasRevision ? rest : options.operands;
      const revision = hasRevision ? first : undefined;
      if (paths.length > 0 || options.has('--patch --pathspec-from-file')) return unstage(step, revision, paths, mode);
      // A word that is not known may be `--hard`.
      await reset(
        step,
        revision,
        mode ??
          (first && !first.known && !/^\$\(git |[~^]/.test(first.text) && !first.text.startsWith('HEAD')
            ? '--hard'
            : '--mixed'),
      );
    },
  },
};

async function isPath(step: Step, word: Data): Promise<boolean> {
  const pathspec = new Pathspec(step, [word]);
  if (pathspec.names.some((name) => step.checkout.files.typeOf(name)) || /^:|[*?[]/.test(word.text)) return true;
  return step.options.operands.length > 1;
}

async function unstage(
  step: Step,
  revision: Data | undefined,
  paths: readonly Data[],
  mode = '--mixed',
): Promise<void> {
  step.report(`unstage ${listed(spelled(paths)) || 'some changes'}`, { verb: 'unstage' });
  if (mode !== '--mixed' || step.options.has('--patch')) return step.refuse();
  const pathspec = new Pathspec(step, paths);
  if (step.options.separator === undefined && pathspec.names.some((name) => !step.checkout.files.typeOf(name)))
    step.doubt('git may not take a missing file for a path');
  const [index, tree] = [await plainIndex(step), await treeOf(step, revision)];
  step.checkout.setIndex(overlaid(index, tree, pathspec.among(index.keys(), tree.keys())));
}

async function reset(step: Step, revision: Data | undefined, mode: string): Promise<void> {
  const { checkout, store } = step;
  const where = excerpt((await checkout.branch()) ?? 'the detached HEAD');
  step.report(`reset ${where} to ${excerpt(revision?.text ?? 'HEAD')} (${mode.slice(2)})`, {
    target: await checkout.branch(),
  });
  if (mode === '--hard') await checkout.forgetDoubtfulSaves();
  const from = await checkout.commit();
  const to = revision ? await step.commitOf(revision) : from;
  const [old, tree] = [await store.tree(from), await store.tree(to ?? from)];

  const origins = await originsOfRevision(step, revision?.text);
  if (mode === '--hard') await resetTo(step, tree, origins);
  else if (mode === '--merge') await discardStaged(step);
  if ((mode === '--keep' || mode === '--merge') && !(await carryOver(step, old, tree, origins))) return;
  if (mode === '--mixed' || mode === '--keep') checkout.setIndex(tree);
  if (to === from) return;

  const keepsFiles = mode === '--soft' || mode === '--mixed';
  if (to) await checkout.advance(to);
  else if (keepsFiles) return;
  // Where the target is not known, it may be any commit: only the other refs are sure to keep history.
  else await checkout.advance(store.plan({ tree, parents: [], subject: '' }));
  abandon(step, from, where, keepsFiles ? await checkout.files.versions(differing(old, tree), old) : undefined);
}

/**
 * Takes back what is staged and keeps what is not, as aborting a merge does.
 * A file that still has its conflict markers holds nobody's work.
 */
export async function discardStaged(step: Step, { andUnstaged = false } = {}): Promise<void> {
  const { checkout, prediction } = step;
  const [index, head] = [await checkout.index(), await checkout.headTree()];
  const conflicted = [...index].filter(([, { flag }]) => flag === 'conflicted').map(([name]) => name);
  const edited = await checkout.files.edited(index);
  const staged = differing(head, index).filter((name) => andUnstaged || !edited.includes(name));
  const names = new Set([...staged, ...conflicted, ...(andUnstaged ? edited : [])]);
  for (const name of conflicted)
    if (/^<{7} /m.test((await prediction.disk.readText(checkout.files.pathOf(name))) ?? '')) names.delete(name);
  await overwrite(step, head, [...names]);
  checkout.setIndex(head);
}
