import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { treeOf } from '../support/tree';
import { openScene, prose } from './scene';

const MIB = 1024 * 1024;

function withFreeSpace(bytes) {
  const spy = vi.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: bytes, bsize: 1 });
  onTestFinished(() => spy.mockRestore());
}

test('a large file that is edited in place comes back', async () => {
  const { run, sh, undo } = await openScene({ setup: 'seq 5000000 > rows.csv' });
  const sum = sh('cksum rows.csv');
  expect((await run("sed -i '2,$d' rows.csv")).verdict).toBe('allow');
  await undo();
  expect(sh('cksum rows.csv')).toBe(sum);
});

test.each([
  ["sed -i '2,$d' huge.csv", 'ask'],
  ['head -1 huge.csv > t && mv t huge.csv', 'ask'],
  ['rm huge.csv', 'ask'],
  ['mv huge.csv other.csv', 'allow'],
  ['chmod +x huge.csv', 'allow'],
  ['rm dist/huge.js', 'allow'],
])('with a file that is too large to keep, `%s` gets %s', async (command, expected) => {
  const { agent } = await openScene({ setup: 'mkdir dist; truncate -s 2G huge.csv dist/huge.js' });
  const { verdict, reasons } = await agent.propose(command);
  expect(verdict).toBe(expected);
  if (verdict === 'ask') expect(reasons[0].message).toContain('with no undo');
});

test.each(['mv data/huge.csv other.csv', 'mv data other'])('`%s` is undone without a copy', async (command) => {
  const { run, sh, undo } = await openScene({ setup: 'mkdir data; echo 1 > data/small; truncate -s 2G data/huge.csv' });
  expect((await run(command)).feedback).toEqual({ type: 'pass' });
  expect([(await undo()).left, sh('ls data; ls -d other* || true')]).toEqual([[], 'huge.csv\nsmall\n']);
});

test('an untracked folder that is too large to keep asks, and what fits of it comes back after a restart too', async () => {
  const scene = await openScene({ setup: 'mkdir many; seq 20001 | (cd many && xargs touch)' });
  scene.save('many/0-first.md', prose('first'));
  scene.save('notes.md', prose('notes'));
  const { verdict, reasons, call } = await scene.agent.propose('git clean -fd');
  expect([verdict, reasons.map(({ message }) => message).join()]).toEqual(['ask', expect.stringContaining('no undo')]);
  // The session's next step waits until all that fits is kept.
  await scene.agent.propose('ls');
  scene.restart();
  scene.sh('git clean -fdq');
  await scene.agent.finish('git clean -fd', call);
  expect([(await scene.undo()).left, scene.notices]).toEqual([['many'], []]);
  expect([scene.read('many/0-first.md'), scene.read('notes.md')]).toEqual([prose('first'), prose('notes')]);
  expect(fs.readdirSync(scene.at('many')).length).toBeGreaterThan(9900);
});

test('on a nearly full disk, a named file asks, and another one is reported once it is lost', async () => {
  const { run, save, sh, verdict, notices } = await openScene();
  save('rows.bin', randomBytes(9 * MIB));
  withFreeSpace(12 * MIB);
  expect(await verdict("sed -i '2,$d' rows.bin")).toBe('ask');
  expect((await run('npm test', { does: () => {} })).feedback).toEqual({ type: 'pass' });
  const { feedback } = await run('npm test', { does: () => sh('rm rows.bin') });
  expect([feedback.note, notices.join()]).toEqual(Array(2).fill(expect.stringMatching(/rows.bin.*no undo/)));
});

test('an ignored folder and a database that a test run deletes come back', async () => {
  const setup = 'mkdir local; for n in $(seq 250); do echo $n > local/$n; done; truncate -s 40M dev.sqlite';
  const { run, sh, undo } = await openScene({ setup });
  await run('npm test', { does: () => sh('rm -r local dev.sqlite') });
  expect((await undo()).left).toEqual([]);
  expect(sh('cat local/* | wc -l; wc -c < dev.sqlite')).toBe(`250\n${40 * MIB}\n`);
});

test("a submodule's uncommitted work that a test run deletes comes back", async () => {
  const setup = `git clone -q . ../library; git -c protocol.file.allow=always submodule -q add "$PWD/../library" shared
    git commit -qm library; echo mine >> shared/cart.js; echo mine > shared/notes.md`;
  const { run, sh, undo } = await openScene({ setup });
  await run('npm test', { does: () => sh('rm shared/cart.js shared/notes.md') });
  expect((await undo()).restored).toEqual(['shared/cart.js', 'shared/notes.md']);
});

test.each([
  ['tar czf $TMPDIR/all.tgz notes.md && rm notes.md', 'ask'],
  ['tar czf all.tgz notes.md && rm notes.md', 'allow'],
  ['mv many $TMPDIR', 'ask'],
  ['mv many kept', 'allow'],
])('a copy in a temp folder counts only if Writ can follow it: `%s` gets %s', async (command, expected) => {
  const { verdict, machine } = await openScene({
    dirty: { 'notes.md': prose('mine') },
    setup: 'mkdir many; seq 2100 | split -l1 -a4 - many/',
  });
  expect(await verdict(command.replace('$TMPDIR', machine.temp))).toBe(expected);
});

test('work that was moved to a temp folder is still work after a program has changed it', async () => {
  const { run, sh, verdict, machine } = await openScene({ dirty: { 'notes.md': prose('mine') } });
  await run(`mv notes.md ${machine.temp}`);
  sh(`echo more >> ${machine.temp}/notes.md`);
  expect(await verdict(`rm ${machine.temp}/notes.md`)).toBe('ask');
});

test('copies of a changing database do not push out the only copy of a deleted file', async () => {
  const { run, save, service, undo, read, machine } = await openScene({ dirty: { 'scan.tif': 'x'.repeat(2 * MIB) } });
  service.snapshots.caps = { bytes: 5 * MIB, bytesOfOnlyCopies: 15 * MIB, days: 14 };
  const { id } = await run('rm scan.tif');
  for (let n = 0; n < 12; n++) await run('npm test', { does: () => save('dev.sqlite', randomBytes(2 * MIB)) });
  await service.activity.prune();
  const sizes = Object.keys(treeOf(path.join(machine.writHome, 'blobs'))).map((file) => fs.statSync(file).size);
  expect(sizes.filter((size) => size > MIB).length).toBeLessThanOrEqual(5);
  await undo({ id });
  expect(read('scan.tif')).toHaveLength(2 * MIB);
});

test.each(['a restart', 'a cancelled call', 'a background run', 'an ampersand'])(
  'what a command deleted comes back after %s',
  async (how) => {
    const scene = await openScene({ dirty: { 'notes.md': prose('notes'), '.env': 'TOKEN=1\n' } });
    const command = how === 'an ampersand' ? 'npm test &' : 'npm test';
    const { call, id } = await scene.agent.propose(command);
    const payload = { tool_name: 'Bash', tool_input: { command }, tool_use_id: call };
    const tool_response = { stdout: '', stderr: '', backgroundTaskId: 'one' };
    if (how === 'a background run') await scene.agent.send('PostToolUse', { ...payload, tool_response });
    if (how === 'an ampersand') await scene.agent.finish(command, call);
    scene.sh('rm notes.md .env');
    scene.restart();
    expect(scene.editor.session({ session: scene.agent.id }).actions).toMatchObject([{ isOpen: true }]);
    if (how === 'a restart') await scene.agent.finish(command, call);
    expect((await scene.undo({ id })).restored).toEqual(['.env', 'notes.md']);
    expect(scene.read('notes.md')).toBe(prose('notes'));
  },
);

test('a secret file is stored only if an action changes it', async () => {
  const { run, sh, agent, machine } = await openScene({ dirty: { '.env': 'TOKEN=made-up-value\n' } });
  const spellings = ['made-up-value', Buffer.from('TOKEN=made-up-value\n').toString('base64')];
  const isStored = () =>
    Object.keys(treeOf(machine.writHome)).some((file) =>
      spellings.some((text) => fs.readFileSync(file).includes(text)),
    );
  await run('npm test', { does: () => {} });
  expect((await agent.propose('rm .env')).verdict).toBe('ask');
  expect((await agent.propose('rm .env; writ uninstall')).verdict).toBe('deny');
  await agent.send('Stop', {});
  expect(isStored()).toBe(false);
  await run('npm test', { does: () => sh('rm .env') });
  expect(isStored()).toBe(true);
});

const LATIN = String.raw`$'caf\xe9.txt'`;

test.skipIf(process.platform !== 'linux').each([
  [`mkdir u; seq 200 > u/${LATIN}`, 'rm -r u'],
  [`mkdir $'d\\xff'; seq 200 > $'d\\xff'/a`, 'git clean -qfd'],
  [`seq 200 > ${LATIN}`, 'rm caf*'],
  [`seq 200 > ${LATIN}`, `rm ${LATIN}`],
  [`seq 9 > ${LATIN}; git add -A; git commit -qm x; seq 200 >> ${LATIN}; git add -A`, 'git reset -q --hard'],
])('after `%s`, whose name is not UTF-8, `%s` asks and can be undone', async (setup, command) => {
  const { run, sh, undo } = await openScene({ setup });
  const state = () => sh('git status --short; find . -path ./.git -prune -o -type f -exec cat {} + | sort | cksum');
  const before = state();
  expect((await run(command)).verdict).toBe('ask');
  expect((await undo()).left).toEqual([]);
  expect(state()).toBe(before);
});

/** Stores its input as Git LFS does, and prints the pointer. */
const LFS_CLEAN = `const fs = require('fs'), bytes = fs.readFileSync(0);
const id = require('crypto').createHash('sha256').update(bytes).digest('hex');
const folder = ['.git/lfs/objects', id.slice(0, 2), id.slice(2, 4)].join('/');
fs.mkdirSync(folder, { recursive: true });
fs.writeFileSync(folder + '/' + id, bytes);
console.log('version https://git-lfs.github.com/spec/v1\\noid sha256:' + id + '\\nsize ' + bytes.length);`;

test.each([
  ['filter=lfs', "git config filter.lfs.clean 'node clean.cjs'"],
  ['filter=strip', "git config filter.strip.clean 'grep -v output'"],
  ['ident', ':'],
])('a clean file with the attribute %s that a test run changes comes back as it was', async (attribute, configure) => {
  const setup = `${configure}; echo '*.book ${attribute}' > .gitattributes; printf 'cell\\noutput\\n' | tee a.book > b.book
    touch -t 202001010000 *.book; git add .; git commit -qm books`;
  const { run, sh, undo, read } = await openScene({ files: { 'clean.cjs': LFS_CLEAN }, setup });
  await run('npm test', { does: () => sh('rm a.book; echo other > b.book') });
  expect((await undo({ pick: 'all' })).left).toEqual([]);
  expect(['a.book', 'b.book'].map(read)).toEqual(Array(2).fill('cell\noutput\n'));
});

test('what a program is given outside the workspace comes back', async () => {
  const { run, sh, undo } = await openScene({ setup: "mkdir ~/'My notes'; echo mine > ~/'My notes'/plan.md" });
  await run("node test.js --tidy ~/'My notes'", { does: () => sh("rm -r ~/'My notes'") });
  await undo();
  expect(sh("cat ~/'My notes'/plan.md")).toBe('mine\n');
});

test.each(['assume-unchanged', 'skip-worktree'])('an edit that %s hides from git comes back', async (flag) => {
  const { run, sh, undo, read } = await openScene({ setup: `git update-index --${flag} cart.js; echo mine > cart.js` });
  expect((await run('npm test', { does: () => sh('rm cart.js') })).feedback.note).toContain('cart.js');
  await undo();
  expect(read('cart.js')).toBe('mine\n');
});

test("what a switch writes through a filter is the action's", async () => {
  const setup = `git config filter.code.clean 'tr a-z n-za-m'; git config filter.code.smudge 'tr a-z n-za-m'
    echo '*.txt filter=code' > .gitattributes; echo one > a.txt; git add .; git commit -qm one
    git switch -qc side; echo two > a.txt; git commit -qam two; git switch -q main`;
  const { run, undo, read } = await openScene({ setup });
  await run('git switch -q side');
  expect([(await undo()).left, read('a.txt')]).toEqual([[], 'one\n']);
});
