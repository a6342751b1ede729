import type { Dialect } from '../dialect';
import { denial, noteToModel, spellVerdict } from '../replies';
import { claudeResult, withOutput } from './results';
import { claudeOperation } from './tools';
import { isUntyped } from './transcript';

/** The envelopes in which Claude Code hands background output and other agents' messages to the prompt hook. */
const NOT_TYPED = /^\s*<(task-notification|teammate-message|cross-session-message|agent-message|channel)[\s>]/;

export const claudeCode: Dialect = {
  host: 'claude-code',
  events: {
    SessionStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'proposal',
    PermissionRequest: 'permission',
    PostToolUse: 'result',
    PostToolUseFailure: 'result',
    Stop: 'turn-end',
    ConfigChange: 'settings-change',
  },
  canAsk: true,
  rewrites: ['Bash', 'Monitor'],
  interpret: (tool, payload, context) => ({ operation: claudeOperation(tool, payload.tool_input, context) }),
  result: ({ tool }, payload) =>
    payload.hook_event_name === 'PostToolUseFailure'
      ? claudeResult(tool, payload.error, true)
      : claudeResult(tool, payload.tool_response),
  prompt: (text) => ({ text, typed: !NOT_TYPED.test(text) }),
  untypedTurn: ({ transcript_path: transcript, prompt_id: turn }) =>
    transcript && turn && isUntyped(transcript, turn) ? turn : undefined,
  denial,
  spell(reply, event, { hook_event_name: hookEventName, tool_response: response }) {
    if (event.type === 'settings-change' && reply.type === 'deny') return { decision: 'block', reason: reply.reason };
    if (event.type !== 'result' || reply.type !== 'feedback') return spellVerdict(reply, event);
    const updatedToolOutput =
      reply.output === undefined ? undefined : withOutput(event.action.tool, response, reply.output);
    if (!updatedToolOutput || hookEventName !== 'PostToolUse') return noteToModel(hookEventName, reply.note);
    return { hookSpecificOutput: { hookEventName, additionalContext: reply.note, updatedToolOutput } };
  },
};
