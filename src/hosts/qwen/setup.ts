import path from 'node:path';
import { commandEntry, settingsEntries } from '../setup/hook-entries';
import { type HostSetup, type Installation, onWindows, variable } from '../setup/host-setup';
import { shellCaller } from '../setup/probe';
import { disabledBy } from '../setup/settings-file';
import { qwen } from './adapter';

const SYSTEM_FOLDERS = ['/etc/qwen-code', '/Library/Application Support/QwenCode', 'C:\\ProgramData\\qwen-code'];

const folder = (where: Installation) => variable(where, 'QWEN_HOME') ?? path.join(where.home, '.qwen');

export const qwenSetup: HostSetup = {
  adapter: qwen,
  folder,
  program: 'qwen',
  hooks: (where) =>
    settingsEntries(qwen, where, {
      file: path.join(folder(where), 'settings.json'),
      tolerates: 'comments',
      entry: (command) => ({ hooks: [{ ...commandEntry(command), ...(onWindows(where) && { shell: 'powershell' }) }] }),
    }),
  callers: () => [shellCaller(qwen, 'run_shell_command', 'bash')],
  problems(where, workspaces) {
    const folders = [folder(where), ...workspaces.map((root) => path.join(root, '.qwen')), ...SYSTEM_FOLDERS];
    const files = folders.map((place) => path.join(place, 'settings.json'));
    return disabledBy(files, ['disableAllHooks'], true);
  },
  nextStep: 'Restart any Qwen Code session that is running.',
  hiddenRoutes: ['Commands that you type after !', 'A session started with --bare or --safe-mode'],
};
