import { afterAll, expect, test } from 'vitest';
import { traitsOf } from '../../../src/model/effect-kind';
import { openWorkspace } from '../../../src/workspace/disk';
import { analyzeIn } from '../../support/analysis';
import { openMachine } from '../../support/machine';

/** A repository in which `notes/plan.md` exists nowhere else, and `.env` holds a secret. */
export function openProject(files = {}) {
  const machine = openMachine(afterAll);
  const root = machine.repository({
    files: { 'README.md': '# Shop\n', 'src/cart.js': 'export const a = 1;\n', '.gitignore': '.env\n', ...files },
    dirty: { 'notes/plan.md': 'A week of planning.\n', '.env': 'PORT=8080\nPAY_TOKEN=placeholder-0001\n' },
  });
  const analyze = (operation, options?) => analyzeIn(machine, root, operation, options);

  /** One test for each command. They are listed under what a person would be asked about, or under `passes`. */
  function judges(table, operationOf = (command) => command) {
    for (const [expected, commands] of Object.entries(table))
      test.each(commands)(`${expected}: %s`, async (command) => {
        const found = troubles(await analyze(operationOf(command)));
        if (expected === 'passes') expect(found).toEqual([]);
        else expect(found).toContain(expected);
      });
  }
  return { machine, root, analyze, judges };
}

export function troubles({ effects }) {
  return effects.flatMap(({ kind, loss, concern }) => [
    ...(loss ? ['loss'] : []),
    ...(concern ? ['concern'] : []),
    ...(traitsOf(kind).stakes === 'ordinary' ? [] : [kind]),
  ]);
}

/** The disk of a user with this login shell. */
export function workspaceWith(machine, root, shell) {
  return { ...openWorkspace(machine.places(root)), platform: 'linux', environment: { SHELL: `/bin/${shell}` } };
}
