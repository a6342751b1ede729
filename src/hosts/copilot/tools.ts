import * as z from 'zod';
import type { Operation } from '../../model/action';
import {
  acting,
  always,
  BOOKKEEPING,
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
  type ToolContext,
  type Tools,
  text,
} from '../tools';
import { localOperation } from '../vscode-local/tools';

const replace = acting({ path: filePath, old_str: text.default(''), new_str: text.default('') }, (input) =>
  edit({ type: 'replace', path: input.path, oldText: input.old_str, newText: input.new_str, all: false }),
);
const typeInto = acting({ input: text.default(''), shellId: ignored, delay: ignored }, ({ input }, context) =>
  systemShell(input.replaceAll('{enter}', '\n'), context),
);
const webSearch = looking({ query: text }, ({ query }) => ({ type: 'web-search', query }));

/** To a hook with PascalCase events, Copilot gives Claude Code's tool names with its own field names. */
const TOOLS: Tools = {
  Bash: acting(
    { command: text, description: ignored, shellId: ignored, mode: ignored, detach: ignored, initial_wait: ignored },
    ({ command }, context) => systemShell(command, context),
  ),
  write_bash: typeInto,
  write_powershell: typeInto,

  Read: looking({ path: filePath, view_range: z.array(z.number()).nullish() }, ({ path, view_range }) =>
    read(path, view_range?.[0]),
  ),
  Grep: looking(
    { paths: z.union([text, z.array(text)]).nullish(), path: text.nullish(), glob: text.nullish() },
    (input) => search([input.paths ?? input.path ?? '.'].flat(), input.glob),
  ),
  Glob: () => LISTING,

  Write: acting({ path: filePath, file_text: text }, ({ path, file_text }) =>
    edit({ type: 'write', path, content: file_text }),
  ),
  Edit: (input, context) =>
    typeof input === 'string' ? edit({ type: 'patch', patch: input }) : replace(input, context),

  WebFetch: looking({ url: text }, ({ url }) => ({ type: 'fetch', urls: [url] })),
  WebSearch: webSearch,
  semantic_code_search: webSearch,

  Agent: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  write_agent: looking({ message: text }, ({ message }) => delegate(message)),
  ...always(QUESTION, 'AskUserQuestion', 'ask_user'),

  ...always({ type: 'memory' }, 'store_memory'),
  // `sql` reaches only the agent's own notes.
  ...always(BOOKKEEPING, 'sql', 'TodoWrite', 'report_intent', 'exit_plan_mode', 'read_agent', 'list_agents'),
  ...always(
    BOOKKEEPING,
    'read_bash',
    'stop_bash',
    'list_bash',
    'read_powershell',
    'stop_powershell',
    'list_powershell',
  ),
  ...always(BOOKKEEPING, 'fetch_copilot_cli_documentation', 'tool_search_tool', 'tool_search_tool_regex'),
};

export function copilotOperation(name: string, input: unknown, context: ToolContext): Operation {
  const known = lookUp(TOOLS, name)?.(input, context);
  if (known) return known;
  // An MCP tool is SERVER-TOOL, and either part may have hyphens: github-mcp-server-get_issue, docs-resolve-id.
  const [, server, tool] = /^(.+)-([^-]*[_A-Z][^-]*)$/s.exec(name) ?? /^([^-]+)-(.+)$/s.exec(name) ?? [];
  // Inside VS Code it is also offered the editor's tools.
  return server && tool ? { type: 'tool', server, name: tool, input } : localOperation(name, input, context);
}
