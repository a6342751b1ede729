import { switchedOffBy } from '../effects/guard/protected-files';
import type { Delivery } from '../hosts/adapter';
import { covers } from '../ledger/leases';
import type { Action } from '../model/action';
import type { Decision } from '../model/decision';
import type { Reply } from '../model/event';
import { callKeyOf } from '../pipeline/call-key';
import type { Pipeline } from '../pipeline/pipeline';
import type { Questions } from './questions';
import { explain, explainEscapes, refusalFor } from './wording';

const PASS = { type: 'pass' } as const;

/** Answers the hosts' events. */
export class Hooks {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly questions: Questions,
  ) {}

  /** `signal` aborts when the hook goes away. */
  async reply({ event, canAsk }: Pick<Delivery, 'event' | 'canAsk'>, signal: AbortSignal): Promise<Reply> {
    const { pipeline } = this;
    switch (event.type) {
      case 'proposal':
        return this.judge(event.action, event.untypedTurn, canAsk, signal);
      case 'permission':
        return this.answerPermission(event.action);
      case 'result': {
        const { escapes, notes = [], output } = await pipeline.finish(event.action, event.result);
        const note = [...(escapes.length > 0 ? [explainEscapes(escapes)] : []), ...notes].join(' ') || undefined;
        return note === undefined && output === undefined ? PASS : { type: 'feedback', note, output };
      }
      case 'prompt':
        if (await pipeline.prompt(event)) this.questions.userSpoke(event.principal.session);
        return PASS;
      case 'turn-end':
        if (!event.principal.subagent) await pipeline.turnEnded(event);
        return PASS;
      case 'settings-change': {
        const setting = switchedOffBy(event.path, pipeline.session(event).scope().workspace);
        if (!setting) return PASS;
        return {
          type: 'deny',
          reason: `${setting} in ${event.path} would switch Writ off. To do that, run \`writ uninstall\`.`,
        };
      }
      case 'session-start':
        pipeline.session(event);
        return PASS;
      case 'other':
        return PASS;
    }
  }

  private async judge(
    action: Action,
    untypedTurn: string | undefined,
    canAsk: boolean,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { decision, answersPrompts, rewritten } = await this.pipeline.propose(action, untypedTurn);
    const rewrite = rewritten === undefined ? {} : { command: rewritten };
    if (decision.verdict === 'allow') return { ...replyToAdmitted(decision, answersPrompts), ...rewrite };
    if (decision.verdict === 'deny') return { type: 'deny', reason: explain(decision) };

    const answer = await this.questions.ask(action, decision, signal);
    // The approval is now a capability. Judging again checks the state once more, and consumes it.
    if (answer.type === 'approved' || answer.type === 'released') return this.judge(action, undefined, canAsk, signal);
    if (answer.type === 'no-window' && canAsk) {
      const session = this.pipeline.session(action);
      session.rehearsals.leaveToHost(action);
      session.answers.leaveToHost(decision);
      return { type: 'ask', reason: explain(decision), ...rewrite };
    }
    const refusal = await this.pipeline.refuse(action, decision, refusalFor(answer, decision));
    return { type: 'deny', reason: explain(refusal, { hasNote: answer.note !== undefined }) };
  }

  /** Permission events carry no call id. */
  private answerPermission(action: Action): Reply {
    const session = this.pipeline.session(action);
    const { operation } = callKeyOf(action);
    const lease = session.history.leases.running().findLast((decision) => covers(decision, operation));
    if (lease && session.confinement.launches.causedPrompt(lease))
      return { type: 'allow', reason: "The agent's own rules allow this command. Writ only put it in a sandbox." };
    return lease ? replyToAdmitted(lease, session.scope().policy.answerPrompts) : PASS;
  }
}

/** Writ never loosens a host unasked: it answers the host's prompt only for a person, or where they turned that on. */
function replyToAdmitted(decision: Decision, answersPrompts: boolean): Extract<Reply, { type: 'pass' | 'allow' }> {
  const { reasons, delta, manifest } = decision;
  if (reasons[0]?.code === 'approved') return { type: 'allow', reason: explain(decision) };
  const understood =
    reasons.length === 0 &&
    delta.exact &&
    manifest.effects.length > 0 &&
    manifest.effects.every(({ kind }) => kind !== 'code.run');
  return answersPrompts && understood
    ? { type: 'allow', reason: 'Writ knows all that this does, and allows it.' }
    : PASS;
}
