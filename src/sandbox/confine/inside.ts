// Holds a network with only a loopback, which one sandbox after another joins, and carries its connections across the
// wall. It is in no sandbox itself, so confined code cannot see or signal it.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { listeningPorts, relay, StandIns } from './loopback';
import type { ToInside, ToOutside } from './messages';

const LOOK_EVERY_MS = 250;

const tell = (message: ToOutside, socket?: net.Socket) => process.send?.(message, socket, undefined, () => {});
const standIns = new StandIns((port, socket) => tell({ type: 'connection', port }, socket));
let current: { servers: net.Server[]; looking: NodeJS.Timeout; sandbox?: number } | undefined;
let isNew = true;

process.on('message', (message: ToInside, socket) => {
  if (message.type === 'open') void open(message.keeper);
  else if (message.type === 'close') close();
  else if (message.type === 'ports' && current) void standIns.keep(message.ports);
  else if (message.type === 'sandbox' && current) current.sandbox = message.pid;
  else if (message.type === 'connection' && socket instanceof net.Socket) relay(socket, message.port);
});

// The keeper was killed, and the command must not outlive it.
process.on('disconnect', () => {
  if (current?.sandbox) process.kill(current.sandbox, 'SIGKILL');
  process.exit();
});

async function open(keeper: number): Promise<void> {
  // A socket can be passed to a process that lives on, which would then have the next command's hosts and ports.
  if (!isNew && !/^sockets: used 0$/m.test(fs.readFileSync('/proc/net/sockstat', 'latin1')))
    return void tell({ type: 'used' });
  isNew = false;
  await standIns.keep(listeningPorts(keeper));
  const servers = await Promise.all([listenFor('proxy'), listenFor('step')]);
  const [proxyPort = 0, stepPort = 0] = servers.map((server) => (server.address() as net.AddressInfo).port);
  const isSandboxes = (port: number) => port !== proxyPort && port !== stepPort && !standIns.has(port);
  const look = () => tell({ type: 'ports', ports: listeningPorts().filter(isSandboxes) });
  current = { servers, looking: setInterval(look, LOOK_EVERY_MS) };
  tell({ type: 'open', pid: process.pid, proxyPort, stepPort });
}

function close(): void {
  clearInterval(current?.looking);
  for (const server of current?.servers ?? []) server.close();
  void standIns.keep([]);
  current = undefined;
}

/** Opens a port whose connections go to this service of the keeper. */
async function listenFor(port: 'proxy' | 'step'): Promise<net.Server> {
  const server = net.createServer({ pauseOnConnect: true }, (socket) => tell({ type: 'connection', port }, socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
