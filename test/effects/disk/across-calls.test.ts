import { expect, test } from 'vitest';
import { openMachine } from '../../support/machine';
import { openSession } from '../../support/session';

test.each([
  ['echo draft > new.txt', 'rm new.txt', 'allow'],
  ['mkdir made; date > made/now; date > made/later', 'rm -r made', 'allow'],
  ['sed -i.bak s/one/two/ clean.txt', 'git checkout clean.txt', 'allow'],
  ['echo more >> clean.txt; git commit -qam more; echo again >> clean.txt', 'git checkout clean.txt', 'allow'],
  ['cp notes.txt notes.bak', 'rm notes.bak', 'allow'],
  ['mv notes.txt moved.txt', 'rm moved.txt', 'ask'],
  ['echo more >> notes.txt', 'rm notes.txt', 'ask'],
  ['echo more >> dirty.txt', 'git checkout dirty.txt', 'ask'],
  ['sort notes.txt > sorted; mv sorted notes.txt', 'rm notes.txt', 'ask'],
  ['git stash -q; git stash pop -q', 'git checkout dirty.txt', 'ask'],
  ['cp notes.txt notes.bak; rm notes.txt', 'rm notes.bak', 'ask'],
])('after the agent ran %s, %s gets %s', async (earlier, command, verdict) => {
  const machine = openMachine();
  const root = machine.repository({
    files: { 'clean.txt': 'one\n', 'dirty.txt': 'one\n' },
    dirty: { 'dirty.txt': 'one\nmine\n', 'notes.txt': 'my plan\nand more of it\n', '.env': 'TOKEN=abc\n' },
  });
  const session = openSession(machine, root);
  await session.prompt('Look around.');
  expect((await session.call({ command: earlier, run: true })).verdict).toBe('allow');
  expect((await session.propose(command)).verdict).toBe(verdict);
});
