import * as z from 'zod';
import type { CallResult } from '../../model/event';
import type { HookAdapter } from '../adapter';
import { denial, feedbackByBlocking, rewrittenInput, spellVerdict } from '../replies';
import { jsonIn, textOf, unknown } from '../tools';
import { codexOperation } from './tools';

const Questions = z.object({ questions: z.array(z.object({ id: z.string(), question: z.string() })) });
const Answers = z.object({ answers: z.record(z.string(), z.object({ answers: z.array(z.string()) })) });

export const codex: HookAdapter = {
  host: 'codex',
  events: {
    SessionStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'proposal',
    PermissionRequest: 'permission',
    PostToolUse: 'result',
    Stop: 'turn-end',
  },
  canAsk: false,
  rewrites: ['Bash'],
  normalize: (raw) => ({ ...raw, cwd: raw.workspace_cwd ?? raw.cwd, call_cwd: raw.cwd }),
  interpret: (tool, payload) => ({
    operation: payload.tool_target_is_remote
      ? unknown('it changes files on another machine')
      : codexOperation(tool, payload.tool_input),
    cwd: String(payload.call_cwd ?? payload.cwd),
    within: z.string().safeParse(payload.parent_tool_use_id).data,
  }),
  // Codex reports neither exit codes nor failed calls.
  result({ operation, input }, payload) {
    const output = textOf(payload.tool_response);
    return operation.type === 'question'
      ? { outcome: 'ok', output: '', answers: answersTo(input, output) }
      : { outcome: 'ok', output };
  },
  prompt: (text) => ({ text, typed: !text.trimStart().startsWith('<subagent_notification>') }),
  denial,
  spell(reply, event) {
    if (reply.type === 'feedback') return feedbackByBlocking('PostToolUse', reply);
    if (event.type !== 'proposal') return spellVerdict(reply, event);
    // Before a call, Codex takes `ask` and a bare `allow` for a broken hook.
    if (reply.type === 'ask' || reply.type === 'deny') return denial(reply.reason);
    // It takes a rewrite only with `allow`, which leaves its own approvals and sandbox in force.
    const updatedInput = rewrittenInput(reply, event);
    return (
      updatedInput && { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput } }
    );
  },
};

function answersTo(input: unknown, response: string): CallResult['answers'] {
  const given = new Map(Object.entries(jsonIn(response, Answers)?.answers ?? {}));
  return Questions.safeParse(input).data?.questions.flatMap(({ id, question }) => {
    const answer = given.get(id)?.answers.join(', ');
    return answer ? [{ question, answer }] : [];
  });
}
