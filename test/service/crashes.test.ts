import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyLedger } from '../../src/ledger/chain';
import { readLedger } from '../../src/ledger/segments';
import { locations } from '../../src/protocol/locations';
import { ensureService, serviceInfo } from '../../src/protocol/service-control';
import { post } from '../../src/protocol/transport';
import { openMachine } from '../support/machine';

const KILLS = Number(process.env.WRIT_KILLS ?? 8);

test(`killed at ${KILLS} random points, the service loses no answer and spends no grant twice`, {
  timeout: KILLS * 15_000,
}, async () => {
  const machine = openMachine();
  const root = machine.repository();
  const where = locations(machine.env);
  const answers = new Map();
  let calls = 0;

  async function send(session, event, payload) {
    const body = JSON.stringify({ session_id: session, cwd: root, hook_event_name: event, ...payload });
    return (await text(await post({ socket: where.socket, route: '/hook/claude-code', body }))).trim();
  }
  async function publish(session, call = `call-${++calls}`) {
    const reply = await send(session, 'PreToolUse', {
      tool_name: 'Bash',
      tool_input: { command: 'npm publish' },
      tool_use_id: call,
    });
    answers.set(call, reply === '' ? 'allow' : JSON.parse(reply).hookSpecificOutput.permissionDecision);
  }

  // Each session has one grant, and three calls race for it. After a kill, the last session tries again.
  let sessions = 0;
  async function work() {
    for (;;) {
      const session = `session-${++sessions}`;
      await send(session, 'UserPromptSubmit', { prompt: 'Publish the package.' });
      await Promise.all([publish(session), publish(session), publish(session)]);
    }
  }
  // On a slow machine every kill may come before a grant is used, so the first is used before any.
  await ensureService(where);
  await send('session-0', 'UserPromptSubmit', { prompt: 'Publish the package.' });
  // On a slow machine every kill may come before a first grant is used.
  await ensureService(where);
  await send('session-0', 'UserPromptSubmit', { prompt: 'Publish the package.' });
  for (const delay of fc.sample(fc.integer({ min: 0, max: 150 }), { seed: 1, numRuns: KILLS })) {
    await ensureService(where);
    const { pid } = await serviceInfo(where);
    await publish(`session-${sessions}`);
    const working = work().catch(() => {});
    await sleep(delay);
    process.kill(pid, 'SIGKILL');
    await working;
  }

  await ensureService(where);
  expect(verifyLedger(where.ledger).faults).toEqual([]);
  const decisions = [...readLedger(where.ledger)].flatMap(({ record }) =>
    record.type === 'decision' ? record.decision : [],
  );
  const recorded = new Map(decisions.map(({ call, verdict }) => [call, verdict]));
  expect([...answers].filter(([call, verdict]) => recorded.get(call) !== verdict)).toEqual([]);
  const leases = decisions
    .filter(({ verdict }) => verdict === 'allow')
    .map(({ manifest }) => manifest.principal.session);
  expect(leases.length).toBeGreaterThan(0);
  expect(new Set(leases).size).toBe(leases.length);
});
