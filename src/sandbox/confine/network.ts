import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { excerpt } from '../../model/text';
import type { PermittedRun } from './launch';
import { listeningPorts, refuse, relay, StandIns } from './loopback';
import type { OpenNetwork, ToInside, ToOutside } from './messages';
import type { Neighbours } from './neighbours';
import type { OutsideSteps } from './outside-steps';

const LOOK_EVERY_MS = 1000;
const MOST_SERVERS = 50;

type NetworkListener = (message: ToOutside, socket?: net.Socket) => void;

/** The network that a keeper's sandboxes use, one after the other. It lives as long as the process of `inside.ts`. */
export class SandboxNetwork {
  private inside?: { child: ChildProcess; complaint: Promise<string> };
  private listener?: NetworkListener;

  constructor(private readonly bubblewrap: string) {
    this.start();
  }

  /** Makes it ready for a sandbox. One that is gone, or that something else can still use, is replaced. */
  async open(listener: NetworkListener): Promise<OpenNetwork> {
    const isNew = !this.inside;
    const { child, complaint } = this.inside ?? this.start();
    const answer = new Promise<ToOutside>((resolve) => {
      this.listener = (message, socket) => {
        // What comes before the answer is an earlier sandbox's.
        if (message.type === 'open') this.listener = listener;
        if (message.type === 'open' || message.type === 'used') resolve(message);
        socket?.destroy();
      };
    });
    this.tell({ type: 'open', keeper: process.pid });
    const opened = await Promise.race([answer, complaint]);
    if (typeof opened === 'object' && opened.type === 'open') return opened;
    if (child.connected) child.disconnect();
    this.inside = undefined;
    if (isNew) throw new Error(excerpt(String(opened), 200));
    return this.open(listener);
  }

  tell(message: ToInside, socket?: net.Socket): void {
    this.inside?.child.send(message, socket, (error) => error && socket?.destroy());
  }

  close(): void {
    this.listener = undefined;
    this.tell({ type: 'close' });
  }

  private start() {
    const isolation = ['--unshare-user', '--unshare-net', '--cap-drop', 'ALL', '--dev-bind', '/', '/'];
    const child = spawn(
      this.bubblewrap,
      [...isolation, process.execPath, path.join(DIST_FOLDER, 'confine-network.cjs')],
      {
        cwd: '/',
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      },
    );
    child.on('message', (message: ToOutside, handle) => {
      const socket = handle instanceof net.Socket ? handle : undefined;
      if (this.listener && child === this.inside?.child) this.listener(message, socket);
      else socket?.destroy();
    });
    const said = child.stderr ? text(child.stderr) : '';
    this.inside = { child, complaint: once(child, 'exit').then(() => said, String) };
    return this.inside;
  }
}

/**
 * Decides on every connection of one sandbox. That has a loopback of its own: its servers appear on the machine's, and
 * the machine's appear in it but answer only where the permit says so.
 */
export class Connections {
  /** Only while the command itself runs. */
  steps?: OutsideSteps;
  private readonly servers = new StandIns((port, socket) => this.network.tell({ type: 'connection', port }, socket));
  private proxy: Server | undefined;
  private looking?: NodeJS.Timeout;
  private opened?: Promise<unknown>;

  constructor(
    private readonly launch: PermittedRun,
    private readonly neighbours: Neighbours,
    private readonly network: SandboxNetwork,
  ) {}

  open(): Promise<OpenNetwork> {
    this.looking = setInterval(() => this.network.tell({ type: 'ports', ports: this.outerPorts() }), LOOK_EVERY_MS);
    const opening = this.network.open((message, socket) => this.hear(message, socket));
    this.opened = opening.catch(() => {});
    return opening;
  }

  /** Frees the ports of its servers. Those that the command leaves behind appear again. */
  endCommand(): Promise<void> {
    this.steps = undefined;
    return this.servers.keep([]);
  }

  async close(): Promise<void> {
    await this.opened;
    clearInterval(this.looking);
    this.looking = undefined;
    this.network.close();
    return this.endCommand();
  }

  /** The ports that are taken outside, other than by its own servers. */
  private outerPorts(): number[] {
    return listeningPorts().filter((port) => !this.servers.has(port));
  }

  private async hear(message: ToOutside, socket: net.Socket | undefined): Promise<void> {
    if (message.type === 'ports') {
      await this.servers.keep(message.ports.slice(0, MOST_SERVERS));
      if (this.looking) this.neighbours.serve(this.servers.held());
    }
    if (message.type !== 'connection' || !socket) return;
    const { port } = message;
    const { permit, permits, key } = this.launch;
    if (port === 'step') return this.steps ? this.steps.serve(socket) : refuse(socket);
    if (port === 'proxy') {
      this.proxy ??= this.loadProxy();
      this.proxy.emit('connection', socket);
    } else if (permit.ports.includes(port) || this.neighbours.serves(port)) relay(socket, port);
    else {
      permits.report(key, { type: 'port', value: String(port) });
      refuse(socket);
    }
  }

  private loadProxy(): Server {
    const { createProxy }: typeof import('./proxy') = createRequire(`${DIST_FOLDER}/`)('./confine-proxy.cjs');
    return createProxy(this.launch);
  }
}
