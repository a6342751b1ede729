// The first program in a sandbox. It starts the command, and carries its signals and connections across the wall.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { reopenInput } from './descriptors';
import { JAVA_VARIABLES, javaOptions, proxyVariables } from './environment';
import { listeningPorts, relay, StandIns } from './loopback';
import { COMMAND_STDIO, type ToInside, type ToOutside } from './messages';

const LOOK_EVERY_MS = 250;

// It ends every process that it can see, which is right only in a process namespace of its own.
if (process.pid !== 2) throw new Error('This runs only inside a sandbox.');

const tell = (message: ToOutside, socket?: net.Socket) => process.send?.(message, socket, undefined, () => {});
const standIns = new StandIns((port, socket) => tell({ type: 'connection', port }, socket));
let started: Promise<ChildProcess> | undefined;

process.on('message', async (message: ToInside, socket) => {
  if (message.type === 'start') started = start(message);
  else if (message.type === 'ports') await standIns.keep(message.ports);
  else if (message.type === 'signal') signalGroup(await started, message.signal);
  else if (socket instanceof net.Socket) relay(socket, message.port);
});

// The outer half was killed, and the command must not outlive it.
process.on('disconnect', () => {
  if (others().length > 0) process.kill(-1, 'SIGKILL');
  process.exit();
});

async function start({
  words,
  env,
  proxied,
  ports,
  inputAt,
}: Extract<ToInside, { type: 'start' }>): Promise<ChildProcess> {
  await standIns.keep(ports);
  const [proxyPort, stepPort] = await Promise.all([listenFor('proxy'), listenFor('step')]);
  const java = JAVA_VARIABLES.map((name) => [
    name,
    `${env[name] ?? ''} ${javaOptions(proxied ? proxyPort : undefined)}`,
  ]);
  const [program = '', ...args] = words;
  const child = spawn(program, args, {
    env: { ...env, ...(proxied && proxyVariables(proxyPort)), ...Object.fromEntries(java), WRIT_STEP_PORT: stepPort },
    stdio: inputAt === undefined ? COMMAND_STDIO : COMMAND_STDIO.with(0, reopenInput(inputAt)),
    detached: true,
  });
  let ended = false;
  const end = (code: number | null, signal: NodeJS.Signals | null) => {
    for (const descriptor of COMMAND_STDIO) fs.closeSync(descriptor);
    ended = true;
    tell({ type: 'exit', code, signal, lingers: others().length > 0 });
  };
  child.on('exit', end).on('error', ({ code }: NodeJS.ErrnoException) => {
    const missing = code === 'ENOENT';
    fs.writeSync(Math.max(...COMMAND_STDIO), `${program}: ${missing ? 'command not found' : 'cannot be run'}\n`);
    end(missing ? 127 : 126, null);
  });
  setInterval(() => {
    if (ended && others().length === 0) process.disconnect();
    else
      tell({
        type: 'ports',
        ports: listeningPorts().filter((port) => port !== proxyPort && port !== stepPort && !standIns.has(port)),
      });
  }, LOOK_EVERY_MS);
  return child;
}

/** Opens a port whose connections go to this service of the outer half. */
async function listenFor(port: 'proxy' | 'step'): Promise<number> {
  const server = net.createServer({ pauseOnConnect: true }, (socket) => tell({ type: 'connection', port }, socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as net.AddressInfo).port;
}

function signalGroup(child: ChildProcess | undefined, signal: NodeJS.Signals): void {
  if (child?.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
}

/** The sandbox's processes, other than this one and bubblewrap's own. */
function others(): string[] {
  return fs.readdirSync('/proc').filter((name) => Number(name) > process.pid);
}
