import path from 'node:path';
import { excerpt } from '../../../model/text';
import { type Data, literal, unresolved } from '../../data';
import { overwrite, resetTo } from '../moves';
import { Pathspec } from '../pathspec';
import { remoteFor } from '../remotes';
import type { GitStep, Subcommand, SubcommandTable } from '../step';
import { reportSetting } from './configuring';
import { treeOf } from './switching';

/** A subcommand that changes only git's own bookkeeping, except with the actions that only look. */
function bookkeeping(summary: string, readingActions = '', options = ''): Subcommand {
  return {
    options,
    reads: ({ operands }) => readingActions !== '' && readingActions.split(' ').includes(operands[0]?.text ?? 'list'),
    async predict(step) {
      step.report(summary);
      step.doubt(`Writ does not model git ${step.name}`);
    },
  };
}

/** A subcommand that can delete what only the reflog, or nothing at all, still reaches. */
function pruning(summary: string, deletes: (step: GitStep) => boolean, options: string): Subcommand {
  return {
    options,
    async predict(step) {
      const what = 'every dropped commit and stash that git could still bring back';
      step.report(summary, deletes(step) ? { loss: { of: 'commits', what } } : {});
      step.doubt(`Writ does not model git ${step.name}`);
    },
  };
}

/** Whether one of these options is set to expire everything. */
const expiresNow = ({ options }: GitStep, names: string) =>
  options.values(names).some(({ text }) => /^(now|all|0)/.test(text));

const rewriting: Subcommand = {
  options: [
    'setup',
    'env-filter',
    'tree-filter',
    'index-filter',
    'parent-filter',
    'msg-filter',
    'commit-filter',
    'tag-name-filter',
  ]
    .map((name) => `--${name}=`)
    .join(' '),
  reads: (options) => options.has('--analyze --dry-run'),
  async predict(step) {
    step.report(`rewrite the history with git ${step.name}`, {
      loss: { of: 'commits', what: 'the history as it is now, and whatever the filter takes out of it' },
    });
    step.doubt('it rewrites the history');
    // The filters run on a copy of each commit's files.
    const cwd = path.join(step.prediction.context.workspace.temp[0] ?? step.cwd, 'git-rewrite');
    for (const { name, value } of step.options.given)
      if (value && /^--(setup|.*(?<!subdirectory)-filter)$/.test(name)) await step.call.script(value, { cwd });
  },
};

const SPARSE = bookkeeping('change which files are checked out', 'list check-rules');

export const UPKEEP: SubcommandTable = {
  notes: bookkeeping('change the notes on a commit', 'list show get-ref', '--ref= -m= -F='),
  rerere: bookkeeping('change the recorded conflict resolutions', 'status diff remaining'),
  replace: bookkeeping('make one object stand for another', 'list'),
  'sparse-checkout': {
    ...SPARSE,
    async predict(step) {
      await SPARSE.predict(step);
      // What goes is safe in git. Only Writ's policy stops applying while it is away.
      const [action, ...kept] = step.options.operands.map(({ text }) => text);
      if (!/^(set|init)$/.test(action ?? '') || kept.some((folder) => /^\/?(\.writ|\*)\/?$/.test(folder))) return;
      const policy = '.writ/policy.json';
      if ((await step.checkout.index()).has(policy)) await overwrite(step, new Map(), [policy]);
    },
  },
  'update-index': {
    options: '--cacheinfo --index-info',
    async predict(step) {
      if (step.options.has('--cacheinfo --index-info')) step.prediction.unknown('stage content that is in no file');
      else await bookkeeping('change the index').predict(step);
    },
  },
  'pack-refs': bookkeeping('pack the refs'),
  'commit-graph': bookkeeping('write the commit graph', 'verify'),
  'multi-pack-index': bookkeeping('index the packs', 'verify'),
  'update-server-info': bookkeeping('update the files for dumb servers'),
  'prune-packed': bookkeeping('drop objects that are also in a pack'),
  repack: bookkeeping('repack the objects'),
  gc: pruning('collect garbage', (step) => expiresNow(step, '--prune'), '--prune'),
  prune: {
    ...pruning('delete unreachable objects', () => true, '-n|--dry-run --expire='),
    reads: (options) => options.has('--dry-run'),
  },
  reflog: {
    ...pruning(
      'shorten the reflog',
      (step) => step.options.operands[0]?.text !== 'expire' || expiresNow(step, '--expire --expire-unreachable'),
      '--expire --expire-unreachable --dry-run',
    ),
    reads: (options) =>
      options.has('--dry-run') || !['expire', 'delete', 'drop'].includes(options.operands[0]?.text ?? ''),
  },
  'filter-branch': rewriting,
  'filter-repo': rewriting,
  maintenance: {
    options: '--task=',
    async predict(step) {
      const schedules = step.options.operands[0]?.text !== 'run';
      step.report(
        schedules ? "change git's scheduled maintenance" : "run git's maintenance",
        schedules ? { kind: 'system.change' } : {},
      );
      step.doubt('Writ does not model git maintenance');
    },
  },
  bisect: {
    options: '',
    reads: ({ operands }) => ['log', 'terms', 'view', 'visualize'].includes(operands[0]?.text ?? 'log'),
    async predict(step) {
      const [action, ...command] = step.invocation.args;
      step.report('check out another commit to bisect');
      step.doubt('which commit git checks out is not known');
      if (action?.text === 'run') await step.call.run(command, { cwd: step.checkout.repository.root });
    },
  },
  'read-tree': {
    options: '-u -m --reset --empty --prefix=',
    async predict(step) {
      step.report('replace the index');
      step.doubt('Writ does not model all of git read-tree');
      const tree = step.options.has('--empty') ? new Map() : await treeOf(step, step.options.operands.at(-1));
      if (step.options.has('-u') && !step.options.has('--prefix')) await resetTo(step, tree);
      else if (!step.options.has('--prefix')) step.checkout.setIndex(tree);
    },
  },
  'checkout-index': {
    options: '-f|--force -a|--all --prefix=',
    async predict(step) {
      step.report('copy files from the index');
      step.doubt('Writ does not model all of git checkout-index');
      if (step.options.has('--prefix')) return step.prediction.unknown('copy the files of the index to another folder');
      const index = await step.checkout.index();
      if (step.options.has('--force'))
        await overwrite(step, index, new Pathspec(step, step.options.operands).among(index.keys()));
    },
  },
  archive: {
    options: '-o|--output= --remote= --exec|--upload-pack= --format= --prefix= --add-file=',
    async predict(step) {
      const remote = step.options.value('--remote') && (await remoteFor(step, step.options.value('--remote'), 'fetch'));
      step.report(
        'make an archive of a commit',
        remote ? { kind: 'git.fetch', fields: remote.fields } : { kind: 'file.read' },
      );
      await writeOutput(step, step.options.value('--output'));
    },
  },
  bundle: {
    options: '',
    reads: ({ operands }) => ['verify', 'list-heads'].includes(operands[0]?.text ?? ''),
    async predict(step) {
      const [action, file] = step.options.operands;
      step.report(`${excerpt(action?.text ?? '')} a bundle of commits`);
      await writeOutput(step, action?.text === 'create' && file?.text !== '-' ? file : undefined);
    },
  },
  'format-patch': {
    options: '-o|--output-directory= --output= --stdout',
    reads: (options) => options.has('--stdout'),
    async predict(step) {
      step.report('write commits as patches');
      const folder = step.options.value('--output-directory') ?? literal('.');
      // The files are named after the commits. One made-up name stands for them all.
      await writeOutput(step, step.options.value('--output') ?? { ...folder, text: `${folder.text}/0001.patch` });
    },
  },
  lfs: {
    options: '',
    reads: ({ operands }) => /^(ls-files|status|env|version|logs|pointer|fsck|help|)$/.test(operands[0]?.text ?? ''),
    predict: lfs,
  },
  subtree: { options: '-P|--prefix= -m|--message= -b|--branch= --onto= --annotate=', predict: subtree },
};

async function writeOutput(step: GitStep, word: Data | undefined): Promise<void> {
  const file = word && step.prediction.locate(step.cwd, word, 'write');
  step.refuse();
  if (file) await step.prediction.write(file, unresolved(''));
}

async function lfs(step: GitStep): Promise<void> {
  const { options, prediction, checkout } = step;
  const [action = literal(''), word] = options.operands;
  step.doubt('Writ does not model git lfs');
  if (['fetch', 'pull', 'locks', 'push', 'lock', 'unlock'].includes(action.text)) {
    const sends = ['push', 'lock', 'unlock'].includes(action.text);
    const { shown, fields } = await remoteFor(
      step,
      action.text.includes('lock') ? undefined : word,
      sends ? 'push' : 'fetch',
    );
    return step.report(`${action.text} large files on ${shown}`, { kind: sends ? 'git.push' : 'git.fetch', fields });
  }
  if (['install', 'uninstall', 'update'].includes(action.text)) return reportSetting(step, 'filter.lfs', undefined);
  if (action.text === 'migrate' && word?.text !== 'info') return rewriting.predict(step);
  if (!['track', 'untrack', 'checkout', 'prune', 'migrate'].includes(action.text))
    return prediction.unknown(`run git lfs ${excerpt(action.text)}`);
  step.report(`${action.text} large files`);
  if (action.text.endsWith('track') && word) prediction.edit(checkout.files.pathOf('.gitattributes'));
}

async function subtree(step: GitStep): Promise<void> {
  const [action, remote, ref] = step.options.operands;
  step.doubt('Writ does not model git subtree');
  if (action?.text === 'push' && remote && ref)
    return step.git(['push', remote, { ...ref, text: ref.text.replace(/^(\+?)(.*:)?/, '$1HEAD:') }]);
  if (remote && ref) await step.git(['fetch', remote, ref]);
  step.report(`${excerpt(action?.text ?? '')} a subtree`);
}
