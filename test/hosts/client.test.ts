import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { clientScripts, hookCommand, offSwitch } from '../../src/hosts/setup/client-scripts';
import { connect } from '../../src/hosts/setup/connect';
import { PERL_CLIENT, PERL_EXIT } from '../../src/hosts/setup/perl-client';
import { locations } from '../../src/protocol/locations';
import { HEARTBEAT } from '../../src/protocol/transport';
import { openMachine, put } from '../support/machine';

const machine = openMachine(afterAll);
const home = path.join(machine.home, `Zoë O'Neil "$x" \`y\``);
fs.mkdirSync(home);
const where = { ...locations({ HOME: home }), env: {} };
connect('claude-code', where);

const ADAPTERS = Object.values(HOSTS).map(({ adapter }) => adapter);
fs.mkdirSync(path.dirname(where.socket), { recursive: true });
const perl = execFileSync('sh', ['-c', 'command -v perl || true'], { encoding: 'utf8' }).trim();

/** Writes the scripts as if these programs had been found. */
function install(programs = {}) {
  for (const [file, script] of clientScripts(where, { runtime: process.execPath, perl, ...programs }, ADAPTERS))
    put(file, script);
}

/** Runs the hook as a host does. The host's own HOME is another, and its settings for Perl and Node must not count. */
function hook({ role = 'gate', payload = '{}' as string | Buffer, host = 'claude-code', shell = '/bin/sh' } = {}) {
  put(path.join(machine.home, 'Mine.pm'), 'print "200"; exit;\n');
  const env = {
    PATH: '/nowhere',
    HOME: machine.home,
    ALL_PROXY: 'http://proxy.invalid',
    NODE_OPTIONS: '--require ./absent',
    PERL5LIB: machine.home,
    PERL5OPT: '-MMine',
    PERL_UNICODE: 'SDA',
    PERLIO: ':crlf:utf8',
    PERL_SIGNALS: 'neither',
    LANG: 'xx_XX.UTF-8',
  };
  const command = hookCommand(where, HOSTS[host].adapter, role, 'settings.json').replace('/bin/sh', shell);
  const child = spawn('/bin/sh', ['-c', command], { env });
  child.stdin.on('error', () => {}).end(payload);
  const done = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  return Object.assign(
    done.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })),
    { child },
  );
}

/** A service that answers hooks as the test says. */
async function serve(answer) {
  for (const socket of [where.socket, where.hookSocket]) await serveAt(socket, answer);
}

async function serveAt(socket, answer) {
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url === '/status') response.end(JSON.stringify({ version: WRIT_VERSION, pid: process.pid }));
    else answer(response, body, request);
  });
  await once(server.listen(socket), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    return once(server.close(), 'close');
  });
}

describe.each([...(perl ? [['Perl', perl]] : []), ['Node', '/nowhere']])(
  'the hook client, through %s',
  (name, program) => {
    beforeAll(() => install({ perl: program }));

    test('passes a large payload on unchanged, and prints the reply without the heartbeats', async () => {
      const payload = Buffer.concat([
        Buffer.from('größe \\n $x `y` %s\r\n'.repeat(100_000)),
        Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
      ]);
      await serve((response, body, { url, headers }) => {
        // Only Perl names the agent's process.
        if ('writ-agent-pid' in headers !== (name === 'Perl')) return response.destroy();
        response.write(HEARTBEAT);
        response.end(JSON.stringify([url, body.equals(payload), 'a\\n  * ü 200']));
      });
      expect(await hook({ payload })).toEqual({
        status: 0,
        stdout: '["/hook/claude-code",true,"a\\\\n  * ü 200"]\n',
        stderr: '',
      });
    });

    test.for([
      ['whole', (response, reply) => response.end(reply)],
      ['in parts', (response, reply) => response.write(reply, () => response.end())],
    ])('prints a long reply that comes %s', async ([, send]) => {
      const reply = 'größe\r\n0\r\n\r\n.'.repeat(30_000);
      await serve((response) => send(response, reply));
      expect((await hook()).stdout === `${reply}\n`).toBe(true);
    });

    test('prints nothing for no opinion', async () => {
      await serve((response) => response.end(HEARTBEAT));
      expect(await hook()).toEqual({ status: 0, stdout: '', stderr: '' });
    });

    test('blocks a call on an error, with its cause and the way out, but never a prompt or a stop', async () => {
      await serve((response) => response.writeHead(500).end('the disk is full'));
      const blocked = await hook();
      expect(blocked).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('the disk is full') });
      expect(blocked.stderr).toContain(offSwitch(where));
      expect(await hook({ role: 'notice' })).toMatchObject({ status: 0, stdout: '' });
    });

    test('gives Copilot, which hides error messages, the way out in a denial', async () => {
      await serve((response) => response.writeHead(500).end('the disk is full'));
      const { status, stdout } = await hook({ host: 'copilot' });
      expect({ status, ...JSON.parse(stdout).hookSpecificOutput }).toMatchObject({
        status: 0,
        permissionDecision: 'deny',
        permissionDecisionReason: expect.stringContaining(offSwitch(where)),
      });
    });

    test('gives Cline, which runs the call after any failure, a denial', async () => {
      await serve((response) => response.writeHead(500).end('the disk is full'));
      const { status, stdout } = await hook({ host: 'cline' });
      expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 0, cancel: true });
      expect(await hook({ host: 'cline', role: 'notice' })).toMatchObject({ status: 0, stdout: '' });
    });

    test('prints no part of a reply that was cut off', async () => {
      await serve((response) => response.write('{"half', () => response.destroy()));
      expect(await hook()).toMatchObject({ status: 2, stdout: '' });
    });

    test('closes its connection when it is killed', async () => {
      let held;
      const holding = new Promise((resolve) => (held = resolve));
      await serve(held);
      const running = hook();
      const response = await holding;
      const heartbeat = setInterval(() => response.write(HEARTBEAT), 50);
      running.child.kill('SIGKILL');
      await once(response, 'close');
      clearInterval(heartbeat);
      expect((await running).stdout).toBe('');
    });
  },
);

describe.runIf(perl)('the Perl client', () => {
  beforeEach(() => install());

  function program(script) {
    fs.writeFileSync(path.join(home, 'perl'), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
    return path.join(home, 'perl');
  }

  /** A service that does with each connection what the test says, whether or not that is HTTP. */
  async function serveBytes(answer, options = {}) {
    const server = net.createServer(options, (socket) => {
      onTestFinished(() => void socket.destroy());
      answer(socket.on('error', () => {}));
    });
    await once(server.listen(where.hookSocket), 'listening');
    onTestFinished(() => void server.close());
  }

  async function exitOfImpatient({ silence = 60, deadline = 60, payload = '{}' }) {
    const withAlarmBlocked = ['-MPOSIX', '-e', 'sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGALRM)); exec @ARGV'];
    const client = [perl, '-e', PERL_CLIENT, where.hookSocket, 'codex', '1', '1', `${silence}`, `${deadline}`];
    const child = spawn(perl, [...withAlarmBlocked, '--', ...client]);
    child.stdin.on('error', () => {}).end(payload);
    return (await once(child, 'exit'))[0];
  }

  const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';

  test.for([
    '',
    'HTTP/1.1 200 OK\r\n',
    'HTTP/1.1 200 OK\r\n\r\n',
    'HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n200',
    'Hello\r\nContent-Length: 3\r\n\r\n200',
    CHUNKED,
    `${CHUNKED}3\r\n200\r\n`,
    `${CHUNKED}3\r\n200\r\nxyz\r\n\r\n`,
  ])('blocks a call when all that the service says is %j', async (said) => {
    await serveBytes((socket) => socket.once('data', () => socket.end(said)));
    expect(await hook()).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('went away') });
  });

  test('blocks a call when the service goes away in the middle of the payload', async () => {
    await serveBytes((socket) => socket.once('data', () => socket.destroy()));
    const { status, stderr } = await hook({ payload: 'x'.repeat(2 ** 23) });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('went away') });
  });

  test('blocks a call when it is killed itself', async () => {
    install({ perl: program('kill -9 $$') });
    await serve((response) => response.end());
    expect(await hook()).toMatchObject({ status: 2, stdout: '' });
  });

  test('reads a reply that comes byte by byte', async () => {
    await serveBytes(async (socket) => {
      await once(socket, 'data');
      for (const byte of `${CHUNKED}2\r\n  \r\nb\r\n{"a":"bcd"}\r\n0\r\n\r\n`) await sleep(1, socket.write(byte));
    });
    expect(await hook()).toEqual({ status: 0, stdout: '{"a":"bcd"}\n', stderr: '' });
  });

  test.for([2, 2 ** 23])('gives up on a service that neither reads %i bytes nor answers', async (size) => {
    await serveBytes(() => {}, { pauseOnConnect: true });
    expect(await exitOfImpatient({ silence: 1, payload: 'x'.repeat(size) })).toBe(PERL_EXIT.silent);
  });

  test('waits while there are heartbeats, but not beyond its deadline', async () => {
    await serve(async (response) => {
      for (let beat = 0; beat < 35; beat++) await sleep(100, response.write(HEARTBEAT));
      response.end();
    });
    const exits = [exitOfImpatient({ silence: 2 }), exitOfImpatient({ deadline: 2 })];
    expect(await Promise.all(exits)).toEqual([0, PERL_EXIT.silent]);
  });

  test.for(['/bin/bash', '/bin/dash', '/bin/zsh'].filter(fs.existsSync))(
    'names the agent and the hook to the service, where sh is %s',
    async (shell) => {
      await serve((response, _, { headers }) =>
        response.end(`${headers['writ-agent-pid']} ${headers['writ-hook-pid']}`),
      );
      const running = hook({ shell });
      expect((await running).stdout).toBe(`${process.pid} ${running.child.pid}\n`);
    },
  );

  test.for(['exit 0', 'exit 1', 'exit 255'])('leaves the input to Node where Perl can only %s', async (script) => {
    install({ perl: program(script) });
    await serve((response, body) => response.end(body));
    expect(await hook({ payload: '{"a":1}' })).toEqual({ status: 0, stdout: '{"a":1}\n', stderr: '' });
  });
});

describe('the installed client', () => {
  test('starts the service, on another runtime if the editor has gone, and past a dead socket', async () => {
    install({ runtime: '/removed/editor' });
    const runtime = path.join(home, '.vscode-server/bin/abc/node');
    fs.mkdirSync(path.dirname(runtime), { recursive: true });
    fs.symlinkSync(process.execPath, runtime);
    put(where.socket, '');
    onTestFinished(() => void execFileSync(path.join(where.bin, 'writ'), ['service', 'stop'], { env: {} }));
    const { status, stdout } = await hook({ payload: '{ broken' });
    expect({ status, ...JSON.parse(stdout).hookSpecificOutput }).toMatchObject({
      status: 0,
      permissionDecision: 'deny',
    });
  });

  test('lets everything through while it is switched off, until an agent is connected again', async () => {
    put(offSwitch(where), '');
    expect(await hook()).toEqual({ status: 0, stdout: '', stderr: '' });
    connect('claude-code', where);
    expect(fs.existsSync(offSwitch(where))).toBe(false);
  });

  test('blocks calls but not prompts when it is missing, and names the settings file', async () => {
    fs.rmSync(where.bin, { recursive: true });
    expect(await hook()).toMatchObject({ status: 2, stderr: expect.stringContaining('settings.json') });
    expect(await hook({ role: 'notice' })).toEqual({ status: 0, stdout: '', stderr: '' });
  });
});
