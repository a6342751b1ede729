import * as vscode from 'vscode';
import { messageOf } from '../model/text';
import { label } from '../wording/safe-text';

const MENTION_MS = 8000;

/** The gate denies agents every command with this prefix. */
type CommandId = `writ.${string}`;

/** Any extension can run a command with any argument, so handlers check what they get. */
export type Commands = Record<CommandId, (argument?: unknown) => unknown>;

export function registerCommands(commands: Commands, { packageJSON }: vscode.Extension<unknown>): vscode.Disposable[] {
  // These get the focused row, or an empty argument if there is none.
  const inViewTitles: { command: string }[] = packageJSON.contributes.menus['view/title'];
  return Object.entries(commands).map(([id, run]) =>
    vscode.commands.registerCommand(id, async (...args: unknown[]) => {
      // While a view is redrawn, a click in a row arrives with an empty argument. It must not pass for a key, which has none.
      if (args.length > 0 && !args[0] && !inViewTitles.some(({ command }) => command === id))
        return mention('The list was changing, so that click did nothing');
      try {
        await run(args[0]);
      } catch (error) {
        void vscode.window.showErrorMessage(label(`Writ: ${messageOf(error)}`));
      }
    }),
  );
}

export function setContext(key: CommandId, value: boolean | string[]): void {
  void vscode.commands.executeCommand('setContext', key, value);
}

/** For what is worth a glance, and no notification. */
export function mention(message: string): void {
  vscode.window.setStatusBarMessage(label(`Writ: ${message}`), MENTION_MS);
}

/** A notification whose buttons run commands. The message may hold anyone's text. */
export function notify(
  level: 'information' | 'warning',
  message: string,
  buttons: Record<string, [command: string, argument?: unknown]> = {},
): void {
  const show = level === 'warning' ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(label(message), ...Object.keys(buttons)).then((chosen) => {
    const command = chosen === undefined ? undefined : buttons[chosen];
    return command && vscode.commands.executeCommand(...command);
  });
}
