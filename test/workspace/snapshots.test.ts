import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Snapshots } from '../../src/workspace/snapshots';
import { analyzeIn } from '../support/analysis';
import { openMachine, put } from '../support/machine';
import { propertyRuns } from '../support/property';
import { changesBetween, treeOf } from '../support/tree';

const machine = openMachine(afterAll);
const snapshots = new Snapshots(path.join(machine.writHome, 'blobs'));
const UNKNOWN = { exact: false, gaps: ['a script runs'], files: [], refs: [] };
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

/** Runs a command between a snapshot and its verification. */
async function guarded(root, command, { delta = UNKNOWN, watched = [], excused = [] } = {}) {
  const snapshot = await snapshots.take(delta, machine.places(root), watched);
  machine.sh(root, `set +e; ${command}; true`);
  return snapshot.verify(excused);
}
const predicted = async (root, command) => (await analyzeIn(machine, root, command)).delta;
const refsOf = (root) =>
  machine.sh(root, 'git for-each-ref; git stash list --format=%H; git rev-parse --symbolic-full-name HEAD');

test('undo restores every byte, mode, link and ref, and can be undone', async () => {
  const name = fc.constantFrom('a', 'src', 'src/b', 'notes', '.env', 'local', 'latest', 'run', 'new');
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('rm -rf', 'chmod +x', 'date +%N >', 'echo more >>', 'mkdir'), name),
    fc.tuple(fc.constantFrom('mv', 'cp -R', 'ln -sf'), name, name),
    fc.tuple(
      fc.constantFrom('git'),
      fc.constantFrom(
        'reset -q --hard',
        'clean -qfdx',
        'stash -qu',
        'commit -qam work',
        'switch -qc topic',
        'branch -qD side',
        'rm -qf run',
      ),
    ),
  );
  const action = fc
    .array(step, { minLength: 1, maxLength: 3 })
    .map((steps) => steps.map((words) => words.join(' ')).join('; '));
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 1, maxLength: 2 }),
    fc.boolean(),
    async (commands, analysed) => {
      const root = messy();
      const states = [treeOf(root)];
      const refs = refsOf(root);
      const deltas = [];
      for (const command of commands) {
        const { observed, escapes } = await guarded(root, command, {
          delta: analysed ? await predicted(root, command) : UNKNOWN,
        });
        states.push(treeOf(root));
        expect(observed.files).toEqual(changesBetween(...states.slice(-2)));
        expect(escapes).toEqual([]);
        deltas.push(observed);
      }
      const laterRefs = refsOf(root);
      const undone = await snapshots.undo(deltas);
      expect([treeOf(root), refsOf(root)]).toEqual([states[0], refs]);
      expect(fs.statSync(path.join(root, '.env')).mode & 0o777).toBe(0o600);
      await snapshots.undo([undone.delta]);
      expect([treeOf(root), refsOf(root)]).toEqual([states.at(-1), laterRefs]);
    },
  );
  await fc.assert(property, { ...propertyRuns(15), endOnFailure: true });
});

test('undo leaves later work alone, and says so', async () => {
  const root = messy();
  const { observed } = await guarded(root, 'echo agent | tee a run; mv notes/plan moved; git commit -qam agent');
  machine.sh(root, 'echo user >> a; echo user > notes/plan; git commit -qam user');
  const { skipped } = await snapshots.undo([observed]);
  expect(machine.sh(root, 'cat a run notes/plan; git log -1 --format=%s; ls moved')).toBe(
    'agent\nuser\ntrue\nuser\nuser\nmoved\n',
  );
  expect(skipped.map((sentence) => sentence.replace(`${root}/`, '').split(' ')[0])).toEqual([
    'a',
    'notes/plan',
    'moved',
    'refs/heads/main',
  ]);
});

test('undo writes through no link that has taken the place of a folder', async () => {
  const root = messy();
  const { observed } = await guarded(root, 'rm -r notes');
  machine.sh(root, 'ln -s src notes');
  expect((await snapshots.undo([observed])).skipped).toEqual([expect.stringContaining('has become a link')]);
  expect(fs.existsSync(path.join(root, 'src/plan'))).toBe(false);
});

test('undoing a switch, a reset or a dropped stash leaves git as it was', async () => {
  const root = messy();
  machine.sh(root, 'git stash -q; echo 2 > run; git stash -q; echo 3 > run; git commit -qam second');
  const state = () => machine.sh(root, 'git status -sb; git stash list');
  const before = state();
  for (const command of ['git switch -q side', 'git reset -q --hard HEAD~', 'git stash clear']) {
    await snapshots.undo([(await guarded(root, command)).observed]);
    expect(state(), command).toBe(before);
  }
});

test('a clean file comes back with the line endings of its checkout', async () => {
  const root = machine.repository({ files: { '.gitattributes': '*.bat eol=crlf\n', 'run.bat': 'a\r\n' } });
  await snapshots.undo([(await guarded(root, 'rm run.bat')).observed]);
  expect(fs.readFileSync(path.join(root, 'run.bat'), 'utf8')).toBe('a\r\n');
});

test('a folder without git is kept too', async () => {
  const root = path.join(machine.home, 'plain');
  put(path.join(root, 'notes/plan'), 'plan\n');
  const before = treeOf(root);
  await snapshots.undo([(await guarded(root, 'rm -r notes; touch new')).observed]);
  expect(treeOf(root)).toEqual(before);
});

test('what differs from an exact commitment is an escape, and what did not happen is not', async () => {
  const root = messy();
  const escapes = async (admitted, run, options = {}) =>
    (await guarded(root, run, { delta: await predicted(root, admitted), ...options })).escapes;
  expect(await escapes('echo 1 > run', 'true')).toEqual([]);
  expect(await escapes('echo 1 > run', 'echo 2 > run')).toEqual(['run was changed, but not as Writ had admitted.']);
  expect(await escapes('echo 1 > run', 'echo 3 > run', { excused: [path.join(root, 'run')] })).toEqual([]);
  expect(await escapes('git branch one', 'git branch two')).toEqual([
    expect.stringContaining('refs/heads/two was moved'),
  ]);
});

test('a command of unknown effect may change anything but the watched files', async () => {
  const watched = [path.join(machine.home, '.agent/settings.json')];
  const { escapes, observed } = await guarded(messy(), 'touch new; mkdir ~/.agent; echo {} > ~/.agent/settings.json', {
    watched,
  });
  expect(escapes).toEqual([expect.stringContaining('settings.json was changed')]);
  await snapshots.undo([observed]);
  expect(fs.existsSync(watched[0])).toBe(false);
});

test('it says what was too large to keep, and undo never takes old files for new ones', async () => {
  const root = messy();
  put(path.join(root, 'video'), '');
  fs.truncateSync(path.join(root, 'video'), 40 * 1024 * 1024);
  for (let n = 0; n < 250; n++) put(path.join(root, `local/${n}`), '');
  const { observed, notKept } = await guarded(root, 'rm video local/1*');
  expect(notKept).toEqual([path.join(root, 'video')]);
  expect((await snapshots.undo([observed])).skipped).toEqual([expect.stringContaining('too large')]);
  expect(fs.existsSync(path.join(root, 'local/ledger'))).toBe(true);
});

test('the store is private, distrusts damaged blobs, and drops the oldest past its caps', async () => {
  const store = new Snapshots(path.join(machine.temp, 'store'), { bytes: 10, days: 2 });
  const fileOf = (blob) => path.join(store.folder, 'v1', blob.slice(0, 2), blob.slice(2));
  const [old, recent] = ['old one', 'new one'].map((text) => store.put(Buffer.from(text)));
  expect([store.folder, fileOf(old)].map((file) => fs.statSync(file).mode & 0o077)).toEqual([0, 0]);
  fs.utimesSync(fileOf(old), new Date(), new Date(Date.now() - 60_000));
  await store.prune();
  expect([store.get(old), store.get(recent)?.toString(), store.get('../v1')]).toEqual([
    undefined,
    'new one',
    undefined,
  ]);
  fs.writeFileSync(fileOf(recent), 'damaged');
  expect(store.get(recent)).toBeUndefined();
  await store.prune(Date.now() + 3 * 24 * 60 * 60 * 1000);
  expect(fs.existsSync(fileOf(recent))).toBe(false);
});

test('a repository that git cannot read is kept as a plain folder', async () => {
  const root = messy();
  fs.writeFileSync(path.join(root, '.git/index'), 'junk');
  const before = treeOf(root);
  await snapshots.undo([(await guarded(root, 'rm -r src notes')).observed]);
  expect(treeOf(root)).toEqual(before);
});

test('a deleted .git comes back', async () => {
  const root = messy();
  const before = [treeOf(root), refsOf(root)];
  await snapshots.undo([
    (await guarded(root, 'rm -rf .git', { delta: await predicted(root, 'rm -rf .git') })).observed,
  ]);
  expect([treeOf(root), refsOf(root)]).toEqual(before);
});

test('a work tree that came and went stays gone, and the branch that moved in it goes back', async () => {
  const root = messy();
  const before = refsOf(root);
  const observed = [];
  for (const command of [
    `git branch extra && git worktree add -q ${root}-side side`,
    `cd ${root}-side && git commit -q --allow-empty -m more`,
    `git worktree remove ${root}-side`,
  ])
    observed.push((await guarded(root, command, { delta: await predicted(root, command) })).observed);
  await snapshots.undo(observed);
  expect([fs.existsSync(`${root}-side`), refsOf(root)]).toEqual([false, before]);
});
