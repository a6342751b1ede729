import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { connect, refreshClient } from '../../src/hosts/setup/connect';
import { probe } from '../../src/hosts/setup/probe';
import { agentStatuses } from '../../src/hosts/setup/status';
import { locations } from '../../src/protocol/locations';
import { openMachine, put } from '../support/machine';
import { cursorPayload, GATES, withHereDocument } from './cursor';

const machine = openMachine(afterAll);
const where = { ...locations(machine.env), env: machine.env };
const root = machine.repository({ files: { 'app.js': 'let a;\n' }, dirty: { 'nötes.md': 'Only here.\n' } });
for (const host of Object.keys(GATES)) connect(host, where);

const SHELLS = ['sh', 'bash', 'zsh'].filter((shell) => spawnSync(shell, ['-c', '']).status === 0);

function call(shell, host, payload) {
  const script = withHereDocument(GATES[host](machine.home), payload);
  const { status, stdout, stderr } = spawnSync(shell, ['-c', script], {
    cwd: root,
    env: machine.env,
    encoding: 'utf8',
  });
  return { status, stderr, reply: stdout && JSON.parse(stdout) };
}

describe.each(Object.keys(GATES))("Cursor's CLI with the entry of %s", (host) => {
  test.each(SHELLS)('passes ordinary work and stops a loss, in %s', (shell) => {
    const quoting = `echo "$(date)" \`pwd\` 'it'\\''s'`;
    expect(call(shell, host, cursorPayload(root, quoting))).toEqual({ status: 0, stderr: '', reply: {} });
    expect(call(shell, host, cursorPayload(root, 'rm nötes.md')).reply).toMatchObject({
      permission: 'deny',
      agent_message: expect.stringContaining('nötes.md'),
    });
  });

  test('blocks the call when the client is missing', () => {
    fs.renameSync(where.bin, `${where.bin}.away`);
    onTestFinished(() => fs.renameSync(`${where.bin}.away`, where.bin));
    expect(call('sh', host, cursorPayload(root, 'ls'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Writ is missing'),
    });
  });

  test('from 0.1.0 fails the probe, until an upgrade rewrites it and nothing else', async () => {
    const { file } = HOSTS[host].hooks(where);
    const current = fs.readFileSync(file, 'utf8').replace('{\n', '{\n\t"mine":  1,\n');
    put(file, current.replace(/"\{ (test -s .*); \}"/g, '"$1"'));
    const [cursor] = HOSTS.cursor.callers(where);
    expect(await probe(cursor, GATES[host](machine.home), where)).toMatch(/wrong answer|fails/);
    const statusOf = async () =>
      (await agentStatuses(where, { folders: [], probe: true })).find((status) => status.host === host);
    expect(await statusOf()).toMatchObject({ probed: false, problems: [expect.stringContaining('out of date')] });

    refreshClient(where);
    expect(fs.readFileSync(file, 'utf8')).toBe(current);
    expect(await statusOf()).toMatchObject({ probed: true, problems: [] });
  });
});

test('one call through both entries gets the same answer', () => {
  const payload = cursorPayload(root, 'echo x >> tally.txt');
  expect(Object.keys(GATES).map((host) => call('sh', host, payload).reply)).toEqual([{}, {}]);
});

test.each([
  ['no cwd', { hook_event_name: 'PreToolUse', session_id: 's', tool_name: 'exec', tool_input: { command: 'ls' } }],
  ['keys in camel case', { hookEventName: 'pre_tool_use', sessionId: 's', cwd: '/', toolName: 'bash', toolInput: {} }],
])("an unknown agent that runs Claude Code's entry is told so: %s", (_name, payload) => {
  const { decision, reason, hookSpecificOutput } = JSON.parse(
    HOSTS['claude-code'].read(JSON.stringify(payload)).denial,
  );
  expect([decision, hookSpecificOutput.permissionDecision]).toEqual(['block', 'deny']);
  expect(reason).toMatch(/runs the hooks in Claude Code's settings.*writ uninstall --host claude-code/);
});
