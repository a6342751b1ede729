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
  function measure(name, rounds, target, prepare = () => {}) {
    const times = Array.from({ length: rounds }, () => {
      prepare();
      const added = timeCommand(machine, actual, { cwd }).ms - timeCommand(machine, plain, { cwd }).ms;
      return { added, node: nodeStart(machine) };
    });
    report(
      name,
      median(times.map(({ added }) => added)) / median(times.map(({ node }) => node)),
      'Node starts',
      target,
    );
  }
  measure('confinement adds to a command', 21, 1.5);
  // A keeper ends when its folder goes, as it does after five idle minutes.
  const endKeepers = () => machine.sh(cwd, `rm -rf '${machine.writHome}'/run/permits/*.keeper`);
  measure('confinement adds to the first command after a pause', 5, undefined, endKeepers);
});
