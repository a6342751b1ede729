import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { Snapshots } from '../../src/workspace/snapshots';
import { compareWith, takeSnapshot } from '../../src/workspace/snapshots/snapshot';
import { openMachine, put } from '../support/machine';
import { treeOf } from '../support/tree';

const machine = openMachine(afterAll);
const snapshots = new Snapshots(path.join(machine.writHome, 'blobs'));
const template = machine.repository({
  files: { '.gitignore': '.env\nlocal/\n', a: 'a\n', 'src/b': 'one\r\ntwo', 'src/größe 1': 'c\n', run: 'true\n' },
  dirty: { a: 'edited\n', 'notes/plan': Buffer.from([0, 255, 10]), '.env': 'TOKEN=1\n', 'local/ledger': '1250\n' },
  setup: 'ln -s a latest; chmod 600 .env; git branch side; git tag v1',
});
let copies = 0;
function messy() {
  const root = `${template}-${copies++}`;
  fs.cpSync(template, root, { recursive: true, verbatimSymlinks: true });
  return root;
}

/** Runs a command between a snapshot of all uncommitted work and its comparison. */
async function guarded(root, command, more = {}) {
  const coverage = {
    places: machine.places(root),
    paths: [],
    trees: [],
    watched: [],
    repositories: [root],
    uncommitted: true,
    ...more,
  };
  const snapshot = await takeSnapshot(coverage, snapshots, () => false);
  machine.sh(root, `set +e; ${command}; true`);
  return compareWith(snapshot, snapshots, () => false);
}
const leftIn = (root, { left }) =>
  Object.fromEntries([...left].map(([name, why]) => [name.replace(`${root}/`, ''), why]));
const refsOf = (root) =>
  machine.sh(root, 'git for-each-ref; git stash list --format=%H; git rev-parse --symbolic-full-name HEAD');

test('undo leaves later work alone, and says so', async () => {
  const root = messy();
  const observed = await guarded(root, 'echo agent | tee a run; mv notes/plan moved; git commit -qam agent');
  machine.sh(root, 'echo user >> a; echo user > notes/plan; git commit -qam user');
  const undone = await snapshots.undo([observed]);
  expect(machine.sh(root, 'cat a run notes/plan; git log -1 --format=%s; ls moved')).toBe(
    'agent\nuser\ntrue\nuser\nuser\nmoved\n',
  );
  expect(leftIn(root, undone)).toEqual({
    a: 'has changed since',
    'notes/plan': 'has changed since',
    moved: 'holds a file that could not be moved back',
    'refs/heads/main': 'has changed since',
  });
});

test('undo writes through no link that has taken the place of a folder', async () => {
  const root = messy();
  const observed = await guarded(root, 'rm -r notes');
  machine.sh(root, 'ln -s src notes');
  expect(leftIn(root, await snapshots.undo([observed]))['notes/plan']).toContain('has become a link');
  expect(fs.existsSync(path.join(root, 'src/plan'))).toBe(false);
});

test('undoing a switch, a reset or a dropped stash leaves git as it was', async () => {
  const root = messy();
  machine.sh(root, 'git stash -q; echo 2 > run; git stash -q; echo 3 > run; git commit -qam second');
  const state = () => machine.sh(root, 'git status -sb; git stash list');
  const before = state();
  for (const command of ['git switch -q side', 'git reset -q --hard HEAD~', 'git stash clear']) {
    await snapshots.undo([await guarded(root, command)]);
    expect(state(), command).toBe(before);
  }
});

test('a clean file comes back with the line endings of its checkout', async () => {
  const root = machine.repository({ files: { '.gitattributes': '*.bat eol=crlf\n', 'run.bat': 'a\r\n' } });
  await snapshots.undo([await guarded(root, 'rm run.bat')]);
  expect(fs.readFileSync(path.join(root, 'run.bat'), 'utf8')).toBe('a\r\n');
});

test('a folder without git is kept too', async () => {
  const root = path.join(machine.home, 'plain');
  put(path.join(root, 'notes/plan'), 'plan\n');
  const before = treeOf(root);
  await snapshots.undo([await guarded(root, 'rm -r notes; touch new')]);
  expect(treeOf(root)).toEqual(before);
});

test('it says what was too large to keep, and undo never takes old files for new ones', async () => {
  const root = messy();
  put(path.join(root, 'video'), '');
  fs.truncateSync(path.join(root, 'video'), 300 * 1024 * 1024);
  for (let n = 0; n < 2100; n++) put(path.join(root, `local/${n}`), '');
  const observed = await guarded(root, 'rm video local/10*');
  expect(observed.notKept).toEqual(expect.arrayContaining([path.join(root, 'video'), path.join(root, 'local/100')]));
  expect(leftIn(root, await snapshots.undo([observed])).video).toBe('was too large to keep');
  expect(fs.readdirSync(path.join(root, 'local'))).toHaveLength(2101 - 111);
});

test('what a command destroys anywhere in a folder that is too large to keep is found', async () => {
  const root = messy();
  for (let n = 0; n < 2400; n++) put(path.join(root, `local/year${n % 4}/month${n % 3}/${n}`), `row ${n}`);
  const lost = async (command) => (await guarded(root, command)).notKept.map((file) => path.relative(root, file));
  expect(await lost('cd local; echo new > year0/new; mv year1/month1/1 year2/one; mv year0 first')).toEqual([]);
  expect(await lost('cd local; rm year3/month2/2399; echo over > first/month0/0')).toEqual([
    'local/first/month0/0',
    'local/year3/month2/2399',
  ]);
  machine.sh(root, 'cd local; mv year2 aside; cp -r aside year2');
  expect(await lost('true')).toEqual([]);
  expect(await lost('echo over > local/year2/month2/2')).toEqual(['local/year2/month2/2']);
  expect(await lost('rm -r local/year3/month0')).toHaveLength(200);
});

test('the store is private, distrusts damaged blobs, and drops the oldest past its caps', async () => {
  const store = new Snapshots(path.join(machine.temp, 'store'), { bytes: 10, bytesOfOnlyCopies: 10, days: 2 });
  const fileOf = (blob) => path.join(store.folder, 'v1', blob.slice(0, 2), blob.slice(2));
  const [old, recent] = ['old one', 'new one'].map((text) => store.put(Buffer.from(text)));
  expect([store.folder, fileOf(old)].map((file) => fs.statSync(file).mode & 0o077)).toEqual([0, 0]);
  fs.utimesSync(fileOf(old), new Date(), new Date(Date.now() - 60_000));
  await store.prune(() => new Set());
  expect([store.get(old), store.get(recent)?.toString(), store.get('../v1')]).toEqual([
    undefined,
    'new one',
    undefined,
  ]);
  fs.writeFileSync(fileOf(recent), 'damaged');
  expect(store.get(recent)).toBeUndefined();
  await store.prune(() => new Set(), Date.now() + 3 * 24 * 60 * 60 * 1000);
  expect(fs.existsSync(fileOf(recent))).toBe(false);
});

test('a repository that git cannot read is kept as a plain folder', async () => {
  const root = messy();
  fs.writeFileSync(path.join(root, '.git/index'), 'junk');
  const before = treeOf(root);
  await snapshots.undo([await guarded(root, 'rm -r src notes')]);
  expect(treeOf(root)).toEqual(before);
});

test('a deleted .git comes back', async () => {
  const root = messy();
  const before = [treeOf(root), refsOf(root)];
  await snapshots.undo([await guarded(root, 'rm -rf .git', { trees: [path.join(root, '.git')] })]);
  expect([treeOf(root), refsOf(root)]).toEqual(before);
});

test('a copy that fails leaves no draft, and one that a killed service left is pruned', async () => {
  const store = new Snapshots(path.join(machine.temp, 'full'));
  const stored = () => Object.keys(treeOf(store.folder));
  const { writeFileSync } = fs;
  vi.spyOn(fs, 'writeFileSync').mockImplementationOnce((file) => {
    writeFileSync(file, 'half');
    throw new Error('ENOSPC: no space left on device');
  });
  expect(() => store.put(Buffer.from('whole'))).toThrow('no space left');
  expect(stored()).toEqual([]);

  put(path.join(store.folder, 'v1/ab', `${'c'.repeat(38)}.draft`), 'half');
  await store.prune(() => new Set(), Date.now() + 60 * 60 * 1000);
  expect(stored()).toEqual([]);
});
