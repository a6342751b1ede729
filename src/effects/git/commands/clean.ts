import { isOn } from '../../../model/repository';
import { literal } from '../../data';
import { Pathspec } from '../pathspec';
import { matchesIgnoreRule } from '../patterns';
import { foldersIn, foldersOf } from '../state/trees';
import type { Step, SubcommandTable } from '../step';

export const CLEAN: SubcommandTable = {
  clean: {
    options: '-f|--force -d -x -X -n|--dry-run -e|--exclude=',
    inexactOptions: '-i|--interactive',
    reads: (options) => options.has('--dry-run'),
    predict: clean,
  },
};

async function clean(step: Step): Promise<void> {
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
  if (!tracked.has(here) || options.operands.some(({ text }) => /[*?[:]/.test(text)))
    step.doubt('git cleans whole folders by rules of its own');

  const stays = (folder: string) => folder === here || tracked.has(folder);
  const entersFolders = options.has('-d') || hasPaths;
  const removed: string[][] = [];
  for (const name of await candidatesOf(step, pathspec)) {
    const isInTrackedFolder = stays(foldersOf(name).at(-1) ?? '');
    if (!entersFolders && !isInTrackedFolder) {
      if (!options.has('-X') || name.endsWith('/')) continue;
      step.doubt('git cleans whole folders by rules of its own');
    }
    const bare = name.replace(/\/$/, '');
    const inner = name.endsWith('/') ? files.filesAt(bare) : [];
    // Git spares another repository unless it is forced twice.
    const hasRepository = inner.some((file) => file.endsWith('/'));
    if (hasRepository && force > 1) step.doubt('it removes another repository');
    removed.push(hasRepository && force < 2 ? inner.filter((file) => !file.endsWith('/')) : [bare]);
  }
  files.remove(removed.flat(), stays);
}

async function candidatesOf(step: Step, pathspec: Pathspec): Promise<string[]> {
  const { options, checkout } = step;
  const { untracked, ignored } = await checkout.files.others(await checkout.index());
  const rules = options.values('--exclude').map(({ text }) => text);
  const isExcluded = (name: string) => matchesIgnoreRule(rules, name);
  const isPartlyExcluded = (name: string) => !isExcluded(name) && checkout.files.filesAt(name).some(isExcluded);
  const arePlain = rules.every((rule) => /^[\w.*-]+$/.test(rule)) && !options.has('-X');
  if (rules.length > 0 && (!arePlain || (options.has('-x') && ignored.some(isPartlyExcluded))))
    step.doubt('Writ only estimates what it leaves out');
  const around = ignored.filter((name) => name.endsWith('/') && pathspec.names.some((inner) => inner.startsWith(name)));
  if (around.length > 0) step.doubt('it names a path in an ignored folder');
  // With -X, git removes the whole ignored folder around a path that it is given.
  if (options.has('-X')) return [...pathspec.among(ignored, untracked.filter(isExcluded)), ...around];
  const inside = pathspec.names.filter((name) => around.some((folder) => name.startsWith(folder)));
  const alsoIgnored = options.has('-x') ? [...ignored, ...inside] : [];
  return pathspec.among(untracked, alsoIgnored).filter((name) => !isExcluded(name));
}
