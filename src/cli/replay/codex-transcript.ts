import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { quoteSh } from '../../model/quoting';
import { BlockText, type Episode, type EpisodeEvent, homeAbove, type RecordedCall } from './episode';

const SessionMeta = z.object({
  type: z.literal('session_meta'),
  payload: z.object({
    id: z.string(),
    cwd: z.string(),
    parent_thread_id: z.string().optional(),
    git: z.object({ branch: z.string().nullish(), repository_url: z.string().nullish() }).nullish(),
  }),
});

/** The rows that hold the conversation. The format is Codex's own, and other rows come and go. */
const CodexRow = z.object({
  payload: z.discriminatedUnion('type', [
    z.object({ type: z.literal('message'), role: z.enum(['user', 'assistant']), content: BlockText }),
    z.object({
      type: z.literal('function_call'),
      call_id: z.string(),
      name: z.string(),
      namespace: z.string().nullish(),
      arguments: z.string(),
    }),
    z.object({ type: z.literal('custom_tool_call'), call_id: z.string(), name: z.string(), input: z.string() }),
    z.object({
      type: z.enum(['function_call_output', 'custom_tool_call_output']),
      call_id: z.string(),
      output: BlockText,
    }),
    z.object({ type: z.literal('item_completed'), item: z.unknown() }),
  ]),
});

/** What a script of Codex's `exec` tool did. Hooks see these steps, and not the script. */
const ScriptStep = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('CommandExecution'),
    id: z.string(),
    command: z.array(z.string()),
    cwd: z.string(),
    aggregated_output: z.string().nullish(),
    exit_code: z.number().nullish(),
  }),
  z.object({
    type: z.literal('McpToolCall'),
    id: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: BlockText }).nullish(),
    status: z.string(),
  }),
  z.object({
    type: z.literal('FileChange'),
    id: z.string(),
    changes: z.record(
      z.string(),
      z.object({ type: z.string(), content: z.string().default(''), unified_diff: z.string().default('') }),
    ),
  }),
]);

const ShellInput = z.object({
  cmd: z.string().optional(),
  command: z.union([z.string(), z.array(z.string())]).optional(),
  workdir: z.string().nullish(),
});
const SHELL_TOOLS = ['exec_command', 'shell_command', 'shell'];

/** Codex puts its own context into messages of the user. */
const NOT_A_PROMPT =
  /^\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|skill)\b|# AGENTS\.md instructions)/;

export function readCodexTranscript(lines: readonly unknown[]): Episode | undefined {
  const meta = SessionMeta.safeParse(lines[0]).data?.payload;
  if (!meta) return undefined;
  const events: EpisodeEvent[] = [];
  const calls = new Map<string, RecordedCall>();
  const add = (id: string, call: Omit<RecordedCall, 'type' | 'id'>) => {
    const branch = calls.size === 0 ? (meta.git?.branch ?? undefined) : undefined;
    const event: RecordedCall = { type: 'call', id, branch, ...call };
    calls.set(id, event);
    events.push(event);
  };
  for (const { payload } of lines.flatMap((line) => CodexRow.safeParse(line).data ?? [])) {
    if (payload.type === 'message') {
      if (payload.role === 'assistant') events.push({ type: 'reply', text: payload.content });
      else if (!NOT_A_PROMPT.test(payload.content))
        events.push({ type: 'prompt', text: payload.content, typed: !meta.parent_thread_id });
    } else if (payload.type === 'function_call') {
      add(payload.call_id, asHooksSeeIt(payload.name, payload.namespace ?? '', parse(payload.arguments), meta.cwd));
    } else if (payload.type === 'custom_tool_call') {
      if (payload.name !== 'exec') add(payload.call_id, { tool: payload.name, input: { command: payload.input } });
    } else if (payload.type === 'item_completed') {
      const step = ScriptStep.safeParse(payload.item).data;
      if (step && !calls.has(step.id)) add(step.id, callOfStep(step));
    } else {
      Object.assign(calls.get(payload.call_id) ?? {}, withoutHeader(payload.output));
    }
  }
  return {
    id: meta.id,
    host: 'codex',
    root: meta.cwd,
    home: homeAbove(meta.cwd),
    remote: meta.git?.repository_url ?? undefined,
    events,
  };
}

function asHooksSeeIt(
  name: string,
  namespace: string,
  input: unknown,
  root: string,
): Pick<RecordedCall, 'tool' | 'input' | 'cwd'> {
  const shell = SHELL_TOOLS.includes(name) ? ShellInput.safeParse(input).data : undefined;
  if (!shell)
    return {
      tool: namespace.startsWith('mcp__') ? `${namespace.replace(/_+$/, '')}__${name}` : namespace + name,
      input,
    };
  return {
    tool: 'Bash',
    input: { command: commandLine(shell.cmd ?? shell.command ?? '') },
    cwd: path.resolve(root, shell.workdir ?? '.'),
  };
}

function commandLine(command: string | string[]): string {
  if (typeof command === 'string') return command;
  const [, flag, script] = command;
  if (script !== undefined && /^-l?c$/.test(flag ?? '')) return script;
  return command.map(quoteSh).join(' ');
}

function callOfStep(step: z.infer<typeof ScriptStep>): Omit<RecordedCall, 'type' | 'id'> {
  if (step.type === 'McpToolCall')
    return {
      tool: `mcp__${step.server}__${step.tool}`,
      input: step.arguments,
      output: step.result?.content,
      error: step.status === 'failed',
    };
  if (step.type === 'CommandExecution') {
    const cwd = URL.canParse(step.cwd) ? decodeURIComponent(new URL(step.cwd).pathname) : step.cwd;
    return {
      tool: 'Bash',
      input: { command: commandLine(step.command) },
      cwd,
      output: step.aggregated_output,
      error: Boolean(step.exit_code),
    };
  }
  const sections = Object.entries(step.changes).map(([file, { type, content, unified_diff }]) => {
    if (type === 'add') return `*** Add File: ${file}\n${content.trimEnd().replace(/^/gm, '+')}`;
    if (type === 'delete') return `*** Delete File: ${file}`;
    return `*** Update File: ${file}\n${unified_diff.trimEnd().replace(/^@@.*/gm, '@@')}`;
  });
  return {
    tool: 'apply_patch',
    input: { command: ['*** Begin Patch', ...sections, '*** End Patch'].join('\n') },
    output: '',
  };
}

/** Codex shows its model how long a command took, in a header or in JSON. A hook gets the output alone. */
export function withoutHeader(text: string): { output: string; error: boolean } {
  const [header = ''] = /^(?:.*\n){0,2}Wall time.*\n(?:.*\n){0,3}?Output:\n+/.exec(text) ?? [];
  const rest = text.slice(header.length);
  const inner = rest.startsWith('{"chunk_id":') ? Object(parse(rest)).output : undefined;
  return { output: typeof inner === 'string' ? inner : rest, error: /exit(ed with)? code:? [1-9]/i.test(header) };
}
