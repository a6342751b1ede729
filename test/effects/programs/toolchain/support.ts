import { afterAll, expect, test } from 'vitest';
import { analyzeIn, historyWith } from '../../../support/analysis';
import { openMachine } from '../../../support/machine';

const NOTES = 'A week of planning notes.\nThe only copy.\n';

function briefly({ kind, topic, fields, loss, concern, carries = [] }) {
  const values = fields
    .filter(({ role }) => role === 'protected')
    .map(({ value, inWorkspace }) => (inWorkspace ? `[${value}]` : value));
  const secret = kind !== 'secret.read' && carries.some((origin) => origin.secret);
  return [topic ?? kind, ...values, loss && '+loss', concern && '+concern', secret && '+secret']
    .filter(Boolean)
    .join(' ');
}

function isRoutine({ kind, concern, loss, fields }) {
  return /^(code\.run|file\.\w+)$/.test(kind) && !concern && !loss && fields.length === 0;
}

/** A repository with untracked notes and an ignored .env beside `files`, in which commands are analysed and never run. */
export function project(files = {}, { dirty = {}, changed = [] } = {}) {
  const machine = openMachine(afterAll);
  const root = machine.repository({
    files: { '.gitignore': '.env\nnode_modules/\ndist/\n', ...files },
    dirty: { 'notes/plan.md': NOTES, '.env': 'TOKEN=placeholder-value-0001\n', ...dirty },
  });
  const history = historyWith({ changedSinceStart: (file) => changed.some((name) => file === `${root}/${name}`) });
  const analyze = (operation) => analyzeIn(machine, root, operation, { history });

  /**
   * A test for each `command => effects` line. An effect is its kind or topic, its protected values (in brackets where
   * the workspace holds them) and its marks. Running code and changing ordinary files are left out.
   */
  function check(table) {
    const rows = table
      .trim()
      .split('\n')
      .map((line) => line.split(/ =>(?!.* =>)/).map((part) => part.trim()));
    test.each(rows)('%s', async (command, expected) => {
      const { effects } = await analyze(command.replaceAll('⏎', '\n'));
      const seen = effects.filter((effect) => !isRoutine(effect)).map(briefly);
      expect([...new Set(seen)].join('; ')).toBe(expected);
    });
  }
  return { machine, root, analyze, check };
}
