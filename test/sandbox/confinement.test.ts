import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { layerPolicies } from '../../src/policy/policy';
import { registriesOf } from '../../src/service/confinement/registries';
import { Sandbox } from '../../src/service/confinement/sandbox';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

const machine = openMachine(afterAll);
const scripts = { test: 'node --test', build: 'tsc', up: 'docker compose up -d', ship: 'npm test && git push' };
const root = machine.repository({
  files: {
    'package.json': JSON.stringify({ scripts }),
    'a.js': '',
    'a.py': '',
    'web/a.js': '',
    Makefile: 'all:\n\tcc a.c\n',
  },
});

/** Nothing runs here, so the sandbox is taken to work, or to have the given fault. */
async function open({ exposed = true, fault = undefined } = {}) {
  const service = openService(machine);
  const sandbox = Object.assign(new Sandbox(service.where), { fault: async () => fault });
  service.guard.surroundings.sandbox = sandbox;
  const session = openSession(machine, root, { service });
  await session.prompt('Fix issue 42 and push.');
  if (exposed) await session.call({ command: 'gh issue view 42', output: 'title:\tWrong total\n--\nAdd a test.\n' });
  const shown = ({ reply }) => reply.command?.replace(/[\w./-]+writ-confine \w+ /g, '»');
  return { ...session, shown };
}

function withFile(file, content) {
  put(file, JSON.stringify(content));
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
    'npm install && »npm test',
    '»frobnicate --all',
    '»prettier --check .',
  ];
  const plain = [
    'git status && ls',
    'git commit -am fix',
    'npm run up',
    'npm run ship',
    'frobnicate deploy',
    './gradlew test',
    'npm pkg set private=true',
    'cargo init',
    'prettier --write .',
    'node a.js <(ls)',
    'node a.js 3>log',
    'cd /opt && npm test',
    'npm() { node a.js; }; npm test',
  ];
  const results = [];
  for (const command of [...wrapped, ...plain]) {
    const proposed = command.replaceAll('»', '');
    results.push(shown(await propose(proposed)) ?? proposed);
  }
  expect(results).toEqual([...wrapped, ...plain]);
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
    layerPolicies([{ file: 'p', text: JSON.stringify({ version: 1, confine }), accepted }], machine.places(root))
      .confine;
  expect([layered('always', false), layered('never', false), layered('never', true)]).toEqual([
    'always',
    'exposed',
    'never',
  ]);
});

const SUSPECT = { tool: 'Write', input: { file_path: `${root}/b.test.js`, content: 'await fetch(target);\n' } };

test('suspect code is asked about unless all of it runs confined', async () => {
  onTestFinished(() => fs.rmSync(SUSPECT.input.file_path));
  const { call } = await open();
  await call(SUSPECT);
  const verdicts = [];
  const commands = ['npm run ship', "trap 'npm test' EXIT; false && npm test", 'npm test; npm test 3>log'];
  for (const command of commands) verdicts.push((await call(command)).verdict);
  expect(verdicts).toEqual(['ask', 'ask', 'ask']);
  expect((await call('npm test')).verdict).toBe('allow');
});

test('with no sandbox, suspect code is asked about', async () => {
  onTestFinished(() => fs.rmSync(SUSPECT.input.file_path));
  const { call } = await open({ fault: 'bubblewrap is not installed' });
  await call(SUSPECT);
  expect((await call('npm test')).reply).toEqual({ type: 'ask', reason: expect.stringContaining('b.test.js') });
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
  [{ allow: ['Bash(npm test)'] }, 'npm test; cat /etc/hosts', 'left alone'],
  [{ allow: ['Bash(npm test)'] }, 'npm test > log', 'left alone'],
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
  put(path.join(home, 'p/.npmrc'), 'registry=https://planted.invalid/');
  const env = {
    PIP_INDEX_URL: 'http://localhost:3141/simple',
    GOPROXY: 'https://go.example,direct',
    A_URL: 'https://a.invalid',
  };
  const { hosts, ports } = registriesOf({ home, root: path.join(home, 'p') }, env, () => false);
  expect([hosts.filter((host) => /example|invalid/.test(host)), ports]).toEqual([
    ['npm.example', 'go.example'],
    [3141],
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
