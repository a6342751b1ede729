import * as z from 'zod';
import type { Operation } from '../../model/action';
import { quotePowerShell, quoteSh } from '../../model/quoting';
import {
  acting,
  always,
  BOOKKEEPING,
  bash,
  delegate,
  edit,
  filePath,
  foreignTool,
  looking,
  lookUp,
  powershell,
  QUESTION,
  search,
  systemShell,
  type ToolContext,
  type Tools,
  text,
} from '../tools';

const oneOrMore = <T>(item: z.ZodType<T>) => z.union([z.array(item), item.transform((one) => [one])]);

const ReadRange = z.union([
  z.object({ path: filePath, start_line: z.coerce.number().nullish() }),
  filePath.transform((path) => ({ path, start_line: null })),
]);

const task = looking({ task: text }, (input) => delegate(input.task));
const message = looking({ body: text }, ({ body }) => delegate(body));

const TOOLS: Tools = {
  run_commands: acting({ commands: oneOrMore(text) }, ({ commands }, context) => inOwnShells(commands, context)),

  read_files: looking({ files: oneOrMore(ReadRange) }, ({ files }) => ({
    type: 'read',
    paths: files.map(({ path }) => path),
    ...(files.length === 1 && files[0]?.start_line && { firstLine: files[0].start_line }),
  })),
  search_codebase: () => search(['.']),

  editor: acting(
    { path: filePath, old_text: text.nullish(), new_text: text, insert_line: z.coerce.number().nullish().catch(null) },
    ({ path, old_text: oldText, new_text: newText, insert_line: line }) => {
      if (line) return edit({ type: 'unpredictable', path, text: newText, why: 'Cline inserts the text at a line' });
      if (typeof oldText === 'string') return edit({ type: 'replace', path, oldText, newText, all: false });
      return edit({ type: 'write', path, content: newText });
    },
  ),
  apply_patch: acting({ input: text }, ({ input }) => edit({ type: 'patch', patch: input })),

  fetch_web_content: looking({ requests: oneOrMore(z.object({ url: text })) }, ({ requests }) => ({
    type: 'fetch',
    urls: requests.map(({ url }) => url),
  })),

  spawn_agent: task,
  team_run_task: task,
  team_send_message: message,
  team_broadcast: message,
  team_spawn_teammate: looking({ rolePrompt: text }, ({ rolePrompt }) => delegate(rolePrompt)),
  // Its answers are not read: with nobody to ask, the CLI picks the first option itself.
  ask_question: () => QUESTION,

  ...always(BOOKKEEPING, 'skills', 'submit_and_exit', 'attempt_completion', 'switch_to_act_mode'),
  ...always(BOOKKEEPING, 'team_status', 'team_task', 'team_list_runs', 'team_await_runs', 'team_cancel_run'),
  ...always(BOOKKEEPING, 'team_read_mailbox', 'team_mission_log', 'team_shutdown_teammate', 'team_cleanup'),
  ...always(BOOKKEEPING, 'team_create_outcome', 'team_list_outcomes', 'team_finalize_outcome'),
  ...always(BOOKKEEPING, 'team_attach_outcome_fragment', 'team_review_outcome_fragment'),
};

/** Cline gives each command a shell of its own. Joined as plain text, an open quote in one could hide the next. */
function inOwnShells([first = '', ...rest]: readonly string[], context: ToolContext): Operation {
  const shells = [first, ...rest].map((command) => systemShell(command, context));
  if (rest.length === 0) return systemShell(first, context);
  return shells[0]?.dialect === 'powershell'
    ? powershell(shells.map(({ command }) => `powershell -Command ${quotePowerShell(command)}`).join('\n'))
    : bash(shells.map(({ dialect, command }) => `${dialect} -c ${quoteSh(command)}`).join('\n'));
}

/** An MCP tool is SERVER__TOOL. */
export function clineOperation(name: string, input: unknown, context: ToolContext): Operation {
  return lookUp(TOOLS, name)?.(input, context) ?? foreignTool(name.includes('__') ? `mcp__${name}` : name, input);
}
