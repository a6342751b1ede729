import path from 'node:path';
import * as z from 'zod';
import type { Action, Operation } from '../../model/action';
import type { CallResult } from '../../model/event';
import type { HookAdapter } from '../adapter';
import { PLUGIN_REPLIES } from '../replies';
import { PLUGIN_EVENTS } from '../setup/plugin-client';
import { shellNamed } from '../shells';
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
  type Tools,
  text,
  textOf,
} from '../tools';

const ShellInput = z.object({ workdir: text });
const Servers = z.array(text).catch([]);
const Questions = z.object({ questions: z.array(z.object({ question: text })) });
const ToolResponse = z.object({
  exit: z.number().nullish(),
  outputPath: text.optional(),
  answers: z.array(z.array(text)).optional(),
});

const webSearch = looking({ query: text }, ({ query }) => ({ type: 'web-search', query }));

const TOOLS: Tools = {
  bash: acting(
    { command: text, workdir: text.optional(), timeout: ignored, description: ignored },
    ({ command }, context) => systemShell(command, context),
  ),

  read: looking({ filePath, offset: z.number().optional() }, (input) => read(input.filePath, input.offset)),
  grep: looking({ path: text.optional(), include: text.optional() }, (input) =>
    search([input.path || '.'], input.include),
  ),
  ...always(LISTING, 'glob', 'list', 'lsp'),

  write: acting({ filePath, content: text }, (input) =>
    edit({ type: 'write', path: input.filePath, content: input.content }),
  ),
  edit: acting({ filePath, oldString: text, newString: text, replaceAll: z.boolean().default(false) }, (input) =>
    edit({
      type: 'replace',
      path: input.filePath,
      oldText: input.oldString,
      newText: input.newString,
      all: input.replaceAll,
    }),
  ),
  apply_patch: acting({ patchText: text }, ({ patchText }) => edit({ type: 'patch', patch: patchText })),

  webfetch: looking({ url: text }, ({ url }) => ({ type: 'fetch', urls: [url] })),
  websearch: webSearch,
  codesearch: webSearch,

  task: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  question: () => QUESTION,
  // `invalid` stands in for a call that the model spelled wrongly.
  ...always(BOOKKEEPING, 'todowrite', 'todoread', 'skill', 'plan_enter', 'plan_exit', 'invalid'),
  ...always(BOOKKEEPING, 'list_mcp_resources', 'list_mcp_resource_templates'),
};

export const opencode: HookAdapter = {
  host: 'opencode',
  events: PLUGIN_EVENTS,
  ...PLUGIN_REPLIES,
  canAsk: false,
  rewrites: ['bash'],
  windowsShell: ({ shell }) => shellNamed(shell),
  interpret(name, { tool_input: input, mcp_servers: servers }, context) {
    const operation = lookUp(TOOLS, name)?.(input, context) ?? otherTool(name, input, Servers.parse(servers));
    const folder = operation.type === 'shell' && ShellInput.safeParse(input).data?.workdir;
    return { operation, ...(folder && { cwd: path.resolve(context.cwd, folder) }) };
  },
  result: (action, payload) =>
    payload.hook_event_name === 'PostToolUse'
      ? finished(action, payload.tool_response)
      : { outcome: 'failed', output: textOf(payload.error) },
  prompt: (typedText, { attached }) => ({ text: typedText, typed: true, attached: textOf(attached) || undefined }),
};

/** An MCP tool is SERVER_TOOL, and either part may have underscores. */
function otherTool(name: string, input: unknown, servers: readonly string[]): Operation {
  const [server] = servers
    .map((given) => given.replace(/[^\w-]/g, '_'))
    .filter((given) => name.startsWith(`${given}_`))
    .sort((a, b) => b.length - a.length);
  return server ? { type: 'tool', server, name: name.slice(server.length + 1), input } : { type: 'tool', name, input };
}

function finished({ operation, input }: Action, response: unknown): CallResult {
  const { exit, outputPath, answers: given = [] } = ToolResponse.safeParse(response).data ?? {};
  if (operation.type !== 'question') {
    // A command that was ended has the exit code null.
    const failed = operation.type === 'shell' && exit !== 0;
    return { outcome: failed ? 'failed' : 'ok', output: textOf(response), outputFile: outputPath };
  }
  const answers = Questions.safeParse(input).data?.questions.flatMap(({ question }, index) => {
    const answer = given[index]?.join(', ');
    return answer ? [{ question, answer }] : [];
  });
  return { outcome: 'ok', output: '', answers };
}
