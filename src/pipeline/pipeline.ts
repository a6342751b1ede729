import { bindingOf, covers } from '../ledger/leases';
import type { SessionHistory } from '../ledger/session';
import type { Action, Principal } from '../model/action';
import type { Decision } from '../model/decision';
import type { CallResult, HostEvent } from '../model/event';
import type { Reason, Verdict } from '../model/verdict';
import { maskTypedPasswords } from '../provenance/secrets/passwords';
import { type Assessment, assess } from './assess';
import { callKeyOf } from './call-key';
import { handOver } from './host-quirks';
import { LiveSession } from './live-session';
import { disownTurn, recordJob, recordPrompt, recordReplies } from './prompts';
import { recordDecision, recordRefusal } from './record';
import { asProposed } from './rewrites';
import type { Surroundings } from './surroundings';

/** One event can come through two hosts' config files. The second delivery follows within this time. */
const REPEAT_MS = 5000;

const LONGEST_LAST_WORDS = 3000;

export interface Judgement {
  decision: Decision;
  /** The verdict that a pause, the observe profile or a replay set aside. */
  unenforced?: Verdict;
  /** The policy lets Writ answer the host's own prompt. */
  answersPrompts: boolean;
  /** What the host is to run in place of the command. */
  rewritten?: string;
}

/** What the agent should hear after a call. */
export interface Feedback {
  escapes: string[];
  /** Work that was lost, and what a sandbox has blocked. */
  notes?: string[];
  output?: string;
}

/** The way of an action, from a host's event to its record. The service, `writ check` and `writ replay` all use it. */
export class Pipeline {
  /** Each lives as long as the ledger keeps its history open. */
  private readonly live = new WeakMap<SessionHistory, LiveSession>();

  constructor(readonly surroundings: Surroundings) {}

  session({ principal, cwd, type }: { principal: Principal; cwd: string; type?: HostEvent['type'] }): LiveSession {
    const { surroundings } = this;
    const history = surroundings.ledger.open(principal, () => surroundings.places(cwd).root, type === 'session-start');
    const session = this.live.get(history) ?? new LiveSession(history, surroundings);
    this.live.set(history, session);
    return session;
  }

  /** Returns whether a person typed any of it. */
  prompt(event: Extract<HostEvent, { type: 'prompt' }>): Promise<boolean> {
    const session = this.session(event);
    return session.inOrder(async () => {
      if (isRepeat(session, `${event.turn} ${event.text}`)) return false;
      const typed = recordPrompt(event, session);
      await session.verifier.catchUp();
      return typed;
    });
  }

  turnEnded(event: Extract<HostEvent, { type: 'turn-end' }>): Promise<void> {
    const session = this.session(event);
    return session.inOrder(() => {
      const message = session.provenance.redact(event.message ?? '', session.scope());
      session.record({ type: 'turn-end', message: maskTypedPasswords(message).slice(-LONGEST_LAST_WORDS) });
      return session.verifier.catchUp({ turnEnded: true });
    });
  }

  /** Judges an action. If it is admitted, its lease is on the disk when this returns. */
  propose(action: Action, untypedTurn?: string): Promise<Judgement> {
    const session = this.session(action);
    return session.inOrder(async () => {
      session.lastReport = undefined;
      if (untypedTurn) disownTurn(untypedTurn, session);
      if (session.history.prompts.length === 0 && !session.history.exposed) recordJob('', session);
      await session.gaps.look(action);
      let assessment = await assess(action, session);
      if (handOver(assessment, assessment.manifest, session)) assessment = await assess(action, session);
      const { ruling, manifest, scope } = assessment;
      const answersPrompts = scope.policy.answerPrompts;
      const lease = session.history.leases.redelivered(callKeyOf(action), manifest);
      const rewritten = lease && session.rewrites.commandOf(lease);
      // A lease whose rewrite was lost in a restart would let the command run unconfined, so the call is judged anew.
      if (lease && (!lease.rewrite || rewritten)) return { decision: lease, answersPrompts, rewritten };

      const kept = await session.verifier.keep(assessment, ruling.verdict, session.rehearsals.changesOf(action));
      if (action.operation.type === 'delegate') {
        const text = maskTypedPasswords(session.provenance.redact(action.operation.prompt, scope));
        session.record({ type: 'delegation', text });
      }
      const decision = recordDecision(assessment, ruling, session, issueRewrite(assessment, session));
      session.verifier.follow(decision, kept);
      session.confinement.markPlanned(decision);
      session.answers.admitted(decision);
      return {
        decision,
        unenforced: ruling.unenforced,
        answersPrompts,
        rewritten: session.rewrites.commandOf(decision),
      };
    });
  }

  /**
   * `holds`: the action would still do what it would when Writ asked, on the same state, under the same policy.
   * `passes`: Writ would not ask now.
   */
  recheck(action: Action, asked: Decision): Promise<{ holds: boolean; passes: boolean }> {
    const session = this.session(action);
    return session.inOrder(async () => {
      const { manifest, ruling } = await assess(action, session);
      return { holds: bindingOf(manifest) === bindingOf(asked.manifest), passes: ruling.verdict === 'allow' };
    });
  }

  refuse(action: Action, asked: Decision, reason: Reason): Promise<Decision> {
    const session = this.session(action);
    return session.inOrder(() => {
      session.verifier.forget(asked.id);
      return recordRefusal(asked, reason, session);
    });
  }

  /** Ends a call's lease, verifies what it did, and records its output as evidence. */
  finish(action: Action, result: CallResult): Promise<Feedback> {
    const session = this.session(action);
    const reportedAt = Date.now();
    return session.inOrder(async () => {
      const key = callKeyOf(action);
      const awaited = session.history.leases.awaiting(key);
      if (isRepeat(session, `${key.call} ${key.operation}`) && !awaited) return { escapes: [] };
      if (awaited) session.record({ type: 'result', decision: awaited.id, outcome: result.outcome });
      if (result.outcome === 'skipped') {
        if (awaited) session.verifier.forget(awaited.id);
        return { escapes: [] };
      }

      session.terminal.ran(action);
      const admitted = awaited && covers(awaited, key.operation) && awaited.verdict !== 'deny';
      if (admitted) session.answers.ran(awaited);
      const { outputs, escapes } = admitted
        ? { outputs: awaited.outputs, escapes: [] }
        : await judgeAfterwards(action, awaited, session);
      const verified = awaited && (await session.verifier.verify(awaited.id, result, reportedAt));
      escapes.push(...(verified ?? []));

      const scope = session.scope();
      recordReplies(action, result, session, scope);
      const call = { action: awaited ? asProposed(action, awaited) : action, result, outputs };
      const { evidence, quarantinedView } = session.provenance.readResult(call, scope);
      session.recordEvidence(evidence, action.call, scope);
      session.confinement.prepare(scope);
      const notes = [
        ...session.verifier.takeNotices(),
        ...session.confinement.launches.finish(action, awaited, result),
      ];
      return { escapes, notes, output: scope.policy.replacesOutput ? quarantinedView : undefined };
    });
  }
}

/** Makes ready the command that the host is to run in place of one that is not denied, if there is one. */
function issueRewrite(assessment: Assessment, session: LiveSession): Decision['rewrite'] {
  const { action, ruling, confinement } = assessment;
  if (action.operation.type !== 'shell' || !action.rewritable || ruling.verdict === 'deny') return undefined;
  const applying = session.rehearsals.replacement(assessment, ruling.verdict === 'allow');
  if (applying !== undefined) return session.rewrites.keep('applied', action.operation, applying);
  if (!confinement) return undefined;
  session.confinement.launches.issue(confinement);
  return session.rewrites.keep('confined', action.operation, confinement.command);
}

function isRepeat(session: LiveSession, key: string): boolean {
  const { lastReport } = session;
  session.lastReport = { key, at: Date.now() };
  return lastReport?.key === key && Date.now() - lastReport.at < REPEAT_MS;
}

/** A call ran that Writ did not admit in this form: another hook rewrote it, or the host skipped or ignored the gate. */
async function judgeAfterwards(action: Action, awaited: Decision | undefined, session: LiveSession) {
  const assessment = await assess({ ...action, call: undefined, rewritable: false }, session);
  const { outputs, delta } = assessment.analysis;
  const { ruling } = assessment;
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
  session.verifier.record(decision, { observed, escapes, notKept: [] });
  return { outputs, escapes };
}
