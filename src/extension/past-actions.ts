import * as vscode from 'vscode';
import { count } from '../model/text';
import { describeAction } from '../wording/headline';
import { capitalized, changesOf } from '../wording/phrases';
import { label } from '../wording/safe-text';
import { decisionIdOf, receiptUri, shownFile, sideUri } from './addresses';
import { type Commands, notify } from './commands';
import type { Connection } from './connection';
import type { Records } from './records';
import { MOST_FILES_IN_A_DIFF } from './undo';

/** Looking into an action, waiting or past. */
export function actionCommands(connection: Connection, records: Records): Commands {
  async function showChanges(argument: unknown) {
    const { decision, past } = await records.find(decisionIdOf(argument));
    const changes = changesOf(past ?? { decision });
    if (!changes.length) return notify('information', 'This action changes no file that Writ knows of.');
    // A tab names only the files that have both sides, and those tie it to its decision. So a missing side is empty.
    const resources = changes
      .slice(0, MOST_FILES_IN_A_DIFF)
      .map((change) => [shownFile(change), sideUri(decision, change, 'before'), sideUri(decision, change, 'after')]);
    const part = changes.length > resources.length ? `, part of ${count(changes.length, 'file')}` : '';
    await vscode.commands.executeCommand(
      'vscode.changes',
      label(capitalized(describeAction(decision)) + part),
      resources,
    );
  }

  async function showReceipt(argument: unknown) {
    const { decision, past } = await records.find(decisionIdOf(argument));
    await vscode.window.showTextDocument(receiptUri(decision), { preview: past !== undefined });
  }

  connection.on(['escape'], ({ decision, messages }) =>
    notify('warning', `An agent's action did more than Writ expected. ${messages.slice(0, 2).join(' ')}`, {
      'Show Changes': ['writ.showChanges', decision],
      Undo: ['writ.undo', decision],
    }),
  );
  return { 'writ.showChanges': showChanges, 'writ.showReceipt': showReceipt };
}
