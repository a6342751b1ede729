import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locations } from '../protocol/locations';
import { serviceInfo } from '../protocol/service-control';

/** A holder that has not begun to listen by then is some other process that got a dead service's id. */
const START_MS = 10_000;

/**
 * Makes this process the only service. Returns how to let go, or nothing if another one is.
 * Locks are numbered and a dead holder's is never reused, so of several that find one dead only one can link the next.
 */
export async function acquireLock(where: Locations): Promise<(() => void) | undefined> {
  const lockFile = (number: number) => path.join(where.run, `lock.${number}`);
  const numbers = () =>
    fs
      .readdirSync(where.run)
      .flatMap((name) => /^lock\.(\d+)$/.exec(name)?.[1] ?? [])
      .map(Number);
  for (;;) {
    const newest = Math.max(0, ...numbers());
    if (await serviceInfo(where)) return undefined;
    if (isStarting(lockFile(newest))) await sleep(25);
    else if (claim(lockFile(newest + 1)) && Math.max(...numbers()) === newest + 1) {
      for (const old of numbers().filter((number) => number <= newest)) fs.rmSync(lockFile(old), { force: true });
      return () => fs.writeFileSync(lockFile(newest + 1), '');
    }
  }
}

function isStarting(lock: string): boolean {
  try {
    const pid = Number(fs.readFileSync(lock, 'utf8'));
    return pid > 0 && Date.now() - fs.statSync(lock).mtimeMs < START_MS && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function claim(lock: string): boolean {
  const draft = `${lock}.${process.pid}`;
  fs.writeFileSync(draft, String(process.pid));
  try {
    fs.linkSync(draft, lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  } finally {
    fs.rmSync(draft);
  }
}
