import * as z from 'zod';
import { remember } from '../../model/recent';
import type { HookAdapter } from '../adapter';
import { tail } from '../files';
import { denial, noteToModel, spellVerdict } from '../replies';
import { jsonIn } from '../tools';
import { claudeResult, withOutput } from './results';
import { claudeOperation } from './tools';

/** The envelopes in which Claude Code hands background output and other agents' messages to the prompt hook. */
const NOT_TYPED = /^\s*<(task-notification|teammate-message|cross-session-message|agent-message|channel)[\s>]/;

export const claudeCode: HookAdapter = {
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
  result: ({ tool }, payload) => ({
    ...(payload.hook_event_name === 'PostToolUseFailure'
      ? claudeResult(tool, payload.error, true)
      : claudeResult(tool, payload.tool_response)),
    ...(typeof payload.duration_ms === 'number' && { durationMs: payload.duration_ms }),
  }),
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

const REMEMBERED_TURNS = 200;
const TranscriptRow = z.object({ promptId: z.string(), turnOrigin: z.string() });

const origins = new Map<string, string>();

/**
 * Whether something other than a person began this turn. A scheduled prompt looks typed to the prompt hook: only the
 * transcript tells, and its row is written after that hook.
 */
export function isUntyped(transcript: string, turn: string): boolean {
  const origin = origins.get(turn) ?? originIn(transcript, turn);
  if (origin === undefined) return false;
  remember(origins, turn, origin, REMEMBERED_TURNS);
  return origin !== 'human' && origin !== 'sdk';
}

function originIn(transcript: string, turn: string): string | undefined {
  return tail(transcript)
    .split('\n')
    .filter((line) => line.includes('"turnOrigin"'))
    .map((line) => jsonIn(line, TranscriptRow))
    .find((row) => row?.promptId === turn)?.turnOrigin;
}
