import * as vscode from 'vscode';
import type { AgentStatus } from '../../protocol/editor';
import { oneLine } from '../../wording/safe-text';
import type { Status } from '../status';
import { type AgentState, agentState, describeAgent } from '../wording/status';
import { createTree, ERROR, GOOD, icon, type TreeRow, WARNING, withChildren } from './tree';

const ICONS: Record<AgentState, vscode.ThemeIcon> = {
  guarded: icon('workspace-trusted', GOOD),
  unproven: icon('shield'),
  broken: icon('warning', ERROR),
  unconnected: icon('debug-disconnect', WARNING),
  absent: icon('circle-large-outline', 'disabledForeground'),
};

const note = (text: string, iconPath?: vscode.ThemeIcon): TreeRow => ({
  label: oneLine(text),
  tooltip: oneLine(text),
  iconPath,
});

function agentRow(agent: AgentStatus): TreeRow {
  const state = agentState(agent);
  const problems = agent.problems.map((problem) => note(problem, icon('warning', WARNING)));
  const unseen = {
    ...note('What Writ cannot see', icon('eye-closed')),
    ...withChildren(agent.hiddenRoutes.map((route) => note(route))),
  };
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    id: `${agent.host} ${state}`,
    host: agent.host,
    label: agent.label,
    description: describeAgent(agent),
    iconPath: ICONS[state],
    contextValue: `agent ${state}`,
    ...(agent.connected &&
      withChildren([...problems, ...(unseen.children ? [unseen] : [])], problems.length ? Expanded : Collapsed)),
  };
}

export function createAgentsView(status: Status): vscode.Disposable {
  const absentLast = (agent: AgentStatus) => Number(agentState(agent) === 'absent');
  const rows = () => (status.agents ?? []).toSorted((a, b) => absentLast(a) - absentLast(b)).map(agentRow);
  const { view, refresh } = createTree('writ.agents', rows);
  status.onDidChange(refresh);
  return view;
}
