import * as vscode from 'vscode';
import { markdown } from '../../wording/safe-text';
import type { Commands } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import type { Status } from '../status';
import { agentState, describeAgent, summaryOf } from '../wording/status';

/** The status bar item, and the menu behind it. */
export function createStatusBar(
  connection: Connection,
  records: Records,
  status: Status,
  subscriptions: vscode.Disposable[],
): Commands {
  const item = vscode.window.createStatusBarItem('writ.status', vscode.StatusBarAlignment.Left);
  item.name = 'Writ';
  subscriptions.push(item);

  function draw() {
    const { icon, state, sentence, alarm, command } = summaryOf({
      failure: connection.failure,
      waiting: records.waiting.length,
      agents: status.agents,
      policies: [...status.policies.values()].map((policy) =>
        status.isDeclined(policy) ? { ...policy, unaccepted: null } : policy,
      ),
      inDemo: connection.demo !== undefined,
    });
    const agents = (status.agents ?? []).filter((agent) => agentState(agent) !== 'absent');
    const lines = agents.map((agent) => `- ${markdown(`${agent.label}: ${describeAgent(agent)}`)}`);
    item.text = `$(${icon}) Writ${state ? `: ${state}` : ''}`;
    item.tooltip = new vscode.MarkdownString([markdown(sentence), '', ...lines].join('\n'));
    item.accessibilityInformation = { label: `Writ${state ? `: ${state}` : ''}. ${sentence}` };
    item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
    item.command = command ?? 'writ.showMenu';
  }
  connection.on(['waiting', 'disconnected'], draw);
  status.onDidChange(draw);
  draw();
  item.show();

  async function showMenu() {
    const [policy] = status.policies.values();
    const chosen = await vscode.window.showQuickPick(
      [
        { label: '$(history) Show Activity', command: 'writ.activity.focus' },
        { label: '$(plug) Show Agents', command: 'writ.agents.focus' },
        { label: '$(settings) Switch Profile…', description: policy?.profile, command: 'writ.switchProfile' },
        { label: '$(law) Open Workspace Policy', command: 'writ.openPolicy' },
        { label: '$(account) Open Your Own Policy', command: 'writ.openUserPolicy' },
        policy?.pausedUntil
          ? { label: '$(debug-continue) Resume', command: 'writ.resume' }
          : { label: '$(debug-pause) Pause…', command: 'writ.pause' },
        { label: '$(book) Get Started', command: 'writ.openWalkthrough' },
      ],
      { title: 'Writ' },
    );
    if (chosen) await vscode.commands.executeCommand(chosen.command);
  }
  return { 'writ.showMenu': showMenu };
}
