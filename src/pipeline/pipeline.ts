import { bindingOf, covers } from '../ledger/leases';
import type { SessionHistory } from '../ledger/session';
import type { Action, Principal } from '../model/action';
import type { Decision } from '../model/decision';
import type { CallResult, HostEvent } from '../model/event';
import type { Reason, Ruling } from '../model/verdict';
import { assess } from './assess';
import { callKeyOf } from './call-key';
import { handOver } from './host-quirks';
import { disownTurn, recordPrompt, recordReplies } from './prompts';
import { enforce, recordDecision, recordRefusal } from './record';
import { asProposed } from './rewrites';
import { Session } from './session';
import type { Surroundings } from './surroundings';
import { Verifier } from './verify';

/** One event can come through two hosts' config files. The second delivery follows within this time. */
const REPEAT_MS = 5000;

const LONGEST_LAST_WORDS = 3000;

export interface Judgement {
  decision: Decision;
  /** What the gate said. It differs from the decision where Writ is paused or only observes. */
  ruling: Ruling;
  /** The policy lets Writ answer the host's own prompt. */
  answersPrompts: boolean;
  /** What the host is to run in place of the command. */
  rewritten?: string;
}

/** What the agent should hear after a call. */
export interface Feedback {
  escapes: string[];
  /** What a sandbox has blocked. */
  notes?: string[];
  output?: string;
}

interface Live {
  session: Session;
  verifier: Verifier;
  lastReport?: { key: string; at: number };
}

/** The way of an action, from a host's event to its record. The service, `writ check` and `writ replay` all use it. */
export class Pipeline {
  /** Each lives as long as the ledger keeps its history open. */
  private readonly live = new WeakMap<SessionHistory, Live>();

  constructor(readonly surroundings: Surroundings) {}

  session(context: { principal: Principal; cwd: string }): Session {
    return this.open(context).session;
  }

  /** Returns whether a person typed any of it. */
  prompt(event: Extract<HostEvent, { type: 'prompt' }>): Promise<boolean> {
    const live = this.open(event);
    return live.session.inOrder(
      () => !isRepeat(live, `${event.turn} ${event.text}`) && recordPrompt(event, live.session),
    );
  }

  turnEnded(event: Extract<HostEvent, { type: 'turn-end' }>): Promise<void> {
    const session = this.session(event);
    return session.inOrder(() => {
      const message = session.provenance.redact(event.message ?? '', session.scope());
      session.record({ type: 'turn-end', message: message.slice(-LONGEST_LAST_WORDS) });
    });
  }

  /** Judges an action. If it is admitted, its lease is on the disk when this returns. */
  propose(action: Action, untypedTurn?: string): Promise<Judgement> {
    const live = this.open(action);
    const { session, verifier } = live;
    return session.inOrder(async () => {
      live.lastReport = undefined;
      if (untypedTurn) disownTurn(untypedTurn, session);
      let assessment = await assess(action, session);
      if (handOver(assessment, session)) assessment = await assess(action, session);
      const { ruling, manifest, scope } = assessment;
      const answersPrompts = scope.policy.answerPrompts;
      const lease = session.history.leases.redelivered(callKeyOf(action), manifest);
      const rewritten = lease && session.rewrites.commandOf(lease);
      // A lease whose rewrite was lost in a restart would let the command run unconfined, so the call is judged anew.
      if (lease && (!lease.rewrite || rewritten)) return { decision: lease, ruling: lease, answersPrompts, rewritten };

      const enforced = enforce(assessment, session);
      const snapshot = await verifier.keep(assessment, enforced.verdict);
      if (action.operation.type === 'delegate')
        session.record({ type: 'delegation', text: session.provenance.redact(action.operation.prompt, scope) });
      const rewrite = enforced.verdict === 'deny' ? undefined : await session.rewrites.issue(assessment);
      const decision = recordDecision(assessment, enforced, session, rewrite);
      if (snapshot) verifier.watch(decision, snapshot);
      return { decision, ruling, answersPrompts, rewritten: session.rewrites.commandOf(decision) };
    });
  }

  /** Whether the action would still do what it would when Writ asked, on the same state, under the same policy. */
  stillHolds(action: Action, asked: Decision): Promise<boolean> {
    const session = this.session(action);
    return session.inOrder(
      async () => bindingOf((await assess(action, session)).manifest) === bindingOf(asked.manifest),
    );
  }

  refuse(action: Action, asked: Decision, reason: Reason): Promise<Decision> {
    const session = this.session(action);
    return session.inOrder(() => recordRefusal(asked, reason, session));
  }

  /** Ends a call's lease, verifies what it did, and records its output as evidence. */
  finish(action: Action, result: CallResult): Promise<Feedback> {
    const live = this.open(action);
    const { session, verifier } = live;
    return session.inOrder(async () => {
      const key = callKeyOf(action);
      const awaited = session.history.leases.awaiting(key);
      if (isRepeat(live, `${key.call} ${key.operation}`) && !awaited) return { escapes: [] };
      if (awaited) session.record({ type: 'result', decision: awaited.id, outcome: result.outcome });
      if (result.outcome === 'skipped') return { escapes: [] };

      session.terminal.ran(action);
      const admitted = awaited && covers(awaited, key.operation) && awaited.verdict !== 'deny';
      const { outputs, escapes } = admitted
        ? { outputs: awaited.outputs, escapes: [] }
        : await judgeAfterwards(action, awaited, live);
      const landing = result.early === true && action.operation.type === 'edit';
      const verify = async () => (awaited ? verifier.verify(awaited.id, landing) : []);
      // The host is not kept waiting for its own edit. The session's next step is, so that it sees the edit.
      if (landing) session.inOrder(verify).catch(console.error);
      else escapes.push(...(await verify()));

      const scope = session.scope();
      recordReplies(action, result, session, scope);
      const call = { action: awaited ? asProposed(action, awaited) : action, result, outputs };
      const { evidence, quarantinedView } = session.provenance.readResult(call, scope);
      session.recordEvidence(evidence, action.call, scope);
      session.confinement.prepare(scope);
      const notes = session.confinement.finish(action, awaited, result);
      return { escapes, notes, output: scope.policy.replacesOutput ? quarantinedView : undefined };
    });
  }

  private open({ principal, cwd }: { principal: Principal; cwd: string }): Live {
    const { surroundings } = this;
    const history = surroundings.ledger.open(principal, () => surroundings.places(cwd).root);
    let live = this.live.get(history);
    if (!live) {
      const session = new Session(history, surroundings);
      live = { session, verifier: new Verifier(session) };
      this.live.set(history, live);
    }
    return live;
  }
}

function isRepeat(live: Live, key: string): boolean {
  const { lastReport } = live;
  live.lastReport = { key, at: Date.now() };
  return lastReport?.key === key && Date.now() - lastReport.at < REPEAT_MS;
}

/** A call ran that Writ did not admit in this form: another hook rewrote it, or the host skipped or ignored the gate. */
async function judgeAfterwards(action: Action, awaited: Decision | undefined, { session, verifier }: Live) {
  const assessment = await assess({ ...action, call: undefined, rewritable: false }, session);
  const { outputs, delta } = assessment.analysis;
  const ruling = enforce(assessment, session);
  // The disk no longer shows what a command destroyed, so one that replaced the admitted command is not cleared by it.
  const { operation } = action;
  const replaced =
    operation.type === 'shell' &&
    awaited?.command !== undefined &&
    !operation.command.includes(awaited.command) &&
    ruling.reasons.length === 0;
  if (ruling.verdict === 'allow' && !replaced) return { outputs, escapes: [] };
  const mismatch: Reason = {
    code: 'lease-mismatch',
    message: 'Another hook replaced the command after Writ had judged it.',
  };
  const reasons = replaced ? [mismatch] : ruling.reasons;
  const decision = recordDecision({ ...assessment, action }, { verdict: 'deny', reasons, consumes: [] }, session);
  const escapes = [`This call ran although Writ had not admitted it. ${decision.reasons[0]?.message}`];
  const observed = { ...delta, exact: false, gaps: ['it ran before Writ saw it'], files: [], refs: [] };
  verifier.record(decision, { observed, escapes, notKept: [] });
  return { outputs, escapes };
}
