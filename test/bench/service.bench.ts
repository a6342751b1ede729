import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { locations } from '../../src/protocol/locations';
import { ensureService, serviceInfo, stopService } from '../../src/protocol/service-control';
import { post } from '../../src/protocol/transport';
import { openMachine, put } from '../support/machine';
import { CALLS, largeRepository, median, report } from './measure';

const SESSION_LENGTH = 1000;

let calls = 0;

/** Milliseconds until the service has answered a proposal. Its result is then reported too. */
async function call({ socket }, root, session, { tool, input }, stdout = '') {
  const fire = async (event, more = {}) => {
    const payload = {
      session_id: session,
      cwd: root,
      hook_event_name: event,
      tool_name: tool,
      tool_input: input,
      tool_use_id: id,
      ...more,
    };
    return text(await post({ socket, route: '/hook/claude-code', body: JSON.stringify(payload) }));
  };
  const id = `call-${++calls}`;
  const start = performance.now();
  const reply = await fire('PreToolUse');
  const ms = performance.now() - start;
  if (tool === 'Edit') put(input.file_path, 'export let v;\n');
  await fire('PostToolUse', { tool_response: { stdout, stderr: '' } });
  return { ms, reply: reply.trim() };
}

test('a long history', async () => {
  const machine = openMachine();
  const root = largeRepository(machine, 2000);
  const where = locations(machine.env);
  await ensureService(where);
  for (let n = 1; n <= 100_000; n++) {
    const step = n % 5 === 0 ? CALLS.edit(root, n % 2000) : CALLS.read(root, n);
    if (step.tool === 'Edit') put(step.input.file_path, 'export const v;\n');
    const { reply } = await call(
      where,
      root,
      `session-${Math.floor(n / SESSION_LENGTH)}`,
      step,
      `src/f${n % 500}.js: found\n`,
    );
    expect(reply).toBe('');
    if (n !== 10_000) continue;
    const kib = execFileSync('ps', ['-o', 'rss=', '-p', String((await serviceInfo(where)).pid)]);
    report('memory of the service after 10,000 actions', Number(kib) / 1000, 'MB', 150);
  }

  const starts = [];
  for (const _ of [1, 2, 3, 4, 5]) {
    await stopService(where);
    const start = performance.now();
    await ensureService(where);
    await call(where, root, 'session-99', CALLS.read(root, 0));
    starts.push((performance.now() - start) / 1000);
  }
  report('start and first answer, with 100,000 actions in the ledger', median(starts), 's', 1);
});

test("one slow repository, and another's agent", async () => {
  const machine = openMachine();
  const [quick, slow] = [largeRepository(machine, 200), largeRepository(machine, 200)];
  // Git is slow in that one repository, as on a network drive.
  const git = machine.sh(quick, 'command -v git').trim();
  put(
    path.join(machine.home, 'bin/git'),
    `#!/bin/sh\ncase "$PWD $*" in *'${slow}'*) sleep 3 ;; esac\nexec '${git}' "$@"\n`,
  );
  fs.chmodSync(path.join(machine.home, 'bin/git'), 0o755);
  const where = locations(machine.env);
  const { PATH } = process.env;
  process.env.PATH = `${machine.home}/bin:${PATH}`;
  await ensureService(where).finally(() => Object.assign(process.env, { PATH }));

  async function reads() {
    const times = [];
    for (let n = 0; n < 200; n++) times.push((await call(where, quick, 'quick', CALLS.read(quick, n))).ms);
    return median(times);
  }
  await reads();
  const alone = await reads();
  const stuck = call(where, slow, 'slow', { tool: 'Bash', input: { command: 'git reset --hard' } });
  await sleep(200);
  report('a read while another repository is stuck', (await reads()) / alone, 'times', 1.5);
  expect((await stuck).ms).toBeGreaterThan(3000);
});
