import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { quoteSh } from '../../model/quoting';
import type { HookAdapter } from '../adapter';
import { editorShell } from '../shells';
import {
  acting,
  always,
  BOOKKEEPING,
  bash,
  delegate,
  edit,
  filePath,
  ignored,
  LISTING,
  looking,
  lookUp,
  QUESTION,
  read,
  search,
  systemShell,
  type Tools,
  text,
  textOf,
} from '../tools';

// Written from Cursor's documentation, and never run against Cursor. An input of another shape is an unknown operation.

const folders = { cwd: text.optional(), working_directory: text.optional() };
const Folders = z.object(folders);
const Roots = z.array(z.string());

const TOOLS: Tools = {
  Shell: acting(
    { command: text, ...folders, timeout: ignored, description: ignored, is_background: ignored },
    ({ command }, context) => systemShell(command, context),
  ),
  Read: looking({ file_path: filePath }, ({ file_path }) => read(file_path)),
  Grep: looking({ file_path: text.optional(), path: text.optional(), glob: text.optional() }, (input) =>
    search([input.file_path || input.path || '.'], input.glob),
  ),
  Write: acting({ file_path: filePath, content: text }, ({ file_path, content }) =>
    edit({ type: 'write', path: file_path, content }),
  ),
  Delete: acting({ file_path: filePath }, ({ file_path }) => bash(`rm -- ${quoteSh(file_path)}`)),
  WebFetch: looking({ url: text }, ({ url }) => ({ type: 'fetch', urls: [url] })),
  WebSearch: looking({ search_term: text }, ({ search_term }) => ({ type: 'web-search', query: search_term })),
  Task: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  AskQuestion: () => QUESTION,
  ...always(LISTING, 'Glob', 'List'),
  ...always(BOOKKEEPING, 'TodoWrite', 'ReadLints'),
};

const denial = (reason: string) => ({ permission: 'deny', user_message: reason, agent_message: reason });

export const cursor: HookAdapter = {
  host: 'cursor',
  events: {
    sessionStart: 'session-start',
    beforeSubmitPrompt: 'prompt',
    preToolUse: 'proposal',
    postToolUse: 'result',
    postToolUseFailure: 'result',
    stop: 'turn-end',
  },
  // Cursor does not enforce `ask` on this event.
  canAsk: false,
  windowsShell: (_payload, context) => (context.inGitBash ? 'bash' : editorShell(context, ['Cursor'])),
  normalize: (raw) => ({
    ...raw,
    session_id: raw.conversation_id ?? raw.session_id,
    turn_id: raw.generation_id,
    // On Windows a root is spelled /c:/work.
    cwd: raw.cwd || Roots.safeParse(raw.workspace_roots).data?.[0]?.replace(/^\/(?=[a-z]:)/i, '') || os.homedir(),
  }),
  interpret(name, { tool_input: input }, context) {
    const operation = lookUp(TOOLS, name)?.(input, context) ?? { type: 'tool', name: name.replace(/^MCP:/, ''), input };
    const given = operation.type === 'shell' ? Folders.safeParse(input).data : undefined;
    return { operation, cwd: path.resolve(context.cwd, given?.working_directory || given?.cwd || '') };
  },
  result({ operation }, payload) {
    if (payload.hook_event_name === 'postToolUseFailure')
      return { outcome: 'failed', output: textOf(payload.error_message) };
    return { outcome: 'ok', output: operation.type === 'read' ? undefined : textOf(payload.tool_output) };
  },
  denial,
  spell(reply, event) {
    if (reply.type === 'feedback') return reply.note ? { additional_context: reply.note } : undefined;
    if (event.type !== 'proposal') return undefined;
    // Cursor can take empty output for a broken hook.
    if (reply.type === 'pass') return {};
    return reply.type === 'allow' ? { permission: 'allow' } : denial(reply.reason);
  },
};
