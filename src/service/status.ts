import fs from 'node:fs';
import { HOSTS } from '../hosts/hosts';
import { agentStatuses } from '../hosts/setup/status';
import type { HostName, Principal } from '../model/action';
import { HOST_TRAITS } from '../model/hosts';
import type { Policies } from '../pipeline/policy-files';
import type { Surroundings } from '../pipeline/surroundings';
import type { AgentStatus, GuardStatus, MethodInput, PolicyStatus } from '../protocol/editor';
import type { Locations } from '../protocol/locations';
import { placesFor, realPath } from '../workspace/places';
import type { Window, Windows } from './windows';

const MINUTE_MS = 60_000;

/** Works out how the guard stands, and sends that to each window whenever it differs from what the window has. */
export class StatusFeed {
  private readonly heardAt = new Map<string, number>();
  /** A probe runs an agent's hook command, so its result is kept until the hooks change. A failure is tried again. */
  private readonly probes = new Map<HostName, Pick<AgentStatus, 'probed' | 'problems'> & { at: number }>();
  private readonly sent = new WeakMap<Window, string>();
  private publishing = Promise.resolve();
  private isDue = false;

  constructor(
    private readonly where: Locations,
    private readonly windows: Windows,
    private readonly policies: Policies,
    private readonly surroundings: Pick<Surroundings, 'ledger' | 'sandbox'>,
  ) {
    for (const { host, lastAt } of surroundings.ledger.overview.sessions.values()) this.heard(host, lastAt);
  }

  heard(host: Principal['host'], at = Date.now()): void {
    this.heardAt.set(HOST_TRAITS[host].hookedAs ?? host, at);
  }

  async agents(input: MethodInput<'agents'>): Promise<AgentStatus[]> {
    const unconfined = (await this.surroundings.sandbox?.hiddenRoutes(input.folders)) ?? [];
    const isSwitchedOff = this.policies.isSwitchedOff();
    return (await agentStatuses(this.where, { ...input, isSwitchedOff })).map((status) => {
      const heardAt = this.heardAt.get(status.host) ?? 0;
      return {
        ...status,
        hiddenRoutes: [...unconfined, ...status.hiddenRoutes],
        lastHeard: heardAt > this.hooksChangedAt(status.host) ? heardAt : null,
      };
    });
  }

  async of({ folders, probe }: MethodInput<'status'>): Promise<GuardStatus> {
    let found = await this.agents({ folders, probe: false });
    if (probe || found.some((agent) => this.needsProbe(agent))) {
      const at = Date.now();
      found = await this.agents({ folders, probe: true });
      for (const { host, probed, problems } of found) this.probes.set(host, { probed, problems, at });
    }
    const agents = found.map((agent) => {
      const { probed = null, problems = [] } = (agent.connected && this.probes.get(agent.host)) || {};
      return { ...agent, probed, problems: probed === false && !agent.problems.length ? problems : agent.problems };
    });
    const policies = (folders.length ? folders.map(realPath) : [this.where.writHome]).map((folder) => [
      folder,
      this.policy(folder),
    ]);
    return { at: Date.now(), agents, policies: Object.fromEntries(policies) };
  }

  /** Call it after a change, and every few seconds: a pause ends and files are edited without any event. */
  publish(): void {
    if (this.isDue) return;
    this.isDue = true;
    this.publishing = this.publishing.then(async () => {
      this.isDue = false;
      for (const window of this.windows.all) await this.sendTo(window).catch(console.error);
    });
  }

  private async sendTo(window: Window): Promise<void> {
    const status = await this.of({ folders: [...window.folders], probe: false });
    // A window shows how many minutes ago an agent was heard.
    const agents = status.agents.map((agent) => ({
      ...agent,
      lastHeard: agent.lastHeard && Math.floor((status.at - agent.lastHeard) / MINUTE_MS),
    }));
    const shown = JSON.stringify({ ...status, at: 0, agents });
    if (shown !== this.sent.get(window)) window.send({ type: 'status', status });
    this.sent.set(window, shown);
  }

  private policy(folder: string): PolicyStatus {
    const { pausedUntil } = this.surroundings.ledger.overview;
    return {
      ...this.policies.status(placesFor(folder, this.where), folder),
      pausedUntil: pausedUntil > Date.now() ? pausedUntil : null,
    };
  }

  private needsProbe({ host, connected }: AgentStatus): boolean {
    const last = this.probes.get(host);
    if (!connected || !last) return connected;
    return last.at < this.hooksChangedAt(host) || (!last.probed && Date.now() - last.at > MINUTE_MS);
  }

  /** By the inode's time, which also moves when an old copy of the file is put back. */
  private hooksChangedAt(host: HostName): number {
    try {
      return fs.statSync(HOSTS[host].hooks(this.where).file).ctimeMs;
    } catch {
      return 0;
    }
  }
}
