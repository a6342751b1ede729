import { expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';

const NOTABLE = ['unknown', 'config.change', 'secret.read', 'system.change', 'git.push', 'git.force-push'];

/** All about a command that could make the gate stop it, as words: `loses:edits`, `needs:release`, `git.push`. */
export function notable({ effects }) {
  const words = effects.flatMap((effect) => [
    ...(NOTABLE.includes(effect.kind) ? [effect.kind] : []),
    ...(effect.loss ? [`loses:${effect.loss.of}`] : []),
    ...(effect.zone === 'elsewhere' && effect.kind === 'file.write' ? ['elsewhere'] : []),
    ...effect.fields
      .filter((field) => field.role === 'protected' && field.type !== 'path' && !field.inWorkspace)
      .map((field) => `needs:${field.value}`),
    ...(effect.kind.startsWith('git.') ? (effect.carries ?? []) : [])
      .filter((origin) => origin.secret)
      .map((origin) => `carries:${origin.name}`),
  ]);
  return [...new Set(words)].sort().join(' ');
}

/** One test for each line of `rows`: a command, and after ` => ` what is notable about it, if anything is. */
export function judges(machine, repository, rows) {
  let root;
  const lines = rows.split('\n').map((row) => row.trim());
  test.each(lines.filter(Boolean).map((row) => row.split(' => ')))('%s', async (command, expected = '') => {
    root ??= machine.repository(repository);
    expect(notable(await analyzeIn(machine, root, command))).toBe(expected.split(' ').sort().join(' '));
  });
}
