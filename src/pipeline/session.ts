import { randomUUID } from 'node:crypto';
import { Intent } from '../intent/intent';
import type { LedgerRecord } from '../ledger/records';
import type { SessionHistory } from '../ledger/session';
import type { Action } from '../model/action';
import type { Analysis } from '../model/effect';
import type { AttributedEffect } from '../model/manifest';
import { letGoFirst } from '../model/turns';
import type { Mode } from '../model/verdict';
import type { Places } from '../model/workspace';
import { type Policy, trustOf } from '../policy/policy';
import { type NewEvidence, Provenance, type ProvenanceScope } from '../provenance/provenance';
import { Rewrites } from './rewrites';
import type { Surroundings } from './surroundings';

type RecordInSession = Extract<LedgerRecord, { session: string }>;
type WithoutSession<Record> = Record extends unknown ? Omit<Record, 'session'> : never;

/** The disk, the policy and the mode, as one step sees them. */
export interface Scope extends ProvenanceScope {
  policy: Policy;
  mode: Mode;
}

/** What the stages before containment have found out about an action. */
export interface Facts {
  action: Action;
  scope: Scope;
  analysis: Analysis;
  /** The analysis's effects, with who supplied each value and who asked for each effect. */
  effects: AttributedEffect[];
}

/** The last part of a UUID, since Node draws the randomness of those in bulk. */
export function newId(): string {
  return randomUUID().slice(-12);
}

/** The one place that says whether Writ is paused or only observes. Without surroundings, it is the policy's own mode. */
export function modeOf({ profile, locked }: Policy, surroundings?: Surroundings): Mode {
  if (surroundings?.replays) return 'replaying';
  if (surroundings && !locked && Date.now() < surroundings.ledger.overview.pausedUntil) return 'paused';
  return profile === 'observe' ? 'observing' : 'enforcing';
}

/** One agent's session: its history, and the layers that read it. */
export class Session {
  readonly provenance: Provenance;
  readonly intent: Intent;
  readonly places: Places;
  readonly rewrites = new Rewrites();
  private queue: Promise<unknown> = Promise.resolve();
  private steps = 0;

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
    // What waits for an earlier step must not hold that one up.
    if (this.steps++ === 0) letGoFirst(result);
    this.queue = result.catch(() => {}).then(() => this.steps--);
    return result;
  }

  scope(): Scope {
    const { surroundings, places } = this;
    const policy = surroundings.policy(places);
    const mode = modeOf(policy, surroundings);
    return {
      workspace: surroundings.workspace(places),
      policy,
      mode,
      trust: trustOf(policy),
      catalog: surroundings.catalog,
    };
  }

  record(record: WithoutSession<RecordInSession>): void {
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
