import * as vscode from 'vscode';
import type { Commands } from '../commands';
import type { Connection } from '../connection';
import type { TaskRunner } from './runner';

/** The plan-first agent's commands and `@writ`. Its code is loaded at their first use. */
export function taskCommands(connection: Connection, context: vscode.ExtensionContext): Commands {
  let loaded: Promise<TaskRunner> | undefined;
  const runner = () => {
    loaded ??= import('./runner').then(({ TaskRunner }) => new TaskRunner(connection, context));
    return loaded;
  };

  const participant = vscode.chat.createChatParticipant('writ.agent', async (request, _history, stream, token) => {
    const { respond } = await import('./chat');
    await respond(await runner(), request, stream, token);
  });
  participant.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media/icon.png');
  context.subscriptions.push(participant);

  return {
    'writ.runTask': async () => (await runner()).ask(),
    'writ.cancelTask': async () => (await runner()).cancel(),
    'writ.closeTask': async () => (await runner()).close(),
    'writ.showTaskReport': async () => (await runner()).view.showReport(),
  };
}
