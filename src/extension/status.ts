import * as vscode from 'vscode';
import type { AgentStatus, PolicyStatus } from '../protocol/editor';
import { setContext } from './commands';
import type { Connection } from './connection';

/** For a picker that follows `leaveDemo`: the demo's closing tabs move the focus, which would dismiss it. */
export const STAYS_OPEN = { ignoreFocusOut: true };

/** Hooks can be removed and a pause can end without any event. */
const REFRESH_MS = 60_000;

/** How the guard stands: each agent's connection, and the policy of each folder. */
export class Status implements vscode.Disposable {
  /** Absent until the service has answered. */
  agents?: AgentStatus[];
  policies = new Map<string, PolicyStatus>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly timer: NodeJS.Timeout;
  private readonly sessions = new Set<string>();
  private refreshing: Promise<unknown> = Promise.resolve();

  constructor(private readonly connection: Connection) {
    connection.on(['connected'], () => this.refresh({ probe: true }));
    connection.on(['status'], () => this.refresh());
    connection.on(['activity'], ({ session }) => {
      // A new session may be the first word from its agent.
      if (this.sessions.has(session)) return;
      this.sessions.add(session);
      return this.refresh();
    });
    connection.on(['connected', 'disconnected'], () => {
      setContext('writ.notRunning', connection.failure !== undefined);
      if (!connection.failure) return;
      this.agents = undefined;
      this.changed.fire();
    });
    this.timer = setInterval(() => connection.inBackground(this.refresh()), REFRESH_MS);
  }

  /** A probe runs each agent's hook command, so its result is kept until the next one. */
  refresh({ probe = false } = {}): Promise<void> {
    const done = this.refreshing.then(() => this.load(probe));
    this.refreshing = done.catch(() => {});
    return done;
  }

  /** For a command that changes the user's own Writ. During the demo it would change the throw-away one. */
  async leaveDemo(): Promise<void> {
    if (this.connection.demo) await vscode.commands.executeCommand('writ.endDemo');
    await this.refresh();
  }

  dispose(): void {
    clearInterval(this.timer);
    this.changed.dispose();
  }

  private async load(probe: boolean): Promise<void> {
    const { connection } = this;
    const { folders, where } = connection;
    const earlier = (agent: AgentStatus) => this.agents?.find(({ host }) => host === agent.host);
    let agents = await connection.call('agents', { folders, probe });
    if (!probe && agents.some((agent) => agent.connected && !earlier(agent)?.connected))
      agents = await connection.call('agents', { folders, probe: true });
    this.agents = agents.map((agent) => {
      const { probed = null, problems = [] } = (agent.connected && agent.probed === null && earlier(agent)) || agent;
      // VS Code brings Copilot along, with no program or folder to show for it.
      const present =
        agent.present ||
        (agent.host === 'copilot' && vscode.extensions.getExtension('GitHub.copilot-chat') !== undefined);
      return {
        ...agent,
        present,
        probed,
        problems: probed === false && !agent.problems.length ? problems : agent.problems,
      };
    });

    // With no folder open, Writ's own stands in: it has the user's policy and no other.
    const load = async (folder: string) => [folder, await connection.call('policy', { folder })] as const;
    this.policies = new Map(await Promise.all((folders.length ? folders : [where.writHome]).map(load)));
    this.changed.fire();
  }
}
