import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { SteadyExport } from '../audit/steady';
import { LedgerStore } from '../ledger/store';
import type { Locations } from '../protocol/locations';
import { Sandbox } from '../sandbox/confine/sandbox';
import { acquireLock } from './lock';
import { assemble } from './parts';
import { serve } from './server';

const IDLE_MS = 30 * 60_000;
const PRUNE_EVERY_MS = 60 * 60_000;

/** Runs the one service of this user, until it is stopped or has been idle. Returns at once if another is running. */
export async function runService(where: Locations): Promise<void> {
  for (const folder of [where.writHome, where.run]) makePrivate(folder);
  const unlock = await acquireLock(where);
  if (!unlock) return;

  const store = new LedgerStore(where.ledger, fs.existsSync(where.secret));
  const parts = assemble(where, store, { rehearses: 'when-it-matters', sandbox: new Sandbox(where) });
  const secret = randomBytes(32).toString('hex');
  fs.writeFileSync(where.secret, secret, { mode: 0o600 });

  fs.writeFileSync(where.pid, String(process.pid));

  let lastRequestAt = Date.now();
  const answer = serve(parts, secret, letGo);
  const servers: http.Server[] = [];
  // The last one tells others that the service is there.
  for (const socket of [where.hookSocket, where.socket]) {
    const server = http.createServer({ requestTimeout: 0 }, answer).on('request', () => {
      lastRequestAt = Date.now();
    });
    if (process.platform !== 'win32') {
      makePrivate(path.dirname(socket));
      fs.rmSync(socket, { force: true });
    }
    servers.push(server);
    await once(server.listen(socket), 'listening');
  }

  function letGo(): void {
    for (const server of servers) server.close();
    store.close();
    if (fs.existsSync(where.run)) unlock?.();
  }
  function exit(): void {
    letGo();
    process.exit();
  }
  process.once('SIGTERM', exit).once('SIGINT', exit);
  process.on('unhandledRejection', console.error);

  const { ino } = fs.statSync(where.secret);
  setInterval(() => {
    // Its state was deleted. The socket's name may be a newer service's by now, so it is not touched.
    if (fs.statSync(where.secret, { throwIfNoEntry: false })?.ino !== ino) process.kill(process.pid, 'SIGKILL');
    parts.status.publish();
    steadyExport.keepUpWith(store.seq);
    // A person may come back to a host's prompt after hours, and save a file before they answer.
    const isNeeded = parts.windows.all.size > 0 || parts.snapshots.openCalls().some((call) => !call.inBackground);
    if (!isNeeded && Date.now() - lastRequestAt > IDLE_MS) exit();
  }, 2000);
  const steadyExport = new SteadyExport(() => parts.policies.everywhere().collectors);
  const prune = () =>
    parts.activity
      .catchUp()
      .then(() => parts.activity.prune())
      .catch(console.error);
  setTimeout(prune, 10_000);
  setInterval(prune, PRUNE_EVERY_MS);
}

function makePrivate(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (process.getuid && fs.statSync(folder).uid !== process.getuid())
    throw new Error(`${folder} belongs to another user`);
  fs.chmodSync(folder, 0o700);
}
