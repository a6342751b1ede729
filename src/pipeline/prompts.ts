import type { Action } from '../model/action';
import type { CallResult, HostEvent } from '../model/event';
import { HOST_TRAITS } from '../model/hosts';
import type { Prompt } from '../model/prompt';
import { maskTypedPasswords } from '../provenance/secrets/passwords';
import type { LiveSession } from './live-session';
import { newId, type Scope, type Session } from './session';

/** VS Code's Local agent sends a subagent's prompt, unmarked, this soon after the call that starts it. */
const SUBAGENT_PROMPT_MS = 30_000;

/** Records what the user typed as their word, and the rest of the prompt as evidence. Returns whether they typed any. */
export function recordPrompt(event: Extract<HostEvent, { type: 'prompt' }>, session: LiveSession): boolean {
  const byPerson = event.typed && !event.principal.subagent && !isStartingSubagent(session);
  if (byPerson && recordJob(event.text + (event.attached ?? ''), session)) return false;
  const scope = session.scope();
  const { typed, evidence } = session.provenance.readPrompt({ ...event, typed: byPerson }, scope);
  session.recordEvidence(evidence, undefined, scope);
  if (typed.trim() === '') return false;
  record({ kind: 'typed', text: typed, turn: event.turn, replyTo: session.history.lastWords }, session, scope);
  // Claude Code reveals only with the turn's first call whether a person typed its prompt.
  if (!HOST_TRAITS[event.principal.host].revealsTypistLate) session.plans.start(event.principal);
  return true;
}

/**
 * An unattended job builds its prompt from issues and comments, and nothing marks where those begin. So all of it is
 * outside text, and the user's word is the request in the policy. Returns whether the session is such a job.
 */
export function recordJob(prompt: string, session: Session): boolean {
  const scope = session.scope();
  const { unattended } = scope.policy;
  if (!unattended) return false;
  const origin = { kind: 'issue', name: "the job's prompt" } as const;
  session.recordEvidence(
    session.provenance.readPrompt({ text: prompt, typed: false, origin }, scope).evidence,
    undefined,
    scope,
  );
  if (unattended.request && session.history.prompts.length === 0)
    record({ kind: 'typed', text: unattended.request }, session, scope);
  return true;
}

/** Turns the prompts of a turn that no person started into evidence. */
export function disownTurn(turn: string, session: Session): void {
  for (const { id, text } of session.history.prompts.filter(
    (prompt) => prompt.kind === 'typed' && prompt.turn === turn,
  )) {
    const scope = session.scope();
    session.record({ type: 'untyped', prompt: id });
    const { evidence } = session.provenance.readPrompt({ text, typed: false }, scope);
    session.recordEvidence(evidence, undefined, scope);
  }
}

/** Records what the user said through a tool: the answers to a question, or that they accept a plan. */
export function recordReplies({ operation }: Action, result: CallResult, session: Session, scope: Scope): void {
  // With nobody there, it is the host that accepts a plan or answers a question.
  if (result.outcome !== 'ok' || scope.policy.unattended) return;
  if (operation.type === 'plan')
    record({ kind: 'plan', text: operation.text || (result.output ?? '') }, session, scope);
  if (operation.type === 'question')
    for (const { question, answer } of result.answers ?? [])
      record({ kind: 'answer', text: answer, replyTo: question }, session, scope);
}

/** What the user wrote with a rejection is their word, like an answer to the agent's own question. */
export function recordNote(text: string, session: Session): void {
  record({ kind: 'answer', text }, session, session.scope());
}

function record(prompt: Omit<Prompt, 'id'>, session: Session, scope: Scope): void {
  const whole = { id: newId(), ...session.provenance.redact(prompt, scope) };
  const { text, replyTo } = whole;
  session.record({
    type: 'prompt',
    prompt: { ...whole, text: maskTypedPasswords(text), replyTo: replyTo && maskTypedPasswords(replyTo) },
  });
  // A command with a password in it counts as typed only if the password is the same.
  session.history.unmask(whole);
  // Read now, so that the agent's first call does not wait for it.
  session.intent.affirmed();
}

function isStartingSubagent({ history }: Session): boolean {
  return history.leases
    .running()
    .some(
      ({ outputs, manifest }) =>
        HOST_TRAITS[manifest.principal.host].hidesSubagents &&
        outputs.some(({ kind }) => kind === 'agent') &&
        Date.now() - manifest.at < SUBAGENT_PROMPT_MS,
    );
}
