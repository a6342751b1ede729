import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { excerpt } from '../../model/text';
import { procArguments, SYSTEM_FOLDERS, shielded } from '../root';
import { STRACE_OPTIONS } from './trace';
import { CHANGES, type DiskView, MEMORY } from './view';

export interface RehearsalLimits {
  seconds: number;
  /** Of all that the command writes. */
  bytes: number;
}

export interface RehearsedCommand {
  command: string;
  cwd: string;
  env: Readonly<Record<string, string>>;
  limits: RehearsalLimits;
}

/** How a command ended. Its files can be read below `root`. */
export interface SandboxOutput {
  root: string;
  status: number;
  stdout: Buffer;
  stderr: Buffer;
  trace: string;
  /** The limit that it reached. */
  cutShort?: string;
}

const LONGEST_OUTPUT = 1024 * 1024;
const LONGEST_TRACE = 64 * 1024 * 1024;
const KILLED = 137;

/** Runs its arguments, says its own process id, and keeps the mounts alive until its input ends. */
const SUPERVISOR = `cd ${MEMORY}
{ { "$@" </dev/null 2>&1 >&3 3>&-; echo $? >status; } | head -c ${LONGEST_OUTPUT} >stderr; } 3>&1 |
  head -c ${LONGEST_OUTPUT} >stdout
echo $$; read -r _`;

/** The first process of the command's own. When it ends, the kernel ends all the others. */
const FIRST_PROCESS = `ulimit -c 0 -u 4096 -d ${4 * 1024 * 1024} 2>/dev/null
bash -c 'eval "shift; $1"; exit' bash "$1"; exit`;

/**
 * Runs a command in three sandboxes, one inside the other: memory of a fixed size, the overlays that write to it, and the
 * command's own root. The outer two outlive the command, so that `read` sees what it left while nothing can change that.
 */
export async function runInSandbox<Result>(
  view: DiskView,
  run: RehearsedCommand,
  read: (ended: SandboxOutput) => Result,
): Promise<Result> {
  // The innermost sandbox takes two user namespaces, to forbid further ones.
  const shielding = { devices: [], descriptors: [], namespaces: 4, options: ['--die-with-parent'] };
  const [program = '', ...args] = shielded(['bwrap', ...argumentsFor(view, run)], shielding);
  const child = spawn(program, args, { cwd: '/', env: { PATH: SYSTEM_FOLDERS.join(':') } });
  child.stdin.on('error', () => {});
  const complaint = text(child.stderr);
  const started = Date.now();
  try {
    const [said] = await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
    if (!Buffer.isBuffer(said)) throw new Error(excerpt(await complaint));
    const root = `/proc/${Number(said.toString())}/root`;
    const record = (name: string) => fs.readFileSync(`${root}${MEMORY}/${name}`);
    const [stdout, stderr] = [record('stdout'), record('stderr')];
    if (!fs.existsSync(`${root}${MEMORY}/trace`)) throw new Error(excerpt(stderr.toString()));
    const trace = record('trace').toString('latin1');
    const status = Number(record('status').toString() || KILLED);
    const { seconds } = run.limits;
    const cutShort = [
      status === KILLED && Date.now() - started >= seconds * 1000 && `did not end within ${seconds} s`,
      Math.max(stdout.length, stderr.length) >= LONGEST_OUTPUT && 'printed too much',
      trace.length >= LONGEST_TRACE && 'touched too many files',
      fs.statfsSync(root + CHANGES).bavail === 0 && 'wrote too much',
    ].find((limit) => limit !== false);
    return read({ root, status, stdout, stderr, trace, cutShort });
  } finally {
    child.stdin.end();
  }
}

function argumentsFor(view: DiskView, { command, cwd, env, limits }: RehearsedCommand): string[] {
  const words = (line: string) => line.split(' ');
  const wholeDisk = words('--unshare-user --die-with-parent --dev-bind / /');
  return [
    ...wholeDisk,
    ...words(
      `--size ${LONGEST_TRACE + 3 * LONGEST_OUTPUT} --tmpfs ${MEMORY} --size ${limits.bytes} --tmpfs ${CHANGES}`,
    ),
    ...view.folders,

    ...['--', 'bwrap', ...wholeDisk, '--unshare-net', ...view.overlays],
    ...['--', 'sh', '-c', SUPERVISOR, 'sh'],
    ...words(`timeout -s KILL ${limits.seconds} strace -o trace`),
    ...STRACE_OPTIONS,

    ...words('bwrap --unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --disable-userns'),
    ...words('--cap-drop ALL --as-pid-1 --die-with-parent --new-session --clearenv'),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    ...view.root,
    ...procArguments(),
    ...words('--dev /dev --remount-ro /dev --remount-ro /'),
    ...['--chdir', cwd, '--', '/bin/bash', '-c', FIRST_PROCESS, 'bash', command],
  ];
}
