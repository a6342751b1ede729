import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openScene, prose } from './scene';

const SHOP = {
  files: {
    'server.js': "fs.writeFileSync('data/db.json', JSON.stringify(rows));\n",
    'data/db.json': '[]\n',
    'docs/guide.md': prose('guide'),
    'style.js': 'const a = {b:1}\n',
  },
  dirty: { 'notes.md': prose('old'), 'local/plan.md': prose('plan') },
};
const ROWS = '[\n"one",\n"mine"\n]\n';
const QUIET = { type: 'pass' };

const copyIn = (note) => fs.readFileSync(/Writ kept (\S+)\. /.exec(note)[1], 'utf8');

test.each([
  ['git checkout -q data'],
  ['rm data/db.json'],
  ['git show HEAD:data/db.json > data/db.json'],
  ['sed -i s/one/two/ data/db.json', 'git restore data'],
  ['git switch -qc try; git commit -qam rows; git switch -q main', 'git branch -qD try'],
])('an edit of a file that the running code writes is discarded unasked, and told of: %s %s', async (...commands) => {
  const { run, save, notices, undo, read } = await openScene({ files: SHOP.files });
  await run('npm test', { does: () => save('data/db.json', ROWS) });
  const discard = commands.pop();
  for (const command of commands) expect((await run(command)).feedback).toEqual(QUIET);
  const { verdict, feedback, id } = await run(discard);
  expect(verdict).toBe('allow');
  expect([feedback.note, notices.join()]).toEqual(Array(2).fill(expect.stringMatching(`data/db.json .* undo ${id}`)));
  expect((await undo({ id })).left).toEqual([]);
  if (commands.length === 0) expect(read('data/db.json')).toBe(ROWS);
});

test.each([
  ['npm run build', 'dist/app.js', 'app\n'],
  ['npm run format', 'style.js', 'const a = { b: 1 };\n'],
  ['node test.js --out=report.txt', 'report.txt', 'passed\n'],
  ['npm test > out.txt', 'out.txt', 'passed\n'],
])('what `%s` wrote is discarded with no word', async (command, file, text) => {
  const { run, save } = await openScene({ files: SHOP.files });
  expect((await run(command, { does: () => save(file, text) })).feedback).toEqual(QUIET);
  expect(await run('git checkout -q . && git clean -qfdx')).toMatchObject({ verdict: 'allow', feedback: QUIET });
});

test("a fixture's same bytes are told of once", async () => {
  const { run, save, notices } = await openScene(SHOP);
  for (const _ of [1, 2]) {
    await run('npm test', { does: () => save('data/db.json', ROWS) });
    await run('git checkout -q data');
  }
  expect(notices).toHaveLength(1);
});

test.each(['.db.json.swp', '.#db.json', '.~lock.db.json#'])(
  "with %s beside it, a program's file may be a person's",
  async (mark) => {
    const { run, save, verdict } = await openScene(SHOP);
    await run('npm test', { does: () => [save(`data/${mark}`, 'open'), save('data/db.json', ROWS)] });
    expect(await verdict('git checkout data/db.json')).toBe('ask');
  },
);

test("what changed before the host started the command is not the command's", async () => {
  const { agent, save, verdict } = await openScene(SHOP);
  const { call } = await agent.propose('npm test');
  save('data/db.json', ROWS);
  await sleep(1600);
  const result = { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_response: '', duration_ms: 1 };
  await agent.send('PostToolUse', { ...result, tool_use_id: call });
  expect(await verdict('git checkout data/db.json')).toBe('ask');
});

test.each([
  ['notes.md', 'rm notes.md'],
  ['notes.md', 'echo done > notes.md'],
  ['docs/guide.md', 'git checkout -q docs'],
  ['local/plan.md', 'rm -r local'],
  ['drafts/new/idea.md', 'sleep 1; rm -r drafts'],
])('a save of %s that an unknown program then destroys with `%s` is kept', async (file, program) => {
  const { run, saveAndRest, sh, read, notices } = await openScene(SHOP);
  const text = (read(file) ?? '') + prose('late', 3);
  const { feedback } = await run('npm test', { does: () => saveAndRest(file, text).then(() => sh(program)) });
  expect(copyIn(feedback.note)).toBe(text);
  expect(notices.join()).toContain(`saved in ${file} while`);
});

test.each([false, true])('a large save while the prompt is open is kept (in the editor: %s)', async (inEditor) => {
  const scene = await openScene(SHOP);
  const text = prose('late').repeat(20_000);
  const { feedback } = await scene.run('rm notes.md', {
    async does() {
      if (inEditor) {
        scene.save('notes.md', text);
        scene.editor.saved({ path: scene.at('notes.md') });
        await scene.service.snapshots.openCalls()[0].passing.copied();
      } else await scene.saveAndRest('notes.md', text);
      scene.sh('rm notes.md');
    },
  });
  expect(copyIn(feedback.note) === text).toBe(true);
});

test.each([
  ['echo a > notes.md; echo b >> notes.md', 'notes.md', prose('late')],
  ['date > notes.md', 'notes.md', prose('late')],
  ['cp same.bin art.bin', 'art.bin', 'new\0art'],
  ['node test.js', 'art.bin', 'new\0art', 'echo other > art.bin'],
])('a save before `%s` is kept, also over a restart', async (command, file, text, program = command) => {
  const scene = await openScene({ dirty: { ...SHOP.dirty, 'art.bin': 'old\0art', 'same.bin': 'old\0art' } });
  const { call } = await scene.agent.propose(command);
  await scene.saveAndRest(file, text);
  scene.restart();
  scene.sh(program);
  expect(copyIn((await scene.agent.finish(command, call)).note)).toBe(text);
});

test('a save that the call only moves is not called lost', async () => {
  const { run, saveAndRest, sh, notices } = await openScene(SHOP);
  await run('mv notes.md docs', {
    does: () => saveAndRest('notes.md', prose('late')).then(() => sh('mv notes.md docs')),
  });
  expect(notices.join()).not.toContain('saved');
});

test('a person who goes on writing, and a server that rewrites its records, lose nothing', async () => {
  const { run, saveAndRest } = await openScene(SHOP);
  const { feedback } = await run('npm test', {
    async does() {
      for (const word of ['Hel', 'Hello']) await saveAndRest('notes.md', prose('old') + word);
      for (const rows of ['[1]', '["two"]']) await saveAndRest('data/db.json', rows);
    },
  });
  expect(feedback).toEqual(QUIET);
});

test.each([
  ['rm notes.md', 'notes.md'],
  ['echo > local/plan.md', 'local/plan.md'],
  ['git checkout -q tax.js', 'tax.js'],
  ['echo other > art.png', 'art.png'],
  ['echo row >> dev.sqlite', undefined],
  ['rm docs/guide.md', undefined],
  ['mv notes.md docs', undefined],
  ['echo more >> notes.md', undefined],
  ['git stash -qu', undefined],
  ['git commit -qam mine', undefined],
  ['echo >> tax.js; git commit -qam formatted', undefined],
])('a program that runs `%s` is told of for %s', async (program, file) => {
  const { run, sh, read, undo } = await openScene({
    ...SHOP,
    setup: "echo mine >> tax.js; printf 'a\\0b' | tee art.png > dev.sqlite",
  });
  const before = file && read(file);
  const { feedback, id } = await run('npm test', { does: () => sh(program) });
  expect(feedback.note).toEqual(file && expect.stringContaining(`of ${file} was deleted or replaced`));
  await undo({ id, pick: 'all' });
  expect(file && read(file)).toBe(before);
});

test("a report that each run replaces is told of once, and a person's work each time", async () => {
  const { run, save, notices } = await openScene(SHOP);
  for (const word of ['one', 'two', 'three']) {
    save('todo.txt', prose(word));
    await run('npm test', { does: () => [save('todo.txt', ''), save('report.xml', word)] });
  }
  expect(['report.xml', 'todo.txt'].map((name) => notices.filter((text) => text.includes(name)).length)).toEqual([
    1, 3,
  ]);
});

test("a person's rows in a file that the tests then overwrite are told of, and the tests' own are not", async () => {
  const { run, save, notices } = await openScene(SHOP);
  save('data/db.json', ROWS);
  for (const rows of ['[1]', '[2]', '[3]']) await run('npm test', { does: () => save('data/db.json', rows) });
  expect(notices).toEqual([expect.stringContaining('of data/db.json was deleted or replaced')]);
});

test('output that pauses as it grows is no save', async () => {
  const { run, saveAndRest } = await openScene(SHOP);
  const { feedback } = await run('npm test > out.txt', {
    async does() {
      for (const text of ['1', '1 of 2\n', '1 of 2\n2 of 2\n']) await saveAndRest('out.txt', text);
    },
  });
  expect(feedback).toEqual(QUIET);
});

test('what a cancelled call destroyed is told of, also where git converts line endings', async () => {
  const setup = 'git config core.autocrlf true; rm tax.js; git checkout -q tax.js; echo mine >> tax.js';
  const { agent, sh, notices } = await openScene({ setup });
  await agent.propose('npm test');
  sh('git checkout -q tax.js');
  await agent.send('Stop', {});
  expect(notices).toEqual([expect.stringContaining('of tax.js was deleted or replaced')]);
});

test('the agent hears of a loss that was found between its calls', async () => {
  const { run, sh, agent } = await openScene(SHOP);
  await run('npm test &', { does: () => {} });
  sh('rm notes.md');
  await agent.prompt('Go on.');
  expect((await run('ls')).feedback.note).toContain('notes.md');
});

test('a package manager that takes its own line out again is not told of', async () => {
  const { run, read, save, notices } = await openScene();
  const manifest = read('package.json');
  await run('npm install lodash', { does: () => save('package.json', manifest.replace('{', '{"dependencies":{},')) });
  await run('npm uninstall lodash', { does: () => save('package.json', manifest) });
  expect(notices).toEqual([]);
});
