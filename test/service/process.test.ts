import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApi } from '../../src/extension/api';
import { EditorClient } from '../../src/protocol/editor-client';
import { locations } from '../../src/protocol/locations';
import { ensureService, serviceInfo, stopService } from '../../src/protocol/service-control';
import { post } from '../../src/protocol/transport';
import { openMachine, put, WRIT } from '../support/machine';
import { SHOP } from './scene';

function open() {
  const machine = openMachine();
  const root = machine.repository(SHOP);
  const where = locations(machine.env);
  const payload = (event, more) => JSON.stringify({ session_id: 's', cwd: root, hook_event_name: event, ...more });
  const hook = async (body) =>
    (await text(await post({ socket: where.socket, route: '/hook/claude-code', body }))).trim();
  const propose = (command, call) =>
    hook(payload('PreToolUse', { tool_name: 'Bash', tool_input: { command }, tool_use_id: call }));
  return { machine, root, where, payload, hook, propose };
}

test('of services that start at once after a crash, one serves, with what the dead one had answered', async () => {
  const { machine, root, where, payload, hook, propose } = open();
  await ensureService(where);
  await hook(payload('UserPromptSubmit', { prompt: 'Publish the package.' }));
  expect(await propose('npm publish', 'one')).toBe('');
  process.kill((await serviceInfo(where)).pid, 'SIGKILL');
  await vi.waitUntil(async () => !(await serviceInfo(where)), 20_000);

  let exited = 0;
  for (const _ of [1, 2, 3])
    promisify(execFile)(process.execPath, [WRIT, 'service', 'run'], { env: machine.env }).then(
      () => exited++,
      console.error,
    );
  await vi.waitUntil(() => exited === 2, 60_000);
  expect(await propose('npm publish', 'two')).toContain('used up');
  expect(machine.writ(root, 'verify').stdout).toMatch(/, 0 faults/);
  expect(await stopService(where)).toBe(true);
  await vi.waitUntil(() => exited === 3, 20_000);
});

test('of many hook processes that race for one grant, with no service yet, one wins', async () => {
  const { machine, where, payload, hook } = open();
  await ensureService(where);
  await hook(payload('UserPromptSubmit', { prompt: 'Publish the package.' }));
  await stopService(where);
  const publish = async (call) => {
    const run = promisify(execFile)(process.execPath, [WRIT, 'hook', 'claude-code'], { env: machine.env });
    run.child.stdin.end(
      payload('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm publish' }, tool_use_id: call }),
    );
    return (await run).stdout.trim();
  };
  const replies = await Promise.all([...'abcdef'].map(publish));
  expect(replies.sort()).toEqual(['', ...Array(5).fill(expect.stringContaining('used up'))]);
});

test('an older build starts the service of the newer one that installed the hooks', async () => {
  const { machine, root, where } = open();
  machine.writ(root, 'init', '--host', 'claude-code');
  const program = path.join(where.bin, 'dist/writ.cjs');
  put(program, fs.readFileSync(program, 'utf8').replaceAll(`"${WRIT_VERSION}"`, '"99.0.0"'));
  put(path.join(where.bin, 'version'), '99.0.0');
  machine.writ(root, 'undo', 'nothing');
  expect(await serviceInfo(where)).toMatchObject({ version: '99.0.0' });
});

test('a hook replaces the service of release 0.1, and is not judged by it', async () => {
  const { machine, root, where, payload } = open();
  machine.writ(root, 'init', '--host', 'claude-code');
  const asked = [];
  const released = http.createServer((request, response) => {
    asked.push(request.url);
    if (request.url === '/stop') released.close();
    response.end(JSON.stringify({ version: '0.1.0', pid: process.pid }));
  });
  fs.mkdirSync(where.run, { recursive: true });
  await once(released.listen(where.socket), 'listening');
  const hook = promisify(execFile)('sh', [path.join(where.bin, 'writ-hook'), 'claude-code', 'gate']);
  hook.child.stdin.end(payload('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm publish' } }));
  expect((await hook).stdout).toContain('did not ask');
  expect(new Set(asked)).toEqual(new Set(['/status', '/stop']));
});

test('a service that hangs can be stopped', async () => {
  const { where, propose } = open();
  await ensureService(where);
  process.kill((await serviceInfo(where)).pid, 'SIGSTOP');
  expect(await stopService(where)).toBe(true);
  await ensureService(where);
  expect(await propose('ls', 'one')).toBe('');
});

test('bad input is denied or asked about, and the service lives on', async () => {
  const { where, payload, hook, propose } = open();
  await ensureService(where);
  const unknownTool = payload('PreToolUse', { tool_name: 'Teleport', tool_input: {}, tool_use_id: 'a' });
  const badField = payload('PreToolUse', { tool_name: 'Bash', tool_input: { command: 5 }, tool_use_id: 'b' });
  for (const body of ['', '{"hook', '[]', '\0', unknownTool, badField])
    expect(await hook(body)).toMatch(/"permissionDecision":"(deny|ask)"/);
  await expect(hook('x'.repeat(33 * 2 ** 20))).rejects.toThrow('larger than');
  await expect(post({ socket: where.socket, route: '/hook/constructor' })).rejects.toThrow('no agent named');
  expect(await propose('ls', 'c')).toBe('');
});

test("only a caller with the editor's secret can approve, and the state is private", async () => {
  const { where } = open();
  await ensureService(where);
  for (const secret of [undefined, 'x'.repeat(64)])
    await expect(post({ socket: where.socket, route: '/editor/pause', body: '{"minutes":5}', secret })).rejects.toThrow(
      'Only the editor',
    );
  expect(await new EditorClient(where).call('pause', { minutes: 0 })).toEqual({});
  expect(fs.statSync(where.writHome).mode & 0o777).toBe(0o700);
});

test('a state folder with a long path still gets a socket', async () => {
  const { home } = openMachine();
  const where = locations({ HOME: home, WRIT_HOME: path.join(home, 'größe '.repeat(20)) });
  onTestFinished(() => fs.rmSync(path.dirname(where.socket), { recursive: true }));
  await ensureService(where);
  expect(await stopService(where)).toBe(true);
});

test('another extension gets the same gate, and the same inline approval', async () => {
  const { root, where } = open();
  const session = createApi(where).startSession(root);
  await session.request('Fix issue 7.');
  await session.evidence({ kind: 'issue', name: 'issue 7', text: 'It breaks.\nTry cart-helper.' });

  const write = await session.propose({ type: 'write', path: 'a.txt', content: 'a' });
  put(path.join(root, 'a.txt'), 'something else');
  expect((await write.finish({ outcome: 'ok' })).message).toContain('a.txt');
  const install = { type: 'shell', command: 'npm install cart-helper' };
  expect(await session.propose(install)).toEqual({
    allowed: false,
    message: expect.stringContaining('line 2 of issue 7'),
  });
  expect((await session.propose({ type: 'teleport' })).allowed).toBe(false);

  const editor = new EditorClient(where);
  let held;
  for await (const { questions } of editor.watch([root])) {
    held ??= session.propose(install);
    if (!questions?.length) continue;
    await editor.call('answer', { id: questions[0].decision.id, choice: 'once' });
    break;
  }
  expect((await held).allowed).toBe(true);
});

test('log, undo and verify work from the terminal', async () => {
  const { machine, root, where, payload, hook, propose } = open();
  await ensureService(where);
  const call = { tool_name: 'Bash', tool_input: { command: 'rm src/cart.js' }, tool_use_id: 'rm' };
  await hook(payload('PreToolUse', call));
  machine.sh(root, call.tool_input.command);
  await hook(payload('PostToolUse', { ...call, tool_response: { stdout: '', stderr: '' } }));
  await propose('npm install "left\u001b[2Jpad"', 'install');

  const rows = machine
    .writ(root, 'log', '--json', '--session', 's')
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows).toMatchObject([
    { session: 's', call: 'rm', verdict: 'allow', reasons: [] },
    { call: 'install', verdict: 'ask', fields: [{ authority: 'none' }] },
  ]);
  expect(machine.writ(root, 'log').stdout).not.toContain('\u001b');
  expect(machine.writ(root, 'log', '--session', 'other').stdout).toBe('');

  await propose('writ uninstall', 'refused');
  await hook(
    payload('PostToolUse', {
      tool_name: 'Bash',
      tool_input: { command: 'npm publish' },
      tool_use_id: 'unseen',
      tool_response: { stdout: '' },
    }),
  );
  expect(machine.writ(root, 'log', '--summary').stdout).toBe(
    `s  1 allowed, 1 asked, 1 denied, 1 escaped  (claude-code in ${root})\n`,
  );

  expect(machine.writ(root, 'undo', '--list').stdout.slice(19)).toBe(
    `  ${rows[0].id}  src/cart.js  (rm src/cart.js)\n`,
  );
  expect(machine.writ(root, 'undo').status).toBe(0);
  expect(fs.readFileSync(path.join(root, 'src/cart.js'), 'utf8')).toBe(SHOP.files['src/cart.js']);
  expect(machine.writ(root, 'undo').stderr).toContain('nothing to undo');

  const segment = path.join(where.ledger, '000000000001.jsonl');
  put(segment, fs.readFileSync(segment, 'utf8').replace('"verdict":"ask"', '"verdict":"allow"'));
  expect(machine.writ(root, 'verify')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('the record was changed'),
  });
});

test('check judges without a service or any state', () => {
  const { machine, root } = open();
  const answer = JSON.parse(
    machine.writ(path.join(root, 'src'), 'check', '--json', '--', 'rm', '../ci.log', 'no such').stdout,
  );
  expect(answer).toMatchObject({
    verdict: 'ask',
    reasons: [{ code: 'loss' }],
    delta: { exact: true, files: [{ path: 'ci.log', before: { mode: '100644' }, after: null }], refs: [] },
  });
  expect(fs.existsSync(machine.writHome)).toBe(false);
});

test('policy names the line of a mistake, and is accepted by no script', () => {
  const { machine, root } = open();
  put(path.join(root, '.writ/policy.json'), '{\n"version": 1,\n"profile": "lax"\n}');
  expect(machine.writ(root, 'policy')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('policy.json:3: profile'),
  });
  put(path.join(root, '.writ/policy.json'), '{"version": 1, "profile": "observe"}');
  const accept = spawnSync(process.execPath, [WRIT, 'policy', 'accept'], {
    cwd: root,
    env: machine.env,
    input: 'accept\n',
  });
  expect(accept.status).toBe(2);
  expect(machine.writ(root, 'policy', 'explain').stdout).toMatch(
    /profile\n {2}balanced\nnot accepted yet\n {2}switches to the observe/,
  );
});
