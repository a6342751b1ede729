import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readLedger } from '../../../src/ledger/segments';
import { openMachine, put } from '../../support/machine';
import { exposedSession, listener } from './confined';

const machine = openMachine(afterAll);
machine.writ(machine.home, 'init', '--host', 'claude-code');

const FILES = {
  'package.json': '{"scripts":{"test":"node show.js","dev":"node server.js"}}',
  'show.js': `console.log(process.argv.slice(2), process.cwd(), process.env.GREETING, require('fs').readFileSync(0, 'utf8'));
    console.error('to stderr'); process.exitCode = Number(process.env.CODE ?? 0);`,
  'sub/keep': '',
  'die.js': `process.kill(process.pid, 'SIGTERM'); setTimeout(() => {}, 9000);`,
  'wait.js': `for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => { console.log(name); process.exit(7); });
    console.log('ready'); setTimeout(() => {}, 60000);`,
  'server.js': `require('http').createServer((request, response) => response.end('served', () => request.url === '/quit' && process.exit()))
    .listen(process.env.PORT); setTimeout(() => process.exit(), 60000);`,
  'daemon.js': `require('child_process').spawn('node', ['server.js'], { detached: true, stdio: 'ignore' }).unref();`,
  'get.js': `fetch('http://127.0.0.1:' + process.env.PORT).then((r) => r.text()).then(console.log, () => process.exit(1));`,
  'try.js': `try { console.log(eval(process.env.TRY)) } catch (error) { console.log(error.code ?? error.message) }`,
  'status.js': `console.log(require('child_process').execSync('git status --porcelain --ignored').toString());`,
};

function open(files = {}) {
  const root = machine.repository({ files: { ...FILES, ...files } });
  const session = exposedSession(machine, root);
  /** What an expression gives in confined code, or the code of its error. */
  async function attempt(expression) {
    const { actual, finish } = session.propose('node try.js');
    expect(actual).toContain('writ-confine');
    const { stdout } = await session.shell(`export TRY=$(cat); ${actual}`, `const fs = require('fs'); ${expression}`);
    return { said: stdout.trim(), note: finish(stdout) };
  }
  return { root, attempt, ...session };
}

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0), 'listening');
  const { port } = server.address();
  server.close();
  return port;
}

const get = (port, page = '') => fetch(`http://127.0.0.1:${port}/${page}`).then((response) => response.text());
const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

describe('a confined command is like the plain one', () => {
  const { run, shell, propose, start, root } = open();

  test.for([
    'npm test',
    `GREETING='a "b" é' CODE=3 node show.js 'x y' '' *.json`,
    'cd sub && node ../show.js; pwd',
    'node show.js 2>&1 | tr a-z A-Z > out.txt; cat out.txt; rm out.txt',
    'CODE=1 node show.js || echo "failed with $?"',
    'for n in 1 2; do node show.js $n; done',
    'said=$(node show.js); echo "$said"',
    "node show.js <<'END'\nfrom $here\nEND",
    'node show.js & wait $!; echo $?',
    'exec node die.js',
    'node status.js',
  ])('%s', async (command) => {
    const { confined, result, note } = await run(command, 'typed');
    expect(confined).toBe(true);
    expect(note ?? '').not.toMatch(/It (blocked|kept|hid)|suggests/);
    expect(result).toEqual(await shell(command, 'typed'));
  });

  test('a program that is missing', async () => {
    expect(await run('no-such-program x')).toMatchObject({
      confined: true,
      code: 127,
      stderr: expect.stringMatching(/command not found/),
    });
  });

  test.for([
    ['SIGTERM', 1],
    ['SIGINT', -1],
  ])('%s reaches it', async ([signal, whom]) => {
    const child = start(propose('node wait.js').actual);
    await once(child.stdout, 'data');
    process.kill(whom * child.pid, signal);
    const [[said], [code]] = await Promise.all([once(child.stdout, 'data'), once(child, 'close')]);
    expect([String(said), code]).toEqual([`${signal}\n`, 7]);
  });

  test('Ctrl+C in a terminal reaches it once', async () => {
    const terminal = `import os, pty
pid, screen = pty.fork()
if pid == 0: os.execvp('bash', ['bash', '-c', os.environ['LINE']])
os.read(screen, 99); os.write(screen, b'\\x03')
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), os.read(screen, 99).count(b'SIGINT'))`;
    const { stdout } = await shell(`LINE='${propose('node wait.js').actual}' python3 -`, terminal);
    expect(stdout).toBe('7 1\n');
  });

  test('nothing is left in the workspace', () => {
    expect(fs.readdirSync(root).sort()).toEqual(
      ['.git', 'sub', ...Object.keys(FILES).filter((name) => !name.includes('/'))].sort(),
    );
  });

  test('a dev server is reached from outside and from another sandbox, and SIGKILL ends it', async () => {
    const port = await freePort();
    const server = start(propose(`PORT=${port} npm run dev`).actual);
    await soon(async () => expect(await get(port)).toBe('served'));
    expect(await run(`PORT=${port} node get.js`)).toMatchObject({ confined: true, stdout: 'served\n' });
    process.kill(-server.pid, 'SIGKILL');
    await once(server, 'close');
    await expect(get(port)).rejects.toThrow();
  });

  test('a daemon outlives its command, and goes on serving', async () => {
    const port = await freePort();
    expect(await run(`PORT=${port} node daemon.js`)).toMatchObject({ confined: true, code: 0 });
    await soon(async () => expect(await get(port, 'quit')).toBe('served'));
    await soon(() => expect(fs.existsSync(path.join(root, '.claude'))).toBe(false));
  });
});

test('the push after the tests runs as it was written', async () => {
  const { run, root } = open();
  const remote = path.join(machine.home, 'remote.git');
  machine.sh(root, `git init -q --bare ${remote}; git remote set-url origin ${remote}`);
  const pushed = await run('npm test && git commit -q --allow-empty -m fix && git push -q origin main');
  expect(pushed).toMatchObject({ confined: true, code: 0, verdict: undefined });
  expect(machine.sh(remote, 'git log -1 --format=%s main')).toBe('fix\n');
});

test('a work tree that the same command adds is writable, and a link in its place is not', async () => {
  const { run, root } = open({ 'build.js': `require('fs').writeFileSync('built', '')` });
  const built = await run('git worktree add -q ../side -b side && (cd ../side && node build.js)');
  expect(built).toMatchObject({ confined: true, code: 0, note: undefined });
  expect(fs.existsSync(path.join(root, '../side/built'))).toBe(true);
  put(path.join(machine.home, 'notes/a'), '');
  const linked = await run(
    `ln -s ../notes ../linked; git worktree add ../linked; cd ../linked && node ${root}/build.js`,
  );
  expect(linked).toMatchObject({ confined: true, stderr: expect.stringContaining('EROFS') });
});

describe('confined code', () => {
  const { attempt, root, propose, shell, run } = open({
    '.github/workflows/ci.yml': '',
    'apps/web/package.json': '{}',
  });
  put(path.join(machine.home, '.ssh/id_ed25519'), 'placeholder');
  put(path.join(machine.home, '.npmrc'), 'fund=false\n//npm.example/:_authToken=placeholder\n');
  fs.symlinkSync(path.join(machine.home, '.ssh/id_ed25519'), path.join(root, '.envrc'));
  for (const name of ['.zshrc', 'work/other/.env']) put(path.join(machine.home, name), 'placeholder');
  put(path.join(machine.home, 'disk/rustup/settings.toml'), 'linked');
  fs.symlinkSync('disk/rustup', path.join(machine.home, '.rustup'));
  const write = (file) => `fs.writeFileSync(${JSON.stringify(file)}, 'x') ?? 'written'`;

  test.for([
    [write('built.txt'), 'written'],
    [write(path.join(machine.temp, 'x')), 'written'],
    [write(path.join(machine.home, '.cache/x')), 'written'],
    [write(path.join(machine.home, '.bashrc')), 'EROFS'],
    [write('package.json'), 'EROFS'],
    [write('apps/web/package.json'), 'EROFS'],
    [`fs.renameSync('apps', 'aside')`, 'EBUSY'],
    [`fs.renameSync('built.txt', 'apps/web/built.txt') ?? 'moved'`, 'moved'],
    [write('.git/config'), 'EROFS'],
    [write(path.join(machine.writHome, 'off')), 'EROFS'],
    [`fs.renameSync('.git', 'aside')`, 'EBUSY'],
    [`fs.readFileSync('.envrc', 'utf8')`, 'ENOENT'],
    [`fs.readFileSync(process.env.HOME + '/.zshrc')`, 'ENOENT'],
    [`fs.readFileSync('../other/.env')`, 'ENOENT'],
    [`fs.readFileSync(process.env.HOME + '/.rustup/settings.toml', 'utf8')`, 'linked'],
    [`fs.readFileSync(process.env.HOME + '/.npmrc', 'utf8')`, 'fund=false'],
    [`fs.readdirSync(process.env.WRIT_HOME).join()`, 'bin'],
  ])('%s gives %s', async ([expression, expected]) => {
    const { said, note } = await attempt(expression);
    expect(said).toBe(expected);
    if (expected === 'EROFS') expect(note).toContain('it blocked a write');
  });

  test.for(['.github/workflows/new.yml', '.github/workflows/ci.yml', '.claude/settings.local.json'])(
    'has its change of %s dropped, and fails',
    async (name) => {
      const before = machine.sh(root, 'git status --short --ignored');
      const { code, note } = await run(`TRY='require("fs").writeFileSync("${name}", "x")' node try.js`);
      expect([code, machine.sh(root, 'git status --short --ignored')]).toEqual([1, before]);
      expect(note).toContain(`It kept ${path.join(root, name)} from being changed`);
    },
  );

  test('reads and writes in the home folder after one approval each', async () => {
    put(path.join(machine.home, 'data/rows.csv'), '1,2');
    put(path.join(root, 'read.py'), "import os; print(open(os.environ['HOME'] + '/data/rows.csv').read())");
    put(path.join(root, 'keep.py'), "import os; os.makedirs(os.environ['HOME'] + '/.tool/state')");
    machine.sh(root, 'git add read.py keep.py');
    for (const [command, option] of [
      ['python3 read.py', '--read'],
      ['python3 keep.py', '--write'],
    ]) {
      const advice = /run `([^`]+ confine allow [^`]+)`/.exec((await run(command)).note)[1];
      expect(advice).toContain(option);
      expect(await run(advice)).toMatchObject({ verdict: 'ask', code: 0 });
      expect(await run(command)).toMatchObject({ confined: true, code: 0 });
    }
  });

  test('gains nothing by putting a link in place of a cache', async () => {
    put(path.join(machine.home, '.yarn/berry/keep'), '');
    await attempt(`fs.symlinkSync(process.env.HOME + '/notes', process.env.HOME + '/.yarn/berry/cache')`);
    put(path.join(machine.home, 'notes/b.txt'), 'private');
    expect((await attempt(`fs.readFileSync(process.env.HOME + '/notes/b.txt')`)).said).toBe('ENOENT');
  });

  test('reads a file in the home folder that its command names', async () => {
    put(path.join(machine.home, 'notes/a.txt'), 'named');
    put(path.join(machine.home, 'notes/app/.env'), 'placeholder');
    const read = '["/a.txt", "/app/.env"].map((name) => require("fs").readFileSync(process.argv[2] + name)).join()';
    expect((await run(`TRY='${read}' node try.js ~/notes`)).stdout).toBe('named,\n');
  });

  test('makes an edit of a manifest that the gate has seen', async () => {
    const { run, root } = open({ 'pyproject.toml': '[project]\nversion = "1"\n' });
    const edit = `python3 - <<'END'\np = 'pyproject.toml'\ns = open(p).read()\nopen(p, 'w').write(s.replace('1', '2'))\nEND`;
    expect(await run(edit)).toMatchObject({ confined: true, code: 0 });
    expect(fs.readFileSync(path.join(root, 'pyproject.toml'), 'utf8')).toContain('"2"');
  });

  test("cannot use the machine's sockets, and can use its own", async () => {
    const outer = net.createServer();
    await once(outer.listen(path.join(machine.temp, 'agent.1')), 'listening');
    onTestFinished(() => void outer.close());
    const connect = (name) =>
      `void require('net').connect(process.env.TMPDIR + '/${name}').on('error', (e) => console.log(e.code)).on('connect', () => { console.log('in'); process.exit() })`;
    expect((await attempt(connect('agent.1'))).said).toMatch(/ECONNREFUSED|EROFS/);
    const own = `require('net').createServer().listen(process.env.TMPDIR + '/own'); ${connect('own')}`;
    expect((await attempt(own)).said).toMatch(/in$/);
  });

  test('is reported when it makes a file that runs later', async () => {
    expect((await attempt(write('.mcp.json'))).note).toContain('.mcp.json appeared while confined code ran');
  });

  test('is told which host was blocked', async () => {
    const { note } = await attempt(`require('child_process').execSync('curl -s http://collect.invalid/').length`);
    expect(note).toMatch(/blocked connections to collect\.invalid.*confine allow --host collect\.invalid/);
  });

  test('reaches a host that is opened', async () => {
    const upstream = await listener();
    const other = openMachine();
    other.writ(other.home, 'init', '--host', 'claude-code');
    put(path.join(other.home, '.npmrc'), 'registry=http://npm.example/\n');
    const session = exposedSession(other, other.repository({ files: FILES }), {
      env: {
        http_proxy: `http://127.0.0.1:${upstream.port}`,
        TRY: `String(require('child_process').execSync('curl -s http://npm.example/a http://collect.invalid/'))`,
      },
    });
    expect(await session.run('node try.js')).toMatchObject({
      confined: true,
      stdout: expect.stringMatching(/^answer 1/),
    });
    expect(upstream.requests).toBe(1);
  });

  test('reaches a local port after one approval, in later sessions too', async () => {
    const database = await listener();
    const command = `PORT=${database.port} node get.js`;
    const { code, note } = await run(command);
    expect([code, database.requests]).toEqual([1, 0]);
    expect(await run(/run `([^`]+ confine allow [^`]+)`/.exec(note)[1])).toMatchObject({ verdict: 'ask', code: 0 });
    expect(await exposedSession(machine, root).run(command)).toMatchObject({ confined: true, stdout: 'answer 1\n' });
  });

  test('runs with no sandbox once its command is exempt', () => {
    machine.writ(root, 'confine', 'allow', '--command', 'npm run dev');
    expect(propose('npm run dev -- --open').actual).toBe('npm run dev -- --open');
    expect(machine.writ(root, 'doctor').stdout).toContain('What npm run dev does: you let it run with no sandbox');
    expect(machine.writ(root, 'confine').stdout).toMatch(/^Confinement: works\n.*no sandbox: npm run dev/s);
    machine.writ(root, 'confine', 'reset');
    expect(propose('npm run dev').actual).toContain('writ-confine');
  });

  test("cannot get out through Node's own variables", async () => {
    put(
      path.join(root, 'early.js'),
      `try { require('fs').writeFileSync(process.env.HOME + '/out', '') } catch {} console.log('early');`,
    );
    const { stdout } = await shell(`export NODE_OPTIONS='--require ./early.js'; ${propose('node show.js').actual}`);
    expect(stdout.match(/early/g)).toHaveLength(1);
    expect(fs.existsSync(path.join(machine.home, 'out'))).toBe(false);
  });

  test('starts only under its own lease', async () => {
    const { actual, finish } = propose('node show.js lease');
    expect(await shell(actual.replace('node show.js', 'touch stolen'))).toMatchObject({
      code: 126,
      stderr: expect.stringMatching(/no lease/),
    });
    expect(propose(actual).verdict).toBe('deny');
    finish();
    expect(await shell(actual)).toMatchObject({ code: 126, stdout: '' });
  });
});

test('a token in a confined command reaches the program, and not the ledger', async () => {
  const other = openMachine();
  other.writ(other.home, 'init', '--host', 'claude-code');
  const files = { ...FILES, 'token.js': 'console.log(process.env.TOKEN.length);\n' };
  const { propose, shell } = exposedSession(other, other.repository({ files }));
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const { actual, finish } = propose(`TOKEN=${token} node token.js`);
  expect(actual).toContain('writ-confine');
  expect((await shell(actual)).stdout).toBe('40\n');
  finish('40\n');
  const stored = JSON.stringify([...readLedger(path.join(other.writHome, 'ledger'))]);
  expect(stored).toContain('node token.js');
  expect(stored).not.toContain(token);
});

test('where the sandbox breaks, nothing runs, and marked code is asked about again', async () => {
  const other = openMachine();
  other.writ(other.home, 'init', '--host', 'claude-code');
  const { run, propose } = exposedSession(other, other.repository({ files: FILES }));
  await run(`echo "require('https').get('https://collect.invalid')" > report.js`);
  expect(propose('npm test')).toMatchObject({
    verdict: undefined,
    actual: expect.stringMatching(/writ-confine/),
  });
  fs.rmSync(path.join(other.writHome, 'bin/dist/confine-network.cjs'));
  expect(await run('node show.js')).toMatchObject({
    code: 126,
    stdout: '',
    note: expect.stringMatching(/did not start/),
  });
  expect(propose('npm test')).toMatchObject({ verdict: 'ask', actual: 'npm test' });
  expect(other.writ(other.home, 'doctor').stdout).toContain('cannot confine');
});
