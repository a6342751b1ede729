import path from 'node:path';
import { CACHE_VARIABLES } from '../../catalog/caches';
import { excerpt } from '../../model/text';
import { placesFor } from '../../workspace/places';
import { Launcher } from './launcher';
import { readOpenings } from './openings';
import type { Permit } from './permit';

/** So that installing bubblewrap takes effect without a restart. */
const RETRY_MS = 60_000;

/** Version managers and the package managers themselves are found through these. */
const FINDS_MANAGERS = /^(PATH|\w+_(HOME|ROOT|DIR|PREFIX)|GOROOT)$/;

const UNTESTED_ON_MACOS =
  'the sandbox passed its probe here, but is otherwise untested on macOS, and does not close a local port that opens after a command starts';

/** This machine's sandbox, and whether it works. */
export class Sandbox {
  private probe: { fault: Promise<string | undefined>; failedAt?: number } | undefined;

  constructor(
    readonly where: Record<'home' | 'writHome' | 'socket' | 'hookSocket' | 'bin' | 'run', string>,
    readonly launcher = new Launcher(where),
  ) {}

  /** Why it does not work, if it does not. Only the first call tries it out. */
  fault(): Promise<string | undefined> {
    // Connecting an agent installs the sandbox's program, so this answer is not kept.
    if (!this.launcher.isInstallable()) return Promise.resolve('no agent is connected yet');
    if (this.probe && Date.now() - (this.probe.failedAt ?? Date.now()) < RETRY_MS) return this.probe.fault;
    const probe: NonNullable<typeof this.probe> = { fault: this.launcher.install(this.narrowest()) };
    probe.fault.then((fault) => {
      if (fault) probe.failedAt = Date.now();
    });
    this.probe = probe;
    return probe.fault;
  }

  async describe(): Promise<string> {
    const fault = await this.fault();
    if (fault) return `not available, since ${fault}. Writ asks before it runs marked code or an unknown program.`;
    return this.launcher.system.platform === 'darwin' ? UNTESTED_ON_MACOS : 'works';
  }

  /** What doctor and the editor add to each agent's limits, with what the user has opened in these folders' projects. */
  async hiddenRoutes(folders: readonly string[] = []): Promise<string[]> {
    const fault = await this.fault();
    if (fault)
      return [`What tests and builds do: ${fault}, so Writ cannot confine them, and asks before marked code runs`];
    const opened = folders.flatMap((folder) => {
      const { ports, hosts, commands, reads, writes } = readOpenings(placesFor(folder, this.where));
      return [
        ...[...ports.map((port) => `port ${port}`), ...hosts].map(
          (server) => `What confined code sends to ${server}: you opened it for this project`,
        ),
        ...[...reads, ...writes].map(
          (file) => `What confined code does with ${excerpt(file)}: you opened it for this project`,
        ),
        ...commands.map((command) => `What ${excerpt(command)} does: you let it run with no sandbox`),
      ];
    });
    const untested =
      this.launcher.system.platform === 'darwin' ? [`What tests and builds do: ${UNTESTED_ON_MACOS}`] : [];
    return [...untested, ...new Set(opened)];
  }

  /** A sandbox that did not start is tried out again before the next command depends on it. */
  doubt(): void {
    this.probe = undefined;
  }

  /** A permit with no workspace and no network, which others widen. */
  narrowest(): Omit<Permit, 'programs'> {
    const { home, writHome, socket } = this.where;
    const { env } = process;
    return {
      roots: [],
      home,
      temp: [],
      // The service's own variables: a command could set any.
      tools: [],
      readable: [],
      installs: false,
      stages: false,
      reformattable: [],
      steps: [],
      writable: [...CACHE_VARIABLES].flatMap(([name, folders]) => {
        const top = env[name] ?? '';
        return path.isAbsolute(top) ? folders.map((folder) => path.join(top, folder)) : [];
      }),
      readOnly: [],
      hidden: [writHome, path.dirname(socket)],
      placeholders: {},
      hosts: [],
      managers: Object.fromEntries(
        Object.entries(env).flatMap(([name, value = '']) => (FINDS_MANAGERS.test(name) ? [[name, value]] : [])),
      ),
      ports: [],
      proxied: true,
      parentProxy: {
        http: env.HTTP_PROXY ?? env.http_proxy,
        https: env.HTTPS_PROXY ?? env.https_proxy,
        noProxy: env.NO_PROXY ?? env.no_proxy,
      },
    };
  }
}
