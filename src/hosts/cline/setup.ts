import fs from 'node:fs';
import path from 'node:path';
import { programPaths } from '../../model/programs';
import { textOfFile } from '../files';
import { hookCommand, WRITTEN_BY_WRIT } from '../setup/client-scripts';
import { hookFiles } from '../setup/hook-files';
import { type HookCaller, type HostSetup, type Installation, onWindows, variable } from '../setup/host-setup';
import { inPowerShell } from '../setup/probe';
import { setting } from '../setup/settings-file';
import { cline } from './adapter';

const HOOKS = ['PreToolUse', 'PostToolUse', 'TaskStart', 'UserPromptSubmit', 'TaskComplete'];

const folder = (where: Installation) => variable(where, 'CLINE_DIR') ?? path.join(where.home, '.cline');

const caller: HookCaller = {
  adapter: cline,
  payload: (taskId, cwd) => ({
    hookName: 'PreToolUse',
    taskId,
    workspaceRoots: [cwd],
    preToolUse: { toolName: 'run_commands', parameters: { commands: '["true"]' } },
  }),
  start: (file, where) => (onWindows(where) ? inPowerShell(where, '-File', file) : { program: file, args: [] }),
};

export const clineSetup: HostSetup = {
  adapter: cline,
  folder,
  program: 'cline',
  hooks(where) {
    const files = documentFolders(where).flatMap((documents) =>
      HOOKS.map((event) => path.join(documents, 'Cline', 'Hooks', onWindows(where) ? `${event}.ps1` : event)),
    );
    return hookFiles('cline', files, 0o700, (file) => script(file, where));
  },
  callers: () => [caller],
  problems: (where) =>
    setting(path.join(folder(where), 'data', 'globalState.json'), 'hooksEnabled') === false
      ? ["Hooks are off in the settings of Cline's extension. Turn them on."]
      : [],
  nextStep: 'Start a new task in Cline.',
  hiddenRoutes: [
    "What you type in the CLI's interactive mode: Writ asks even about what you ordered, and misses what you forbade",
    'In the extension, what commands and reads return',
  ],
};

function script(file: string, where: Installation): string {
  const { dir, name } = path.parse(file);
  const command = hookCommand(where, cline, name === 'PreToolUse' ? 'gate' : 'notice', dir);
  // Without a byte order mark, Windows PowerShell reads a script in the system's code page.
  return `${onWindows(where) ? '\ufeff' : '#!/bin/sh\n'}# ${WRITTEN_BY_WRIT}\n${command}\n`;
}

/** The CLI looks in ~/Documents. The extension asks the system, which may have moved or translated that folder. */
function documentFolders(where: Installation): string[] {
  return [...new Set([path.join(where.home, 'Documents'), ...movedDocuments(where)])];
}

function movedDocuments(where: Installation): string[] {
  if (onWindows(where)) {
    const drive = variable(where, 'OneDrive');
    const folders = drive && fs.existsSync(drive) ? fs.readdirSync(drive).map((name) => path.join(drive, name)) : [];
    return folders.filter((documents) => fs.existsSync(path.join(documents, 'Cline')));
  }
  if (!programPaths('xdg-user-dir', where.env).some(fs.existsSync)) return [];
  const config = variable(where, 'XDG_CONFIG_HOME') ?? path.join(where.home, '.config');
  const named = /^XDG_DOCUMENTS_DIR="(.*)"/m.exec(textOfFile(path.join(config, 'user-dirs.dirs')))?.[1] ?? '$HOME';
  return [path.resolve(named.replace('$HOME', () => where.home))];
}
