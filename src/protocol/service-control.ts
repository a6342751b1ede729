import { type ChildProcess, execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { windowsPowerShell } from '../model/programs';
import { messageOf } from '../model/text';
import type { Locations } from './locations';
import { post, SilenceError } from './transport';

const START_LIMIT_MS = 15_000;
/** By default V8 lets garbage grow to several times what the service holds. */
const SMALL_HEAP = ['--max-semi-space-size=2', '--heap-growing-percent=30'];

const ServiceInfo = z.object({ version: z.string(), pid: z.number() });

/** Nothing where no service listens. One that listens and stays silent is an error. */
export async function serviceInfo({ socket }: Locations): Promise<z.infer<typeof ServiceInfo> | undefined> {
  try {
    return ServiceInfo.parse(await json(await post({ socket, route: '/status', silenceMs: 10_000 })));
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(code)) return undefined;
    throw error;
  }
}

/** Starts the newest build's service unless one as new is running. An older one hands over first. */
export async function ensureService(where: Locations): Promise<void> {
  const running = await serviceInfo(where);
  const { version, program } = newestBuild(where);
  if (running && !isNewer(version, running.version)) return;
  if (running) await stopService(where);

  checkWritable(where.run);
  const isStarted = process.platform === 'win32' && (await launchThroughPowerShell(where, program));
  const service = isStarted ? undefined : launchService(where, program);
  // A failed launch shows in exitCode. Exit 0 means that another service won the race to start.
  for (const end = Date.now() + START_LIMIT_MS; Date.now() < end && !service?.exitCode; await sleep(20))
    if (await serviceInfo(where)) return;
  throw new Error(`the service did not start; see ${where.serviceLog}`);
}

const serviceEnvironment = ({ home, writHome }: Locations) => ({
  ...process.env,
  ...(process.platform === 'win32' ? { USERPROFILE: home } : { HOME: home }),
  WRIT_HOME: writHome,
  ELECTRON_RUN_AS_NODE: '1',
  // Otherwise glibc keeps for each of V8's threads the most that it ever needed.
  MALLOC_ARENA_MAX: '1',
});

export function launchService(where: Locations, program: string): ChildProcess {
  const log = fs.openSync(where.serviceLog, 'a', 0o600);
  const service = spawn(process.execPath, [...SMALL_HEAP, program, 'service', 'run'], {
    cwd: where.writHome,
    env: serviceEnvironment(where),
    stdio: ['ignore', log, log],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(log);
  service.on('error', () => {}).unref();
  return service;
}

/**
 * On Windows, all that Node starts inherits the pipes of a PowerShell further up, and the host would wait for them until
 * the service ends (microsoft/playwright issue 41530). `Start-Process` passes on no handles. False where it is barred.
 */
function launchThroughPowerShell(where: Locations, program: string): Promise<boolean> {
  const env = {
    ...serviceEnvironment(where),
    WRIT_RUNTIME: process.execPath,
    WRIT_ARGUMENTS: `"${program}" service launch`,
  };
  const script = '(Start-Process $env:WRIT_RUNTIME $env:WRIT_ARGUMENTS -WindowStyle Hidden -PassThru).Id';
  const options = { cwd: where.writHome, env, timeout: START_LIMIT_MS, windowsHide: true };
  return new Promise((resolve) => {
    const args = ['-NoProfile', '-NonInteractive', '-Command', script];
    execFile(windowsPowerShell(), args, options, (_error, id) => resolve(Number(id) > 0)).stdin?.end();
  });
}

/** The hooks may have been installed by a newer Writ than this one, and must be judged by that. */
function newestBuild({ bin }: Locations): { version: string; program: string } {
  const [stamp, program] = [path.join(bin, 'version'), path.join(bin, 'dist', 'writ.cjs')];
  const version = fs.existsSync(stamp) && fs.existsSync(program) ? fs.readFileSync(stamp, 'utf8') : '';
  return isNewer(version, WRIT_VERSION)
    ? { version, program }
    : { version: WRIT_VERSION, program: path.join(DIST_FOLDER, 'writ.cjs') };
}

function isNewer(version: string, other: string): boolean {
  return version.localeCompare(other, 'en', { numeric: true }) > 0;
}

/** On a disk that takes no writes, a service could not even log why it failed. */
function checkWritable(folder: string): void {
  const probe = path.join(folder, `probe.${process.pid}`);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(probe, '\n');
  } catch (error) {
    throw new Error(diskFaultOf(error) ?? messageOf(error));
  } finally {
    if (fs.existsSync(probe)) fs.rmSync(probe);
  }
}

/** Returns whether a service was running. One that hangs is killed, which loses nothing that it had answered. */
export async function stopService(where: Locations): Promise<boolean> {
  try {
    if (!(await serviceInfo(where))) return false;
    // The service answers only once it has let go of the ledger and the socket.
    (await post({ socket: where.socket, route: '/stop', silenceMs: 10_000 })).resume();
  } catch (error) {
    if (!(error instanceof SilenceError)) throw error;
    process.kill(
      z
        .int()
        .check(z.minimum(2))
        .parse(Number(fs.readFileSync(where.pid, 'utf8'))),
      'SIGKILL',
    );
  }
  return true;
}

const FULL = "the disk that holds Writ's records is full, and the user must free some space";

const FAULTS = new Map([
  ['ENOSPC', FULL],
  ['EDQUOT', FULL],
  ['EROFS', "the disk that holds Writ's records is read-only, and the user must make it writable"],
]);

/** The cause and its remedy, if the error is one that only the user can mend. */
export function diskFaultOf(error: unknown): string | undefined {
  return FAULTS.get((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
