import path from 'node:path';
import { leavesOutWrit } from '../../model/hosts';
import { pluginFile } from '../setup/hook-files';
import { type HostSetup, type Installation, variable } from '../setup/host-setup';
import { pluginCaller } from '../setup/probe';
import { setting } from '../setup/settings-file';
import { pi } from './adapter';

const folder = (where: Installation) => variable(where, 'PI_CODING_AGENT_DIR') ?? path.join(where.home, '.pi', 'agent');

export const piSetup: HostSetup = {
  adapter: pi,
  folder,
  program: 'pi',
  hooks: (where) => pluginFile('pi', path.join(folder(where), 'extensions', 'writ.js'), where),
  callers: () => [pluginCaller(pi)],
  problems: (where, workspaces) =>
    [folder(where), ...workspaces.map((root) => path.join(root, '.pi'))]
      .map((place) => path.join(place, 'settings.json'))
      .filter((file) => leavesOutWrit(setting(file, 'extensions')))
      .map((file) => `"extensions" in ${file} leaves out Writ's extension. Remove that entry.`),
  nextStep: 'Restart any Pi session that is running.',
  hiddenRoutes: [
    'What other extensions do, and the shellCommandPrefix of its settings',
    'Commands that you type after !',
    'A session started with --no-extensions or --agent-dir',
  ],
};
