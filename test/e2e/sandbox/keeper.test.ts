import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test, vi } from 'vitest';
import { openMachine } from '../../support/machine';
import { exposedSession, listener } from './confined';

const machine = openMachine(afterAll);
machine.writ(machine.home, 'init', '--host', 'claude-code');
const FILES = {
  'package.json': '{}',
  'sub/keep': '',
  'network.js': `console.log(require('fs').readlinkSync('/proc/self/ns/net')); if (process.argv[2]) setTimeout(() => {}, 60000);`,
  'state.js': `const { SHLVL, _, ...env } = process.env;
    const own = Object.entries(env).filter(([name]) => !/proxy|_OPTS|^WRIT_STEP|^UV_/i.test(name)).sort();
    console.log(own, process.umask(), require('fs').readFileSync('/proc/self/limits', 'utf8'), process.argv.slice(2));`,
  'wait.js': `require('fs').appendFileSync('starts', 'x'); process.on('SIGTERM', () => process.exit(7));
    console.log('ready'); setTimeout(() => {}, 60000);`,
  'get.js': `fetch('http://127.0.0.1:' + process.env.PORT).then((r) => r.text()).then(console.log, () => process.exit(1));`,
  'pass.py': '',
  'mounts.js': `console.log(require('fs').readFileSync('/proc/self/mountinfo', 'utf8'));`,
};
const root = machine.repository({ files: FILES });
const { propose, run, shell, start } = exposedSession(machine, root);

const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });
const commandLines = () =>
  fs.readdirSync('/proc').flatMap((pid) => {
    try {
      return [{ pid: Number(pid), words: fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') }];
    } catch {
      return [];
    }
  });
const keepers = (): { pid: number; isBusy: boolean }[] =>
  commandLines()
    .filter(({ words }) => words[1] === path.join(machine.writHome, 'bin/dist/confine-keeper.cjs'))
    .map(({ pid, words }) => ({ pid, isBusy: fs.existsSync(`${words.at(-2)}/taken`) }));
const allIdle = () => soon(() => expect(keepers().filter(({ isBusy }) => isBusy)).toEqual([]));

test("one command after another has the same keeper and network, which is not the machine's", async () => {
  const first = await run('node network.js');
  await allIdle();
  const before = keepers();
  expect(await run('node network.js')).toMatchObject({ confined: true, stdout: first.stdout });
  await allIdle();
  expect(keepers()).toEqual(before);
  expect(first.stdout.trim()).not.toBe(fs.readlinkSync('/proc/self/ns/net'));
});

test('commands that run at once each have a network of their own', async () => {
  const { actual } = propose('node network.js stay');
  const children = [start(actual), start(actual), start(actual)];
  const networks = await Promise.all(children.map(async ({ stdout }) => String(await once(stdout, 'data'))));
  await Promise.all(children.map((child) => child.kill() && once(child, 'close')));
  expect(new Set(networks).size).toBe(3);
});

test("a port that one project opened stays closed to the next project's command", async () => {
  const database = await listener();
  const other = machine.repository({ files: FILES });
  machine.writ(other, 'confine', 'allow', '--port', String(database.port));
  const command = `PORT=${database.port} node get.js`;
  expect(await exposedSession(machine, other).run(command)).toMatchObject({ confined: true, code: 0 });
  await allIdle();
  expect(await run(command)).toMatchObject({ confined: true, code: 1 });
  expect(database.requests).toBe(1);
});

test("a command has its caller's variables, limits and folder, and not those of the keeper's first caller", async () => {
  const { actual } = propose('node ../state.js');
  fs.symlinkSync('sub', path.join(root, 'link'));
  const around = (command) =>
    `cd link; ulimit -n 321; f() { :; }; export -f f; env a.b=1 'c-d=two
lines' TMOUT=0.001 FUNCNEST=1 keeper=x words=y ${command} '' '*' "it's" <&-`;
  expect(await shell(around(actual))).toEqual(await shell(around('node ../state.js')));
  expect(await shell(`umask 027; ${around(actual)}`)).toEqual(await shell(`umask 027; ${around('node ../state.js')}`));
});

test("a variable's value is in no process's arguments", async () => {
  const session = exposedSession(machine, root, { env: { TOKEN: 'placeholder-4711' } });
  const child = session.start(session.propose('node wait.js').actual);
  await once(child.stdout, 'data');
  expect(commandLines().filter(({ words }) => words.join().includes('placeholder-4711'))).toEqual([]);
  child.kill();
  await once(child, 'close');
});

test('a signal reaches a command that has made a process group of its own', async () => {
  fs.writeFileSync(
    path.join(root, 'group.py'),
    "import os, time\nos.setpgid(0, 0); print('ready', flush=True); time.sleep(60)",
  );
  machine.sh(root, 'git add group.py');
  const child = start(propose('python3 group.py').actual);
  await once(child.stdout, 'data');
  child.kill();
  expect(await once(child, 'close')).toEqual([null, 'SIGTERM']);
});

test('a command ends with its keeper, and does not start again', async () => {
  await allIdle();
  fs.rmSync(path.join(root, 'starts'), { force: true });
  const child = start(propose('node wait.js').actual);
  await once(child.stdout, 'data');
  for (const { pid } of keepers()) process.kill(pid, 'SIGKILL');
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([said, code]).toEqual([expect.stringContaining('broke down'), 1]);
  expect(fs.readFileSync(path.join(root, 'starts'), 'utf8')).toBe('x');
  expect(await run('node network.js')).toMatchObject({ confined: true, code: 0 });
});

test('a network is not used again while a socket of it is held elsewhere', async () => {
  const { actual } = propose('python3 pass.py');
  const address = path.join(root, 'holder');
  // It listens only once the sandbox has started, which would otherwise hide its socket.
  const holder = `import os, socket, sys, time
sys.stdin.readline(); server = socket.socket(socket.AF_UNIX); server.bind('${address}'); server.listen()
held = socket.recv_fds(server.accept()[0], 1, 1); print('held', flush=True); time.sleep(60)`;
  fs.writeFileSync(path.join(machine.home, 'hold.py'), holder);
  fs.writeFileSync(
    path.join(root, 'pass.py'),
    `import os, socket, time
print(os.readlink('/proc/self/ns/net'), flush=True); client, own = socket.socket(socket.AF_UNIX), socket.socket()
while client.connect_ex('holder'): time.sleep(0.05)
socket.send_fds(client, [b'x'], [own.fileno()])`,
  );
  await allIdle();
  const pair = start(`${actual} | tee network.txt | python3 ~/hold.py`);
  try {
    await once(pair.stdout, 'data');
    await allIdle();
    const { stdout } = await run('node network.js');
    expect(stdout).toMatch(/^net:/);
    expect(stdout).not.toBe(fs.readFileSync(path.join(root, 'network.txt'), 'utf8'));
  } finally {
    process.kill(-pair.pid, 'SIGKILL');
  }
});

test.runIf(process.getuid() === 0)("root's device nodes are on read-only mounts", async () => {
  const { stdout } = await run('node mounts.js');
  for (const name of ['null', 'zero', 'tty']) expect(stdout).toMatch(new RegExp(` /dev/${name} ro,`));
});
