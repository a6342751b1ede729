import * as vscode from 'vscode';
import * as z from 'zod';
import { HostName } from '../model/action';
import { listed, messageOf } from '../model/text';
import type { AgentStatus } from '../protocol/editor';
import { locations } from '../protocol/locations';
import { type Commands, notify, setContext } from './commands';
import type { Connection } from './connection';
import { STAYS_OPEN, type Status } from './status';

const OFFERED = 'offeredToConnect';
const AgentRow = z.object({ host: HostName });

/** It brings every agent's schemas along, which activation need not wait for. */
const hookSetup = () => import('../hosts/setup/connect');

const labelsOf = (agents: AgentStatus[]) =>
  listed(
    agents.map((agent) => agent.label),
    agents.length,
  );

async function pick(agents: AgentStatus[], title: string): Promise<AgentStatus[]> {
  const items = agents.map((agent) => ({ label: agent.label, agent }));
  return ((await vscode.window.showQuickPick(items, { title, canPickMany: true, ...STAYS_OPEN })) ?? []).map(
    ({ agent }) => agent,
  );
}

/** One agent's broken settings file must not keep the others from being changed. */
function changeEach(agents: AgentStatus[], change: (host: HostName) => void): AgentStatus[] {
  return agents.filter(({ host, label }) => {
    try {
      change(host);
      return true;
    } catch (error) {
      notify('warning', `${label}: ${messageOf(error)}`);
      return false;
    }
  });
}

/** Adding Writ's hooks to agents, repairing them and taking them out. */
export function agentCommands(connection: Connection, status: Status, context: vscode.ExtensionContext): Commands {
  const memory = context.globalState;
  let ticked = false;
  // An update of the editor or of Writ moves the runtime and the build that the hooks start.
  setImmediate(() => connection.inBackground(hookSetup().then(({ refreshClient }) => refreshClient(locations()))));

  status.onDidChange(() => {
    if (connection.demo || !status.agents) return;
    const connected = status.agents.some((agent) => agent.connected);
    const found = status.agents.filter((agent) => agent.present);
    setContext('writ.connected', connected);
    setContext('writ.unconnected', !connected);
    if (connected && !ticked) connection.inBackground(tickConnectStep());
    if (connected || !found.length || memory.get(OFFERED)) return;
    void memory.update(OFFERED, true);
    notify('information', `Writ guards nothing yet. Connect it to ${labelsOf(found)}?`, { Connect: ['writ.connect'] });
  });

  /** A walkthrough misses a context that was set before VS Code loaded it. This throws until it is loaded. */
  async function tickConnectStep() {
    await vscode.commands.executeCommand('welcome.markStepComplete', `${context.extension.id}#start#connect`);
    ticked = true;
  }

  /** The user's own agents, or the one in the row that was clicked. */
  async function agentsFor(argument: unknown): Promise<{ all: AgentStatus[]; clicked?: AgentStatus[] }> {
    await status.leaveDemo();
    const all = status.agents ?? [];
    const row = AgentRow.safeParse(argument).data;
    return { all, clicked: row && all.filter(({ host }) => host === row.host) };
  }

  async function connectAgents(argument: unknown) {
    const { all, clicked } = await agentsFor(argument);
    const found = all.filter((agent) => agent.present || agent.connected);
    const chosen = clicked ?? (found.length ? found : await pick(all, 'Writ found no agent. Connect these anyway'));
    const { connect } = await hookSetup();
    const nextSteps = new Set<string>();
    const done = changeEach(chosen, (host) => nextSteps.add(connect(host, locations()).nextStep));
    await status.refresh({ probe: true });
    if (!done.length) return;

    const problems = (status.agents ?? []).flatMap((agent) =>
      done.some(({ host }) => host === agent.host) ? agent.problems : [],
    );
    if (problems.length)
      notify('warning', `Writ added its hooks, but more is needed. ${problems.join(' ')}`, {
        'Show Agents': ['writ.agents.focus'],
      });
    // Without a button, a notification shows only its first line.
    else
      notify('information', `Connected ${labelsOf(done)}. ${[...nextSteps].join(' ')}`, {
        'Show Agents': ['writ.agents.focus'],
      });
  }

  async function disconnectAgents(argument: unknown) {
    const { all, clicked } = await agentsFor(argument);
    const connected = all.filter((agent) => agent.connected);
    if (!connected.length) return notify('information', 'No agent is connected.');
    const { disconnect } = await hookSetup();
    const done = changeEach(clicked ?? (await pick(connected, 'Stop guarding')), (host) =>
      disconnect(host, locations()),
    );
    if (done.length) notify('information', `Writ no longer guards ${labelsOf(done)}.`);
    await status.refresh();
  }

  return {
    'writ.connect': connectAgents,
    'writ.repair': connectAgents,
    'writ.disconnect': disconnectAgents,
    'writ.checkAgents': () => {
      if (connection.failure) connection.open();
      return vscode.window.withProgress({ location: { viewId: 'writ.agents' } }, () => status.refresh({ probe: true }));
    },
  };
}
