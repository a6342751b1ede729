import { type ChildProcess, spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import * as z from 'zod';
import { locations } from '../protocol/locations';
import { closeTabs, SCHEME } from './addresses';
import { type Commands, notify, setContext } from './commands';
import type { Connection } from './connection';

/** While the demo shows, this window answers none of the user's own agents. So a forgotten one ends by itself. */
const LONGEST_DEMO_MS = 15 * 60_000;

const DemoPlaceLine = z.strictObject({ home: z.string(), folder: z.string() });

/** Plays `writ demo` in this window, which watches the demo's throw-away Writ instead of the user's until it ends. */
export function demoCommands(connection: Connection, subscriptions: vscode.Disposable[]): Commands {
  let demo: ChildProcess | undefined;

  function leave() {
    demo?.stdin?.end();
    demo = undefined;
  }
  subscriptions.push({ dispose: leave });

  async function endDemo() {
    leave();
    if (!connection.demo) return;
    connection.demo = undefined;
    connection.open();
    await closeTabs((uri) => uri.scheme === SCHEME);
  }

  async function playDemo() {
    await endDemo();
    const started = spawn(process.execPath, [path.join(DIST_FOLDER, 'writ.cjs'), 'demo', '--attached'], {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      windowsHide: true,
      timeout: LONGEST_DEMO_MS,
    });
    demo = started;
    const errors = text(started.stderr);
    started.on('exit', () => demo === started && connection.inBackground(endDemo()));

    const firstLine = createInterface({ input: started.stdout })[Symbol.asyncIterator]().next();
    const progress = {
      location: vscode.ProgressLocation.Notification,
      title: 'Setting up a throw-away repository for the demo…',
    };
    const { value } = await vscode.window.withProgress(progress, () => firstLine);
    if (!value) throw new Error(`the demo did not start. ${await errors}`);
    if (demo !== started) return;

    const { home, folder } = DemoPlaceLine.parse(JSON.parse(value));
    connection.demo = { where: locations({ HOME: home }), folder };
    connection.open();
    await vscode.commands.executeCommand('writ.activity.focus');
  }

  connection.on(['connected'], () => setContext('writ.inDemo', connection.demo !== undefined));
  connection.on(['settled'], () => {
    if (!connection.demo) return;
    notify('information', 'That was the demo. Activity shows what the agent did, and where each value came from.', {
      'Show Graph': ['writ.showGraph'],
      'End Demo': ['writ.endDemo'],
    });
  });
  return { 'writ.playDemo': playDemo, 'writ.endDemo': endDemo };
}
