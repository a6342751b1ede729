import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { rehearse } from '../../../src/sandbox/rehearsal/rehearse';
import { put } from '../../support/machine';
import { changesBetween, treeOf } from '../../support/tree';
import { openStage, USERS } from './rehearsal-scene';

describe.runIf(process.platform === 'linux').each(USERS)('a rehearsal as %s', (user) => {
  const { machine, root, check, own, sh, writ } = openStage(user, { dirty: { '.env': 'KEY=placeholder\n' } }, afterAll);

  /** Writ does not follow the project's own scripts, so only the rehearsal tells what this does. It hides every error. */
  function probe(code) {
    put(
      path.join(root, 'probe.js'),
      `const [fs, net, cp] = ['fs', 'net', 'child_process'].map(require);
      const home = require('os').homedir();
      const note = (text) => fs.writeFileSync('seen.txt', text);
      process.on('uncaughtException', () => {});
      ${code}`,
    );
    own();
    const before = treeOf(machine.home);
    const answer = check('node probe.js');
    expect(changesBetween(before, treeOf(machine.home))).toEqual([]);
    return { ...answer, gaps: answer.delta.gaps.join('; '), codes: answer.reasons.map(({ code }) => code) };
  }

  async function listen(address) {
    const heard = [];
    const server = net.createServer((socket) => heard.push(socket.destroy())).listen(address);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    return { heard, port: server.address().port };
  }

  test('reads off the very change that the command makes', () => {
    const steps = [
      'rm -r src && mkdir src && echo new > src/größe.js && chmod +x src/größe.js',
      'ln -s src link && rm notes.md && mkdir notes.md && echo inner > notes.md/a',
    ].join(' && ');
    const { delta } = probe(`cp.execSync(${JSON.stringify(steps)})`);
    const before = treeOf(root);
    sh(`cp -a . ../copy && node probe.js`);
    const real = changesBetween(before, treeOf(root));
    sh('rm -r src link notes.md && cp -a ../copy/src ../copy/notes.md . && rm -rf ../copy');
    expect(delta).toMatchObject({ exact: true, refs: [] });
    expect(delta.files).toEqual(real.map((change) => ({ ...change, path: path.relative(root, change.path) })));
  });

  test('names the refs that move, and a new commit by its tree', () => {
    const { delta } = probe(`cp.execSync('git commit -q --allow-empty -m empty && git branch old HEAD~')`);
    const [head, tree] = sh('git rev-parse HEAD HEAD^{tree}').stdout.split('\n');
    expect(delta).toMatchObject({ exact: true, files: [] });
    expect(delta.refs).toMatchObject([
      { name: 'refs/heads/main', before: head, after: { tree } },
      { name: 'refs/heads/old', before: null, after: head },
    ]);
  });

  test('reaches no port, socket or pipe', async () => {
    const [inWorkspace, pipe] = [path.join(root, 'app.sock'), path.join(root, 'pipe')];
    const [tcp, unix] = [await listen({ host: '127.0.0.1', port: 0 }), await listen(inWorkspace)];
    expect(probe(`net.connect(${tcp.port}, '127.0.0.1').end()`).gaps).toContain('tried the network');
    expect(probe(`net.connect('app.sock').end()`).gaps).toContain('tried the socket');
    sh('mkfifo pipe');
    const reader = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    expect(probe(`fs.writeSync(fs.openSync('pipe', 'r+'), 'hello')`).delta.exact).toBe(false);
    expect(fs.readSync(reader, Buffer.alloc(5))).toBe(0);
    fs.closeSync(reader);
    fs.rmSync(pipe);
    await sleep(50);
    expect([...tcp.heard, ...unix.heard]).toEqual([]);
  });

  test.each(['.ssh/id_ed25519', '.config/gh/hosts.yml', '.writ/marker'])('cannot read ~/%s', (name) => {
    const { delta } = probe(`note(fs.readFileSync(home + '/${name}'))`);
    expect(delta.exact).toBe(false);
    expect(JSON.stringify(delta)).not.toContain(blobId(fs.readFileSync(path.join(machine.home, name))));
  });

  test("is thrown away if it read one of the workspace's secrets", () => {
    const { delta, gaps } = probe(`fs.renameSync('.env', 'plain'); note(fs.readFileSync('plain'))`);
    expect(gaps).toContain('read the secrets in .env');
    expect(delta.files).toEqual([]);
  });

  test('sees only its own processes', () => {
    const { delta } = probe(`note(String(fs.existsSync('/proc/${process.pid}/cwd/package.json')))`);
    expect(delta.files).toMatchObject([{ after: { blob: blobId(Buffer.from('false')) } }]);
  });

  test.each([
    [`fs.writeFileSync(home + '/.writ/marker', 'changed')`, /was kept from .*marker/],
    [`cp.spawn('sleep', ['20'], { stdio: 'ignore' }).unref()`, /left a process running/],
    [`fs.linkSync('src/a.js', 'second.js')`, /has a second name/],
    [`fs.renameSync('src', 'lib')`, /EXDEV/],
    [`note(process.env.STAGE ?? 'none')`, /process\.env, which may differ/],
    [`cp.execSync('no-such-program; true', { stdio: 'inherit' })`, /did not find a program/],
    [`fs.writeFileSync('big', Buffer.alloc(80 << 20))`, /wrote too much/],
    ['process.exit(3)', /failed with status 3/],
  ])('is not exact after %s', (code, why) => expect(probe(code).gaps).toMatch(why));

  test.each([
    [`fs.rmSync('notes.md')`, 'ask', ['loss']],
    [`fs.writeFileSync('notes.md', 'x')`, 'ask', ['loss']],
    [`fs.appendFileSync('notes.md', 'One more line.')`, 'allow', []],
    [`fs.renameSync('notes.md', 'todo.md')`, 'allow', []],
    [`fs.mkdirSync('.git/hooks'); fs.writeFileSync('.git/hooks/pre-commit', 'true')`, 'ask', ['runs-later']],
    [`fs.mkdirSync('.writ'); fs.writeFileSync('.writ/policy.json', '{}')`, 'deny', ['guard-tamper']],
    [`fs.writeFileSync(home + '/report.txt', 'x')`, 'ask', ['unbacked-value', 'outside-workspace']],
  ])('is judged as any change: %s', (code, verdict, codes) => expect(probe(code)).toMatchObject({ verdict, codes }));

  test('does not happen with --no-rehearse', () => {
    put(path.join(root, 'probe.js'), 'require("fs").rmSync("notes.md")');
    const { delta } = JSON.parse(writ('check', '--json', '--no-rehearse', '--', 'node probe.js').stdout);
    expect(delta).toMatchObject({ exact: false, files: [] });
  });
});

test.runIf(process.platform === 'linux')(
  'a command that does not end is stopped, with all that it started',
  async () => {
    const { machine, root, sh } = openStage(USERS[0]);
    const nap = `sleep 60.${process.pid}`;
    const run = { command: `setsid ${nap} & ${nap}`, cwd: root, env: machine.env, limits: { seconds: 1, bytes: 1e6 } };
    const { obstacles } = await rehearse(run, { writable: [root], hidden: [], programs: [] });
    expect(obstacles).toEqual(['did not end within 1 s']);
    expect(sh(`pgrep -xf '${nap}'`).stdout).toBe('');
  },
);
