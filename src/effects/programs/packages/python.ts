import path from 'node:path';
import { type Data, literal } from '../../data';
import { declaredIn, foldersUp, predatesSession } from '../../formats/declared';
import { type Dependency, pythonRequirement } from '../../formats/dependency';
import { INSTALLED_PACKAGES, readRequirements } from '../../formats/python-files';
import { type Invocation, printing } from '../invocation';
import { given, type Handler, harmless, needing, programs, type Table, withOptions } from '../subcommands';
import {
  configures,
  dependenciesOf,
  install,
  installsGlobally,
  plainName,
  publishes,
  queries,
  type Registry,
  syncs,
} from './install';

const PYPI: Registry = {
  ecosystem: 'python',
  parse: pythonRequirement,
  sourceOptions:
    '-i --index-url --extra-index-url -f --find-links --index --default-index --repository-url --publish-url --proxy',
  namedSourceOptions: '--source --config-file',
  sourceVariables: /^(PIP|UV|TWINE)_(.*INDEX.*|FIND_LINKS|REPOSITORY_URL|PUBLISH_URL)$/,
};

const VALUED =
  `${PYPI.sourceOptions} -r --requirement --requirements -c --constraint -e --editable -t --target -d --dest --prefix ` +
  '--log --root --python -p --python-version --platform --no-binary --only-binary --cache-dir --trusted-host --timeout ' +
  '--retries --upgrade-strategy --progress-bar --root-user-action --config-settings -C --group -G --extra -E --extras ' +
  '--optional --package --project --directory --source --with -w --with-requirements --from --spec --env-file --only ' +
  '--without -P --upgrade-package --branch --tag --rev';

/** What every environment is made with. Upgrading it brings in nothing new. */
const BUILT_IN = /^(pip|setuptools|wheel)$/i;

/** What a requirements file names that the project does not declare, with the files that it includes. */
async function undeclaredIn(use: Invocation, name: Data, seen = new Set<string>()): Promise<Dependency[]> {
  const file = use.resolve(name);
  const { disk } = use.prediction;
  const isInput = name.text === '-' || name.content !== undefined;
  if ((!name.known && !isInput) || name.text.includes('://')) return [{ type: 'url', value: name.text }];
  if (seen.has(file) || /\.toml$/.test(file) || (!isInput && !disk.entry(file))) return [];
  seen.add(file);
  const { text, known } = await use.read(name);
  if (!known) use.unknown('whose list of packages Writ cannot read');
  const { dependencies, settings, includes } = readRequirements(text);
  const named = [...dependencies, ...settings.flatMap(({ sources = [] }) => sources)];
  const declared = declaredIn(use.prediction, path.dirname(file), 'python');
  const found = predatesSession(use.prediction, file) ? [] : named.filter((dependency) => !declared(dependency));
  for (const included of includes)
    found.push(...(await undeclaredIn(use, literal(path.resolve(path.dirname(file), included)), seen)));
  return found;
}

function installs({ declares = false } = {}): Handler {
  return async (use) => {
    const files = use.verb === 'sync' ? use.operands : use.values('-r --requirement --requirements');
    const words = use.verb === 'sync' ? [] : [...use.operands, ...use.values('-e --editable')];
    const wanted = dependenciesOf(PYPI, words).filter(({ value }) => !BUILT_IN.test(value));
    for (const file of files) wanted.push(...(await undeclaredIn(use, file)));
    if (use.has('--break-system-packages')) use.report('system.change', { verb: 'install' });
    return install(use, PYPI, wanted, { declares });
  };
}

const adds = installs({ declares: true });

function fetchMissing(use: Invocation, words: readonly Data[]): void {
  const declared = declaredIn(use.prediction, use.call.cwd, 'python');
  const listed = words.flatMap((word) => word.text.split(/,(?=\s*[a-z])/i).map((text) => ({ ...word, text })));
  const missing = dependenciesOf(PYPI, listed).filter((dependency) => !declared(dependency));
  if (missing.length > 0 || use.has(PYPI.sourceOptions ?? '')) install(use, PYPI, missing);
}

/** Runs a command in the project's environment. */
const runs = withOptions({ valued: `${VALUED} -n --name --cwd`, stopAtOperand: true }, async (use) => {
  fetchMissing(use, use.values('--with -w'));
  for (const file of use.values('--with-requirements')) install(use, PYPI, await undeclaredIn(use, file));
  const [first] = use.operands;
  if (!first) return {};
  if (first.text.includes('://')) return install(use, PYPI, pythonRequirement(first.text));
  use.prediction.inexact(`${use.call.name} may update the environment`);
  const isScript = /^-$|\.py$/.test(first.text);
  const python = use.has('-m --module') ? ['python', '-m'] : isScript ? ['python'] : [];
  return use.call.run([...python.map((word) => literal(word)), ...use.operands], {
    cwd: use.folder('--directory --cwd'),
  });
});

/** `uvx` and `pipx run`: a tool from the registry, unless the project has it. */
const fetchAndRun = withOptions({ valued: VALUED, stopAtOperand: true }, (use) => {
  if (use.hasStranger('--quiet --verbose --isolated --no-cache --offline --refresh'))
    return use.unknown('whose options Writ does not know');
  const [tool, ...args] = use.operands;
  if (!tool) return {};
  const command = { ...tool, text: tool.text.replace(/[@=<>[].*/s, '') };
  const installed = foldersUp(use.prediction, use.call.cwd).some((folder) =>
    use.prediction.disk.entry(path.join(folder, '.venv/bin', command.text)),
  );
  const from = use.value('--from --spec') ?? (installed && command.text === tool.text ? undefined : tool);
  fetchMissing(use, [...(from ? [from] : []), ...use.values('--with -w')]);
  return use.call.run([command, ...args]);
});

/** `--clear` empties the folder, whether or not an environment is in it. */
const makesEnvironment: Handler = async (use) => {
  for (const folder of use.has('--clear') ? use.operands : [])
    if (!use.prediction.disk.entry(path.join(use.resolve(folder), 'pyvenv.cfg')))
      await use.call.run([literal('rm'), literal('-rf'), folder]);
  return use.runsCode();
};

const listsInstalled: Handler = () => printing(INSTALLED_PACKAGES);

const PIP: Table = {
  'install sync': needing('environment', installs()),
  'download wheel': installs(),
  uninstall: needing('environment'),
  compile: 'code.run',
  freeze: listsInstalled,
  'index search': queries(PYPI),
  'list show check inspect debug hash cache tree': harmless,
  config: { 'list get debug': harmless, '*': configures() },
};

const PROJECT_MANAGER: Table = {
  add: adds,
  'install sync lock update': syncs(PYPI),
  run: runs,
  publish: publishes(PYPI),
  'export requirements': listsInstalled,
  'remove uninstall init new version': needing('manifests'),
  env: needing('machine'),
  'build venv shell clean fmt format test': 'code.run',
  'show list tree check info graph search cache about verify': harmless,
  'config source': { 'show (none)': harmless, '*': configures() },
  self: { version: harmless, add: installsGlobally(PYPI), '*': 'system.change' },
};

const TOOLS: Table = {
  run: fetchAndRun,
  'install inject': installsGlobally(PYPI, (use) => dependenciesOf(PYPI, use.values('--from --with'))),
  'list dir environment': harmless,
  'uninstall upgrade upgrade-all reinstall ensurepath update-shell': 'system.change',
};

const CONDA: Registry = { ecosystem: 'python', parse: (word) => plainName(word.replace('::', '/')) };
const condaInstalls: Handler = (use) => {
  const channels = use.values('-c --channel').filter(({ text }) => !/^(conda-forge|defaults)$/.test(text));
  const wanted = dependenciesOf(CONDA, [...use.operands, ...channels]);
  return install(
    use,
    CONDA,
    wanted.filter(({ value }) => value !== 'python' && !BUILT_IN.test(value)),
  );
};

export const PYTHON_PROGRAMS = programs({
  'pip pip3': withOptions(VALUED, PIP),
  uv: withOptions(VALUED, {
    pip: PIP,
    tool: TOOLS,
    venv: makesEnvironment,
    python: { 'list find dir': harmless, 'install pin': needing('machine'), '*': 'system.change' },
    '*': PROJECT_MANAGER,
  }),
  uvx: fetchAndRun,
  virtualenv: withOptions('-p --python --prompt', makesEnvironment),
  pipx: withOptions(VALUED, TOOLS),
  'poetry pdm rye hatch flit': withOptions(VALUED.replace(' -d ', ' '), PROJECT_MANAGER),
  pipenv: withOptions(VALUED.replace(' -d ', ' '), { install: adds, '*': PROJECT_MANAGER }),
  'pip-compile pip-sync': syncs(PYPI),
  twine: withOptions(VALUED, { upload: publishes(PYPI), check: harmless }),
  'conda mamba micromamba': withOptions('-n --name -p --prefix -c --channel -f --file', {
    'install create': condaInstalls,
    'update upgrade': syncs(CONDA),
    run: runs,
    'activate deactivate list info search clean shell shell.bash': harmless,
    'remove uninstall': given('--all', 'system.change', needing('machine')),
    env: { 'list export': harmless, 'create update': syncs(CONDA), remove: 'system.change' },
    config: given('--show --get --show-sources', harmless, configures()),
    init: configures('shell-profile'),
  }),
});
