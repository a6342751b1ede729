import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { readLedger } from '../../src/ledger/segments';
import { LedgerStore } from '../../src/ledger/store';
import { locations } from '../../src/protocol/locations';
import { ensureService, serviceInfo, stopService } from '../../src/protocol/service-control';
import { openMachine, put } from '../support/machine';
import { CALLS, largeRepository, median, report, sendHook } from './measure';

const SESSION_LENGTH = 1000;

let calls = 0;

/** Milliseconds until the service has answered a proposal. Its result is then reported too. */
async function call(where, cwd, session, step, stdout = '') {
  const sent = { session, id: `call-${++calls}`, cwd, ...step, stdout };
  const answer = await sendHook(where, 'PreToolUse', sent);
  if (step.tool === 'Edit') put(step.input.file_path, 'export let v;\n');
  await sendHook(where, 'PostToolUse', sent);
  return answer;
}

/** Makes the ledger ten times as long, with copies of its sessions under other ids. Living them would take minutes. */
function multiplyLedger(where) {
  const lines = [...readLedger(where.ledger)].map(({ record }) => JSON.stringify(record));
  const store = new LedgerStore(where.ledger);
  const ledger = new Ledger(undefined, store);
  for (let copy = 1; copy < 10; copy++)
    for (const line of lines) {
      const renamed = line
        .replaceAll('"session-', `"session-${copy}`)
        .replace(/"[0-9a-f]([0-9a-f]{11})"/g, `"${copy}$1"`);
      ledger.record(JSON.parse(renamed));
    }
  store.close();
}

test('a long history', async () => {
  const machine = openMachine();
  const root = largeRepository(machine, 2000);
  const where = locations(machine.env);
  await ensureService(where);
  for (let n = 0; n < 10_000; n++) {
    const step = n % 5 === 0 ? CALLS.edit(root, n % 2000) : CALLS.read(root, n);
    if (step.tool === 'Edit') put(step.input.file_path, 'export const v;\n');
    const session = `session-${Math.floor(n / SESSION_LENGTH)}`;
    expect((await call(where, root, session, step, `src/f${n % 500}.js: found\n`)).reply).toBe('');
  }
  const kib = execFileSync('ps', ['-o', 'rss=', '-p', String((await serviceInfo(where)).pid)]);
  report('memory of the service after 10,000 actions', Number(kib) / 1000, 'MB', 150);

  await stopService(where);
  multiplyLedger(where);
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
