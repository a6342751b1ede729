import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';

const machine = openMachine(afterAll);
const many = (top, size) =>
  Object.fromEntries(Array.from({ length: size }, (_, n) => [`${top}/d${n % 7}/e${n % 3}/f${n}.js`, `${top} ${n}\n`]));
const template = machine.repository({
  // In git's order a folder comes as if its name ended in a slash, and so between these two.
  files: { ...many('src', 1100), 'src/d1.txt': 'a\n', 'src/d10': 'b\n', 'old/only.txt': 'c\n' },
  setup: 'git repack -adq',
});
let copies = 0;
function copyOfTemplate() {
  const root = `${template}-${copies++}`;
  machine.sh(template, `cp -a . '${root}'`);
  return root;
}

test.each([
  ['echo x >> src/d1.txt', 'git commit -qam x'],
  ['rm -r old src/d2; mkdir -p new/er; echo x > new/er/a', 'git add -A && git commit -qm x'],
  ['git mv src/d3 src/d0/e1/moved; git rm -q src/d10', 'git commit -qm x'],
  ['echo x > src/d4/e0/a; git add -A; echo y >> old/only.txt', 'git commit -qm x old && git commit -qm y'],
  ['git update-index --assume-unchanged src/d10; rm -r old; echo x > old', 'git add -A && git commit --amend -qm x'],
])('in a large repository, after `%s`, the tree of `%s` is the one that git makes', async (before, command) => {
  const root = copyOfTemplate();
  machine.sh(root, before);
  const { refs } = (await analyzeIn(machine, root, command)).delta;
  expect(refs.map((ref) => ref.after)).toEqual([
    { tree: machine.sh(root, `${command}; git rev-parse HEAD^{tree}`).trim() },
  ]);
});

test('cleaning a large folder is one change, whose loss counts the files that were not read', async () => {
  const root = copyOfTemplate();
  for (const [file, content] of Object.entries(many('made', 2500))) put(path.join(root, file), content);
  const { effects, delta, writes } = await analyzeIn(machine, root, 'git clean -fd');
  expect(delta.files.map((change) => change.path)).toEqual([path.join(root, 'made')]);
  expect(writes).toEqual([{ path: path.join(root, 'made'), kind: 'folder' }]);
  expect(effects.find(({ loss }) => loss).loss.what).toMatch(/997 more .*, and up to 1,?500 other files$/);

  // The edit of a tracked file is named however many others come first.
  machine.sh(root, 'mv made src; echo more >> src/d1.txt');
  const removal = await analyzeIn(machine, root, 'rm -r src');
  expect(removal.effects.find(({ loss }) => loss).loss.what).toMatch(/^1 uncommitted line in src\/d1\.txt/);
});

test.for([
  ['git clean -fd', ['made/a/one', 'made/b/two', 'made/c/three']],
  ['git clean -fdx', ['made/a/one', 'made/b/kept.log', 'made/b/two', 'made/c/three']],
  ['git clean -f made/a/ made/b/two', ['made/a/one', 'made/b/two']],
  ['git clean -f', []],
  ['git -C made/c clean -fd', ['made/c/three']],
])('`%s` takes a folder whole only if git spares nothing in it', async ([command, expected]) => {
  const root = copyOfTemplate();
  for (const name of ['made/a/one', 'made/b/two', 'made/b/kept.log', 'made/c/three', 'made/c/clone/four'])
    put(path.join(root, name), 'text\n');
  machine.sh(root, "echo '*.log' > .git/info/exclude; git init -q made/c/clone");
  const files = () => machine.sh(root, 'find made -type f | sort').trim().split('\n');
  const [before, { delta }] = [files(), await analyzeIn(machine, root, command)];
  machine.sh(root, command);
  expect(delta.files.map((change) => path.relative(root, change.path))).toEqual(expected);
  expect(before.filter((file) => !files().includes(file))).toEqual(expected);
});

test('the lines that discarding many edits loses are counted in each file', async () => {
  const root = copyOfTemplate();
  machine.sh(root, 'for file in src/d[12]/*/*; do printf "one\\ntwo\\n" >> $file; done');
  const edited = machine.sh(root, 'git diff --name-only').trim().split('\n').length;
  const { effects } = await analyzeIn(machine, root, 'git checkout .');
  expect(edited).toBeGreaterThan(200);
  expect(effects.find(({ loss }) => loss).loss.what).toMatch(new RegExp(`^${2 * edited} uncommitted lines`));
});

test('a folder that keeps one file is cleaned around it', async () => {
  const root = copyOfTemplate();
  for (const name of ['made/a/one', 'made/b/two', 'made/b/kept.env']) put(path.join(root, name), 'text\n');
  const command = "git clean -fd -e '*.env'";
  const { delta } = await analyzeIn(machine, root, command);
  machine.sh(root, command);
  expect(delta.files.map((change) => path.relative(root, change.path))).toEqual(['made/a/one', 'made/b/two']);
  expect(fs.readdirSync(path.join(root, 'made'), { recursive: true })).toEqual(['b', 'b/kept.env']);
});

test.each(['sed -i s/1/2/ src/*/*/*.js', 'rm -r src', 'find src -name "*.js" -delete'])(
  'other work gets turns while `%s` is judged',
  async (command) => {
    let [turns, isDone] = [0, false];
    const takeTurn = () => isDone || setImmediate(takeTurn, turns++);
    takeTurn();
    // With no repository, no wait for git gives those turns.
    const root = copyOfTemplate();
    fs.rmSync(path.join(root, '.git'), { recursive: true });
    const { delta } = await analyzeIn(machine, root, command).finally(() => (isDone = true));
    expect(delta.files.length).toBeGreaterThan(300);
    expect(turns).toBeGreaterThan(3);
  },
);
