import * as vscode from 'vscode';
import * as z from 'zod';
import { count, listed } from '../model/text';
import { decisionIdOf, receiptUri, shownFile, sideUri } from './addresses';
import { type Commands, notify } from './commands';
import type { Connection } from './connection';
import type { Records } from './records';
import { describeAction } from './wording/headline';
import { capitalized, changesOf } from './wording/phrases';
import { label } from './wording/safe-text';

/** More than this in one multi-file diff would stall the window. The receipt still counts them all. */
const MOST_FILES_IN_A_DIFF = 500;

/** A request in the Activity view, or the button that takes an undo back. */
const UndoTarget = z.object({ undoId: z.string() });

/** Looking into an action, waiting or past, and taking it back. */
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

  async function undo(argument: unknown) {
    const id = UndoTarget.safeParse(argument).data?.undoId ?? (await records.find(decisionIdOf(argument))).decision.id;
    const report = await connection.call('undo', { id });
    const names = listed(report.restored.map((file) => vscode.workspace.asRelativePath(file)));
    const done = report.restored.length ? `Restored ${names}.` : 'Nothing was restored.';
    const skipped = report.skipped.length ? ` Left alone: ${listed(report.skipped)}` : '';
    notify(
      skipped ? 'warning' : 'information',
      done + skipped,
      report.id ? { 'Take Back': ['writ.undo', { undoId: report.id }] } : {},
    );
  }

  connection.on(['escape'], ({ decision, messages }) =>
    notify('warning', `An agent's action did more than Writ expected. ${messages.slice(0, 2).join(' ')}`, {
      'Show Changes': ['writ.showChanges', decision],
      Undo: ['writ.undo', decision],
    }),
  );
  return { 'writ.showChanges': showChanges, 'writ.showReceipt': showReceipt, 'writ.undo': undo };
}
