import fs from 'node:fs';
import path from 'node:path';
import { commandEntry, settingsEntries } from '../setup/hook-entries';
import { type HostSetup, type Installation, onWindows, variable } from '../setup/host-setup';
import { shellCaller } from '../setup/probe';
import { disabledBy, setting } from '../setup/settings-file';
import { copilot } from './adapter';

/** The project files whose `disableAllHooks` Copilot obeys. */
const PROJECT_SETTINGS = [
  '.github/copilot/settings.json',
  '.github/copilot/settings.local.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
];
const FILE = path.join('hooks', 'writ.json');
const HOOK_FOLDER = '~/.copilot/hooks';

const folder = (where: Installation) => variable(where, 'COPILOT_HOME') ?? path.join(where.home, '.copilot');

export const copilotSetup: HostSetup = {
  adapter: copilot,
  folder,
  program: 'copilot',
  // VS Code has Copilot built in.
  otherSigns: editorFolders,
  hooks: (where) =>
    settingsEntries(copilot, where, { file: path.join(folder(where), FILE), ownFile: true, entry: commandEntry }),
  callers: () => [shellCaller(copilot, 'Bash', 'bash')],
  problems(where, workspaces) {
    const own = ['settings.json', 'config.json', FILE].map((name) => path.join(folder(where), name));
    const projects = workspaces.flatMap((root) => PROJECT_SETTINGS.map((name) => path.join(root, name)));
    const editor = [...editorFolders(where), ...workspaces.map((root) => path.join(root, '.vscode'))].map((place) =>
      path.join(place, 'settings.json'),
    );
    const localIsUnhooked =
      !fs.existsSync(path.join(where.home, '.copilot', FILE)) && editorFolders(where).some(fs.existsSync);
    return [
      ...(localIsUnhooked
        ? [
            `VS Code's Local agent reads only ${HOOK_FOLDER}. Run \`writ init --host copilot\` once without COPILOT_HOME.`,
          ]
        : []),
      ...disabledBy([...own, ...projects], ['disableAllHooks'], true),
      ...disabledBy(editor, ['chat.useHooks'], false),
      ...editor
        .filter((file) => setting(file, 'chat.hookFilesLocations', HOOK_FOLDER) === false)
        .map(
          (file) =>
            `"chat.hookFilesLocations" in ${file} leaves out ${HOOK_FOLDER}, where Writ's hooks are. Remove that entry.`,
        ),
    ];
  },
  nextStep: 'Start a new chat, and restart any Copilot CLI session that is running.',
  hiddenRoutes: [
    'Commands that you type after ! in the CLI',
    "Tools that an extension calls through VS Code's API, outside a chat",
    "The Local agent in a folder that you have not trusted, or where your organisation's policy turns hooks off",
    'What the Local agent repairs or merges with a second model: Writ sees the result only afterwards',
  ],
};

/** The folders of VS Code's user settings, on the desktop and on a remote machine. */
function editorFolders(where: Installation): string[] {
  const { home } = where;
  const data = onWindows(where)
    ? [variable(where, 'APPDATA') ?? path.join(home, 'AppData', 'Roaming')]
    : [
        variable(where, 'XDG_CONFIG_HOME') ?? path.join(home, '.config'),
        path.join(home, 'Library', 'Application Support'),
      ];
  return [
    ...data.flatMap((place) => ['Code', 'Code - Insiders'].map((name) => path.join(place, name, 'User'))),
    path.join(home, '.vscode-server', 'data', 'Machine'),
    path.join(home, '.local', 'share', 'code-server', 'User'),
  ];
}
