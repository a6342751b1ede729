import * as vscode from 'vscode';
import type { AgentStatus, GuardStatus, PolicyStatus } from '../protocol/editor';
import { setContext } from './commands';
import type { Connection } from './connection';

/** For a picker that follows `leaveDemo`: the demo's closing tabs move the focus, which would dismiss it. */
export const STAYS_OPEN = { ignoreFocusOut: true };

/** By a workspace's policy file, the content of it that the person chose not to accept. */
const declinedKey = ({ file }: PolicyStatus) => `declined ${file}`;

/** How the guard stands, as the service last pushed it: each agent's connection, and the policy of each folder. */
export class Status implements vscode.Disposable {
  /** Absent until the service has spoken. */
  agents?: AgentStatus[];
  policies = new Map<string, PolicyStatus>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private takenAt = 0;

  constructor(
    private readonly connection: Connection,
    private readonly memory: vscode.Memento,
  ) {
    connection.on(['status'], ({ status }) => this.take(status));
    connection.on(['connected', 'disconnected'], () => {
      setContext('writ.notRunning', connection.failure !== undefined);
      if (!connection.failure) return;
      this.agents = undefined;
      this.changed.fire();
    });
  }

  /** For a command that must act on the state of this instant. A probe runs each agent's hook command. */
  async refresh({ probe = false } = {}): Promise<void> {
    this.take(await this.connection.call('status', { folders: this.connection.folders, probe }));
  }

  /** For a command that changes the user's own Writ. During the demo it would change the throw-away one. */
  async leaveDemo(): Promise<void> {
    if (this.connection.demo) await vscode.commands.executeCommand('writ.endDemo');
    await this.refresh();
  }

  isDeclined(policy: PolicyStatus): boolean {
    return policy.unaccepted !== null && this.memory.get(declinedKey(policy)) === policy.unaccepted.blob;
  }

  /** Writ stops asking for a review of this content. What it loosens stays off. */
  async decline(policy: PolicyStatus, blob: string): Promise<void> {
    await this.memory.update(declinedKey(policy), blob);
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }

  private take({ at, agents, policies }: GuardStatus): void {
    // A pushed status and one that was asked for come by different ways, and can overtake each other.
    if (at < this.takenAt) return;
    this.takenAt = at;
    // VS Code brings Copilot along, with no program or folder to show for it.
    const hasCopilot = vscode.extensions.getExtension('GitHub.copilot-chat') !== undefined;
    this.agents = agents.map((agent) => (agent.host === 'copilot' && hasCopilot ? { ...agent, present: true } : agent));
    this.policies = new Map(Object.entries(policies));
    this.changed.fire();
  }
}
