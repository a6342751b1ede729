import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openScene, prose } from './scene';

const MESSY = `echo staged >> tax.js; git add tax.js; echo later >> tax.js; git branch side
  mkdir -p private/empty uploads/new; echo key > private/a; chmod 600 private/a; chmod 700 private; chmod 750 private/empty`;
const STATE = `git status -sb; git diff --cached; git diff; git for-each-ref; git stash list
  find . -path ./.git -prune -o -exec ls -ld {} + | awk '{print $1, $NF}' | sort`;

test.each([
  'git add -A',
  'git rm -q --cached cart.js',
  'git mv cart.js basket.js',
  'git reset -q',
  'git commit -qam work',
  'git commit -qm work && git reset -q --soft HEAD~ && git add -A',
  'git stash -q',
  'git stash -qu',
  'git clean -qfd',
  'git reset -q --hard',
  'git switch -qc topic && git commit -qam work',
  'chmod 600 cart.js',
  'chmod -R go+rX private',
  'chmod 755 private',
  'rm -r private',
  'mv private public',
  'mkdir -p one/two',
  'echo 1 > uploads/new/file',
])('`%s` is undone whole, and so is its undo', async (command) => {
  const { run, sh, undo } = await openScene({ setup: MESSY });
  const before = sh(STATE);
  expect((await run(command)).feedback).toEqual({ type: 'pass' });
  const after = sh(STATE);
  const { id, left } = await undo();
  expect([left, sh(STATE)]).toEqual([[], before]);
  expect([(await undo({ id })).left, sh(STATE)]).toEqual([[], after]);
});

test('a stash stays while a file that it holds cannot be put back', async () => {
  const { run, sh, append, undo } = await openScene({ setup: MESSY });
  await run('git stash -q');
  append('tax.js', 'mine\n');
  expect((await undo()).left).toEqual(['tax.js', expect.stringMatching(/^stash /)]);
  expect(sh('git show stash:tax.js')).toContain('later');
});

test.each(['agent', 'other'])(
  "a person's version stays staged once the %s session has replaced its file",
  async (who) => {
    const scene = await openScene({ setup: 'echo mine >> tax.js; echo mine >> cart.js' });
    await scene.run('git add -A');
    await scene.run('echo done > tax.js', { agent: scene[who] });
    scene.append('tax.js', 'later\n');
    expect((await scene.undo()).left).toContain('staged tax.js');
    expect(scene.sh('git diff --cached --name-only; git show :tax.js | tail -1')).toBe('tax.js\nmine\n');
  },
);

test('a large folder moves back whole, with the edits before and after its move', async () => {
  const { run, write, save, sh, undo, verdict, at } = await openScene();
  for (let n = 0; n < 2100; n++) save(`data/${n}.csv`, `row ${n}\n`);
  await run('echo before >> data/1.csv');
  await run('mv data data2');
  expect(await verdict('rm -r data2')).toBe('ask');
  await write('data2/2.csv', 'row 2\nafter\n');
  save('data2/mine.csv', 'mine\n');
  const { id, left } = await undo();
  expect([left, fs.existsSync(at('data2'))]).toEqual([[], false]);
  expect(sh('ls data | wc -l; cat data/{1,2,mine}.csv')).toBe('2101\nrow 1\nrow 2\nmine\n');
  await undo({ id });
  expect(sh('cat data2/{1,2}.csv')).toBe('row 1\nbefore\nrow 2\nafter\n');
});

test('a work tree that came and went stays gone, and the branch that moved in it goes back', async () => {
  const { run, sh, undo, root } = await openScene({ setup: 'git branch side' });
  const before = sh('git for-each-ref');
  await run(`git branch extra && git worktree add -q ${root}-side side`);
  await run(`cd ${root}-side && git commit -q --allow-empty -m more`);
  await run(`git worktree remove ${root}-side`);
  await undo();
  expect([fs.existsSync(`${root}-side`), sh('git for-each-ref')]).toEqual([false, before]);
});

test('each action says what was really taken back, also after a restart', async () => {
  const scene = await openScene();
  const states = () =>
    scene.editor.session({ session: scene.agent.id }).actions.map(({ undone, undoable }) => [undone, undoable.length]);
  await scene.write('a.js', 'a\n');
  await scene.write('b.js', 'b\n');
  await scene.run('echo c > c.js; echo d > d.js');
  for (const name of ['b.js', 'd.js']) scene.append(name, 'mine\n');
  const { id } = await scene.undo();
  scene.restart();
  expect(states()).toEqual([
    [true, 0],
    [false, 1],
    [false, 1],
  ]);

  scene.save('b.js', 'b\n');
  expect((await scene.undo()).removed).toEqual(['b.js']);
  await scene.undo({ id });
  expect(states()).toEqual([
    [false, 1],
    [true, 0],
    [false, 2],
  ]);
  expect(scene.editor.session({ session: scene.agent.id }).undos.map(({ undone }) => undone)).toEqual([true, false]);
});

test('a push offers no undo, and neither it nor a commit that has to stay reads as undone', async () => {
  const { run, write, sh, undo, editor, agent } = await openScene({ branch: 'topic' });
  await write('a.js', 'a\n');
  await run('git add a.js && git commit -qm a');
  await run('git push origin topic', { does: () => sh('git update-ref refs/remotes/origin/topic HEAD') });
  sh('git commit -q --allow-empty -m mine');
  expect((await undo()).left).toEqual(['refs/heads/topic', 'refs/remotes/origin/topic']);
  expect(editor.session({ session: agent.id }).actions).toMatchObject([
    { undone: true },
    { undone: false, undoable: ['refs/heads/topic'] },
    { undone: false, undoable: [] },
  ]);
});

test('a file with unsaved edits is left, and two undos at once take back once', async () => {
  const { write, editor, at, undo } = await openScene();
  await write('a.js', 'a\n');
  await write('b.js', 'b\n');
  editor.unsaved({ path: at('a.js'), text: 'a\ntyping' });
  const [first, second] = await Promise.all([undo(), undo()]);
  expect(first).toMatchObject({ removed: ['b.js'], skipped: [expect.stringContaining('a.js has unsaved edits')] });
  expect(second).toMatchObject({ id: null, removed: [] });
});

test('the command shows one diff, folds build output, and takes back the files that are picked', async () => {
  const { run, write, save, read, machine, root } = await openScene();
  const writ = (...args) => machine.writ(root, 'undo', '--request', ...args);
  await write('cart.js', `${prose('cart')}one\n`);
  await write('cart.js', `${prose('cart')}two\n`);
  await write('new.js', 'new\n');
  await run('npm test', { does: () => ['dist/a.js', 'dist/b.js', 'mine.md'].map((name) => save(name, 'text\n')) });

  const { stdout, status } = writ('--dry-run');
  expect(stdout.split('\n').slice(1, 5)).toEqual([
    'would restore: cart.js',
    'would remove: new.js',
    'would leave: mine.md changed while a command ran, and may be your work',
    'would also take back: 2 files of caches and build output (dist/)',
  ]);
  expect(stdout).toMatch(/^\+\+\+ cart.js\n@@ -18,3 \+18,4 @@\n( .*\n){3}\+two\n/m);
  expect(stdout).toContain('--- /dev/null\n+++ new.js\n@@ -0,0 +1,1 @@\n+new\n');
  expect([status, read('new.js')]).toEqual([1, 'new\n']);

  expect(writ('--only', 'new.js', 'mine.md').status).toBe(0);
  expect(['new.js', 'mine.md', 'cart.js'].map(read)).toEqual([null, null, `${prose('cart')}two\n`]);
  expect(JSON.parse(writ('--json').stdout)).toMatchObject({
    skipped: [],
    items: [{ outcome: 'restored' }, { built: true }, { built: true }],
  });
});
