import path from 'node:path';
import * as z from 'zod';
import type { Action } from '../../model/action';
import type { CallResult } from '../../model/event';
import type { HookAdapter } from '../adapter';
import { denial, noteToModel, spellVerdict } from '../replies';
import {
  acting,
  always,
  BOOKKEEPING,
  delegate,
  edit,
  filePath,
  foreignTool,
  ignored,
  LISTING,
  looking,
  lookUp,
  notebookEdit,
  QUESTION,
  read,
  search,
  systemShell,
  type Tools,
  text,
  textOf,
} from '../tools';

const ShellInput = z.object({ directory: text.optional(), is_background: z.boolean().optional() });
const ToolResponse = z.object({ llmContent: z.unknown() });

/** The lines that Qwen Code puts around a command's output. */
const SHELL_REPORT = /^Command: .*?\nDirectory: [^\n]*\nOutput: (.*)\nError: .*\nExit Code: (\S+)\nSignal: /s;

const shellInput = { command: text, directory: text.optional(), description: ignored };
const prompted = looking({ prompt: text.optional() }, ({ prompt }) => (prompt ? delegate(prompt) : BOOKKEEPING));

const TOOLS: Tools = {
  run_shell_command: acting({ ...shellInput, is_background: ignored, timeout: ignored }, ({ command }, context) =>
    systemShell(command, context),
  ),
  monitor: acting({ ...shellInput, max_events: ignored, idle_timeout_ms: ignored }, ({ command }, context) =>
    systemShell(command, context),
  ),

  read_file: looking({ file_path: filePath, offset: z.number().nullish() }, (input) =>
    read(input.file_path, (input.offset ?? 0) + 1),
  ),
  grep_search: looking({ path: text.optional(), glob: text.optional() }, (input) =>
    search([input.path || '.'], input.glob),
  ),
  ...always(LISTING, 'list_directory', 'glob', 'lsp'),

  write_file: acting({ file_path: filePath, content: text, record_as_artifact: ignored }, ({ file_path, content }) =>
    edit({ type: 'write', path: file_path, content }),
  ),
  edit: acting(
    { file_path: filePath, old_string: text, new_string: text, replace_all: z.boolean().default(false) },
    (input) =>
      edit({
        type: 'replace',
        path: input.file_path,
        oldText: input.old_string,
        newText: input.new_string,
        all: input.replace_all,
      }),
  ),
  notebook_edit: notebookEdit('Qwen Code'),

  web_fetch: looking({ url: text }, ({ url }) => ({ type: 'fetch', urls: [url] })),
  web_search: looking({ query: text }, ({ query }) => ({ type: 'web-search', query })),

  agent: prompted,
  cron_create: prompted,
  loop_wakeup: prompted,
  send_message: looking({ message: text }, ({ message }) => delegate(message)),
  ask_user_question: () => QUESTION,

  ...always(BOOKKEEPING, 'todo_write', 'task_create', 'task_list', 'task_update', 'task_stop', 'tool_search', 'skill'),
  ...always(BOOKKEEPING, 'enter_plan_mode', 'exit_plan_mode', 'enter_worktree', 'cron_list', 'cron_delete'),
  ...always(BOOKKEEPING, 'get_goal', 'update_goal', 'propose_goal', 'list_agents', 'team_create', 'team_delete'),
  ...always(BOOKKEEPING, 'structured_output', 'report_findings', 'record_artifact', 'record_source'),
};

/** Qwen Code: Claude Code's envelope and replies, with tools of its own. It ignores a rewritten input. */
export const qwen: HookAdapter = {
  host: 'qwen',
  events: {
    SessionStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'proposal',
    PostToolUse: 'result',
    PostToolUseFailure: 'result',
    Stop: 'turn-end',
  },
  canAsk: true,
  windowsShell: (_payload, { inGitBash }) => (inGitBash ? 'bash' : 'cmd'),
  // The prompt event also fires, with no text, whenever results go back to the model.
  normalize: (raw) => (raw.prompt === '' ? { ...raw, hook_event_name: 'ResultsSent' } : raw),
  interpret(name, { tool_input: input }, context) {
    const operation = lookUp(TOOLS, name)?.(input, context) ?? foreignTool(name, input);
    const folder = operation.type === 'shell' && ShellInput.safeParse(input).data?.directory;
    return { operation, ...(folder && { cwd: path.resolve(context.cwd, folder) }) };
  },
  result: (action, { hook_event_name: event, tool_response: response, error }) =>
    event === 'PostToolUse'
      ? resultOf(action, 'ok', textOf(ToolResponse.safeParse(response).data?.llmContent))
      : resultOf(action, 'failed', textOf(error)),
  // `prompt` is what the model gets, with files and pasted text. Only `submitted_prompt` is known to be typed.
  prompt: (whole, { submitted_prompt: typed }) =>
    typeof typed === 'string'
      ? { text: typed, typed: true, attached: whole.replace(typed, '').trim() || undefined }
      : { text: whole, typed: false },
  denial,
  spell(reply, event, { hook_event_name: name }) {
    if (reply.type !== 'feedback') return spellVerdict(reply, event);
    if (reply.output === undefined || name !== 'PostToolUse') return noteToModel(name, reply.note);
    return { continue: false, stopReason: [reply.output, reply.note].filter(Boolean).join('\n\n') || '(no output)' };
  },
};

function resultOf({ tool, operation, input }: Action, outcome: 'ok' | 'failed', output: string): CallResult {
  if (operation.type !== 'shell') return { outcome, output };
  const [, printed, exitCode = '0'] = SHELL_REPORT.exec(output) ?? [];
  return {
    outcome: exitCode === '0' ? outcome : 'failed',
    output: printed === '(empty)' ? '' : (printed ?? output),
    ...((tool === 'monitor' || ShellInput.safeParse(input).data?.is_background) && { early: true }),
  };
}
