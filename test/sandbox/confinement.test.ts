import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { layerPolicies } from '../../src/policy/policy';
import { registriesOf } from '../../src/sandbox/confine/registries';
import { Sandbox } from '../../src/sandbox/confine/sandbox';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

const machine = openMachine(afterAll);
const scripts = {
  test: 'node --test',
  prune: 'node prune.js',
  fresh: 'rm -rf node_modules/.cache && node --test',
  build: 'tsc',
  up: 'docker compose up -d',
  ship: 'npm test && git push',
  tidy: 'prettier --write . && npm test',
  smoke: 'npm test && curl -s http://localhost:4000/health',
  follow: 'npm test && curl -sL http://localhost:4000/health',
};
const root = machine.repository({
  files: {
    'package.json': JSON.stringify({ scripts }),
    'compose.yaml': 'services: { db: { ports: ["5432:5432"] } }',
    'a.js': '',
    'a.py': '',
    'prune.js': "require('fs').rmSync('node_modules/.cache/old');",
    'web/a.js': '',
    'web/package.json': '{}',
    'test/fixtures/app/package.json': '{}',
    Makefile: 'all:\n\tcc a.c\n',
  },
});

/** Nothing runs here, so the sandbox is taken to work, or to have the given fault. */
async function open({ exposed = true, fault = undefined, service = openService(machine) } = {}) {
  const sandbox = Object.assign(new Sandbox(service.where), { fault: async () => fault });
  service.pipeline.surroundings.sandbox = sandbox;
  const session = openSession(machine, root, { service });
  await session.prompt('Fix issue 42 and push.');
  if (exposed) await session.call({ command: 'gh issue view 42', output: 'title:\tWrong total\n--\nAdd a test.\n' });
  const shown = ({ reply }) => reply.command?.replace(/[\w./-]+writ-confine \w+ /g, '»');
  /** The permit of each wrapped part, with its paths from the top of the workspace. */
  async function permitsOf(command) {
    const { reply } = await session.propose(command);
    return [...(reply.command ?? '').matchAll(/writ-confine (\w+) (\S+)/g)].map(([, key, program]) => {
      const permit = sandbox.launcher.permits.find(key, program);
      return { ...permit, readOnly: permit.readOnly.map((file) => path.relative(root, file)) };
    });
  }
  return { ...session, shown, permitsOf };
}

function withFile(file, content) {
  put(file, typeof content === 'string' ? content : JSON.stringify(content));
  onTestFinished(() => fs.rmSync(file));
}

test('only the parts that run code are wrapped', async () => {
  const { propose, shown } = await open();
  const wrapped = [
    '»npm test && git push',
    'CI=1 »npm test 2>&1 | tail -5',
    'cd web && »node a.js',
    '»timeout 60 npm run build',
    '»python3 -m pytest -q; »cargo test; »go test ./...; »make',
    '».venv/bin/pytest tests/*.py',
    '»uv run pytest',
    `»python3 -c 'import a; a.main()'`,
    '»bash -c "npm test"',
    'echo "é $(»node a.js)" `»node a.js`',
    '»npm install && »npm test',
    '»npm install --prefix web',
    '»npm uninstall left-pad',
    '»npm pkg set private=true',
    '»prettier --write .',
    '».venv/bin/pip install -e .',
    'source .venv/bin/activate && »pip install -e .',
    '»npm run smoke',
    '»frobnicate --all',
    '»prettier --check .',
    '»npm run ship',
    '»frobnicate deploy',
    '»./gradlew test',
    '»cargo init',
    '»cargo publish --dry-run',
    '»pytest --help; »./gradlew --version; »bundle list; cargo --version',
    '»php -S localhost:8000',
    '»perl -c a.pl',
    `»node -e 'require("child_process").execSync("npm view express")'`,
    '».venv/bin/pip list; pip list',
    '»python3 -m json.tool package.json',
    'cd web && python3 -m json.tool package.json',
    '»pnpm install',
    '»pip install -e .',
    '»pip uninstall -y shop',
    '»mvn -q verify; »dotnet test; »poetry install; »bun install; »bundle install',
    '»bash -c "npm test && git commit -am fix"',
    'npm() { »node a.js; }; npm test',
  ];
  const plain = [
    'git status && ls',
    'git commit -am fix',
    'npm run up',
    `node -e 'require("child_process").execSync("npm view express --registry https://a.example")'`,
    `bash -c 'npm test && git push origin "$BRANCH"'`,
    `bash -c 'npm test | psql shop'`,
    `bash -c 'npm test && sudo git commit -am fix'`,
    'alembic upgrade head',
    'npm version patch',
    'npm install --prefix ../other',
    'npm install ./lib --registry http://localhost:4873',
    'rustup component add clippy',
    'npx playwright install',
    'npm run follow',
    'node a.js <(ls)',
    'node a.js 3>log',
    'cd /opt && npm test',
  ];
  const results = [];
  for (const command of [...wrapped, ...plain]) {
    const proposed = command.replaceAll('»', '');
    results.push(shown(await propose(proposed)) ?? proposed);
  }
  expect(results).toEqual([...wrapped, ...plain]);
});

test('each part may write only what its job needs', async () => {
  const { permitsOf } = await open();
  const watched = ['.git', '.github', 'package.json', 'web/package.json', 'test/fixtures/app/package.json'];
  const permits = await permitsOf('npm install && npm test && npm run tidy && npm run build -- remove');
  const plain = ['.git', '.github', 'package.json', 'web/package.json'];
  expect(permits.map(({ readOnly }) => watched.filter((name) => readOnly.includes(name)))).toEqual([
    ['.git', '.github'],
    plain,
    ['.git', '.github'],
    plain,
  ]);
});

test("a script's own request opens that server to it alone", async () => {
  const permits = await (await open()).permitsOf('npm run smoke; npm test');
  expect(permits.map(({ ports }) => ports.includes(4000))).toEqual([true, false]);
});

test.for([
  ['~/.npmrc', 'fund=false\r\n', true],
  ['~/.npmrc', '//npm.example/:_authToken=placeholder\r\n', true],
  ['~/.npmrc', '@acme:registry=https://npm.example/\r\n//npm.example/:_authToken=placeholder\r\n', false],
  ['pnpm-lock.yaml', "packages:\n  '@prisma/engines@6.0.0':\n", false],
  ['package-lock.json', { packages: { 'node_modules/electron-to-chromium': {}, 'node_modules/nanoid': {} } }, true],
  ['package-lock.json', { packages: { 'node_modules/electron': {} } }, false],
  ['yarn.lock', 'lefthook@^9.0.0:\n  version "9.0.0"\n', false],
  ['package-lock.json', { packages: { a: { resolved: 'git+ssh://git@git.example/a.git' } } }, false],
])('with %s holding %j, an install is confined: %s', async ([name, content, confined]) => {
  withFile(path.resolve(root, name.replace('~', machine.home)), content);
  expect(await (await open()).permitsOf('npm ci')).toHaveLength(confined ? 1 : 0);
});

test("a lockfile's hosts are open to installs, unless an agent wrote it", async () => {
  const file = path.join(root, 'package-lock.json');
  const locked = (host) => JSON.stringify({ packages: { a: { resolved: `https://${host}/a.tgz` } } }, null, 2);
  const opened = async (session) =>
    (await session.permitsOf('npm ci && npm test')).map(({ hosts }) => hosts.filter((host) => /^lock\./.test(host)));
  const input = { file_path: file, content: locked('lock.invalid') };
  withFile(file, locked('lock.example'));
  const service = openService(machine);
  const session = await open({ service });
  expect(await opened(session)).toEqual([['lock.example'], []]);
  const later = await open({ service });
  await later.finish({ tool: 'Write', input }, (await later.propose({ tool: 'Write', input })).call);
  expect(fs.readFileSync(file, 'utf8')).toContain('lock.invalid');
  expect([await opened(session), await opened(later)]).toEqual([
    [['lock.example'], []],
    [[], []],
  ]);
});

test.for([
  [undefined, false, undefined],
  [undefined, true, '»npm test'],
  ['always', false, '»npm test'],
  ['never', true, undefined],
])('confine: %s, exposed: %s', async ([confine, exposed, expected]) => {
  withFile(path.join(machine.writHome, 'policy.json'), { version: 1, confine });
  const { propose, shown } = await open({ exposed });
  const decision = await propose('npm test');
  expect([decision.reply.type, shown(decision)]).toEqual(['pass', expected]);
});

test("a project's policy can confine more, and less only once it is accepted", () => {
  const layered = (confine, accepted) =>
    layerPolicies(
      [{ file: 'p', layer: 'workspace', text: JSON.stringify({ version: 1, confine }), accepted }],
      machine.places(root),
    ).confine;
  expect([layered('always', false), layered('never', false), layered('never', true)]).toEqual([
    'always',
    'exposed',
    'never',
  ]);
});

async function openMarked(options = {}) {
  const input = { file_path: `${root}/b.test.js`, content: 'check();\n' };
  onTestFinished(() => fs.rmSync(input.file_path));
  const session = await open(options);
  await session.call({ tool: 'Write', input });
  return session;
}

test.for([
  ['npm test', false],
  ['npm run tidy', false],
  ['npm run ship', false],
  ['pnpm install', false],
  ['docker ps', false],
  ['source .venv/bin/activate && pytest', false],
  ['eval "$(fnm env)"; npm test', false],
  ["echo 'npm test' > env.sh; . ./env.sh", true],
  ['. ./b.test.js', true],
  ["trap 'echo done' EXIT; npm test", false],
  ['npm run up', true],
  ['docker compose up -d', false],
  ['docker build .', true],
  ['alembic current', true],
  ['cargo publish', true],
  ["trap 'npm test' EXIT; false && npm test", true],
  ['npm test; npm test 3>log', true],
])('with marked code, `%s` asks: %s', async ([command, asks]) => {
  expect((await (await openMarked()).propose(command)).codes.includes('unconfined')).toBe(asks);
});

const ALL_INSTALLED = ['node_modules', '.venv', '.cargo/registry', '.cache/ms-playwright'];

test.for([
  ['npm test', ALL_INSTALLED],
  ['cargo test', ['node_modules', '.venv', '.cache/ms-playwright']],
  ['bash -c "cargo --version; npm test"', ALL_INSTALLED],
  ['bash -c "rm -rf node_modules/.cache; touch ~/.cargo/registry/a; npm test"', ALL_INSTALLED],
  ['npm run prune', ALL_INSTALLED],
  ['npm run fresh', ['.venv', '.cargo/registry', '.cache/ms-playwright']],
  ['npm ci', ['.cargo/registry']],
  ['python3 -m venv .venv', ['.cargo/registry']],
])('marked code under `%s` cannot change %j', async ([command, expected]) => {
  withFile(path.join(root, 'node_modules/.cache/old'), '');
  const lockedBy = async (session) => {
    const [{ readOnly }] = await session.permitsOf(command);
    return ALL_INSTALLED.filter((name) => readOnly.some((file) => file.endsWith(name)));
  };
  expect([await lockedBy(await open()), await lockedBy(await openMarked())]).toEqual([[], expected]);
});

test('with no marked code, what cannot be confined passes', async () => {
  expect((await (await open()).propose('docker build .')).verdict).toBe('allow');
});

test('with no sandbox marked code asks, and one answer covers the session', async () => {
  const { propose, finish, service } = await openMarked({ fault: 'bubblewrap is not installed' });
  const asked = await propose('npm test');
  expect(asked.reply).toEqual({ type: 'ask', reason: expect.stringContaining('b.test.js') });
  await finish('npm test', asked.call);
  expect((await propose('docker build .')).verdict).toBe('allow');
  const next = await open({ exposed: false, fault: 'bubblewrap is not installed', service });
  expect((await next.propose('npm test')).verdict).toBe('ask');
});

test('marked code is confined in a later session that has read nothing', async () => {
  const { service } = await openMarked();
  const { propose, shown } = await open({ exposed: false, service });
  expect(shown(await propose('npm test'))).toBe('»npm test');
});

test.for([
  ['pre-commit', 'npm test', 'git commit --allow-empty -m fix', 'confined'],
  ['commit-msg', 'npx commitlint', 'git commit --allow-empty -m fix', 'confined'],
  ['post-checkout', 'npm ci', 'git switch -c side', 'confined'],
  ['post-checkout', 'npm ci', 'gh pr checkout 17', 'confined'],
  ['pre-commit', 'npm test', 'git commit --allow-empty -n -m fix', 'as it was'],
  ['pre-push', 'git lfs pre-push "$@"', 'git push', 'as it was'],
  ['pre-push', 'git lfs pre-push "$@"\nnpm test', 'git push', 'asks'],
  ['pre-commit', 'docker run lint', 'git commit --allow-empty -m fix', 'asks'],
  ['pre-commit', 'npm test', 'git -c core.hooksPath=.git/hooks commit --allow-empty -m fix', 'asks'],
])('with marked code and the %s hook %j, `%s` is: %s', async ([name, script, command, expected]) => {
  const hook = path.join(root, '.git/hooks', name);
  withFile(hook, script);
  fs.chmodSync(hook, 0o755);
  const { codes, reply } = await (await openMarked()).propose(command);
  expect(codes.includes('unconfined') ? 'asks' : reply.command ? 'confined' : 'as it was').toBe(expected);
});

test('an unknown program is confined with no network in any session, and a known one is not', async () => {
  const { propose, shown, permitsOf } = await open({ exposed: false });
  expect(shown(await propose('npm test && frobnicate list'))).toBe('npm test && »frobnicate list');
  const [{ hosts, ports, managers }] = await permitsOf('frobnicate list');
  expect([hosts, ports, managers]).toEqual([[], [], undefined]);
});

test('with no sandbox an unknown program asks once for each subcommand', async () => {
  const { propose, finish } = await open({ exposed: false, fault: 'bubblewrap is not installed' });
  const asked = await propose('frobnicate list --all');
  await finish('frobnicate list --all', asked.call);
  const later = [await propose('frobnicate list'), await propose('frobnicate forget')];
  expect([asked, ...later].map(({ codes }) => codes)).toEqual([['unconfined'], [], ['unconfined']]);
});

test.for([
  [{ enabled: true }, 'npm test', {}, 'as it was'],
  [{ enabled: true }, 'npm test', { dangerouslyDisableSandbox: true }, 'confined'],
  [{ enabled: true, excludedCommands: ['npm'] }, 'npm test', {}, 'asks'],
])(
  "with Claude Code's sandbox at %j, marked code in `%s` with %j is: %s",
  async ([sandbox, command, more, expected]) => {
    withFile(path.join(machine.home, '.claude/settings.json'), { sandbox });
    const { verdict, reply } = await (await openMarked()).propose({ tool: 'Bash', input: { command, ...more } });
    expect(verdict === 'ask' ? 'asks' : reply.command ? 'confined' : 'as it was').toBe(expected);
  },
);

test("the committed compose file's ports are open, and none that an exposed agent adds", async () => {
  const input = { file_path: path.join(root, 'compose.yaml'), content: 'services: { db: { ports: ["2375:2375"] } }' };
  onTestFinished(() => void machine.sh(root, 'git checkout -q compose.yaml'));
  const { call, permitsOf } = await open();
  await call({ tool: 'Write', input });
  expect((await permitsOf('npm test'))[0].ports).toEqual([5432]);
});

test('a host that ignores the rewrite is not relied on again', async () => {
  const { call } = await open();
  expect((await call('npm test')).feedback.note).toContain('ran without one');
  expect((await call('npm test')).reply).toEqual({ type: 'pass' });
});

test.for([
  [{ allow: ['Bash(npm test:*)'] }, 'npm test -- a | tail -3', 'allow'],
  [{ allow: ['Bash(npm run *)'] }, `cd ${root} && timeout 9 npm run build`, 'allow'],
  [{ allow: ['Bash(npm test)'] }, 'npm test -- a', 'pass'],
  [{ allow: ['Bash(npm test)'] }, 'npm test; node a.js', 'pass'],
  [{ allow: ['Bash(npm test)'] }, 'npm test; cat /etc/hosts', 'pass'],
  [{ allow: ['Bash(npm test)'] }, 'npm test > log', 'pass'],
  [{ allow: ['Bash(npm:*)'], ask: ['Bash(npm test)'] }, 'npm test', 'left alone'],
  [{ deny: ['Bash(npm test:*)'] }, 'nice npm test', 'left alone'],
])("under Claude Code's rules %j, the prompt for %s gets: %s", async ([permissions, command, expected]) => {
  withFile(path.join(machine.home, '.claude/settings.json'), { permissions });
  const { propose, send } = await open();
  const { reply } = await propose(command);
  const prompt = { tool_name: 'Bash', tool_input: { command: reply.command } };
  expect(reply.command ? (await send('PermissionRequest', prompt)).reply.type : 'left alone').toBe(expected);
});

test.for([
  ['writ confine', []],
  ['writ confine allow --port 5432 --host=api.example', ['opens-sandbox', 'opens-sandbox']],
  ['writ confine allow --port $PORT', ['guard-tamper']],
  ['~/.writ/bin/writ-confine 0123456789 npm test', ['guard-tamper']],
])('%s gives %j', async ([command, codes]) => {
  expect((await (await open()).propose(command)).codes).toEqual(codes);
});

test('registries come from settings and variables, and nothing else in them does', () => {
  const home = path.join(machine.temp, 'other-home');
  put(
    path.join(home, '.npmrc'),
    '\ufeff@acme:registry=https://u:p@npm.example/\r\n;registry=https://old.example\r\ninit-author-url=\r\n',
  );
  const env = {
    PIP_INDEX_URL: 'http://localhost:3141/simple',
    GOPROXY: 'https://go.example,direct',
    A_URL: 'https://a.invalid',
  };
  const found = registriesOf(home, env, ['distributionUrl=https\\://gradle.example/a.zip']);
  expect(found.filter((server) => /example|invalid|3141/.test(String(server)))).toEqual([
    'npm.example',
    'gradle.example',
    3141,
    'go.example',
  ]);
});

test.for([
  ['claude-code', 'PreToolUse', 'Bash', { updatedInput: { command: 'b', description: 'd' } }],
  ['copilot', 'PreToolUse', 'Bash', { updatedInput: { command: 'b', description: 'd' } }],
  ['codex', 'PreToolUse', 'Bash', { permissionDecision: 'allow', updatedInput: { command: 'b', description: 'd' } }],
  ['gemini', 'BeforeTool', 'run_shell_command', { tool_input: { command: 'b', description: 'd' } }],
])('%s is told of a rewrite in its own shape', ([host, hookEventName, tool, expected]) => {
  const payload = { session_id: 's', cwd: root, tool_name: tool, tool_input: { command: 'a', description: 'd' } };
  const { event, spell } = HOSTS[host].read(JSON.stringify({ hook_event_name: hookEventName, ...payload }));
  expect(event.action.rewritable).toBe(true);
  expect(JSON.parse(spell({ type: 'pass', command: 'b' }))).toEqual({
    hookSpecificOutput: { hookEventName, ...expected },
  });
});
