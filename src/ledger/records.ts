import * as z from 'zod';
import { Principal } from '../model/action';
import { RememberedAnswer } from '../model/answer';
import { Decision, Verification } from '../model/decision';
import { Delta } from '../model/delta';
import { Evidence, FileLabel } from '../model/evidence';
import { GapCause } from '../model/gap';
import { Planning } from '../model/plan';
import { Prompt } from '../model/prompt';
import { Rule } from '../model/rule';

function inSession<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({ type: z.literal(type), session: z.string(), ...shape });
}

/** A stored format. Add types and optional keys; anything else needs a new `LEDGER_VERSION` and a migration. */
export const LedgerRecord = z.discriminatedUnion('type', [
  inSession('session', { host: Principal.shape.host, workspace: z.string() }),
  inSession('prompt', { prompt: Prompt }),
  /** The host revealed later that no person typed this prompt. */
  inSession('untyped', { prompt: z.string() }),
  inSession('plan', { prompt: z.string(), planning: Planning }),
  /** The user struck a step of the prompt's plan. */
  inSession('strike', { prompt: z.string(), step: z.string() }),
  /** The agent ended its turn, with these last words. */
  inSession('turn-end', { message: z.string() }),
  inSession('delegation', { text: z.string() }),
  inSession('evidence', { evidence: Evidence }),
  /** A decision that allows is the call's lease. */
  inSession('decision', { decision: Decision, labels: z.array(FileLabel) }),
  inSession('approval', {
    decision: z.string(),
    /** What was approved: see `bindingOf`. */
    binding: z.string(),
    scope: z.enum(['once', 'session', 'always']),
    /** Only in records of the first release. They covered more than the user saw, so nothing reads them. */
    rules: z.array(Rule).optional(),
    policyEpoch: z.string(),
  }),
  /** The yes to this decision holds for a subject, until the session ends or the user revokes it. */
  inSession('answer', { decision: z.string(), answer: RememberedAnswer }),
  inSession('revocation', { answer: z.string() }),
  inSession('result', { decision: z.string(), outcome: z.enum(['ok', 'failed', 'skipped']) }),
  /** A call that runs on has several. Only release 0.1 filled `byUser`: files that a person was editing meanwhile. */
  inSession('verification', { decision: z.string(), verification: Verification, byUser: z.array(z.string()) }),
  inSession('undo', {
    id: z.string(),
    workspace: z.string(),
    /** The actions, or the earlier undo, that it took back. */
    of: z.array(z.string()),
    /** Which files and refs of each, by `keyOf`. */
    taken: z.record(z.string(), z.array(z.string())).optional(),
    delta: Delta,
  }),
  z.strictObject({ type: z.literal('policy-accepted'), workspace: z.string(), blob: z.string() }),
  /** Part of the session is not on record. */
  inSession('gap', { cause: GapCause }),
  /** Records were found to be cut or deleted. */
  z.strictObject({ type: z.literal('loss') }),
  z.strictObject({ type: z.literal('pause'), until: z.int() }),
]);
export type LedgerRecord = z.infer<typeof LedgerRecord>;
export type RecordOf<Type extends LedgerRecord['type']> = Extract<LedgerRecord, { type: Type }>;

/** A record with its time. */
export interface LedgerEntry {
  at: number;
  record: LedgerRecord;
}

export function changesNothing({ manifest }: Decision): boolean {
  return manifest.effects.every(({ kind }) => kind === 'file.read');
}
