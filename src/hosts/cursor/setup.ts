import path from 'node:path';
import { HOOK_TIMEOUT_SECONDS, type HostSetup } from '../setup/host-setup';
import { cursor } from './adapter';

export const cursorSetup: HostSetup = {
  adapter: cursor,
  folder: ({ home }) => path.join(home, '.cursor'),
  program: 'cursor-agent',
  file: 'hooks.json',
  tolerates: 'comments',
  preamble: { version: 1 },
  // No `failClosed`: it blocks on empty output, and so would defeat the off switch.
  entry: (command) => ({ command, timeout: HOOK_TIMEOUT_SECONDS }),
  shellTool: 'Shell',
  problems: () => [],
  nextStep: "Restart Cursor. Writ's support for it follows its documentation and is untested.",
  hiddenRoutes: [
    'Unknown: Writ has never been run against Cursor',
    'Tab completions, and agents that run in the cloud',
  ],
};
