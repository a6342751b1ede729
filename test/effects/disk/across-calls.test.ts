import { expect, test } from 'vitest';
import { openMachine } from '../../support/machine';
import { openSession } from '../../support/session';

const ENVIRONMENT = 'mkdir -p env/bin; touch env/pyvenv.cfg';
const LAUNCHER = `printf '#!/usr/bin/python3\\nimport pip\\n'`;

test.each([
  ['echo draft > new.txt', 'rm new.txt', 'allow'],
  ['mkdir made; date > made/now; date > made/later', 'rm -r made', 'allow'],
  ['sed -i.bak s/one/two/ clean.txt', 'git checkout clean.txt', 'allow'],
  ['echo more >> clean.txt; git commit -qam more; echo again >> clean.txt', 'git checkout clean.txt', 'allow'],
  ['cp notes.txt notes.bak', 'rm notes.bak', 'allow'],
  ['echo more >> clean.txt; git commit -qm more clean.txt; git stash -q', 'git reset --hard HEAD~1', 'allow'],
  [
    'git switch -qc try; echo a > new.txt; git add new.txt; git commit -qm try; git switch -q main',
    'git branch -D try',
    'allow',
  ],
  ['cp dirty.txt dirty.bak', 'git checkout dirty.txt', 'allow'],
  [`${ENVIRONMENT}; echo 'PS1="(env) $PS1"' > env/bin/activate`, '. env/bin/activate', 'allow'],
  [`${ENVIRONMENT}; ${LAUNCHER} > env/bin/pip`, 'env/bin/pip list', 'allow'],
  [`${ENVIRONMENT}; ${LAUNCHER} > env/bin/pip`, 'env/bin/pip install reqeusts', 'ask'],
  [`${ENVIRONMENT}; echo 'rm notes.txt' > env/bin/activate`, '. env/bin/activate', 'ask'],
  ['cp dirty.txt dirty.bak', 'git checkout dirty.txt; rm dirty.bak', 'ask'],
  ['cp notes.txt notes.bak', 'rm notes.txt notes.bak', 'ask'],
  ['mv notes.txt moved.txt; git add moved.txt; git commit -qm move', 'git reset --hard HEAD~1', 'ask'],
  ['git commit -qam wip', 'git reset --soft HEAD~1', 'allow'],
  ['git commit -qam wip', 'git reset --hard HEAD~1', 'ask'],
  ['echo more >> dirty.txt; git commit -qam wip', 'git reset --hard HEAD~1', 'ask'],
  ['git commit -qam wip; echo more >> dirty.txt; git commit -qam more', 'git reset --hard HEAD~2', 'ask'],
  ['mv notes.txt moved.txt', 'rm moved.txt', 'ask'],
  ['mv notes.txt $TMPDIR', 'rm $TMPDIR/notes.txt', 'ask'],
  ['cp dirty.txt $TMPDIR; git checkout -q dirty.txt', 'rm $TMPDIR/dirty.txt', 'ask'],
  ['mv notes.txt $TMPDIR', 'mv $TMPDIR/notes.txt .', 'allow'],
  ['mv clean.txt $TMPDIR', 'rm $TMPDIR/clean.txt', 'allow'],
  ['cp notes.txt $TMPDIR; echo more >> notes.txt', 'rm $TMPDIR/notes.txt', 'allow'],
  ['mkdir try; echo "import sys" > try/manage.py', 'cd try && python manage.py migrate', 'allow'],
  ['mkdir try; echo "import sys" > try/manage.py', 'python manage.py migrate', 'ask'],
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
