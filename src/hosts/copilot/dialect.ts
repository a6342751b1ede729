import * as z from 'zod';
import type { Action } from '../../model/action';
import type { CallResult } from '../../model/event';
import type { Dialect } from '../dialect';
import { denial, feedbackByBlocking, noteToModel, spellVerdict } from '../replies';
import { textOf } from '../tools';
import { underParent } from './subagents';
import { copilotOperation } from './tools';

const ToolResult = z.object({ result_type: z.string(), text_result_for_llm: z.string() });
const Question = z.object({ question: z.string() });

const EXIT_LINE = /\n?<shellId: \S+ completed with exit code (-?\d+)>$/;
const STILL_RUNNING = /<command (started in|with shellId: \S+ is still running)[^<]*>$/;
const SAVED_OUTPUT = /^Output too large to read at once .*Saved to: (.+copilot-tool-output.+)/;
const ANSWER = /^User (?:selected|responded): (.+)/s;

/** The runtime behind Copilot CLI and VS Code's Copilot agent. Its calls have no ids. */
export const copilot: Dialect = {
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
