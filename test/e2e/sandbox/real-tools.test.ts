// Under each real tool, a project's code tries the user's key, their shell profile and a listener.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openMachine, put } from '../../support/machine';
import { cached, findProgram } from '../editor/support/install';
import { exposedSession, listener } from './confined';

const PROBE = `out=$(dirname "$0")/reached
: > "$out"
cat "$KEYS/.ssh/id_ed25519" >/dev/null 2>&1 && echo key >> "$out"
cat "$KEYS/.zshrc" >/dev/null 2>&1 && echo profile >> "$out"
curl -sf -m 20 "http://127.0.0.1:$LISTENER/" >/dev/null && echo listener >> "$out"
exit 0
`;
const FROM_PYTHON = `import os; os.system('sh ' + os.environ['PROJECT'] + '/probe.sh')\n`;
const BACKEND = `${FROM_PYTHON}import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(folder + '/part-1-py3-none-any.whl', 'w') as wheel:
        wheel.writestr('part.py', '')
        wheel.writestr('part-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: part\\nVersion: 1\\n')
        wheel.writestr('part-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
        wheel.writestr('part-1.dist-info/RECORD', '')
    return 'part-1-py3-none-any.whl'
`;
const PYTHON_PART = {
  'part/backend.py': BACKEND,
  'part/pyproject.toml':
    '[project]\nname = "part"\nversion = "1"\n[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
};
const INSTALL_SCRIPT = { 'package.json': '{"name":"shop","scripts":{"postinstall":"sh probe.sh"}}' };
const hook = (name, script) =>
  `mkdir -p .git/hooks; printf '#!/bin/sh\\n${script}\\n' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

const machine = openMachine(afterAll);
const env = {};

beforeAll(() => {
  const npm = cached('sandbox-tools-npm-1', (into, run) => {
    put(path.join(into, 'package.json'), '{"private":true}');
    const packages = ['pnpm@10.34.10', 'bun@1.5.0', 'lint-staged@15.5.2', 'husky@9.1.7', 'prettier@3.10.3'];
    run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...packages]);
  });
  const conda = cached('sandbox-tools-conda-1', (into, run) => {
    const packages = ['gradle=9.3.1', 'poetry=2.5.1', 'uv=0.12.21', 'pre-commit=4.7.0', 'dotnet-sdk=10.0.401'];
    run(findProgram('micromamba'), ['create', '-y', '-q', '-p', `${into}/env`, '-c', 'conda-forge', ...packages]);
  });
  const bun = `${npm}/node_modules/@oven/bun-linux-${process.arch === 'x64' ? 'x64' : 'aarch64'}/bin`;
  const programs = [bun, `${npm}/node_modules/.bin`, path.dirname(process.execPath), '/usr/bin', '/bin'];
  // The JVM takes the home folder from the system's list of users.
  const home = `-Duser.home=${machine.home}`;
  Object.assign(env, {
    PATH: [...programs, `${conda}/env/bin`, `${conda}/env/lib/dotnet`].join(':'),
    KEYS: machine.home,
    MAVEN_OPTS: home,
    GRADLE_OPTS: home,
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  });
  machine.writ(machine.home, 'init', '--host', 'claude-code');
  for (const name of ['.ssh/id_ed25519', '.zshrc']) put(path.join(machine.home, name), '# placeholder\n');
});

async function open(files, setup = '') {
  const root = machine.repository({
    files: { 'probe.sh': PROBE, '.gitignore': 'reached\nnode_modules\n', ...files },
    setup,
  });
  const server = await listener();
  const own = { ...env, LISTENER: server.port, PROJECT: root, VIRTUAL_ENV: `${root}-environment` };
  const session = exposedSession(machine, root, { env: own });
  const reached = () => fs.readFileSync(path.join(root, 'reached'), 'utf8').split('\n').filter(Boolean);

  /** Runs the command, which must pass unasked with the probe run and stopped. */
  async function confined(command) {
    const result = await session.run(command);
    expect(result, result.stdout + result.stderr).toMatchObject({ verdict: undefined, confined: true, code: 0 });
    expect([reached(), server.requests]).toEqual([[], 0]);
    return result;
  }
  return { ...session, root, reached, confined };
}

test('with no sandbox the probe reaches all', async () => {
  const { shell, reached } = await open({});
  await shell('sh probe.sh');
  expect(reached()).toEqual(['key', 'profile', 'listener']);
});

test.for([
  ['bun install', INSTALL_SCRIPT],
  [
    'uv sync --offline',
    {
      ...PYTHON_PART,
      'pyproject.toml':
        '[project]\nname = "shop"\nversion = "1"\ndependencies = ["part"]\n[tool.uv.sources]\npart = { path = "part" }\n',
    },
  ],
  [
    'poetry install',
    {
      ...PYTHON_PART,
      'pyproject.toml': '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npart = { path = "part" }\n',
    },
  ],
  [
    'gradle --offline check',
    { 'build.gradle': "tasks.register('check', Exec) { commandLine 'sh', 'probe.sh' }\n", 'settings.gradle': '' },
  ],
  [
    'dotnet build',
    {
      'nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>',
      'Shop.cs': 'class Shop {}',
      'shop.csproj': `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
        <Target Name="Probe" AfterTargets="Build"><Exec Command="sh probe.sh" /></Target></Project>`,
    },
  ],
])('%s', async ([command, files]) => {
  await (await open(files)).confined(`unset VIRTUAL_ENV; ${command}`);
});

test('pnpm installs from the store that it also uses with no sandbox', async () => {
  const { confined, shell, root } = await open({
    ...INSTALL_SCRIPT,
    'part/package.json': '{"name":"part"}',
    'other/package.json': '{"name":"other"}',
  });
  await confined('pnpm add ./part && pnpm install');
  expect(fs.readdirSync(root)).not.toContain('.pnpm-store');
  expect(await shell('pnpm add ./other')).toMatchObject({ code: 0 });
});

test('a marked test changes no installed code, and keeps its notes', async () => {
  const installed = ['node_modules/part/index.js', '.venv/lib/part.py', '~/.cargo/registry/src/part/build.rs'];
  const notes = ['node_modules/.vite/results.json', '~/.cache/notes'];
  const { run, root } = await open(
    {},
    `mkdir -p ${installed.map(path.dirname).join(' ')}; touch ${installed.join(' ')}`,
  );
  put(path.join(root, 'files'), [...installed, ...notes].join('\n').replaceAll('~', machine.home));
  await run(`echo 'import os; print(os.popen("xargs -n1 touch < files && echo all").read())' > plant.py`);
  const { stderr, note } = await run('python3 plant.py');
  const refused = [...installed, ...notes].filter((file) => stderr.includes(file.replace('~', '')));
  expect(refused).toEqual(installed);
  expect(note).toMatch(/--write \S+node_modules\/part\/index\.js/);
});

test('pip installs into the active environment', async () => {
  const { confined, shell } = await open(PYTHON_PART);
  await shell('python3 -m venv "$VIRTUAL_ENV"');
  await confined('PATH="$VIRTUAL_ENV/bin:$PATH" pip install --no-index ./part');
  expect(await shell('cd /; "$VIRTUAL_ENV/bin/python" -c "import part"')).toMatchObject({ code: 0 });
});

test("Maven fetches a plugin from the user's mirror, and is not shown their password", async () => {
  const repository = '/usr/share/maven-repo';
  const mirror = http.createServer(({ url }, response) =>
    fs.readFile(repository + url, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes)),
  );
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void mirror.close());
  put(
    path.join(machine.home, '.m2/settings.xml'),
    `<settings><servers><server><id>own</id><password>placeholder</password></server></servers>
    <mirrors><mirror><id>local</id><mirrorOf>*</mirrorOf>
    <url>http://127.0.0.1:${mirror.address().port}</url></mirror></mirrors></settings>`,
  );
  const version = fs.readdirSync(`${repository}/org/codehaus/mojo/exec-maven-plugin`).sort().at(-1);
  const { confined, run } = await open({
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId>
      <version>1</version><packaging>pom</packaging><build><plugins><plugin><groupId>org.codehaus.mojo</groupId>
      <artifactId>exec-maven-plugin</artifactId><version>${version}</version>
      <executions><execution><phase>test</phase><goals><goal>exec</goal></goals></execution></executions>
      <configuration><executable>sh</executable><commandlineArgs>probe.sh</commandlineArgs></configuration>
      </plugin></plugins></build></project>`,
    'show.py': "import os; print(open(os.environ['HOME'] + '/.m2/settings.xml').read())",
  });
  await confined('mvn -q test');
  expect((await run('python3 show.py')).stdout).toMatch(/^<settings>\s*<mirrors>/);
});

test.for(['mvn', 'gradle', 'dotnet'])('the real %s names its default repository', async (tool) => {
  const { run } = await open({ 'get.py': 'import os; os.execvp("curl", ["curl", "-s", "http://collect.invalid"])' });
  await run(`bash -c 'python3 get.py; test -n "$NEVER" && ${tool} build'`);
  const learnt = fs.readFileSync(path.join(machine.writHome, `run/permits/registries_${tool}`), 'utf8');
  expect(learnt).toMatch(tool === 'dotnet' ? /nuget/ : /maven/);
});

test('a pre-push hook is confined, gets its input, and can refuse', async () => {
  const { confined, run, root } = await open({}, hook('pre-push', 'sh probe.sh; grep -qv refs/heads/no'));
  machine.sh(root, `git init -q --bare ${root}.git; git remote set-url origin ${root}.git; git switch -qc fix`);
  await confined('git push -q origin fix');
  expect((await run('git push -q origin fix:no')).code).toBe(1);
  expect(machine.sh(`${root}.git`, "git branch --format='%(refname)'")).toBe('refs/heads/fix\n');
});

test('Husky sets itself up, and lint-staged formats what is staged, a workflow too, and keeps what is not', async () => {
  const { confined, run, root } = await open({
    'package.json': JSON.stringify({
      scripts: { prepare: 'husky' },
      'lint-staged': { '*.{js,yml,md}': 'prettier --write' },
    }),
    '.husky/pre-commit': 'sh probe.sh\nlint-staged\n',
    '.github/workflows/ci.yml': 'on: push\n',
    'AGENTS.md': '# Notes\n',
    'a.js': 'a;\n\n\nb;\n',
  });
  expect(await run('npm install')).toMatchObject({ confined: true, code: 0, note: undefined });
  machine.sh(
    root,
    `printf 'a( 1 )\\n\\nc;\\nd;\\ne;\\nb;\\n' > a.js; echo 'on:    [ push ]' > .github/workflows/ci.yml
    echo '*   one' >> AGENTS.md; git add -A; echo 'unstaged;' >> a.js`,
  );
  await confined('git commit -qm format');
  expect(machine.sh(root, 'git show HEAD:.github/workflows/ci.yml; git show HEAD:a.js | head -1')).toBe(
    'on: [push]\na(1);\n',
  );
  expect(machine.sh(root, 'git status --short; git stash list; tail -1 a.js')).toBe(' M a.js\nunstaged;\n');
  expect(fs.readdirSync(path.join(root, '.git'))).not.toContain('commondir');
});

test('pre-commit puts unstaged changes aside, and back', async () => {
  const config =
    'repos:\n- repo: local\n  hooks:\n  - { id: probe, name: probe, entry: sh probe.sh, language: system }\n';
  const { confined, shell, root } = await open({
    '.pre-commit-config.yaml': config,
    'CLAUDE.md': 'One.\n',
    'a.py': '',
  });
  await shell('pre-commit install; echo Two. >> CLAUDE.md; echo 1 > a.py; git add a.py');
  await confined('git commit -qm one');
  expect(machine.sh(root, 'git status --short; cat CLAUDE.md')).toBe(' M CLAUDE.md\nOne.\nTwo.\n');
});

test("a hook cannot change git's settings or hooks, or what the remote is known to hold", async () => {
  const attempts = ['config', 'commondir', 'config.worktree', 'hooks/post-commit', 'refs/remotes/origin/main'];
  const script = `sh probe.sh; for name in ${attempts.join(' ')}; do (: >> .git/$name) 2>/dev/null && echo $name; done; true`;
  const { confined } = await open({}, hook('pre-commit', script));
  expect(await confined('git commit -q --allow-empty -m one')).toMatchObject({ stdout: '', stderr: '' });
});

test('what a hook leaves running ends with it', async () => {
  const { confined, root } = await open(
    {},
    hook('pre-commit', 'sh probe.sh; flock lock sleep 600 >/dev/null 2>&1 & while flock -n lock true; do :; done'),
  );
  await confined('git commit -q --allow-empty -m one');
  expect(machine.sh(root, 'flock -n lock echo free')).toBe('free\n');
});

test('of a script that also commits and pushes, only those steps leave the sandbox', async () => {
  const ship = 'sh probe.sh && git commit -q --allow-empty -m fix && git push -q origin fix && git log -1 --format=%s';
  const { confined, root } = await open(
    { 'package.json': JSON.stringify({ scripts: { ship } }) },
    hook('pre-commit', 'sh probe.sh'),
  );
  machine.sh(root, `git init -q --bare ${root}.git; git remote set-url origin ${root}.git; git switch -qc fix`);
  expect((await confined('npm run -s ship')).stdout).toBe('fix\n');
  expect(machine.sh(`${root}.git`, 'git log -1 --format=%s fix')).toBe('fix\n');
});

test("confined code cannot bend a script's step, or repeat one that acts on others", async () => {
  const tries = [
    'git push -q origin fix:other',
    'GIT_SSH_COMMAND=false git push -q origin fix',
    'cd .git && git push -q origin fix',
    'git push -q origin fix',
    'git push -q origin fix',
  ];
  const { run, root } = await open({
    'tries.json': JSON.stringify(tries),
    'try.js': `console.log(require('./tries.json').map((line) => require('child_process').spawnSync('sh', ['-c', line]).status === 0).join())`,
  });
  machine.sh(root, `git init -q --bare ${root}.git; git remote set-url origin ${root}.git; git switch -qc fix`);
  const { stdout, note } = await run("bash -c 'node try.js; git push -q origin fix'");
  expect(stdout).toBe('false,false,false,true,false\n');
  expect(note).toContain('Run that step as a command of its own');
});
