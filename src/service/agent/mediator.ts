import fs from 'node:fs';
import path from 'node:path';
import { analyze } from '../../effects/analyze';
import type { Action } from '../../model/action';
import type { Decision } from '../../model/decision';
import type { EffectKind } from '../../model/effect-kind';
import type { Doubt, PlanStep } from '../../model/plan';
import { assess } from '../../pipeline/assess';
import type { LiveSession } from '../../pipeline/live-session';
import type { OwnRun } from '../../pipeline/plans';
import { recordDecision } from '../../pipeline/record';
import { newId } from '../../pipeline/session';
import type { CallMade, Mediator } from '../../planning/agent/calls';
import { pointOf } from '../../planning/agent/effect-set';
import type { KeptEvidence } from '../../planning/agent/results';
import { operationOf } from '../../planning/agent/tools';
import type { Call } from '../../protocol/agent';
import type { ToolReply } from '../../protocol/planning';
import type { Parts } from '../parts';
import { explain, explainEscapes, refusalFor } from '../wording';

type CallTool = (call: Call) => Promise<ToolReply['reply']>;

/** Takes each call of the plan-first agent the way of a hook's: gate, inline approval, lease, verification, evidence. */
export class GateMediator implements Mediator, OwnRun {
  readonly kinds = new Map<string, EffectKind>();
  readonly calls = new Map<string, { tool: string; doubts: readonly Doubt[] }>();

  constructor(
    private readonly parts: Parts,
    private readonly session: LiveSession,
    private readonly context: Pick<Action, 'principal' | 'cwd'>,
    private readonly invoke: CallTool,
    private readonly signal: AbortSignal,
  ) {}

  foresee(call: Call) {
    const { session } = this;
    return session.inOrder(() => analyze(this.actionOf(call), { ...session.scope(), history: session.history }));
  }

  /** It holds while Writ is paused or only observes, too: it is the agent that declines the call. */
  refuse(call: Call, message: string): Promise<string> {
    const { session } = this;
    return session.inOrder(async () => {
      const assessment = await assess(this.actionOf(call), session);
      const reasons = [{ code: 'off-plan' as const, message }];
      return recordDecision(assessment, { verdict: 'deny', reasons, consumes: [] }, session).id;
    });
  }

  async perform(call: Call, doubts: readonly Doubt[], onDecision: (decision: Decision) => void): Promise<CallMade> {
    this.signal.throwIfAborted();
    const action = this.actionOf(call);
    this.calls.set(action.call, { tool: call.tool, doubts });
    const { decision, hasAdvice } = await this.decide(action, onDecision);
    if (decision.verdict !== 'allow')
      return { decision, hasAdvice, state: 'stopped', readings: [], remarks: [explain(decision)] };

    // A call that was cut off may have done part of its work, so it is verified like one that failed.
    const cutOff = { outcome: this.signal.aborted ? 'skipped' : 'failed', output: 'The run was cancelled.' } as const;
    const command = this.session.rewrites.commandOf(decision);
    const admitted = command === undefined ? call : { ...call, input: { command } };
    const result = await this.invoke(admitted).catch(() => cutOff);
    const { escapes, notes = [] } = await this.parts.pipeline.finish(
      { ...this.actionOf(admitted), call: action.call },
      result,
    );
    const state = result.outcome === 'ok' ? 'done' : 'failed';
    // An edit leaves no evidence, and its tool's complaint is Writ's own text.
    const complaint = state === 'failed' && action.operation.type === 'edit' ? [result.output] : [];
    const remarks = [...complaint, ...(escapes.length > 0 ? [explainEscapes(escapes)] : []), ...notes];
    return { decision, hasAdvice, state, readings: this.readingsOf(action.call), remarks };
  }

  isStruck(step: PlanStep): boolean {
    const [{ plan, struck = [] } = {}] = this.session.history.plans.values();
    const isMeant = ({ id, tool }: PlanStep) => tool === step.tool || id === pointOf(step);
    return plan?.steps.some((other) => struck.includes(other.id) && isMeant(other)) ?? false;
  }

  /** `null` stands for the prompt. */
  readingsOf(call: string | null): KeptEvidence[] {
    const { history } = this.session;
    return history.evidence
      .filter((evidence) => evidence.call === call)
      .map((evidence) => ({ evidence, text: history.text(evidence.blob) ?? '' }));
  }

  /** No host's hook times out here, so a question is held for as long as the run lasts. */
  private async decide(action: Action, onDecision: (decision: Decision) => void) {
    const { pipeline, questions } = this.parts;
    for (;;) {
      const { decision } = await pipeline.propose(action);
      onDecision(decision);
      if (decision.verdict !== 'ask') return { decision, hasAdvice: false };
      let answer = await questions.ask(action, decision, this.signal);
      while (answer.type === 'overdue') answer = await questions.ask(action, decision, this.signal);
      if (answer.type !== 'approved' && answer.type !== 'released')
        return {
          decision: await pipeline.refuse(action, decision, refusalFor(answer, decision)),
          hasAdvice: Boolean(answer.note),
        };
    }
  }

  private actionOf(call: Call): Action & { call: string } {
    const operation = operationOf(call, this.context.cwd);
    // A command that is confined or applied from a rehearsal calls the copy of Writ that connecting an agent installs.
    const rewritable = operation.type === 'shell' && fs.existsSync(path.join(this.parts.where.bin, 'writ'));
    return { ...this.context, ...call, call: newId(), operation, rewritable };
  }
}
