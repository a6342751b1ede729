import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { findProgram, installCodeServer } from './install';
import { until } from './until';

// The server and the browser share a network namespace that has only loopback, so the port is always free.
const ADDRESS = '127.0.0.1:8080';
const SERVER_FLAGS = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
const isRoot = process.getuid?.() === 0;

/** VS Code as code-server, shown in headless Chromium. */
export async function startCodeServer({ profile, flags, env, extensions, viewport }) {
  const { node, entry } = installCodeServer();
  const options = { env: { ...env, PATH: `${path.dirname(node)}:${env.PATH}`, EXTENSIONS_GALLERY: '{}' } };
  const cli = (...args) => promisify(execFile)(node, [entry, ...flags, ...args], options);
  if (extensions.length) await cli(...extensions.flatMap((file) => ['--install-extension', file]));

  const logFile = path.join(profile, 'server.log');
  const log = fs.openSync(logFile, 'w');
  const isolate = [...(isRoot ? [] : ['--map-root-user']), '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const serve = [node, entry, ...flags, ...SERVER_FLAGS, '--auth', 'none', '--bind-addr', ADDRESS];
  const server = spawn('unshare', [...isolate, ...serve], { ...options, detached: true, stdio: ['ignore', log, log] });
  const stopServer = () => server.exitCode === null && !server.signalCode && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', stopServer);
  await until('code-server', () => {
    const output = fs.readFileSync(logFile, 'utf8');
    if (server.exitCode !== null) throw new Error(`code-server ended:\n${output}`);
    return output.includes('HTTP server listening');
  });

  const browserScript = path.join(profile, 'browser.sh');
  const enter = `nsenter --target ${server.pid} --net ${isRoot ? '' : '--user --preserve-credentials'}`;
  const program = findProgram('chromium', 'google-chrome', 'chromium-browser');
  fs.writeFileSync(browserScript, `#!/bin/sh\nexec ${enter} '${program}' "$@"\n`, { mode: 0o755 });
  const browser = await chromium.launch({ executablePath: browserScript, env, args: ['--disable-gpu'] });
  const context = await browser.newContext({ viewport });

  return {
    cli,
    async openWindow(target) {
      const page = await context.newPage();
      const query = new URLSearchParams({ [target.endsWith('.code-workspace') ? 'workspace' : 'folder']: target });
      await page.goto(`http://${ADDRESS}/?${query}`, { timeout: 120_000 });
      return page;
    },
    async close() {
      await browser.close();
      process.off('exit', stopServer);
      stopServer();
    },
  };
}
