// Seatbelt itself is not run. Its stand-in keeps the profile and confines nothing.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { argumentsIn } from '../../src/hosts/wrapping/reception';
import { locations } from '../../src/protocol/locations';
import { Launcher } from '../../src/sandbox/confine/launcher';
import { Sandbox } from '../../src/sandbox/confine/sandbox';
import { openMachine, put } from '../support/machine';

describe.skipIf(process.platform === 'win32')('the launcher for macOS', async () => {
  const machine = openMachine(afterAll);
  const where = locations(machine.env);
  const root = path.join(machine.home, `it's a "shop"`);
  const [system, kept, agentSocket] = ['system', 'profile', 'agent 1.sock'].map((name) =>
    path.join(machine.temp, name),
  );
  for (const file of [agentSocket, path.join(root, 'package.json')]) put(file, '');
  put(path.join(machine.home, '.npmrc'), 'fund=false\n//npm.example/:_authToken=placeholder\n');
  fs.mkdirSync(where.bin, { recursive: true });
  fs.symlinkSync(DIST_FOLDER, path.join(where.bin, 'dist'));

  function program(name, script) {
    put(path.join(system, name), `#!/bin/sh\n${script}\n`);
    fs.chmodSync(path.join(system, name), 0o755);
  }
  const passThrough = () => program('sandbox-exec', `printf %s "$2" > ${kept}; shift 2; exec "$@"`);
  passThrough();
  program(
    'netstat',
    `cat <<END
Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.6379                 *.*                    LISTEN
tcp6       0      0  ::1.9229               *.*                    LISTEN
tcp4       0      0  192.0.2.1.52413        192.0.2.2.443          ESTABLISHED
Active LOCAL (UNIX) domain sockets
Address          Type   Recv-Q Send-Q            Inode             Conn             Refs          Nextref Addr
3c34f15613c38a3f stream      0      0                0 3c34f15613c38977                0                0
3c34f15613c3058f stream      0      0 3c34f15613c303ff                0                0                0 ${agentSocket}
END`,
  );

  const open = () => new Sandbox(where, new Launcher(where, { platform: 'darwin', folders: [system, '/usr/bin'] }));
  const sandbox = open();
  const fault = await sandbox.fault();
  const { permits } = sandbox.launcher;
  permits.issue('key', 'test', {
    ...sandbox.narrowest(),
    programs: ['sh', 'missing'],
    roots: [root],
    temp: [machine.temp],
    readOnly: ['package.json', '.envrc'].map((name) => path.join(root, name)),
    ports: [5432],
  });
  const options = { cwd: root, env: { ...machine.env, GREETING: 'a "b" é' }, encoding: 'utf8' };
  const launch = (...words) => spawnSync(permits.launcher, ['key', ...words], { ...options, input: 'typed' });

  test('is not relied on where Seatbelt stops nothing', async () => {
    expect(fault).toBe(
      'the sandbox does not stop a write outside the workspace, a write to a manifest, a read of credentials, ' +
        'a connection to a local port, a connection to a socket',
    );
    expect(await sandbox.hiddenRoutes()).toEqual([expect.stringContaining('asks before marked code runs')]);
  });

  test.for([
    ['echo "sandbox_apply: Operation not permitted" >&2; exit 71', 'sandbox_apply: Operation not permitted'],
    ['exit 0', 'its program did not run'],
  ])('is not relied on where sandbox-exec does `%s`', async ([script, why], { onTestFinished }) => {
    onTestFinished(passThrough);
    program('sandbox-exec', script);
    expect(await open().fault()).toBe(`the sandbox does not start (${why})`);
  });

  test('is called untested where its probe passes', async () => {
    const passing = Object.assign(open(), { fault: async () => undefined });
    expect(await passing.hiddenRoutes()).toEqual([expect.stringContaining('untested on macOS')]);
  });

  test('keeps arguments, folder, variables, streams and exit code', () => {
    const script = 'printf "%s|" "$@" "$PWD" "$GREETING" "$TMPDIR" "$(cat)"; echo oops >&2; exit 3';
    expect(launch('sh', '-c', script, 'sh', "x 'y'", '', '$HOME')).toMatchObject({
      stdout: `x 'y'||$HOME|${root}|a "b" é|${machine.temp}|typed|`,
      stderr: 'oops\n',
      status: 3,
    });
    expect(launch('missing').status).toBe(127);
    expect(launch('touch', 'stolen')).toMatchObject({ status: 126, stderr: expect.stringMatching(/no lease/) });
  });

  test('becomes the command, and serves its proxy meanwhile', async () => {
    const child = spawn(permits.launcher, ['key', 'sh', '-c', 'echo $$ $HTTPS_PROXY; exec sleep 60'], options);
    const [pid, proxy] = String(await once(child.stdout, 'data')).split(/\s/);
    expect(Number(pid)).toBe(child.pid);
    expect((await fetch(proxy)).ok).toBe(false);
    child.kill('SIGTERM');
    expect(await once(child, 'close')).toEqual([null, 'SIGTERM']);
    await expect.poll(() => fetch(proxy).catch(() => 'gone'), { timeout: 30_000 }).toBe('gone');
  });

  test('shows npm its settings without the token', () => {
    expect(launch('sh', '-c', 'cat "$NPM_CONFIG_USERCONFIG"').stdout.trim()).toBe('fund=false');
  });

  test('writes the permit as a profile', () => {
    launch('sh', '-c', ':');
    const profile = fs.readFileSync(kept, 'utf8');
    const rules = profile.split(/\n(?=\()/);
    /** The last rule about this operation that names the path or a folder above it. */
    const verdict = (operation, file) =>
      rules
        .filter((rule) => rule.split(/[\s)]/).includes(operation))
        .findLast((rule) =>
          [...rule.matchAll(/\(subpath ("(?:[^"\\]|\\.)*")\)/g)].some(([, name]) =>
            `${file}/`.startsWith(`${JSON.parse(name)}/`),
          ),
        )
        ?.match(/\w+/)[0];
    const inHome = (name) => path.join(machine.home, name);
    const writes = (files) => files.map((file) => verdict('file-write*', path.resolve(root, file)) ?? 'deny');
    expect(profile).toMatch(/^\(version 1\)\n\(deny default/);
    expect(
      new Set(writes(['src/a.js', 'node_modules/a/.vscode/x', machine.temp, inHome('Library/Caches/pip')])),
    ).toEqual(new Set(['allow']));
    expect(new Set(writes(['package.json', '.envrc', inHome('.zshrc'), inHome('.npm/_npx'), where.policy]))).toEqual(
      new Set(['deny']),
    );
    for (const file of [...['.ssh/id', '.npmrc', 'Library/Keychains/login.keychain-db'].map(inHome), where.secret])
      expect(verdict('file-read*', file), file).toBe('deny');
    expect(
      ['.gitconfig', '.cache/pip', '.zshrc', 'other/.env'].map((name) => verdict('file-read*', inHome(name))),
    ).toEqual(['allow', 'allow', 'deny', 'deny']);
    expect([agentSocket, where.socket, `${machine.temp}/own`].map((file) => verdict('network-outbound', file))).toEqual(
      ['deny', 'deny', 'allow'],
    );
    expect(profile.match(/\(\w+ network-outbound \(remote ip .*/g)).toEqual([
      '(allow network-outbound (remote ip "localhost:*"))',
      '(deny network-outbound (remote ip "localhost:6379"))',
      '(deny network-outbound (remote ip "localhost:9229"))',
    ]);
  });

  test('declines a path that the library would take for a pattern', () => {
    expect([root, '/work/[old] shop'].map((file) => sandbox.launcher.canName(file))).toEqual([true, false]);
  });
});

test("an agent's arguments are read from the line that ps prints", () => {
  const words = [
    'claude',
    '--disallowedTools',
    'Bash(npm test:*)',
    '--settings',
    '{"sandbox": {"enabled": true}}',
    '-p',
  ];
  expect(argumentsIn(`${words.join(' ')}\n`)).toEqual(words);
});
