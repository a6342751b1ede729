import path from 'node:path';
import { quotePowerShell } from '../../model/quoting';
import { settingsEntries } from '../setup/hook-entries';
import {
  HOOK_TIMEOUT_SECONDS,
  type HookCaller,
  type HostSetup,
  type Installation,
  onWindows,
} from '../setup/host-setup';
import { inPowerShell, userShell } from '../setup/probe';
import { cursor } from './adapter';

const folder = ({ home }: Installation) => path.join(home, '.cursor');

/** Cursor joins the payload to the text of the hook's command: after it as a here-document, or before it in a pipe. */
const cursorCaller: HookCaller = {
  adapter: cursor,
  payload: (session, cwd) => ({
    hook_event_name: 'preToolUse',
    conversation_id: session,
    cursor_version: 'probe',
    workspace_roots: [cwd],
    tool_name: 'Shell',
    tool_input: { command: 'true' },
    tool_use_id: session,
  }),
  start(command, where, { text, saved }) {
    if (onWindows(where)) {
      const piped = `Get-Content -LiteralPath ${quotePowerShell(saved())} -Raw | & { $input | ${command} }`;
      const script = `$OutputEncoding = [System.Text.Encoding]::UTF8; ${piped}`;
      return { ...inPowerShell(where, '-Command', script), noInput: true };
    }
    const script = `${command} <<'CURSOR_HOOK_EOF'\n${text}\nCURSOR_HOOK_EOF`;
    return { program: userShell(where), args: ['-c', script], noInput: true };
  },
};

export const cursorSetup: HostSetup = {
  adapter: cursor,
  folder,
  program: 'cursor-agent',
  hooks: (where) =>
    settingsEntries(cursor, where, {
      file: path.join(folder(where), 'hooks.json'),
      tolerates: 'comments',
      preamble: { version: 1 },
      joinable: true,
      // No `failClosed`: it blocks on empty output, and so would defeat the off switch.
      entry: (command) => ({ command, timeout: HOOK_TIMEOUT_SECONDS }),
    }),
  callers: () => [cursorCaller],
  nextStep: "Restart Cursor. Writ's support for it is tested only against an imitation.",
  hiddenRoutes: [
    'Unknown: Writ has never been run against Cursor',
    'Tab completions, and agents that run in the cloud',
  ],
};
