import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { clientScripts, hookCommand, offSwitch } from '../../src/hosts/setup/client-scripts';
import { connect } from '../../src/hosts/setup/connect';
import { locations } from '../../src/protocol/locations';
import { HEARTBEAT } from '../../src/protocol/transport';
import { openMachine, put } from '../support/machine';

const machine = openMachine(afterAll);
const home = path.join(machine.home, `Zoë O'Neil "$x" \`y\``);
fs.mkdirSync(home);
const where = { ...locations({ HOME: home }), env: {} };
connect('claude-code', where);

const ADAPTERS = Object.values(HOSTS).map(({ adapter }) => adapter);
const curl = execFileSync('sh', ['-c', 'command -v curl || true'], { encoding: 'utf8' }).trim();

/** Writes the scripts as if these programs had been found. */
function install(programs = {}) {
  for (const [file, script] of clientScripts(where, { runtime: process.execPath, curl, ...programs }, ADAPTERS))
    put(file, script);
}

/** Runs the hook as a host does. The host's own HOME is another, and its settings for curl must not count. */
function hook({ role = 'gate', payload = '{}', host = 'claude-code' } = {}) {
  put(path.join(machine.home, '.curlrc'), 'include\n');
  const env = {
    PATH: '/nowhere',
    HOME: machine.home,
    ALL_PROXY: 'http://proxy.invalid',
    NODE_OPTIONS: '--require ./absent',
  };
  const child = spawn('/bin/sh', ['-c', hookCommand(where, HOSTS[host].adapter, role, 'settings.json')], { env });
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
    const body = await text(request);
    if (request.url === '/status') response.end(JSON.stringify({ version: WRIT_VERSION, pid: process.pid }));
    else answer(response, body, request.url);
  });
  fs.mkdirSync(path.dirname(where.socket), { recursive: true });
  await once(server.listen(socket), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    return once(server.close(), 'close');
  });
}

describe.each([...(curl ? [['curl', curl]] : []), ['Node', '/nowhere']])(
  'the hook client, through %s',
  (_name, program) => {
    beforeAll(() => install({ curl: program }));

    test('passes a large payload on unchanged, and prints the reply without the heartbeats', async () => {
      const payload = `{"text":"${'größe \\n $x `y` %s\r\n'.repeat(100_000)}"}`;
      await serve((response, body, url) => {
        response.write(HEARTBEAT);
        response.end(JSON.stringify([url, body === payload, 'a\\n  * ü 200']));
      });
      expect(await hook({ payload })).toEqual({
        status: 0,
        stdout: '["/hook/claude-code",true,"a\\\\n  * ü 200"]\n',
        stderr: '',
      });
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
