import * as z from 'zod';
import type { Action, Principal } from '../model/action';
import type { CallResult, HostEvent, Reply } from '../model/event';
import { excerpt } from '../model/text';
import { textOfFile } from './files';
import { faultOf, lookUp, type ToolContext, type WindowsShell } from './tools';

const maybeText = z.string().nullish();

/** The fields that the hosts have in common. Each adds its own. */
const Payload = z.looseObject({
  hook_event_name: z.string(),
  session_id: z.string().min(1),
  cwd: z.string().min(1),
  transcript_path: maybeText,
  permission_mode: maybeText,
  agent_id: maybeText,
  prompt: maybeText,
  prompt_id: maybeText,
  turn_id: maybeText,
  tool_name: maybeText,
  tool_use_id: maybeText,
  file_path: maybeText,
  last_assistant_message: maybeText,
});
export type Payload = z.infer<typeof Payload>;

type PromptParts = Pick<Extract<HostEvent, { type: 'prompt' }>, 'text' | 'typed' | 'attached'>;

/** What is particular to one host's payloads and replies. */
export interface HookAdapter {
  host: Principal['host'];
  events: Readonly<Record<string, HostEvent['type']>>;
  canAsk: boolean;
  /** After exit 2 it runs the call, or shows nobody the message. So a hook that fails prints a denial instead. */
  ignoresFailure?: boolean;
  /** Which shell its one shell tool uses on Windows. Default: PowerShell. */
  windowsShell?(payload: Payload, context: ToolContext): WindowsShell;
  /** The tools whose `command` a reply can replace. */
  rewrites?: readonly string[];
  /** Brings the host's own names for the common fields into the common form. */
  normalize?(raw: Record<string, unknown>): Record<string, unknown>;
  /** What a call means, and where it runs if not in the payload's `cwd`. */
  interpret(
    tool: string,
    payload: Payload,
    context: ToolContext,
  ): Pick<Action, 'operation' | 'within'> & { cwd?: string };
  result(action: Action, payload: Payload): CallResult;
  prompt?(text: string, payload: Payload): PromptParts;
  untypedTurn?(payload: Payload): string | undefined;
  /** The host's denial of a call, for when the payload cannot be read. */
  denial(reason: string): object;
  /** Nothing is no opinion. */
  spell(reply: Reply, event: HostEvent, payload: Payload): object | undefined;
}

export function deliver(
  adapter: HookAdapter,
  raw: Record<string, unknown>,
  inGitBash: boolean,
): Delivery | { unreadable: string } {
  const { data: payload, error } = Payload.safeParse(adapter.normalize?.(raw) ?? raw);
  if (error) return { unreadable: `the hook's input ${faultOf(error)}` };
  const event = eventOf(adapter, payload, inGitBash);
  if (typeof event === 'string') return { unreadable: `the hook's input ${event}` };
  return {
    event,
    canAsk: adapter.canAsk,
    spell: (reply) => JSON.stringify(adapter.spell(reply, event, payload)) ?? '',
  };
}

/** The event, or what is wrong with the payload. */
function eventOf(adapter: HookAdapter, payload: Payload, inGitBash: boolean): HostEvent | string {
  const { cwd, agent_id: subagent, tool_name: tool, tool_use_id: call } = payload;
  const principal = { host: adapter.host, session: payload.session_id, ...(subagent && { subagent }) };
  const context = { principal, cwd };
  const turn = payload.prompt_id ?? payload.turn_id ?? undefined;
  const type = lookUp(adapter.events, payload.hook_event_name);
  switch (type) {
    case undefined:
      // It may be a renamed pre-tool event, and silence would let the call through.
      return tool ? `is for the unknown event ${excerpt(payload.hook_event_name)}` : { ...context, type: 'other' };
    case 'session-start':
    case 'other':
      return { ...context, type };
    case 'prompt': {
      if (typeof payload.prompt !== 'string') return 'has no "prompt"';
      const parts = adapter.prompt?.(payload.prompt, payload) ?? { text: payload.prompt, typed: true };
      return { ...context, type, ...parts, typed: parts.typed && !subagent, turn };
    }
    case 'turn-end':
      // A subagent's end is not the end of the user's turn.
      return {
        ...context,
        ...(subagent ? { type: 'other' } : { type, message: payload.last_assistant_message ?? undefined }),
      };
    case 'settings-change':
      return { ...context, ...(payload.file_path ? { type, path: payload.file_path } : { type: 'other' }) };
  }

  if (!tool) return 'has no "tool_name"';
  const machine = { cwd, readText: textOfFile, inGitBash };
  const meaning = adapter.interpret(tool, payload, {
    ...machine,
    windowsShell: () => adapter.windowsShell?.(payload, machine),
  });
  const action: Action = { ...context, ...(call && { call }), tool, input: payload.tool_input ?? null, ...meaning };
  const { operation } = action;
  if (payload.transcript_path) Object.assign(action, { transcript: payload.transcript_path, turn });
  if (operation.type === 'shell' && operation.dialect === 'bash' && adapter.rewrites?.includes(tool)) {
    action.rewritable = true;
    action.running = { mode: payload.permission_mode ?? undefined };
  }
  if (type === 'result') return { ...context, type, action, result: adapter.result(action, payload) };
  if (type === 'permission') return { ...context, type, action };
  return { ...context, type, action, untypedTurn: adapter.untypedTurn?.(payload) };
}

/** One payload, read. */
export interface Delivery {
  event: HostEvent;
  /** Whether the host shows its own prompt for `ask`, or at least does not run the call. */
  canAsk: boolean;
  /** What the hook prints. Empty is no opinion. */
  spell(reply: Reply): string;
}
