import type { HostEvent, Reply } from '../model/event';

// Claude Code's reply shapes, which Codex, Copilot and VS Code's Local agent took over.

function permissionDecision(verdict: 'allow' | 'ask' | 'deny', reason: string) {
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: verdict, permissionDecisionReason: reason },
  };
}

export const denial = (reason: string) => permissionDecision('deny', reason);

/** The call's whole input with the reply's command in it. Hosts replace the input, and do not merge it. */
export function rewrittenInput(reply: Reply, event: HostEvent): object | undefined {
  if (event.type !== 'proposal' || !('command' in reply) || reply.command === undefined) return undefined;
  return Object.assign({}, event.action.input, { command: reply.command });
}

/** The answer to a proposal or to the host's own permission prompt. */
export function spellVerdict(reply: Reply, event: HostEvent): object | undefined {
  const updatedInput = rewrittenInput(reply, event);
  if (updatedInput) {
    const verdict =
      reply.type === 'allow' || reply.type === 'ask' ? permissionDecision(reply.type, reply.reason) : undefined;
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...verdict?.hookSpecificOutput, updatedInput } };
  }
  if (reply.type === 'pass' || reply.type === 'feedback') return undefined;
  if (event.type === 'proposal') return permissionDecision(reply.type, reply.reason);
  if (event.type !== 'permission' || reply.type === 'ask') return undefined;
  const answer = reply.type === 'allow' ? { behavior: 'allow' } : { behavior: 'deny', message: reply.reason };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: answer } };
}

export function noteToModel(hookEventName: string, note: string | undefined) {
  return note ? { hookSpecificOutput: { hookEventName, additionalContext: note } } : undefined;
}

/** For hosts where the reason for blocking a finished call replaces its output. */
export function feedbackByBlocking(hookEventName: string, { note, output }: Extract<Reply, { type: 'feedback' }>) {
  if (output === undefined) return noteToModel(hookEventName, note);
  // An empty reason would void the block, and the real output would get through.
  return { decision: 'block', reason: [output, note].filter(Boolean).join('\n\n') || '(no output)' };
}

/** Writ's own plugins take a reply as it is. */
export const PLUGIN_REPLIES = {
  denial: (reason: string): Reply => ({ type: 'deny', reason }),
  spell: (reply: Reply) => reply,
};
