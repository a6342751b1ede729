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

/** A forge with pull request 17, which changes a.js and adds a file, and with a branch of the user's own. */
function openWithForge() {
  const opened = open();
  const forge = path.join(opened.machine.temp, 'forge.git');
  opened.sh(`git init -q --bare ${forge}; git remote set-url origin ${forge}
    git switch -qc work; echo 'theirs();' | tee a.js > c.js; git add -A; git commit -qm theirs
    git push -q origin main work:refs/pull/17/head
    git reset -q --hard main; echo 'mine();' > d.js; git add -A; git commit -qm mine; git push -q origin work
    git switch -q main`);
  return opened;
}
const FETCH = 'git fetch -q origin pull/17/head';

test.for([
  [`${FETCH}:theirs`, 'git switch -q theirs', true],
  [`${FETCH}:theirs`, 'git switch -q --detach theirs', true],
  [`${FETCH}:theirs`, 'git switch -q work; git merge -q --no-edit theirs', true],
  [`${FETCH}; git branch theirs FETCH_HEAD`, 'git switch -qc more theirs; git commit -q --allow-empty -m more', true],
  [`${FETCH}:theirs; git fetch -q`, 'git switch -q work', false],
  [`${FETCH}:theirs`, 'git switch -q theirs; git push -q origin theirs:main', false],
  [`${FETCH}:theirs`, 'true', false],
])('after a session ran `%s`, and the user `%s`, code is marked: %s', async ([command, script, marked]) => {
  const { session, isMarked, restart, sh } = openWithForge();
  await session({ command, run: true });
  restart();
  sh(`git fetch -q; ${script}`);
  expect(await isMarked()).toBe(marked);
});

test.for([
  ['git switch theirs', true],
  ['git cherry-pick theirs', true],
  ['git checkout theirs -- c.js', true],
  ['git merge --squash theirs', true],
  ['git switch work', false],
  ['git branch copy theirs', false],
])('of a pull request that the user fetched, `%s` brings marked code: %s', async ([command, marked]) => {
  const { session, isMarked, sh } = openWithForge();
  sh(`${FETCH}:theirs; git fetch -q`);
  const atOnce = (await (await session()).propose(`${command} && npm test`)).codes.includes('unconfined');
  await session({ command, run: true });
  expect([atOnce, await isMarked()]).toEqual([marked, marked]);
});

test.for([
  ['true', true],
  ['rm -r node_modules; mkdir -p node_modules/.bin', false],
  ['rm -r node_modules/.bin', false],
  ['git push -q origin theirs:main', false],
])('what was installed for a pull request stays marked off its branch, after `%s`: %s', async ([script, marked]) => {
  const { session, isMarked, sh } = openWithForge();
  sh(`${FETCH}:theirs; git switch -q theirs`);
  const agent = await session();
  const { call } = await agent.propose('npm ci');
  sh('mkdir -p node_modules/.bin');
  await agent.finish('npm ci', call);
  sh(`git switch -q main; ${script}`);
  expect(await isMarked()).toBe(marked);
});

const COPIES = 'FROM node:22\r\n# The app\r\nWORKDIR /app\r\nCOPY . .\r\nEXPOSE 80\r\n';
const DB = 'db: { image: "postgres:17", ports: ["5432:5432"], volumes: ["data:/data"], environment: ["A=${A}"] }';

test.for([
  ['up -d', DB, '', false],
  ['up -d', `${DB}, api: { build: . }`, COPIES, false],
  ['up -d db', `${DB}, api: { build: . }`, `${COPIES}CMD node a.js`, false],
  ['up', 'db: { image: postgres, volumes: ["./db:/docker-entrypoint-initdb.d"] }', '', false],
  ['build', 'db: { build: db }', '', false],
  ['up -d', `${DB}, api: { build: . }`, `${COPIES}CMD node a.js`, true],
  ['build', 'api: { build: . }', `${COPIES}run npm test`, true],
  ['up', 'api: { build: ., command: npm start }', COPIES, true],
  ['up', 'api: { build: . }', 'FROM php:8-apache\nCOPY . /var/www/html', true],
  ['up', 'api: { build: . }', 'FROM node:22\nCOPY a.js /usr/local/bin/node', true],
  ['up', 'api: { build: . }', `# syntax=acme/reader\n${COPIES}`, true],
  ['up', 'api: { image: node, volumes: [".:/app"] }', '', true],
  ['up', 'api: { image: node, volumes: [{ type: bind, source: ./a.js, target: /a.js }] }', '', true],
  ['up', 'api: { image: node, volumes: ["${PWD}:/app"] }', '', true],
  ['up', 'api: { extends: { file: more.yaml, service: api } }', '', true],
  ['up web', 'web: { image: nginx, depends_on: [api] }, api: { build: ., command: npm start }', COPIES, true],
  ['up --exit-code-from db', `${DB}, api: { build: ., command: npm start }`, COPIES, true],
  ['run db sh', DB, '', true],
])(
  'with a.js marked, `docker compose %s` of %s, built by %j, asks: %s',
  async ([words, services, Dockerfile, asks]) => {
    const files = {
      'compose.yaml': `services: { ${services} }`,
      Dockerfile,
      'db/Dockerfile': 'FROM a\nRUN b',
      'a.js': '',
    };
    const { root, session } = open({ files });
    const agent = await session(ISSUE, write(root, 'a.js'));
    expect((await agent.propose(`docker compose ${words}`)).codes).toEqual(asks ? ['unconfined'] : []);
  },
);

test.for([
  ['echo "# more" >> compose.yaml', 'docker compose up'],
  ['echo "services: {}" > compose.override.yaml', 'docker compose up'],
  ['echo COMPOSE_FILE=other.yaml > .env', 'docker compose up'],
  ['true', 'echo "# more" >> compose.yaml; docker compose up'],
  ['true', 'frobnicate; docker compose up'],
])('services that the default branch does not vouch for ask, after `%s`: %s', async ([script, command]) => {
  const { root, session, sh } = open({ files: { 'compose.yaml': `services: { ${DB} }` } });
  const agent = await session(ISSUE, write(root, 'a.js'));
  sh(script);
  expect((await agent.propose(command)).reasons.map(({ message }) => message).join()).toContain('docker compose up');
});

test('several steps with no sandbox are one question', async () => {
  const { root, session } = open();
  const agent = await session(ISSUE, write(root, 'a.js'));
  expect((await agent.propose('npm test && docker build . && node a.js')).codes).toEqual(['unconfined']);
});

test.for([
  ['yes', 'allow'],
  ['no', 'ask'],
])('after the agent asks about a stopped call and hears %s, the next one gets: %s', async ([reply, verdict]) => {
  const { root, session } = open();
  const agent = await session(ISSUE, write(root, 'a.js'));
  await agent.propose('npm test');
  await agent.send('Stop', { last_assistant_message: 'Writ stopped `npm test`. May I run it?' });
  await agent.prompt(reply);
  await agent.call('npm test');
  expect((await agent.propose('docker build .')).verdict).toBe(verdict);
});
