import { foldersOf, parentOf, withoutSlash } from '../../../model/git-names';
import { isOn } from '../../../model/repository';
import { excerpt, listed } from '../../../model/text';
import { filterInTurns, giveWay, mapInTurns } from '../../../model/turns';
import { type Data, literal } from '../../data';
import { abandon } from '../losses';
import { carryOver, originsOfRevision, overwrite, plainIndex, resetTo } from '../moves';
import { Pathspec } from '../pathspec';
import { ignoreRules } from '../patterns';
import { commitNamed } from '../state/revisions';
import { differing, foldersIn, overlaid } from '../state/trees';
import type { Others } from '../state/work-tree';
import { type GitStep, type SubcommandTable, spelled } from '../step';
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

async function isPath(step: GitStep, word: Data): Promise<boolean> {
  const pathspec = new Pathspec(step, [word]);
  if (pathspec.names.some((name) => step.checkout.files.typeOf(name)) || /^:|[*?[]/.test(word.text)) return true;
  return step.options.operands.length > 1;
}

async function unstage(
  step: GitStep,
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

async function reset(step: GitStep, revision: Data | undefined, mode: string): Promise<void> {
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
export async function discardStaged(step: GitStep, { andUnstaged = false } = {}): Promise<void> {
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

export const CLEAN: SubcommandTable = {
  clean: {
    options: '-f|--force -d -x -X -n|--dry-run -e|--exclude=',
    inexactOptions: '-i|--interactive',
    reads: (options) => options.has('--dry-run'),
    predict: clean,
  },
};

async function clean(step: GitStep): Promise<void> {
  const { options, checkout } = step;
  const { files } = checkout;
  step.report(
    `remove ${options.has('-X') ? 'ignored' : options.has('-x') ? 'untracked and ignored' : 'untracked'} files`,
  );
  const force = options.given.filter(({ name }) => name === '--force').length;
  const mayBeForced = options.has('--interactive') || options.operands.some((word) => !word.known);
  if (force === 0 && !mayBeForced && isOn((await step.setting('clean.requireforce')) ?? 'true')) return step.refuse();
  if (options.has('-x') && options.has('-X')) return step.refuse();

  await checkout.forgetDoubtfulSaves();
  const hasPaths = options.operands.length > 0;
  const pathspec = new Pathspec(step, hasPaths ? options.operands : [literal('.')]);
  const here = files.nameOf(step.cwd);
  const tracked = foldersIn(await checkout.index()).add('');
  const hasPatterns = options.operands.some(({ text }) => /[*?[:]/.test(text));
  if (!tracked.has(here) || hasPatterns) step.doubt('git cleans whole folders by rules of its own');

  const stays = (folder: string) => folder === here || tracked.has(folder);
  const entersFolders = options.has('-d') || hasPaths;
  const others = await files.others(await checkout.index());
  const mayGoWhole = (folder: string) => !stays(folder) && pathspec.matches(`${folder}/`);
  const takesAll = entersFolders && !hasPatterns && !options.has('-X') && !options.has('--exclude');
  const { whole: removed, ...rest } = takesAll
    ? await folded(others, mayGoWhole)
    : { ...others, whole: [] as string[] };
  for (const name of await candidatesOf(step, pathspec, rest)) {
    await giveWay();
    if (!entersFolders && !stays(parentOf(name))) {
      if (!options.has('-X') || name.endsWith('/')) continue;
      step.doubt('git cleans whole folders by rules of its own');
    }
    const bare = withoutSlash(name);
    const inner = name.endsWith('/') ? await files.filesAt(bare) : [];
    // Git spares another repository unless it is forced twice.
    const hasRepository = inner.some((file) => file.endsWith('/'));
    if (hasRepository && force > 1) step.doubt('it removes another repository');
    for (const file of hasRepository && force < 2 ? inner : [bare]) if (!file.endsWith('/')) removed.push(file);
  }
  await files.remove(removed, stays);
}

/** The same, with the `whole` folders in place of their files: those that hold nothing ignored, and no repository. */
async function folded({ untracked, ignored }: Others, mayGoWhole: (folder: string) => boolean) {
  const mixed = new Set([...ignored, ...untracked.filter((name) => name.endsWith('/'))].flatMap(foldersOf));
  const wholeAround = new Map<string, string | undefined>();
  const single = await filterInTurns(untracked, (name) => {
    const parent = parentOf(name);
    if (!wholeAround.has(parent))
      wholeAround.set(
        parent,
        foldersOf(name).find((folder) => !mixed.has(folder) && mayGoWhole(folder)),
      );
    return wholeAround.get(parent) === undefined;
  });
  return { untracked: single, ignored, whole: [...new Set(wholeAround.values())].flatMap((folder) => folder ?? []) };
}

async function candidatesOf(step: GitStep, pathspec: Pathspec, { untracked, ignored }: Others): Promise<string[]> {
  const { options, checkout } = step;
  const rules = options.values('--exclude').map(({ text }) => text);
  const excluded = ignoreRules(rules);
  const isExcluded = (name: string) => rules.length > 0 && excluded.ignores(name);
  const isPartlyExcluded = async (name: string) =>
    !isExcluded(name) && (await checkout.files.filesAt(name)).some(isExcluded);
  const arePlain = rules.every((rule) => /^[\w.*-]+$/.test(rule)) && !options.has('-X');
  if (
    rules.length > 0 &&
    (!arePlain || (options.has('-x') && (await mapInTurns(ignored, isPartlyExcluded)).includes(true)))
  )
    step.doubt('Writ only estimates what it leaves out');
  const around = ignored.filter((name) => name.endsWith('/') && pathspec.names.some((inner) => inner.startsWith(name)));
  if (around.length > 0) step.doubt('it names a path in an ignored folder');
  // With -X, git removes the whole ignored folder around a path that it is given.
  if (options.has('-X')) return [...pathspec.among(ignored, untracked.filter(isExcluded)), ...around];
  const inside = pathspec.names.filter((name) => around.some((folder) => name.startsWith(folder)));
  const alsoIgnored = options.has('-x') ? [...ignored, ...inside] : [];
  return filterInTurns(untracked.concat(alsoIgnored), (name) => pathspec.matches(name) && !isExcluded(name));
}
