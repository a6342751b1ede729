import { randomUUID } from 'node:crypto';
import { Intent } from '../intent/intent';
import type { LedgerRecord } from '../ledger/records';
import type { SessionHistory } from '../ledger/session';
import type { Places } from '../model/workspace';
import { type Policy, trustOf } from '../policy/policy';
import { type NewEvidence, Provenance, type ProvenanceScope } from '../provenance/provenance';
import { Confinement } from './confinement/confinement';
import { Terminal } from './host-quirks';
import { Plans } from './plans';
import { Rehearsals } from './rehearsal/rehearsals';
import { Rewrites } from './rewrites';
import type { Surroundings } from './surroundings';

type SessionRecord = Extract<LedgerRecord, { session: string }>;
type WithoutSession<Record> = Record extends unknown ? Omit<Record, 'session'> : never;

/** The disk and the policy, as one step sees them. */
export interface Scope extends ProvenanceScope {
  policy: Policy;
}

/** The last part of a UUID, since Node draws the randomness of those in bulk. */
export function newId(): string {
  return randomUUID().slice(-12);
}

/** One agent's session: its history, and the layers that read it. */
export class Session {
  readonly provenance: Provenance;
  readonly intent: Intent;
  readonly places: Places;
  readonly terminal = new Terminal();
  readonly rehearsals: Rehearsals = new Rehearsals(this);
  readonly confinement: Confinement = new Confinement(this);
  readonly rewrites: Rewrites = new Rewrites(this);
  readonly plans: Plans = new Plans(this);
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly history: SessionHistory,
    readonly surroundings: Surroundings,
  ) {
    this.provenance = new Provenance(history);
    this.intent = new Intent(history);
    this.places = { ...surroundings.places(history.workspace), root: history.workspace };
  }

  /** Steps run one at a time, so that of two calls racing for one capability only one can get it. */
  inOrder<Result>(step: () => Result | Promise<Result>): Promise<Result> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => {});
    return result;
  }

  scope(): Scope {
    const { surroundings, places } = this;
    const policy = surroundings.policy(places);
    return { workspace: surroundings.workspace(places), policy, trust: trustOf(policy), catalog: surroundings.catalog };
  }

  record(record: WithoutSession<SessionRecord>): void {
    this.surroundings.ledger.record({ session: this.history.session, ...record });
  }

  recordEvidence(found: readonly NewEvidence[], call: string | undefined, scope: Scope): void {
    for (const { text, ...description } of this.provenance.redact(found, scope)) {
      const blob = this.surroundings.ledger.blobs.put(Buffer.from(text));
      const { session } = this.history;
      this.record({ type: 'evidence', evidence: { id: newId(), session, call: call ?? null, blob, ...description } });
    }
  }
}
