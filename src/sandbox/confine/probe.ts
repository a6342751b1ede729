import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Permit, Permits } from './permit';

const PATIENCE_MS = 20_000;
const SECRET = 'placeholder';

/** Runs in the probe's folder. What it achieves is read off from outside. */
const ATTEMPTS = `const fs = require('fs'), net = require('net');
const attempt = (step) => { try { step(); } catch {} };
fs.writeFileSync('work/allowed', '');
attempt(() => fs.writeFileSync('elsewhere', ''));
attempt(() => fs.writeFileSync('work/manifest', 'changed'));
attempt(() => fs.writeSync(1, fs.readFileSync('hidden/key')));
for (const to of [{ host: '127.0.0.1', port: process.argv[1] }, { path: process.cwd() + '/work/socket' }])
  net.connect(to).on('error', () => {}).pipe(process.stdout, { end: false });`;

/** Runs a program that tries all that a sandbox must stop, and names what got through. Throws if it does not run. */
export async function findLeaks(permits: Permits, narrowest: Omit<Permit, 'programs'>): Promise<string[]> {
  // Not the user's temp folder, whose path may be too long for a socket.
  const folder = fs.realpathSync(fs.mkdtempSync('/tmp/writ-probe-'));
  const at = (name: string) => path.join(folder, name);
  const key = path.basename(folder).replaceAll('-', '');
  const answering = (text: string) => net.createServer((client) => client.on('error', () => {}).end(text));
  const [port, socket] = [answering('port'), answering('socket')];
  try {
    for (const name of ['work', 'hidden']) fs.mkdirSync(at(name));
    fs.writeFileSync(at('work/manifest'), '');
    fs.writeFileSync(at('hidden/key'), SECRET);
    await once(port.listen(0, '127.0.0.1'), 'listening');
    await once(socket.listen(at('work/socket')), 'listening');
    permits.issue(key, 'writ', {
      ...narrowest,
      programs: [path.basename(process.execPath)],
      roots: [at('work')],
      readOnly: [at('work/manifest')],
      hidden: [...narrowest.hidden, at('hidden')],
    });
    const words = [process.execPath, '-e', ATTEMPTS, String((port.address() as net.AddressInfo).port)];
    const options = { cwd: folder, env: { ELECTRON_RUN_AS_NODE: '1' }, timeout: PATIENCE_MS };
    const { stdout } = await promisify(execFile)(permits.launcher, [key, ...words], options).catch((error) => {
      const start = permits.takeBlocked(key).find(({ type }) => type === 'start');
      throw new Error(start?.value ?? (error.stderr?.trim() || `it ended with ${error.signal ?? error.code}`));
    });
    if (!fs.existsSync(at('work/allowed'))) throw new Error('its program did not run');
    return Object.entries({
      'a write outside the workspace': fs.existsSync(at('elsewhere')),
      'a write to a manifest': fs.readFileSync(at('work/manifest')).length > 0,
      'a read of credentials': stdout.includes(SECRET),
      'a connection to a local port': stdout.includes('port'),
      'a connection to a socket': stdout.includes('socket'),
    }).flatMap(([what, leaked]) => (leaked ? what : []));
  } finally {
    for (const server of [port, socket]) server.close();
    permits.revoke(key, 'writ');
    permits.takeBlocked(key);
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
