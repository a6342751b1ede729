import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { windowsPowerShell } from '../../model/programs';
import { count } from '../../model/text';
import { headlineOf } from '../../wording/headline';
import { oneLine } from '../../wording/safe-text';
import type { Connection } from '../connection';
import type { Records } from '../records';

/** Long enough for a glance at another window, and for the questions of parallel calls to become one notification. */
const DELAY_MS = 3000;

const TOAST = `
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = $env:WRIT_TITLE
$lines.Item(1).InnerText = $env:WRIT_TEXT
$manager::CreateToastNotifier('Microsoft.VisualStudioCode').Show($toast)`;

/** VS Code has no API for this, so each system's own program shows it. The texts are never part of a script. */
function showOnDesktop(title: string, text: string): Promise<unknown> {
  const run = promisify(execFile);
  if (process.platform === 'darwin') {
    const script = 'on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run';
    return run('osascript', ['-e', script, title, text]);
  }
  if (process.platform === 'win32' || vscode.env.remoteName === 'wsl') {
    const env = { ...process.env, WRIT_TITLE: title, WRIT_TEXT: text, WSLENV: 'WRIT_TITLE:WRIT_TEXT' };
    const program = process.platform === 'win32' ? windowsPowerShell() : 'powershell.exe';
    return run(program, ['-NoProfile', '-NonInteractive', '-Command', TOAST], { env, windowsHide: true });
  }
  // The body may hold markup and backslash escapes.
  const body = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('\\', '\\\\');
  return run('notify-send', ['--app-name=Writ', '--', title, body]);
}

/** Tells the desktop, once, of each question that waits while this window is not focused. */
export function notifyDesktop(connection: Connection, records: Records): vscode.Disposable {
  let told = new Set<string>();
  const checkSoon = connection.batched(DELAY_MS, () => {
    if (vscode.window.state.focused || !vscode.workspace.getConfiguration('writ').get('desktopNotifications')) return;
    const decisions = records.waiting.map(({ decision }) => decision);
    const [first, ...others] = decisions.filter(({ id }) => !told.has(id));
    told = new Set(decisions.map(({ id }) => id));
    if (!first) return;
    const title = `Writ: ${count(others.length + 1, 'question')} in ${vscode.workspace.name ?? 'VS Code'}`;
    return showOnDesktop(oneLine(title), oneLine(headlineOf(first)));
  });
  connection.on(['waiting'], checkSoon);
  return vscode.window.onDidChangeWindowState(checkSoon);
}
