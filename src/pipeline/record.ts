import type { Decision } from '../model/decision';
import type { AttributedEffect } from '../model/manifest';
import type { Reason, Ruling } from '../model/verdict';
import { exposes, trueOrigin } from '../provenance/evidence/results';
import { withoutPasswords } from '../provenance/secrets/passwords';
import type { Assessment } from './assess';
import { callKeyOf } from './call-key';
import { newId, type Session } from './session';

/** The ledger keeps this much of a message or of one word of a command. The command itself is kept whole. */
const LONGEST_STORED_VALUE = 2000;

/** Stores the decision. Only then may the host hear of it. */
export function recordDecision(
  assessment: Assessment,
  ruling: Ruling,
  session: Session,
  rewrite?: Decision['rewrite'],
): Decision {
  const { action, analysis, manifest, scope } = assessment;
  const key = callKeyOf(action);
  const earlier = session.history.leases.awaiting(key);
  const redacted = session.provenance.redact(
    {
      command: action.operation.type === 'shell' ? action.operation.command : undefined,
      effects: manifest.effects,
      outputs: analysis.outputs,
      reasons: ruling.reasons,
      gaps: analysis.delta.gaps,
      labels: session.provenance.labels(analysis),
    },
    scope,
  );
  const { command, effects, outputs, reasons, gaps, labels } = withoutPasswords(redacted, [
    redacted.command ?? '',
    ...redacted.effects.flatMap(({ commands = [] }) => commands.map((words) => words.join('\0'))),
    ...redacted.outputs.flatMap(({ url }) => url ?? []),
  ]);
  const decision: Decision = {
    id: newId(),
    call: action.call ?? null,
    follows: earlier?.verdict === 'ask' ? earlier.id : undefined,
    prompt: session.history.prompts.findLast(({ kind }) => kind === 'typed')?.id ?? null,
    tool: action.tool,
    cwd: action.cwd,
    command,
    operation: key.operation,
    rewrite,
    manifest: { ...manifest, effects: effects.map(abridged) },
    outputs,
    exposes: analysis.outputs.some((origin) => exposes(trueOrigin(origin, session.history), scope.trust)) || undefined,
    delta: { ...analysis.delta, gaps },
    verdict: ruling.verdict,
    paused: scope.mode === 'paused' || undefined,
    reasons,
    consumes: ruling.consumes,
  };
  session.record({ type: 'decision', decision, labels });
  return decision;
}

/** Ends a question with a denial: the person rejected it, or nobody could answer. */
export function recordRefusal(asked: Decision, reason: Reason, session: Session): Decision {
  const decision: Decision = {
    ...asked,
    id: newId(),
    follows: asked.id,
    verdict: 'deny',
    reasons: [reason, ...asked.reasons],
  };
  session.record({ type: 'decision', decision, labels: [] });
  return decision;
}

function abridged(effect: AttributedEffect): AttributedEffect {
  const cut = (text: string) => text.slice(0, LONGEST_STORED_VALUE);
  return {
    ...effect,
    span: undefined,
    commands: effect.commands?.map((words) => words.slice(0, 50).map(cut)),
    fields: effect.fields.map((field) => (field.role === 'opaque' ? { ...field, value: cut(field.value) } : field)),
  };
}
