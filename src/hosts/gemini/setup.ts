import path from 'node:path';
import { settingsEntries } from '../setup/hook-entries';
import { HOOK_TIMEOUT_SECONDS, type HostSetup, type Installation, variable } from '../setup/host-setup';
import { shellCaller } from '../setup/probe';
import { disabledBy, setting } from '../setup/settings-file';
import { gemini } from './adapter';

const HOOK_NAME = 'writ';
const SYSTEM_FOLDERS = ['/etc/gemini-cli', '/Library/Application Support/GeminiCli', 'C:\\ProgramData\\gemini-cli'];

const folder = (where: Installation) => path.join(variable(where, 'GEMINI_CLI_HOME') ?? where.home, '.gemini');

export const geminiSetup: HostSetup = {
  adapter: gemini,
  folder,
  program: 'gemini',
  hooks: (where) =>
    settingsEntries(gemini, where, {
      file: path.join(folder(where), 'settings.json'),
      tolerates: 'comments',
      entry: (command) => ({
        hooks: [{ name: HOOK_NAME, type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS * 1000 }],
      }),
    }),
  callers: () => [shellCaller(gemini, 'run_shell_command', 'bash')],
  problems(where, workspaces) {
    const folders = new Set([
      folder(where),
      ...workspaces.map((root) => path.join(root, '.gemini')),
      ...SYSTEM_FOLDERS,
    ]);
    const files = [...folders].map((place) => path.join(place, 'settings.json'));
    return [
      ...disabledBy(files, ['hooksConfig', 'enabled'], false),
      ...files
        .filter((file) => [setting(file, 'hooksConfig', 'disabled')].flat().includes(HOOK_NAME))
        .map((file) => `"hooksConfig.disabled" in ${file} names Writ's hooks. Remove "${HOOK_NAME}" from that list.`),
    ];
  },
  nextStep: 'Restart any Gemini CLI session that is running.',
  hiddenRoutes: [
    'An edit that Gemini repairs with a second model, where tools.disableLLMCorrection is false',
    'Commands that you type after !',
  ],
};
