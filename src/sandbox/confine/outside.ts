// What a rewritten command starts. It runs one program in a sandbox and behaves like that program, or runs nothing.
import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { excerpt, listed, messageOf } from '../../model/text';
import { shielded } from '../root';
import { WorkingCopies } from './copies';
import { INPUT_FILE, inheritedDescriptors } from './descriptors';
import { toolVariables } from './environment';
import { findProgram, makeFolders, privateCaches } from './home';
import { fail, invocationIn, permitFor } from './launch';
import { COMMAND_STDIO, type ToInside, type ToOutside } from './messages';
import { graphicsDevices, mountArguments } from './mounts';
import { Neighbours } from './neighbours';
import { Network } from './network';
import { OutsideSteps } from './outside-steps';
import type { Permit } from './permit';

const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGWINCH'] as const;
const ISOLATION = ['--unshare-all', '--unshare-user', '--new-session', '--cap-drop', 'ALL'];
/** The launcher sends the command's environment here, so that none of it applies outside the sandbox. */
const ENVIRONMENT_FD = 3;
/** A start fails if something that is to be hidden, such as another program's socket, goes away just before it. */
const MOST_STARTS = 3;

const [bubblewrap = '', ...rest] = process.argv.slice(2);
const invocation = invocationIn(rest);
const { permits, key, words } = invocation;

try {
  if (process.send) lookAfter();
  else run(permitFor(invocation), readEnvironment(), MOST_STARTS);
} catch (error) {
  fail(invocation, messageOf(error));
}

function run(permit: Permit, env: Record<string, string>, startsLeft: number): void {
  const neighbours = arrive(permit);
  const [inside = '', client = ''] = ['confined.cjs', 'confined-step.cjs'].map((name) => path.join(DIST_FOLDER, name));
  makeFolders(permit);
  const own = path.join(permits.folder, `${process.pid}.files`);
  const copies = new WorkingCopies(own, permit.reformattable);
  const standIns = path.join(own, 'bin');
  const inner = {
    ...toolVariables(permit, env),
    ...env,
    ...(permit.steps.length > 0 && { PATH: `${standIns}:${env.PATH}` }),
  };
  const steps = new OutsideSteps({ permits, key, permit }, env, inner);
  if (permit.steps.length > 0) steps.writeStandIns(standIns, [process.execPath, client]);
  const mounts = mountArguments(permit, {
    env,
    programs: [process.execPath, ...findProgram(words[0] ?? '', env)],
    needed: [inside, client, process.execPath, standIns],
    copies: new Map([...copies.of, ...privateCaches(permit.home, path.join(permits.folder, '../fetched-programs'))]),
    scratch: permits.folder,
  });
  const { devices, input } = inheritedDescriptors();
  if (input) mounts.push('--ro-bind', input.file, INPUT_FILE);
  const options = permit.stages ? ['--die-with-parent'] : [];
  const [program = '', ...args] = shielded(
    [bubblewrap, ...ISOLATION, ...options, ...mounts, '--chdir', process.cwd(), process.execPath, inside],
    { devices: [...graphicsDevices(), ...devices], descriptors: [0, 1, ...COMMAND_STDIO], namespaces: 1, options },
  );
  const sandbox = spawn(program, args, {
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', input ? fs.openSync('/dev/null', 'r') : 0, 1, 2],
    // Or a signal to the host's process group would end bubblewrap before the command has heard it.
    detached: true,
  });
  const tell = (message: ToInside, socket?: net.Socket) => sandbox.send(message, socket, () => {});
  const network = new Network({ permits, key, permit }, neighbours, tell);
  tell({
    type: 'start',
    words,
    env: inner,
    proxied: permit.proxied,
    ports: network.outerPorts(),
    inputAt: input?.position,
  });
  for (const signal of FORWARDED) process.on(signal, () => tell({ type: 'signal', signal }));

  // Every process of bubblewrap holds this pipe, so it closes only when the sandbox is empty.
  const closed = new Promise((resolve) => sandbox.stderr?.on('close', resolve));
  let complaint = '';
  sandbox.stderr?.on('data', (chunk) => {
    complaint = `${complaint}${chunk}`.slice(0, 300);
  });
  sandbox.on('error', (error) => fail(invocation, error.message));
  let hasStarted = false;
  sandbox.once('message', () => {
    hasStarted = true;
  });
  sandbox.on('close', (code) => {
    copies.remove();
    if (!complaint) process.exit(code || 1);
    if (hasStarted || startsLeft === 1) fail(invocation, excerpt(complaint, 200));
    run(permit, env, startsLeft - 1);
  });
  sandbox.on('message', async (message: ToOutside, socket) => {
    if (message.type === 'connection' && message.port === 'step' && socket instanceof net.Socket)
      return steps.serve(socket);
    if (message.type !== 'exit') return network.hear(message, socket);
    sandbox.removeAllListeners('close');
    await network.close();
    // When git next rewrites its settings, the mount that protects them is gone.
    if (permit.stages && sandbox.kill('SIGKILL')) await closed;
    const dropped = copies.settle();
    if (message.lingers && !permit.stages) handOver(sandbox, permit, neighbours);
    else copies.remove();
    neighbours.leave();
    for (const file of dropped) permits.report(key, { type: 'change', value: file });
    if (dropped.length > 0) fs.writeSync(2, `Writ's sandbox dropped the changes to ${listed(dropped)}.\n`);
    if (message.code) permits.report(key, { type: 'exit', value: String(message.code) });
    // A hook may have staged what was dropped, so the commit must not go on.
    endLike(dropped.length > 0 && message.code === 0 ? { ...message, code: 1 } : message);
  });
}

/** The host must see the command end, while what it left behind still needs its network. Another process takes that on. */
function handOver(sandbox: ChildProcess, permit: Permit, neighbours: Neighbours): void {
  const channel = (sandbox.channel as { fd?: number } | null)?.fd;
  if (channel === undefined) return;
  const keeper = spawn(process.execPath, process.argv.slice(1, -words.length), {
    stdio: ['ignore', 'ignore', 'ignore', channel],
    env: { ...process.env, NODE_CHANNEL_FD: '3', WRIT_PERMIT: JSON.stringify(permit) },
    detached: true,
  });
  if (keeper.pid) neighbours.passTo(keeper.pid);
}

function lookAfter(): void {
  const permit: Permit = JSON.parse(process.env.WRIT_PERMIT ?? '');
  const tell = (message: ToInside, socket?: net.Socket) => process.send?.(message, socket, undefined, () => {});
  const network = new Network({ permits, key, permit }, arrive(permit), tell);
  process.on('message', (message: ToOutside, socket) => network.hear(message, socket));
  process.on('disconnect', () => process.exit());
}

function arrive({ roots: [root = ''], placeholders }: Permit): Neighbours {
  const neighbours = new Neighbours(permits.folder, root);
  neighbours.arrive(placeholders);
  process.on('exit', () => neighbours.leave());
  return neighbours;
}

function readEnvironment(): Record<string, string> {
  const entries = Buffer.from(fs.readFileSync(ENVIRONMENT_FD, 'latin1'), 'base64').toString().split('\0');
  return Object.fromEntries(entries.filter((entry) => entry.includes('=')).map((entry) => entry.split(/=(.*)/s, 2)));
}

function endLike({ code, signal }: Extract<ToOutside, { type: 'exit' }>): never {
  if (!signal) process.exit(Number(code));
  // Node ignores SIGPIPE, and a signal that dumps core would dump this process. The status then says the same.
  if (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'].includes(signal))
    process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(128 + (os.constants.signals[signal] ?? 0));
}
