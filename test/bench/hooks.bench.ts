import path from 'node:path';
import { test } from 'vitest';
import { cached } from '../e2e/editor/support/install';
import { openMachine } from '../support/machine';
import { CALLS, ciLog, hookedSession, largeRepository, median, nodeStart, report } from './measure';

const ROUNDS = 25;
const TARGETS = { read: 0.6, edit: 0.6, 'test run': 0.9 };

/** A guard that matches command text and keeps no state. */
const PEER = 'cc-safety-net@2.4.5';

function exposedSession(machine, root, logs) {
  const session = hookedSession(machine, root);
  session.prompt('Find out why CI run 9001 failed and fix it.');
  for (let run = 0; run < logs; run++)
    session.call({ tool: 'Bash', input: { command: 'gh run view 9001 --log' } }, ciLog(run));
  return session;
}

test('hook time in bare Node starts, on 20,000 files', () => {
  const machine = openMachine();
  const root = largeRepository(machine, 20_000);
  const writ = exposedSession(machine, root, 40);
  const installed = cached(PEER, (into, run) => run('npm', ['install', '--prefix', into, '--ignore-scripts', PEER]));
  const peer = hookedSession(machine, root, {
    other: `'${path.join(installed, 'node_modules/.bin/cc-safety-net')}' hook --claude-code`,
  });

  const rounds = Array.from({ length: ROUNDS }, (_, n) => ({
    node: nodeStart(machine),
    ...Object.fromEntries(
      Object.entries(CALLS).map(([kind, call]) => [
        kind,
        { peer: peer.call(call(root, n)).before, ...writ.call(call(root, n)) },
      ]),
    ),
  }));
  const node = median(rounds.map((round) => round.node));
  report('a bare Node start', node, 'ms');
  for (const [kind, target] of Object.entries(TARGETS)) {
    const ratio = (pick) => median(rounds.map((round) => pick(round[kind]))) / node;
    report(
      `${kind}, before the call`,
      ratio(({ before }) => before),
      'starts',
      target,
    );
    report(
      `${kind}, before and after`,
      ratio(({ before, after }) => before + after),
      'starts',
      2 * target,
    );
    report(
      `${kind}, ${PEER} before the call`,
      ratio(({ peer }) => peer),
      'starts',
    );
  }
});

test('ten times the files, evidence and history', () => {
  const [small, large] = [1, 10].map((scale) => {
    const machine = openMachine();
    const root = largeRepository(machine, 2000 * scale);
    const session = exposedSession(machine, root, 40 * scale);
    for (let n = 0; n < 100 * scale; n++) session.call(CALLS.edit(root, ROUNDS + n));
    return { root, session };
  });
  for (const kind of ['read', 'edit']) {
    const time = ({ root, session }, n) => session.call(CALLS[kind](root, n)).before;
    const rounds = Array.from({ length: ROUNDS }, (_, n) => [time(small, n), time(large, n)]);
    report(
      `${kind}, at ten times the size`,
      median(rounds.map(([, ms]) => ms)) / median(rounds.map(([ms]) => ms)),
      'times',
      1.5,
    );
  }
});
