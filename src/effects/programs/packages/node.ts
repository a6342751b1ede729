import { type Data, literal } from '../../data';
import type { Invocation } from '../invocation';
import type { ProgramResult } from '../program';
import {
  apply,
  given,
  type Handler,
  harmless,
  needing,
  type ProgramRule,
  printsSecret,
  programs,
  type Table,
  withOptions,
} from '../subcommands';
import { adds, configures, dependenciesOf, install, installsGlobally, publishes, queries, syncs } from './install';
import {
  createProject,
  fetchAndRun,
  followScripts,
  type NodePackage,
  NPM,
  nearestPackage,
  packagesMatching,
  runScript,
  scriptOf,
  selectedPackages,
  setsKeys,
  withoutSeparator,
} from './node-project';

const VALUED =
  '--prefix -C --dir --cwd --registry --filter -F --workspace --tag --access --otp --loglevel --reporter --cache ' +
  '--omit --include --save-prefix --before --userconfig --workspace-concurrency --network-timeout --store-dir --cpu --os';

/** The package's own scripts that a command sets off. */
function withScripts(names: string, rule: ProgramRule): Handler {
  return async (use) => {
    if (!use.enabled('--ignore-scripts')) await followScripts(use, await nearestPackage(use), names.split(' '));
    return apply(rule, use);
  };
}

function unlessGlobal(rule: ProgramRule, globally: ProgramRule = 'system.change'): Handler {
  return (use) =>
    apply(use.enabled('-g --global') || use.value('--location')?.text === 'global' ? globally : rule, use);
}

const installsDeclared = withScripts('preinstall install postinstall prepare', syncs(NPM));
const installs = unlessGlobal(
  (use) => apply(use.operands.length > 0 ? adds(NPM) : installsDeclared, use),
  installsGlobally(NPM),
);

async function execIn(
  use: Invocation,
  packages: readonly NodePackage[],
  words: readonly Data[],
): Promise<ProgramResult> {
  let outcome: ProgramResult = {};
  const folders = packages.length > 0 ? packages.map(({ folder }) => folder) : [use.call.cwd];
  const moves = use.has('-F --filter -r --recursive -C --dir --cwd') || use.subcommand[0]?.startsWith('workspace');
  for (const cwd of moves ? folders : [use.call.cwd]) outcome = await use.call.run(words, { cwd });
  return outcome;
}

/** pnpm, yarn and bun take a word for a script, and failing that for an installed tool. */
async function scriptOrTool(use: Invocation, packages: readonly NodePackage[]): Promise<ProgramResult> {
  const [name, ...args] = use.command;
  if (!name) return {};
  const isScript = packages.some((found) => scriptOf(found, name.text) !== undefined);
  if (!isScript && use.call.name === 'bun' && /\.[cm]?[jt]sx?$/.test(name.text))
    return use.call.run([literal('node'), name, ...args]);
  // With no manifest in sight the word could be either.
  const unsure = packages.every(({ root }) => !root);
  const outcome = isScript || unsure ? await runScript(use, packages, name, withoutSeparator(args)) : {};
  return isScript || (unsure && args.length === 0) ? outcome : execIn(use, packages, [name, ...args]);
}

const runsWord: Handler = async (given) => {
  const use = given.reading({ ...given.syntax, stopAtOperand: true });
  return scriptOrTool(use, await selectedPackages(use));
};

const runsNpmScript: Handler = async (use) => {
  const [name, ...args] = use.operands;
  if (!name) return {};
  const packages = await selectedPackages(use);
  // npm has this script built in.
  if (name.text === 'env' && !packages.some((found) => scriptOf(found, 'env'))) return use.call.run([name, ...args]);
  return runScript(use, packages, name, args);
};

/** `npm test` is `npm run test`. */
function runsOwn(name: string): Handler {
  return async (use) => {
    const args = use.call.name === 'npm' ? use.operands : withoutSeparator(use.args);
    return runScript(use, await selectedPackages(use), literal(name), args);
  };
}

const execs: Handler = async (given) => {
  const use = given.reading({ ...given.syntax, stopAtOperand: true });
  if (use.has('-c --shell-mode')) return use.call.run([literal('eval'), ...use.operands]);
  return use.operands.length > 0 ? execIn(use, await selectedPackages(use), use.operands) : {};
};

const readsSetting: Handler = (use) =>
  apply(use.operands.some(({ text }) => /auth|token|password/i.test(text)) ? printsSecret : harmless, use);

const RELEASES: Table = {
  publish: withScripts('prepublishOnly prepack prepare postpack publish postpublish', publishes(NPM)),
  unpublish: publishes(NPM, 'unpublish'),
  'deprecate undeprecate': publishes(NPM, 'deprecate'),
  'dist-tag dist-tags owner access tag': {
    'ls list get ls-packages ls-collaborators': harmless,
    '*': publishes(NPM, 'tag'),
  },
  'whoami info view show v search': queries(NPM),
  'login logout adduser': 'system.change',
};

const SHARED: Table = {
  ...RELEASES,
  'install i in add a install-test it': installs,
  'ci clean-install': installsDeclared,
  'update up upgrade upgrade-interactive': unlessGlobal((use) => {
    // Only a name with a spec can bring in something new.
    const specified = use.operands.filter(({ text }) => /.@|:/.test(text));
    return install(
      use,
      NPM,
      specified.flatMap(({ text }) => NPM.parse(text)),
    );
  }),
  'dedupe prune rebuild rb fetch import': syncs(NPM),
  'uninstall remove rm un r': unlessGlobal(needing('manifests')),
  'link ln unlink': 'system.change',
  'list ls ll la outdated why explain fund docs doctor root bin prefix ping query diff licenses sbom': harmless,
  'cache store': harmless,
  audit: { fix: syncs(NPM), '*': harmless },
  pack: withScripts('prepack prepare postpack', 'code.run'),
  version: {
    '(none)': given('--patch --minor --major --new-version', needing('machine'), harmless),
    '*': needing('machine', withScripts('preversion version postversion', 'code.run')),
  },
  'config c': { get: readsSetting, 'list ls': harmless, '*': configures() },
  get: readsSetting,
  set: configures(),
  pkg: needing('manifests', { get: harmless, set: setsKeys, 'delete fix': 'code.run' }),
  'init create': (use) => apply(needing(use.command.length > 0 ? 'machine' : 'manifests', createProject), use),
  'test t tst': runsOwn('test'),
  start: runsOwn('start'),
};

const NPM_COMMANDS: Table = {
  ...SHARED,
  'run run-script rum urn': runsNpmScript,
  stop: runsOwn('stop'),
  restart: runsOwn('restart'),
  'exec x': fetchAndRun,
  token: { list: harmless, '*': 'system.change' },
};

const PNPM_COMMANDS: Table = {
  ...SHARED,
  'run run-script *': runsWord,
  exec: execs,
  dlx: fetchAndRun,
  'approve-builds': configures('package-script'),
  'patch patch-commit': 'code.run',
  'setup env self-update': 'system.change',
};

const inYarnWorkspace: Handler = async (use) => {
  const next = use.descend();
  if (!next) return {};
  const packages = await packagesMatching(use, [next.word]);
  const runs: Handler = (inner) => scriptOrTool(inner, packages);
  return apply(
    { 'run *': runs, add: installs, remove: needing('manifests'), publish: publishes(NPM), npm: RELEASES },
    next.rest,
  );
};

const inEveryWorkspace: Handler = async (use) => scriptOrTool(use, await packagesMatching(use, []));

const YARN_COMMANDS: Table = {
  ...PNPM_COMMANDS,
  '(none)': given('-v -h', harmless, installsDeclared),
  workspace: inYarnWorkspace,
  workspaces: {
    'list info': harmless,
    focus: syncs(NPM),
    run: inEveryWorkspace,
    foreach: withOptions('--include --exclude --from -j --jobs', { 'run exec *': inEveryWorkspace, npm: RELEASES }),
  },
  npm: { ...RELEASES, audit: harmless },
  global: { add: installsGlobally(NPM), 'list bin dir': harmless, '*': 'system.change' },
  plugin: { 'list runtime': harmless, '*': configures('package-script') },
};

const BUN_COMMANDS: Table = {
  'test build': 'code.run',
  upgrade: 'system.change',
  x: fetchAndRun,
  exec: (use) => use.call.run([literal('eval'), ...use.operands]),
  pm: {
    trust: configures('package-script'),
    pkg: { set: needing('manifests', setsKeys), '*': harmless },
    '*': harmless,
  },
  '*': PNPM_COMMANDS,
};

const bun: Handler = (use) => {
  const code = use.reading({ ...use.syntax, stopAtOperand: true }).value('-e --eval -p --print');
  return code ? use.call.run([literal('node'), literal('-e'), code]) : apply(BUN_COMMANDS, use);
};

/** Runs the tasks that it is given in the packages of a monorepo. */
const runsEverywhere: Handler = async (use) => {
  const packages = await packagesMatching(use, use.values('-F --filter --scope'));
  const separator = use.args.findIndex(({ text }) => text === '--');
  const tasks = separator < 0 ? use.operands : use.operands.slice(0, separator + 1 - use.args.length || undefined);
  for (const task of tasks) await runScript(use, packages, task, []);
  return {};
};

/** `npm-run-all` takes names and globs of the package's scripts. */
const runsSeveral: Handler = async (use) => {
  const found = await nearestPackage(use);
  const scripts = [...(found.root?.children.get('scripts')?.children.keys() ?? [])];
  for (const { text } of use.operands) {
    const [name = ''] = text.split(' ');
    const matching = name.includes('*') ? scripts.filter((one) => one.startsWith(name.replace(/\*.*/, ''))) : [name];
    for (const script of matching) await runScript(use, [found], literal(script), []);
  }
  return {};
};

export const NODE_PROGRAMS = programs({
  npm: withOptions(`${VALUED} -w`, NPM_COMMANDS),
  pnpm: withOptions(VALUED, PNPM_COMMANDS),
  'yarn yarnpkg': withOptions(VALUED, YARN_COMMANDS),
  bun: withOptions(`${VALUED} -e --eval -p --print --preload --env-file`, bun),
  'npx pnpx bunx': fetchAndRun,
  corepack: {
    'npm pnpm yarn npx': (use) => use.call.run([literal(use.verb), ...use.args]),
    'enable disable up': needing('machine'),
    pack: 'code.run',
    'prepare install use': (use) =>
      install(
        use,
        NPM,
        dependenciesOf(NPM, use.operands).filter(({ value }) => !/^(npm|pnpm|yarn)$/.test(value)),
      ),
  },
  turbo: withOptions('-F --filter --concurrency --cache-dir', {
    'ls prune daemon': 'code.run',
    'run watch *': runsEverywhere,
  }),
  lerna: withOptions('--scope', {
    run: runsEverywhere,
    publish: publishes(NPM),
    'list ls changed diff info': harmless,
  }),
  'npm-run-all npm-run-all2 run-s run-p': runsSeveral,
  concurrently: withOptions('-n --names -c --prefix-colors -p --prefix -s --success', async (use) => {
    for (const code of use.operands)
      await use.call.script({ ...code, text: code.text.replace(/^(npm|pnpm|yarn|bun):/, '$1 run ') });
    return {};
  }),
  changeset: { publish: publishes(NPM), '*': 'code.run' },
  'vsce ovsx jsr': { 'publish unpublish': publishes(NPM), 'package ls show': 'code.run' },
  'semantic-release release-it np': publishes(NPM),
  deno: {
    'add install i': unlessGlobal(adds(NPM), installsGlobally(NPM)),
    publish: publishes(NPM),
    deploy: 'infra.change',
    'upgrade uninstall': 'system.change',
    eval: (use) => use.call.run([literal('node'), literal('-e'), ...use.operands]),
    'test fmt lint check bench compile doc info task coverage cache outdated remove init types': 'code.run',
    'run serve x *': (use) => {
      const remote = use.command.slice(0, 1).filter(({ text }) => /^(https?|npm|jsr):/.test(text) || use.verb === 'x');
      if (remote.length > 0)
        install(
          use,
          NPM,
          remote.flatMap(({ text }) => NPM.parse(text)),
        );
      return remote.length > 0 ? use.runsCode() : use.call.run([literal('node'), ...use.command]);
    },
  },
});
