import { expect, test } from 'vitest';
import { exposedSession } from '../e2e/sandbox/confined';
import { openMachine } from '../support/machine';
import { largeRepository, median, nodeStart, report, timeCommand } from './measure';

test('what confinement adds to a command', () => {
  const machine = openMachine();
  const cwd = largeRepository(machine, 2000);
  machine.sh(cwd, 'touch empty.js');
  machine.writ(cwd, 'init', '--host', 'claude-code');
  const plain = 'node empty.js';
  const { actual } = exposedSession(machine, cwd).propose(plain);
  expect(actual).toContain('writ-confine');
  const rounds = Array.from({ length: 21 }, () => ({
    node: nodeStart(machine),
    added: timeCommand(machine, actual, { cwd }).ms - timeCommand(machine, plain, { cwd }).ms,
  }));
  const added = median(rounds.map((round) => round.added));
  report('confinement adds to a command', added / median(rounds.map((round) => round.node)), 'Node starts', 4);
  report('confinement adds to a command', added, 'ms');
});
