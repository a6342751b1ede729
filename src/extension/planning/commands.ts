import * as vscode from 'vscode';
import { describeUsage } from '../../model/plan';
import { type Commands, notify } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { spent } from './usage';

/** With no model chosen, it only listens for the setting, and the planner's code stays unloaded. */
export function planningCommands(connection: Connection, records: Records, context: vscode.ExtensionContext): Commands {
  const { secrets, globalState, subscriptions } = context;
  let lending = new AbortController();

  const lendAgain: () => void = connection.batched(0, async () => {
    lending.abort();
    lending = new AbortController();
    const { signal } = lending;
    // The demo's scripted agent must cost nothing.
    if (connection.stage || vscode.workspace.getConfiguration('writ.planner').get('source') === 'off') return;
    await (await import('./lending')).lend(connection, context, lendAgain, signal);
  });
  connection.on(['connected'], lendAgain);
  subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('writ.planner') && lendAgain()),
    secrets.onDidChange(lendAgain),
    { dispose: () => lending.abort() },
  );
  return {
    'writ.choosePlanner': async () => (await import('./choice')).choosePlanner(secrets),
    'writ.strikeStep': async (argument) => (await import('./strike')).strikeStep(connection, records, argument),
    'writ.showPlanningUsage': () =>
      notify('information', `Planning and tasks have used ${describeUsage(spent(globalState))}.`),
  };
}
