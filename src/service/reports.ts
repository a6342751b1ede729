import type * as z from 'zod';
import type { Action, Operation } from '../model/action';
import type { HostEvent } from '../model/event';
import type { ProposedAction, Report, ReportAnswer } from '../protocol/report';
import type { Parts } from './parts';

/** Takes a step of another extension's agent the same way as a hook's event. */
export async function takeReport(
  { session, folder, step }: Report,
  { pipeline, hooks }: Parts,
  signal: AbortSignal,
): Promise<ReportAnswer> {
  // The prefix keeps a caller from speaking as the user in a hooked agent's session.
  const context = { principal: { host: 'extension', session: `extension-${session}` }, cwd: folder } as const;
  const actionOf = (call: string | undefined, operation: Operation): Action => ({
    ...context,
    call,
    tool: operation.type === 'tool' ? operation.name : operation.type,
    input: operation,
    operation,
  });

  if (step.type === 'evidence') {
    const { text, ...origin } = step.evidence;
    const live = pipeline.session(context);
    await live.inOrder(() => {
      const scope = live.scope();
      const call = {
        action: actionOf(undefined, { type: 'bookkeeping' }),
        result: { outcome: 'ok', output: text } as const,
        outputs: [origin],
      };
      live.recordEvidence(live.provenance.readResult(call, scope).evidence, undefined, scope);
    });
    return { allowed: true };
  }

  const event: HostEvent =
    step.type === 'request'
      ? { ...context, type: 'prompt', text: step.text, typed: true }
      : { ...context, ...step, action: actionOf(step.call, operationOf(step.action)) };
  const reply = await hooks.reply({ event, canAsk: false }, signal);
  if (reply.type === 'feedback') return { allowed: true, message: reply.note, output: reply.output };
  return reply.type === 'deny' || reply.type === 'ask' ? { allowed: false, message: reply.reason } : { allowed: true };
}

function operationOf(action: z.infer<typeof ProposedAction>): Operation {
  return action.type === 'write' || action.type === 'replace' ? { type: 'edit', edits: [action] } : action;
}
