import fs from 'node:fs';
import net from 'node:net';

/** How /proc spells the state LISTEN, after a local address and a remote one. */
const LISTENING = /:([0-9A-F]{4}) [0-9A-F]+:0000 0A /g;

/** For the protocols in which the server speaks first. */
const WAIT_FOR_CLIENT_MS = 1000;

/** The kernel gives a table a page at a time, in whole lines. So a piece as short as this is its last. */
const LAST_PIECE = 3500;

/** The TCP ports that have a listener in the network namespace of a process. */
export function listeningPorts(pid: number | 'self' = 'self'): number[] {
  // Each read of a table walks the kernel's whole hash, which takes milliseconds even where it is empty. The count is free.
  const tables = ['', '6'].map((family) =>
    /^TCP6?: inuse 0\b/m.test(tableOf(`/proc/${pid}/net/sockstat${family}`))
      ? ''
      : tableOf(`/proc/${pid}/net/tcp${family}`),
  );
  return [...new Set([...tables.join().matchAll(LISTENING)].map(([, port = '']) => Number.parseInt(port, 16)))];
}

function tableOf(file: string): string {
  if (!fs.existsSync(file)) return '';
  const [descriptor, piece] = [fs.openSync(file, 'r'), Buffer.allocUnsafe(8192)];
  let text = '';
  for (let size = Infinity; size > LAST_PIECE; text += piece.toString('latin1', 0, size))
    size = fs.readSync(descriptor, piece);
  fs.closeSync(descriptor);
  return text;
}

/** Listeners that stand in for those on the other side of the sandbox's wall. */
export class StandIns {
  private readonly servers = new Map<number, net.Server[]>();

  constructor(private readonly accept: (port: number, socket: net.Socket) => void) {}

  has(port: number): boolean {
    return this.servers.has(port);
  }

  held(): number[] {
    return [...this.servers].filter(([, [server]]) => server?.listening).map(([port]) => port);
  }

  /** Listens on just these ports. One that is taken is left to its owner. */
  async keep(ports: readonly number[]): Promise<void> {
    for (const port of this.servers.keys()) if (!ports.includes(port)) this.close(port);
    await Promise.all(ports.filter((port) => !this.has(port)).map((port) => this.open(port)));
  }

  private async open(port: number): Promise<void> {
    const servers: net.Server[] = [];
    this.servers.set(port, servers);
    const listen = (host: string) =>
      new Promise<string | undefined>((resolve) => {
        const server = net.createServer({ pauseOnConnect: true, allowHalfOpen: true }, (socket) =>
          this.accept(port, socket),
        );
        servers.push(server);
        server.on('error', ({ code }: NodeJS.ErrnoException) => resolve(code));
        server.listen(port, host, () => resolve(undefined));
      });
    const [four, six] = await Promise.all([listen('127.0.0.1'), listen('::1')]);
    if (four || six === 'EADDRINUSE') this.close(port);
  }

  private close(port: number): void {
    for (const server of this.servers.get(port) ?? []) server.close();
    this.servers.delete(port);
  }
}

/** Joins a connection to the listener on this side's loopback, in whichever address family it listens. */
export function relay(socket: net.Socket, port: number): void {
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ];
  const target = net.connect({
    host: 'localhost',
    port,
    allowHalfOpen: true,
    autoSelectFamily: true,
    lookup: (_host, _options, found) => found(null, addresses),
  });
  socket.allowHalfOpen = true;
  socket.on('error', () => target.destroy()).pipe(target);
  target.on('error', () => socket.destroy()).pipe(socket);
}

/** Resets a connection once its client has spoken. Reset earlier, Node's `fetch` never settles, and its program exits with 0. */
export function refuse(socket: net.Socket): void {
  const reset = () => socket.resetAndDestroy();
  socket.on('error', () => {}).once('data', reset);
  socket.setTimeout(WAIT_FOR_CLIENT_MS, reset).resume();
}
