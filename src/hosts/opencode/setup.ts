import path from 'node:path';
import { pluginFile } from '../setup/hook-files';
import { type HostSetup, type Installation, variable } from '../setup/host-setup';
import { pluginCaller } from '../setup/probe';
import { opencode } from './adapter';

const folder = (where: Installation) =>
  path.join(variable(where, 'XDG_CONFIG_HOME') ?? path.join(where.home, '.config'), 'opencode');

export const opencodeSetup: HostSetup = {
  adapter: opencode,
  folder,
  program: 'opencode',
  hooks: (where) => pluginFile('opencode', path.join(folder(where), 'plugins', 'writ.js'), where),
  callers: () => [pluginCaller(opencode)],
  problems: (where) =>
    /^(1|true)$/i.test(variable(where, 'OPENCODE_PURE') ?? '')
      ? ['OpenCode loads no plugins while OPENCODE_PURE is set. Unset that variable.']
      : [],
  nextStep: 'Restart any OpenCode session that is running.',
  hiddenRoutes: [
    'What other plugins, formatters and language servers do',
    'Commands that you type after !, and shell snippets in the slash commands that you start',
    'A session started with --pure',
  ],
};
