import path from 'node:path';
import { HOOK_TIMEOUT_SECONDS, type HostSetup, type Installation, variable } from '../setup/host-setup';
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
  file: 'settings.json',
  tolerates: 'a byte order mark',
  entry: (command, role, windows) => ({
    hooks: [
      {
        type: 'command',
        command,
        timeout: HOOK_TIMEOUT_SECONDS,
        ...(role === 'gate' && { onFailure: 'block' }),
        ...(windows && { shell: 'powershell' }),
      },
    ],
  }),
  shellTool: 'Bash',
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
