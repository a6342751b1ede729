import path from 'node:path';
import { literal } from '../../data';
import { declaredIn, foldersUp } from '../../formats/declared';
import { type Dependency, fromUrl } from '../../formats/dependency';
import { keyOf, readDocument, select } from '../../formats/document';
import type { Invocation } from '../invocation';
import { empty } from '../outputs';
import type { ProgramResult } from '../program';
import { apply, given, type Handler, harmless, needing, programs, type Table, withOptions } from '../subcommands';
import { reportTask } from '../tasks/task';
import {
  adds,
  configures,
  dependenciesOf,
  install,
  installsGlobally,
  plainName,
  publishes,
  type Registry,
  syncs,
} from './install';

const CRATES: Registry = {
  ecosystem: 'cargo',
  parse: plainName,
  sourceOptions: '--index --git',
  namedSourceOptions: '--registry --config',
};

const CARGO_VALUED =
  '--index --git --branch --tag --rev --path --registry --version --vers -F --features -p --package --rename ' +
  '--manifest-path --target --root --bin --config -Z -C --color --profile -j --jobs --token';

const CARGO: Table = {
  add: given('--path', syncs(CRATES), adds(CRATES)),
  'install binstall': installsGlobally(CRATES, (use) => use.values('--git').map(({ text }) => fromUrl(text))),
  'fetch update generate-lockfile vendor': syncs(CRATES),
  'publish release': (use) => {
    // It builds the crate first, in a dry run too.
    if (!use.has('--no-verify')) use.runsCode();
    return publishes(CRATES)(use);
  },
  'yank owner': publishes(CRATES, 'yank'),
  'login logout uninstall': 'system.change',
  'tree metadata search info locate-project pkgid': harmless,
  watch: withOptions('-s --shell -x --exec -w --watch -i --ignore', async (use) => {
    for (const code of use.values('-s --shell')) await use.call.script(code);
    for (const words of use.values('-x --exec')) await use.call.script({ ...words, text: `cargo ${words.text}` });
    return use.call.run(use.operands);
  }),
  clean: withOptions(`${CARGO_VALUED} --target-dir`, async (use) => {
    await empty(use.call, use.value('--target-dir'));
    return use.runsCode();
  }),
  'remove rm init new': needing('manifests'),
  sqlx: (use) => use.call.run([literal('sqlx'), ...use.args]),
  'build b check c test t run r bench doc d clippy fmt fix package rustc rustdoc report': (use) =>
    reportTask(use, use.verb),
  xtask: (use) => reportTask(use, use.operands[0]?.text ?? use.verb),
  async '*'(use) {
    const name = use.operands[0]?.text ?? '';
    const files = foldersUp(use.prediction, use.call.cwd).map((folder) => path.join(folder, '.cargo/config.toml'));
    const settings = await Promise.all(files.map((file) => use.prediction.disk.readText(file)));
    const isAlias = settings.some(
      (text) => text && select(readDocument('toml', text).root, 'alias.*').map(keyOf).includes(name),
    );
    return isAlias ? reportTask(use, name) : runsPlugin(use);
  },
};

/** `cargo sweep` is the program `cargo-sweep`. */
function runsPlugin(use: Invocation): Promise<ProgramResult> {
  const [word = literal(''), ...args] = use.command;
  return use.call.run([{ ...word, text: `${use.call.name}-${word.text}` }, ...args]);
}

/** `cargo +nightly test` chooses a toolchain first. */
const cargo: Handler = (use) => apply(CARGO, use.args[0]?.text.startsWith('+') ? (use.descend()?.rest ?? use) : use);

const GO_MODULES: Registry = {
  ecosystem: 'go',
  // A path whose first part has no dot is local or in the standard library.
  parse: (word) => (/^[\w-]+\.[\w.-]+\//.test(word) && !/\.go$|@none$/.test(word) ? plainName(word) : []),
  sourceVariables: /^GOPROXY$/,
};

/** A package is as good as declared where the module that holds it is. */
function goModules(use: Invocation, words = use.operands): Dependency[] {
  const declared = declaredIn(use.prediction, use.call.cwd, 'go');
  return dependenciesOf(GO_MODULES, words).map((dependency) => {
    const parts = dependency.value.split('/');
    const parents = parts.map((_, end) => ({ ...dependency, value: parts.slice(0, end + 1).join('/') }));
    return parents.findLast(declared) ?? dependency;
  });
}

const goBuilds: Handler = async (use) => {
  for (const tool of use.values('-exec -toolexec')) await use.call.script(tool);
  const remote = /^(run|install)$/.test(use.verb)
    ? goModules(use, use.verb === 'run' ? use.operands.slice(0, 1) : use.operands)
    : [];
  if (remote.length > 0) install(use, GO_MODULES, remote);
  return use.runsCode();
};

const GO: Table = {
  'build test run install vet generate fmt fix tool clean work': goBuilds,
  get: (use) => install(use, GO_MODULES, goModules(use), { declares: true }),
  mod: {
    'tidy vendor': syncs(GO_MODULES),
    download: (use) => install(use, GO_MODULES, goModules(use)),
    edit: (use) => {
      const named = use
        .values('-require -replace -tool')
        .map((word) => ({ ...word, text: word.text.replace(/.*=/, '') }));
      return install(use, GO_MODULES, goModules(use, named), { declares: true });
    },
    init: 'code.run',
    'graph why verify': harmless,
  },
  env: given('-w -u', configures(), harmless),
  'version list doc telemetry': harmless,
};

const GEMS: Registry = { ecosystem: 'gem', parse: plainName, sourceOptions: '-s --source --git --host' };
const COMPOSER: Registry = { ecosystem: 'composer', parse: plainName };
const NUGET: Registry = { parse: plainName, sourceOptions: '-s --source' };

const execs: Handler = (use) => (use.command.length > 0 ? use.call.run(use.command) : {});

/** Maven, Gradle and their kin name their goals as operands. */
const runsGoals: Handler = (use) => {
  for (const goal of use.operands) reportTask(use, goal.text);
  return use.operands.length > 0 ? {} : use.runsCode();
};

export const COMPILED_PROGRAMS = programs({
  cargo: withOptions(CARGO_VALUED, cargo),
  rustup: {
    'show which check doc': harmless,
    'component target toolchain': { list: harmless, 'add install': needing('machine'), '*': 'system.change' },
    run: (use) => (use.command.length > 1 ? use.call.run(use.command.slice(1)) : {}),
    '*': 'system.change',
  },
  go: withOptions(
    {
      valued: '-C -o -tags -ldflags -gcflags -mod -modfile -exec -toolexec -require -replace -p -run',
      singleDashLong: true,
    },
    GO,
  ),
  goreleaser: {
    'check build healthcheck init': 'code.run',
    'release (none)': given('--snapshot', 'code.run', publishes(GO_MODULES)),
  },
  gem: withOptions('-v --version -s --source --host', {
    install: installsGlobally(GEMS),
    'push yank': publishes(GEMS),
    build: 'code.run',
    'list search info which env environment contents outdated': harmless,
    'uninstall update cleanup': 'system.change',
    sources: given('-a --add', configures(), harmless),
  }),
  'bundle bundler': withOptions('-v --version -s --source --git -g --group -j --jobs', {
    add: adds(GEMS),
    '(none) install update lock': syncs(GEMS),
    exec: execs,
    config: { '(none) get list': harmless, '*': configures() },
    'remove clean init binstubs': 'code.run',
    'list show info check outdated platform audit': harmless,
  }),
  composer: withOptions('-d --working-dir', {
    require: adds(COMPOSER),
    'create-project': (use) => install(use, COMPOSER, dependenciesOf(COMPOSER, use.operands.slice(0, 1))),
    'install i update u': syncs(COMPOSER),
    config: configures(),
    'global self-update': 'system.change',
    exec: execs,
    'run run-script *': runsGoals,
  }),
  dotnet: withOptions('-v --version -s --source -f --framework --project', {
    'add package': (use) => {
      const at = use.operands.findIndex(({ text }) => text === 'package' || text === 'add');
      return at < 0 ? use.runsCode() : install(use, NUGET, dependenciesOf(NUGET, use.operands.slice(at + 1)));
    },
    restore: syncs(NUGET),
    tool: { 'install update': given('-g --global', installsGlobally(NUGET), adds(NUGET)), '*': 'code.run' },
    nuget: { 'push delete': publishes(NUGET), 'list locals': harmless, '*': configures() },
    'build test run watch clean pack publish new sln solution list remove reference format msbuild vstest fsi exec build-server':
      'code.run',
    '*': (use) => (/\.(dll|cs)$/.test(use.operands[0]?.text ?? '') ? use.runsCode() : runsPlugin(use)),
  }),
  'mvn mvnw gradle gradlew sbt': withOptions('-f -pl -P -D -x --tests -p', runsGoals),
});
