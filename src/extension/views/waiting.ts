import * as vscode from 'vscode';
import { isUnbacked } from '../../model/field';
import { count } from '../../model/text';
import type { WaitingQuestion } from '../../protocol/editor';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { agentName, capitalized, describeAction, headlineOf, protectedFields, toYou } from '../wording/phrases';
import { oneLine } from '../wording/safe-text';
import { createTree, fieldRow, icon, type TreeRow, WARNING, withChildren } from './tree';

function waitingRow({ decision, held, rules }: WaitingQuestion): TreeRow {
  const agent = agentName(decision.manifest.principal.host);
  return {
    id: decision.id,
    decisionId: decision.id,
    label: oneLine(capitalized(describeAction(decision))),
    description: held ? agent : `${agent}, stopped waiting`,
    tooltip: [headlineOf(decision), ...decision.reasons.map((reason) => toYou(reason.message))].map(oneLine).join('\n'),
    iconPath: icon(decision.command ? 'terminal' : decision.delta.files.length ? 'diff' : 'tools', WARNING),
    contextValue: rules.length ? 'waiting rules' : 'waiting',
    command: { command: 'writ.review', title: 'Review', arguments: [decision.id] },
    ...withChildren(
      protectedFields(decision).filter(isUnbacked).map(fieldRow),
      vscode.TreeItemCollapsibleState.Expanded,
    ),
  };
}

export function createWaitingView(connection: Connection, records: Records): vscode.Disposable {
  const { view, refresh } = createTree('writ.waiting', () => records.waiting.map(waitingRow));
  connection.on(['waiting', 'disconnected'], () => {
    const value = records.waiting.length;
    view.badge = { value, tooltip: value ? `${count(value, 'question')} waiting` : '' };
    refresh();
  });
  return view;
}
