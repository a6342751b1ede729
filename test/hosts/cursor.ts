import fs from 'node:fs';
import path from 'node:path';

/** Cursor runs its own hooks, and those of Claude Code. */
export const GATES = {
  cursor: (home) => hooksIn(path.join(home, '.cursor/hooks.json')).preToolUse[0].command,
  'claude-code': (home) => hooksIn(path.join(home, '.claude/settings.json')).PreToolUse[0].hooks[0].command,
};

export const hooksIn = (file) => JSON.parse(fs.readFileSync(file, 'utf8')).hooks;

let calls = 0;

export const cursorPayload = (root, command, id = `call-${++calls}`) =>
  JSON.stringify({
    hook_event_name: 'preToolUse',
    conversation_id: 'c1',
    generation_id: 'g1',
    cursor_version: '2026.11.22',
    workspace_roots: [root],
    tool_name: 'Shell',
    tool_input: { command, cwd: '' },
    tool_use_id: id,
  });

/** What Cursor's CLI gives to the user's shell. */
export const withHereDocument = (command, payload) => `${command} <<'CURSOR_HOOK_EOF'\n${payload}\nCURSOR_HOOK_EOF`;

/** What Cursor gives to PowerShell, with the payload in a file. */
export const withPipe = (command, file) =>
  `$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath '${file.replaceAll("'", "''")}' -Raw | & { $input | ${command} }`;
