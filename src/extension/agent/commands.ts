import * as vscode from 'vscode';
import type { Commands } from '../commands';
import type { Connection } from '../connection';
import type { Agent } from './agent';

/** The plan-first agent's commands and `@writ`. Its code is loaded at their first use. */
export function taskCommands(connection: Connection, context: vscode.ExtensionContext): Commands {
  let loaded: Promise<Agent> | undefined;
  const agent = () => {
    loaded ??= import('./agent').then(({ Agent }) => new Agent(connection, context));
    return loaded;
  };

  const participant = vscode.chat.createChatParticipant('writ.agent', async (request, _history, stream, token) => {
    const { respond } = await import('./chat');
    await respond(await agent(), request, stream, token);
  });
  participant.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media/icon.png');
  context.subscriptions.push(participant);

  return {
    'writ.runTask': async () => (await agent()).ask(),
    'writ.cancelTask': async () => (await agent()).cancel(),
    'writ.closeTask': async () => (await agent()).close(),
    'writ.showTaskReport': async () => (await agent()).view.showReport(),
  };
}
