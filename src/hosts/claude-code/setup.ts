import fs from 'node:fs';
import path from 'node:path';
import { cursorSetup } from '../cursor/setup';
import { commandEntry, settingsEntries } from '../setup/hook-entries';
import { type HostSetup, type Installation, onWindows, variable } from '../setup/host-setup';
import { shellCaller } from '../setup/probe';
import { disabledBy } from '../setup/settings-file';
import { claudeCode } from './adapter';

const MANAGED_FOLDERS = [
  '/etc/claude-code',
  '/Library/Application Support/ClaudeCode',
  'C:\\Program Files\\ClaudeCode',
];

const folder = (where: Installation) => variable(where, 'CLAUDE_CONFIG_DIR') ?? path.join(where.home, '.claude');

export const claudeCodeSetup: HostSetup = {
  adapter: claudeCode,
  folder,
  program: 'claude',
  hooks: (where) =>
    settingsEntries(claudeCode, where, {
      file: path.join(folder(where), 'settings.json'),
      tolerates: 'a byte order mark',
      joinable: true,
      entry: (command, role) => ({
        hooks: [
          {
            ...commandEntry(command),
            ...(role === 'gate' && { onFailure: 'block' }),
            ...(onWindows(where) && { shell: 'powershell' }),
          },
        ],
      }),
    }),
  callers: (where) => [
    shellCaller(claudeCode, 'Bash', '/bin/sh'),
    ...(fs.existsSync(cursorSetup.folder(where)) ? cursorSetup.callers(where) : []),
  ],
  problems(where, workspaces) {
    const managed = MANAGED_FOLDERS.map((place) => path.join(place, 'managed-settings.json'));
    const files = [
      path.join(folder(where), 'settings.json'),
      ...workspaces.flatMap((root) =>
        ['settings.json', 'settings.local.json'].map((name) => path.join(root, '.claude', name)),
      ),
    ];
    return [
      ...disabledBy([...files, ...managed], ['disableAllHooks'], true),
      ...disabledBy(managed, ['allowManagedHooksOnly'], true),
    ];
  },
  nextStep: 'Restart any Claude Code session that is running.',
  hiddenRoutes: [
    'Shell snippets in the skills of plugins, and in skills that you start yourself',
    'Files that you attach with @: the model reads them, and no hook does',
    'Commands that you type after !',
    'A session started with --bare, or with other setting sources',
  ],
};
