import * as z from 'zod';
import type { Action } from '../../model/action';
import type { CallResult } from '../../model/event';
import { remember } from '../../model/recent';
import type { HookAdapter } from '../adapter';
import { denial, feedbackByBlocking, noteToModel, spellVerdict } from '../replies';
import { textOf } from '../tools';
import { copilotOperation } from './tools';

const ToolResult = z.object({ result_type: z.string(), text_result_for_llm: z.string() });
const Question = z.object({ question: z.string() });

const EXIT_LINE = /\n?<shellId: \S+ completed with exit code (-?\d+)>$/;
const STILL_RUNNING = /<command (started in|with shellId: \S+ is still running)[^<]*>$/;
const SAVED_OUTPUT = /^Output too large to read at once .*Saved to: (.+copilot-tool-output.+)/;
const ANSWER = /^User (?:selected|responded): (.+)/s;

/** The runtime behind Copilot CLI and VS Code's Copilot agent. Its calls have no ids. */
export const copilot: HookAdapter = {
  host: 'copilot',
  events: {
    SessionStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'proposal',
    PostToolUse: 'result',
    PostToolUseFailure: 'result',
    Stop: 'turn-end',
  },
  canAsk: true,
  ignoresFailure: true,
  rewrites: ['Bash'],
  normalize: underParent,
  interpret: (tool, payload, context) => ({ operation: copilotOperation(tool, payload.tool_input, context) }),
  result(action, payload) {
    if (payload.hook_event_name === 'PostToolUseFailure') return { outcome: 'failed', output: textOf(payload.error) };
    const result = ToolResult.safeParse(payload.tool_result).data;
    if (!result) return { outcome: 'ok' };
    if (result.result_type === 'success') return succeeded(action, result.text_result_for_llm);
    return { outcome: result.result_type === 'failure' ? 'failed' : 'skipped', output: result.text_result_for_llm };
  },
  prompt: (text) => ({ text, typed: !text.trimStart().startsWith('<system_notification>') }),
  denial,
  spell(reply, event, { hook_event_name: name }) {
    if (reply.type !== 'feedback') return spellVerdict(reply, event);
    return name === 'PostToolUse' ? feedbackByBlocking(name, reply) : noteToModel(name, reply.note);
  },
};

function succeeded({ operation, input }: Action, output: string): CallResult {
  const outputFile = SAVED_OUTPUT.exec(output)?.[1];
  if (operation.type === 'shell') {
    const outcome = Number(EXIT_LINE.exec(output)?.[1] ?? 0) === 0 ? 'ok' : 'failed';
    return {
      outcome,
      output: output.replace(EXIT_LINE, ''),
      outputFile,
      ...(STILL_RUNNING.test(output) && { early: true }),
    };
  }
  const question = operation.type === 'question' && Question.safeParse(input).data?.question;
  const answer = ANSWER.exec(output)?.[1];
  return question && answer
    ? { outcome: 'ok', output: '', answers: [{ question, answer }] }
    : { outcome: 'ok', output, outputFile };
}

const MOST_REMEMBERED = 500;
const Delegation = z.object({ prompt: z.string() });

/** By prompt, the session that has started a subagent with it. */
const starting = new Map<string, string>();
/** By session, the user's own session that it works for. That can be itself. */
const owners = new Map<string, string>();

const note = (map: Map<string, string>, key: string, value: string) => remember(map, key, value, MOST_REMEMBERED);

/**
 * Files a subagent's payload under the user's session. A subagent has a session id of its own, and the runtime in
 * VS Code 1.139 names no parent, so its prompt would pass for the user's. It is known by the prompt that started it.
 */
export function underParent(raw: Record<string, unknown>): Record<string, unknown> {
  const { session_id: session, parent_agent_id: parent, hook_event_name: event } = raw;
  if (typeof session !== 'string') return raw;

  const starter = event === 'UserPromptSubmit' && starting.get(String(raw.prompt).trim());
  if (event === 'SessionStart' && !parent) note(owners, session, session);
  else if (typeof parent === 'string') note(owners, session, owners.get(parent) ?? parent);
  else if (starter && !owners.has(session)) note(owners, session, starter);

  const owner = owners.get(session) ?? session;
  const delegation = event === 'PreToolUse' && raw.tool_name === 'Agent' && Delegation.safeParse(raw.tool_input).data;
  if (delegation) note(starting, delegation.prompt.trim(), owner);
  return owner === session ? raw : { ...raw, session_id: owner, agent_id: raw.agent_id ?? session };
}
