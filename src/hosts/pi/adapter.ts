import * as z from 'zod';
import type { HookAdapter } from '../adapter';
import { PLUGIN_REPLIES } from '../replies';
import { PLUGIN_EVENTS } from '../setup/plugin-client';
import {
  acting,
  always,
  BOOKKEEPING,
  bash,
  edit,
  filePath,
  foreignTool,
  ignored,
  LISTING,
  looking,
  lookUp,
  pathOf,
  powershell,
  read,
  search,
  type Tools,
  text,
  textOf,
} from '../tools';

/** Pi takes a `file:` URL for a path, and Git Bash's spelling of a drive. */
const file = filePath.transform((name) =>
  process.platform === 'win32' ? pathOf(name).replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])\//i, '$1:/') : pathOf(name),
);

/** Files named with @ on the command line. The match is greedy, since a file can hold the closing tag. */
const ATTACHED = /<file name=".*<\/file>\n/s;

const TOOLS: Tools = {
  bash: acting({ command: text, timeout: ignored, description: ignored }, ({ command }) => bash(command)),
  powershell: acting({ command: text, timeout: ignored, description: ignored }, ({ command }) => powershell(command)),

  read: looking({ path: file, offset: z.number().optional() }, ({ path, offset }) => read(path, offset)),
  grep: looking({ path: file.catch('.'), glob: text.optional() }, ({ path, glob }) => search([path], glob)),
  ...always(LISTING, 'find', 'ls'),

  write: acting({ path: file, content: text }, ({ path, content }) => edit({ type: 'write', path, content })),
  edit: acting({ path: file, edits: z.array(z.strictObject({ oldText: text, newText: text })) }, ({ path, edits }) =>
    edit(...edits.map((change) => ({ type: 'replace' as const, path, ...change, all: false }))),
  ),

  // A script of `codemode` reaches nothing but other tools, and each of those calls is hooked.
  ...always(BOOKKEEPING, 'codemode', 'tool_search'),
};

export const pi: HookAdapter = {
  host: 'pi',
  events: PLUGIN_EVENTS,
  ...PLUGIN_REPLIES,
  canAsk: true,
  rewrites: ['bash'],
  interpret: (name, { tool_input: input }, context) => ({
    operation: lookUp(TOOLS, name)?.(input, context) ?? foreignTool(name, input),
  }),
  result: (_action, payload) => ({
    outcome: payload.hook_event_name === 'PostToolUse' ? 'ok' : 'failed',
    output: textOf(payload.tool_response),
  }),
  prompt: (whole, { source }) => ({
    text: whole.replace(ATTACHED, ''),
    typed: source === 'interactive' || source === 'rpc',
    attached: ATTACHED.exec(whole)?.[0],
  }),
};
