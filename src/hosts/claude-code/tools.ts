import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { Operation } from '../../model/action';
import {
  acting,
  always,
  BOOKKEEPING,
  bash,
  delegate,
  edit,
  filePath,
  foreignTool,
  ignored,
  LISTING,
  looking,
  lookUp,
  NO_DISK,
  notebookEdit,
  powershell,
  QUESTION,
  read,
  search,
  type ToolContext,
  type Tools,
  text,
  unknown,
} from '../tools';

const shellInput = {
  command: text,
  description: ignored,
  timeout: ignored,
  run_in_background: ignored,
  dangerouslyDisableSandbox: ignored,
};
const replacement = { old_string: text, new_string: text, replace_all: z.boolean().default(false) };

const replace = (path: string, change: { old_string: string; new_string: string; replace_all: boolean }) =>
  ({ type: 'replace', path, oldText: change.old_string, newText: change.new_string, all: change.replace_all }) as const;

const subagent = looking({ prompt: text, isolation: ignored }, ({ prompt, isolation }) =>
  isolation === 'remote'
    ? unknown('it starts an agent on another machine, where no hook of Writ runs')
    : delegate(prompt),
);

const lineCount = z.coerce.number().catch(0);

const grep = looking(
  {
    pattern: text.default(''),
    path: text.optional(),
    glob: text.optional(),
    output_mode: text.optional(),
    multiline: z.unknown().optional(),
    '-A': lineCount,
    '-B': lineCount,
    '-C': lineCount,
    context: lineCount,
  },
  ({ pattern, path, glob, output_mode, multiline, ...around }) => {
    const printed = { pattern: multiline ? '.' : pattern, context: Math.max(...Object.values(around)) };
    return search([path || '.'], glob, output_mode === 'content' ? printed : {});
  },
);

const TOOLS: Tools = {
  Bash: acting(shellInput, ({ command }) => bash(command)),
  PowerShell: acting(shellInput, ({ command }) => powershell(command)),
  Monitor: acting(
    {
      command: text.optional(),
      ws: z.object({ url: text }).optional(),
      description: ignored,
      timeout_ms: ignored,
      persistent: ignored,
    },
    ({ command, ws }) => {
      if (command !== undefined && !ws) return bash(command);
      return ws && !command ? { type: 'fetch', urls: [ws.url] } : unknown('its input must have "command" or "ws"');
    },
  ),

  Read: looking({ file_path: filePath, offset: z.coerce.number().optional().catch(undefined) }, (input) =>
    read(input.file_path, input.offset),
  ),
  Grep: grep,
  ...always(LISTING, 'Glob', 'LS', 'LSP'),

  Write: acting({ file_path: filePath, content: text }, ({ file_path, content }) =>
    edit({ type: 'write', path: file_path, content }),
  ),
  Edit: acting({ file_path: filePath, ...replacement }, (input) => edit(replace(input.file_path, input))),
  MultiEdit: acting({ file_path: filePath, edits: z.array(z.strictObject(replacement)) }, ({ file_path, edits }) =>
    edit(...edits.map((change) => replace(file_path, change))),
  ),
  NotebookEdit: notebookEdit('Claude Code'),

  WebFetch: looking({ url: text }, ({ url }) => ({ type: 'fetch', urls: [url] })),
  WebSearch: looking({ query: text }, ({ query }) => ({ type: 'web-search', query })),

  Agent: subagent,
  Task: subagent,
  CronCreate: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  ScheduleWakeup: looking({ prompt: text.optional() }, ({ prompt }) => (prompt ? delegate(prompt) : BOOKKEEPING)),
  SendMessage: looking({ message: ignored }, ({ message }) =>
    typeof message === 'string' ? delegate(message) : BOOKKEEPING,
  ),
  Workflow: looking({ script: text.default('') }, ({ script }) => delegate(script)),
  Skill: looking({ skill: text, args: text.default('') }, ({ skill, args }, context) =>
    skillOperation(skill, args, context),
  ),

  ExitPlanMode: looking({ plan: text.default('') }, ({ plan }) => ({ type: 'plan', text: plan })),
  AskUserQuestion: () => QUESTION,
  // Without `discard_changes`, Claude Code itself refuses to remove a worktree that holds any work.
  ExitWorktree: looking({ action: text, discard_changes: ignored }, ({ action, discard_changes }) =>
    action === 'remove' && discard_changes
      ? unknown('it removes a worktree with its uncommitted files and unmerged commits')
      : BOOKKEEPING,
  ),

  ...always(BOOKKEEPING, 'TodoWrite', 'TodoRead', 'TaskCreate', 'TaskGet', 'TaskUpdate', 'TaskList', 'ToolSearch'),
  ...always(BOOKKEEPING, 'TaskOutput', 'BashOutput', 'TaskStop', 'KillShell', 'KillBash', 'CronList', 'CronDelete'),
  ...always(BOOKKEEPING, 'EnterPlanMode', 'EnterWorktree', 'ListAgents', 'TeamCreate', 'TeamDelete', 'ProposeGoal'),
  ...always(
    BOOKKEEPING,
    'SendUserMessage',
    'Sleep',
    'ReportFindings',
    'StructuredOutput',
    'PushNotification',
    'RefreshMcpTools',
    'ListMcpResourcesTool',
  ),
};

/** What a call of one of Claude Code's tools means. */
export function claudeOperation(tool: string, input: unknown, context = NO_DISK): Operation {
  return lookUp(TOOLS, tool)?.(input, context) ?? foreignTool(tool, input);
}

/** A fenced block that opens with "```!", or "!`command`" in running text. */
const SNIPPET = /```!\s*\n?([\s\S]*?)\n?```|(?<=^|\s)!`([^`]+)`/g;

/** Claude Code runs a skill's shell snippets as it loads the skill, and tells no hook. So they are judged here. */
export function skillOperation(name: string, args: string, { cwd, readText }: ToolContext): Operation {
  const relative = name.replace(/^\//, '').replaceAll(':', '/');
  const folders = [process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'), ...projectFolders(cwd)];
  const files = new Set(
    folders.flatMap((folder) => [
      path.join(folder, 'skills', relative, 'SKILL.md'),
      path.join(folder, 'commands', `${relative}.md`),
    ]),
  );
  const snippets = [...files].flatMap((file) =>
    [...readText(file).replaceAll('\r\n', '\n').matchAll(SNIPPET)].map(([, block, inline]) =>
      (block ?? inline ?? '').replaceAll('${CLAUDE_SKILL_DIR}', () => path.dirname(file)),
    ),
  );
  if (snippets.length === 0) return BOOKKEEPING;
  const script = snippets.map((snippet) => `(\n${snippet}\n)`).join('\n');
  if (args && /\$ARGUMENTS\[|\$\d/.test(script))
    return unknown('the skill puts parts of its arguments into a shell command');
  return bash(script.replaceAll('$ARGUMENTS', () => args));
}

function projectFolders(folder: string): string[] {
  const parent = path.dirname(folder);
  return [path.join(folder, '.claude'), ...(parent === folder ? [] : projectFolders(parent))];
}
