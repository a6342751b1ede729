import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import net from 'node:net';
import type { PermittedRun } from './launch';
import { listeningPorts, refuse, relay, StandIns } from './loopback';
import type { ToInside, ToOutside } from './messages';
import type { Neighbours } from './neighbours';

const LOOK_EVERY_MS = 1000;
const MOST_SERVERS = 50;

const isPort = (port: unknown): port is number => Number.isInteger(port) && Number(port) > 0 && Number(port) < 2 ** 16;

/**
 * The outer end of a sandbox's network, which decides on every connection. The sandbox has a loopback of its own:
 * its servers appear on the machine's, and the machine's appear in it but answer only where the permit says so.
 */
export class Network {
  private readonly servers = new StandIns((port, socket) => this.tell({ type: 'connection', port }, socket));
  private proxy: Server | undefined;

  constructor(
    private readonly launch: PermittedRun,
    private readonly neighbours: Neighbours,
    private readonly tell: (message: ToInside, socket?: net.Socket) => void,
  ) {
    setInterval(() => tell({ type: 'ports', ports: this.outerPorts() }), LOOK_EVERY_MS).unref();
  }

  /** The ports that are taken outside, other than by its own servers. */
  outerPorts(): number[] {
    return listeningPorts().filter((port) => !this.servers.has(port));
  }

  async hear(message: ToOutside, socket: unknown): Promise<void> {
    if (message.type === 'ports') {
      await this.servers.keep(message.ports.filter(isPort).slice(0, MOST_SERVERS));
      this.neighbours.serve(this.servers.held());
    }
    if (message.type !== 'connection' || !(socket instanceof net.Socket)) return;
    const { port } = message;
    const { permit, permits, key } = this.launch;
    if (port === 'proxy') {
      this.proxy ??= this.loadProxy();
      this.proxy.emit('connection', socket);
    } else if (isPort(port) && (permit.ports.includes(port) || this.neighbours.serves(port))) relay(socket, port);
    else {
      if (isPort(port)) permits.report(key, { type: 'port', value: String(port) });
      refuse(socket);
    }
  }

  /** Frees the ports of its servers. */
  close(): Promise<void> {
    return this.servers.keep([]);
  }

  private loadProxy(): Server {
    const { createProxy }: typeof import('./proxy') = createRequire(`${DIST_FOLDER}/`)('./confine-proxy.cjs');
    return createProxy(this.launch);
  }
}
