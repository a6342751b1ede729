import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

const ISSUE = { command: 'gh issue view 42', output: 'title:\tWrong total\n--\nAdd a test.\n' };
const write = (root, name, content = 'check();\n') => ({
  tool: 'Write',
  input: { file_path: path.join(root, name), content },
});

/** The service has no sandbox, so a question shows that code is marked. */
function open(options = {}) {
  const machine = openMachine();
  const root = machine.repository({
    files: { 'package.json': '{"scripts":{"test":"node --test"}}', 'a.js': 'a();\n' },
    ...options,
  });
  let service = openService(machine);
  async function session(...steps) {
    const one = openSession(machine, root, { service });
    await one.prompt('Fix issue 42.');
    for (const step of steps) await one.call(step);
    return one;
  }
  const isMarked = async () => (await (await session()).call('npm test')).codes.includes('unconfined');
  const restart = () => {
    service = openService(machine);
  };
  return { machine, root, session, isMarked, restart, sh: (script) => machine.sh(root, script) };
}

test.for([
  ['b.test.js', true],
  ['Dockerfile', true],
  ['ci/run', true],
  ['NOTES.md', false],
  ['shot.png', false],
])('%s, written after an issue was read, is marked after a restart: %s', async ([name, marked]) => {
  const { root, session, isMarked, restart } = open();
  await session(ISSUE, write(root, name));
  restart();
  expect(await isMarked()).toBe(marked);
});

test('code that was written before the issue was read is not marked', async () => {
  const { root, session, isMarked } = open();
  await session(write(root, 'b.js'), ISSUE);
  expect(await isMarked()).toBe(false);
});

test.for([
  ['rm a.js', false],
  ['git checkout -q a.js', false],
  ['echo "more();" >> a.js', true],
  ['git commit -qam fix', true],
  ['git commit -qam fix; git update-ref refs/remotes/origin/fix HEAD', true],
  ['git commit -qam fix; git update-ref refs/remotes/origin/main HEAD', false],
  ["git commit -qam fix; git update-ref refs/remotes/origin/main HEAD; sed -i 's/$/\\r/' a.js", false],
])('after the user runs `%s`, the mark stands: %s', async ([script, marked]) => {
  const { root, session, isMarked, sh } = open();
  await session(ISSUE, write(root, 'a.js'));
  sh(script);
  expect(await isMarked()).toBe(marked);
});

test("a mark returns with its branch, and not with the user's own later edit", async () => {
  const { root, session, isMarked, sh } = open({ branch: 'fix' });
  await session(ISSUE, write(root, 'a.js'));
  sh('git commit -qam fix; git switch -q main');
  const states = [await isMarked()];
  sh('echo "mine();" > a.js');
  states.push(await isMarked());
  sh('git checkout -q a.js; git switch -q fix');
  expect([...states, await isMarked()]).toEqual([false, false, true]);
});

test('a mark follows a rename by a later session', async () => {
  const { root, session, isMarked } = open();
  await session(ISSUE, write(root, 'b.js'));
  await session({ command: 'mv b.js c.js', run: true });
  expect(await isMarked()).toBe(true);
});

test("what an exposed session's program writes is marked, but for ignored output", async () => {
  const program = (name) => `require('fs').writeFileSync('${name}', 'x()')`;
  const { session, isMarked } = open({
    files: { '.gitignore': 'built.js', 'build.js': program('built.js'), 'plant.js': program('b.js') },
  });
  await session(ISSUE, { command: 'node build.js', run: true });
  const afterBuild = await isMarked();
  await session(ISSUE, { command: 'node plant.js', run: true });
  expect([afterBuild, await isMarked()]).toEqual([false, true]);
});

test.for([
  ['git config branch.theirs.merge refs/pull/17/head', true],
  ['git config branch.theirs.remote https://git.example/visitor/shop.git', true],
  ['git config branch.theirs.merge refs/heads/theirs', false],
])('a branch that the user set up with `%s` is marked: %s', async ([setting, marked]) => {
  const { machine, root, isMarked } = open({
    branch: 'theirs',
    setup: `git commit -q --allow-empty -m theirs; ${setting}`,
  });
  expect(await isMarked()).toBe(marked);
  machine.writ(root, 'confine', 'clear');
  expect(await isMarked()).toBe(false);
});

test('the user lists and clears marks, and an agent cannot', async () => {
  const { machine, root, session, isMarked } = open();
  const agent = await session(ISSUE, write(root, 'b.js'));
  expect(machine.writ(root, 'confine').stdout).toMatch(/Marked: b\.js, which was written after an agent read issue/);
  expect((await agent.propose('writ confine clear')).verdict).toBe('deny');
  machine.writ(root, 'confine', 'clear');
  expect(await isMarked()).toBe(false);
});

test('a damaged list of marks counts as marking all, until the user clears it', async () => {
  const { machine, root, session, isMarked } = open();
  const file = path.join(machine.writHome, 'marks.json');
  put(file, '{"version":1,"fil');
  await session(ISSUE, write(root, 'NOTES.md'));
  expect([await isMarked(), fs.readFileSync(file, 'utf8')]).toEqual([true, '{"version":1,"fil']);
  machine.writ(root, 'confine', 'clear');
  expect(await isMarked()).toBe(false);
});

test.for([
  [[], 'gh pr checkout 17 && npm test', true],
  [[ISSUE], `python3 -c 'import a'`, true],
  [[ISSUE], 'echo "x()" > b.js && npm test', true],
  [[ISSUE], 'npm test > out.log', false],
  [[], `python3 -c 'import a'`, false],
])('after %j, `%s` would run code that has no mark yet: %s', async ([before, command, asks]) => {
  const agent = await open().session(...before);
  expect((await agent.propose(command)).codes.includes('unconfined')).toBe(asks);
});
