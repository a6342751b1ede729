import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { messageOf } from '../../model/text';
import { EditorClient } from '../../protocol/editor-client';
import { label } from '../../wording/safe-text';
import { notify } from '../commands';
import type { Connection } from '../connection';
import { addUsage, chosenModel, lentTools, sampleCount } from './models';

const MESSAGE_MS = 10_000;

let hasWarned = false;

/** A model that stays broken is announced once, and after that only in passing. */
function warn(problem: string): void {
  const message = `Writ has no plan, so its rules alone decide. ${problem}`;
  if (hasWarned) vscode.window.setStatusBarMessage(label(message), MESSAGE_MS);
  else notify('warning', message, { 'Choose Model': ['writ.choosePlanner'] });
  hasWarned = true;
}

/** Lends the chosen model to the service until `signal` aborts. */
export async function lend(
  connection: Connection,
  { secrets, globalState }: vscode.ExtensionContext,
  onToolsChanged: () => void,
  signal: AbortSignal,
): Promise<void> {
  const model = await chosenModel(secrets).catch((error: unknown) => warn(messageOf(error)));
  if (!model || signal.aborted) return;
  const offer = { folders: connection.folders, samples: sampleCount(), tools: lentTools() };
  try {
    for await (const event of new EditorClient(connection.where).lend(offer, model, signal)) {
      if (event.type !== 'planned') continue;
      const { plan, problems, usage } = event.planning;
      if (plan) hasWarned = false;
      else warn(problems[0] ?? '');
      await addUsage(globalState, usage);
      // MCP servers start late, and VS Code has no event for a change of tools.
      if (!isDeepStrictEqual(lentTools(), offer.tools)) onToolsChanged();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
