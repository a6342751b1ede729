import { BUILD_TOOLS, CODE_CHECKERS, DOCUMENT_TOOLS, TEST_RUNNERS } from '../../catalog/programs';
import { joined } from '../data';
import { empty, followGenerator, overwriteOutputs } from './outputs';
import { given, type Handler, harmless, needing, programs, withOptions } from './subcommands';
import { reportTask } from './tasks/task';

const BENCHMARK_STEPS = '-p --prepare -s --setup -c --cleanup -C --conclude';

const runsTool: Handler = async (use) => {
  await overwriteOutputs(use.call);
  return use.runsCode();
};

/** Tools whose subcommands include a deployment. */
const byVerb: Handler = (use) => reportTask(use, use.operands[0]?.text ?? use.call.name);

const installsHooks: Handler = (use) => {
  use.prediction.inexact(`${use.call.name} writes git hooks`);
  return use.report('config.change', { topic: 'git-hook', target: use.call.name });
};

export const DEV_PROGRAMS = programs({
  [TEST_RUNNERS.join(' ')]: 'code.run',
  [[...BUILD_TOOLS, ...CODE_CHECKERS, ...DOCUMENT_TOOLS].join(' ')]: runsTool,
  'prettier biome': given('--write -w --fix', needing('formatting', runsTool), runsTool),
  dprint: { fmt: needing('formatting'), '(none) *': 'code.run' },
  'playwright cypress': { install: needing('machine'), '(none) *': 'code.run' },
  'ng nest': async (use) => {
    await followGenerator(use);
    return runsTool(use);
  },
  'pytest py.test': withOptions('--basetemp', async (use) => {
    await empty(use.call, use.value('--basetemp'));
    return use.runsCode();
  }),
  vite: withOptions('--outDir', async (use) => {
    const folder = use.value('--outDir');
    // Unless told to, it leaves a folder outside the project alone.
    const empties = use.has('--emptyOutDir') ? use.enabled('--emptyOutDir') : !/^(\/|\.\.)/.test(folder?.text ?? '');
    if (empties && use.operands[0]?.text === 'build') await empty(use.call, folder);
    return use.runsCode();
  }),
  'mkdocs docusaurus hugo jekyll expo gulp grunt invoke mix gatsby lein clojure clj rebar3 dune': byVerb,
  'dart flutter': { pub: { publish: 'package.publish', 'get upgrade outdated deps run': 'code.run' }, '*': 'code.run' },
  'cabal stack': { upload: 'package.publish', '*': 'code.run' },
  pod: { 'install update outdated': 'code.run' },

  'c8 nyc': withOptions(
    { valued: '-r --reporter -n --include -x --exclude -o --lines --src', stopAtOperand: true },
    (use) => {
      use.runsCode();
      return use.call.run(use.operands);
    },
  ),
  nodemon: withOptions('-x --exec -w --watch -e --ext -i --ignore', (use) => {
    const code = use.value('-x --exec');
    return code ? use.call.script(joined([code, ...use.operands], ' ')) : use.runsCode();
  }),
  hyperfine: withOptions(
    `${BENCHMARK_STEPS} -w --warmup -r --runs -m --min-runs -M --max-runs -n --command-name -S --shell -u --time-unit --export-json --export-csv --export-markdown`,
    async (use) => {
      use.runsCode();
      for (const code of [...use.values(BENCHMARK_STEPS), ...use.operands]) await use.call.script(code);
      return {};
    },
  ),
  // `cmake -E rm` is rm.
  cmake: (use) => (use.args[0]?.text === '-E' ? use.call.run(use.args.slice(1)) : use.runsCode()),
  nx: withOptions('-t --target --targets -p --projects', (use) => {
    const [first, second] = use.operands.map(({ text }) => text);
    const target = first === 'run' ? second?.split(':')[1] : first;
    for (const task of use.values('-t --target --targets')) reportTask(use, task.text);
    return reportTask(use, target ?? 'nx');
  }),
  'pre-commit prek lefthook': {
    // The hooks that the project declares are the project's own. Taking them away is a change.
    uninstall: installsHooks,
    install: given('-f --force --overwrite', installsHooks, needing('machine')),
    'autoupdate install-hooks': needing('machine'),
    'try-repo': (use) => use.unknown('which runs code from another repository'),
    '(none)': harmless,
    '*': 'code.run',
  },
});
