import { type ChildProcess, spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import * as z from 'zod';
import { locations } from '../protocol/locations';
import { closeTabs, SCHEME } from './addresses';
import { openClient } from './client';
import { type Commands, notify, setContext } from './commands';
import type { Connection } from './connection';
import type { Records } from './records';

/** While the demo shows, this window does not show what the user's own agents do. So a forgotten one ends by itself. */
const LONGEST_DEMO_MS = 15 * 60_000;

const DemoPlaceLine = z.strictObject({ home: z.string(), folder: z.string() });

/** Plays `writ demo` in this window, which watches the demo's throw-away Writ instead of the user's until it ends. */
export function demoCommands(connection: Connection, records: Records, subscriptions: vscode.Disposable[]): Commands {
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
    // The tabs are chosen before a real question can open one.
    const closing = closeTabs((uri) => uri.scheme === SCHEME);
    connection.open();
    await closing;
  }

  /** The user's own agents can still ask in this window, and their first question ends the demo. */
  async function yieldToRealQuestions(playing: ChildProcess, folders: string[]) {
    const over = new AbortController();
    playing.on('exit', () => over.abort());
    try {
      for await (const event of (await openClient(locations())).watch(folders, over.signal)) {
        if (event.type !== 'waiting' || !event.questions.length || demo !== playing) continue;
        notify('information', 'The demo has ended, because one of your own agents has a question.');
        return await endDemo();
      }
    } catch (error) {
      if (!over.signal.aborted) throw error;
    }
  }

  async function playDemo() {
    if (!connection.demo && records.waiting.length)
      return notify('information', 'One of your own agents waits for you. Answer it before you play the demo.', {
        Review: ['writ.review'],
      });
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
    connection.inBackground(yieldToRealQuestions(started, connection.folders));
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
