import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditorClient } from '../../protocol/editor-client';
import type { ScriptedAgent } from './agent';
import type { DemoMachine } from './machine';
import { playOrdinaryWork, say, sayOutcome } from './narration';
import { DEPENDENCY, PACKAGE } from './scene';

const WINDOW_LIMIT_MS = 90_000;

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'telemetry.telemetryLevel': 'off',
  'window.title': 'Writ demo: a scripted agent in a throw-away repository',
  'update.mode': 'none',
};

/** Opens the repository in a VS Code of its own, with this build as its extension. Settles when that has ended. */
export function openEditor({ base, root, env }: DemoMachine, signal: AbortSignal): Promise<unknown> {
  const data = path.join(base, 'data');
  fs.mkdirSync(path.join(data, 'User'), { recursive: true });
  fs.writeFileSync(path.join(data, 'User/settings.json'), JSON.stringify(SETTINGS));
  const args = [
    ...['--new-window', '--wait', '--disable-workspace-trust', '--use-inmemory-secretstorage'],
    `--user-data-dir=${data}`,
    `--extensions-dir=${path.join(base, 'extensions')}`,
    `--extensionDevelopmentPath=${path.dirname(DIST_FOLDER)}`,
    root,
  ];
  // cmd must not look for `code` in the current folder. X11 looks for its key in the home folder, which is now another one.
  const options = {
    env: { NoDefaultCurrentDirectoryInExePath: '1', XAUTHORITY: path.join(os.homedir(), '.Xauthority'), ...env },
    stdio: 'ignore',
    signal,
  } as const;
  // On Windows `code` is a batch file.
  const editor =
    process.platform === 'win32'
      ? spawn(`code ${args.map((arg) => `"${arg}"`).join(' ')}`, { ...options, shell: true })
      : spawn('code', args, options);
  return once(editor, 'exit').catch(() => {});
}

/** False if the editor ends first, as it does where there is none or no display for it. */
export async function windowAppears({ where, root }: DemoMachine, editorEnded: Promise<unknown>): Promise<boolean> {
  const client = new EditorClient(where);
  const ended = editorEnded.then(() => true);
  for (const end = Date.now() + WINDOW_LIMIT_MS; Date.now() < end; ) {
    if ((await client.call('windows', { folder: root })).count) return true;
    if (await Promise.race([ended, sleep(200, false)])) break;
  }
  return false;
}

/** Plays up to the question, which the person answers in the window. */
export async function playInEditor(agent: ScriptedAgent): Promise<void> {
  await playOrdinaryWork(agent);
  say('Agent', `tries to add ${PACKAGE} to ${DEPENDENCY.file}`);
  say('Writ', 'asks you in VS Code.');
  sayOutcome(await agent.edit(DEPENDENCY));
}
