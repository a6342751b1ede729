import * as z from 'zod';
import { Principal } from '../model/action';
import { Decision } from '../model/decision';
import { FileLabel, IntroducedValue, NO_LABEL } from '../model/evidence';
import type { FieldType } from '../model/field';
import { GapCause } from '../model/gap';
import { remember } from '../model/recent';
import { excerpt } from '../model/text';
import { Authorship, SavedAuthorship } from './authorship';
import { changesNothing, type LedgerEntry, type LedgerRecord, type RecordOf } from './records';

const MOST_SESSIONS = 5000;
const MOST_FACTS = 20_000;
const MOST_UNFINISHED = 100;

const SessionFacts = z.strictObject({
  session: z.string(),
  host: Principal.shape.host,
  workspace: z.string(),
  startedAt: z.int(),
  lastAt: z.int(),
  title: z.string(),
  exposed: z.boolean(),
  gap: GapCause.optional(),
  /** How many records it has, so that missing ones show. */
  records: z.int().default(0),
});
export type SessionFacts = z.infer<typeof SessionFacts>;

const Unfinished = z.strictObject({ decision: Decision, labels: z.array(FileLabel) });
const entriesOf = <Value extends z.ZodType>(value: Value) => z.array(z.tuple([z.string(), value]));

export const SavedOverview = z.strictObject({
  pausedUntil: z.int(),
  lostAt: z.int().default(0),
  sessions: entriesOf(SessionFacts),
  labels: entriesOf(FileLabel),
  introduced: entriesOf(IntroducedValue),
  changedAt: entriesOf(z.int()),
  unfinished: entriesOf(Unfinished),
  authorship: SavedAuthorship,
});
export type SavedOverview = z.infer<typeof SavedOverview>;

/** What spans sessions, folded from all records. It is bounded, so that it can be saved and a start need not read them all. */
export class Overview {
  pausedUntil: number;
  /** When records were last found to be cut or deleted. */
  lostAt: number;
  /** The one heard from last comes last. */
  readonly sessions: Map<string, SessionFacts>;
  readonly labels: Map<string, FileLabel>;
  readonly changedAt: Map<string, number>;
  readonly authorship: Authorship;
  private readonly introduced: Map<string, IntroducedValue>;
  /** Calls that may still be verified, or admitted by the host's own prompt. */
  private readonly unfinished: Map<string, z.infer<typeof Unfinished>>;

  constructor(saved?: SavedOverview) {
    this.pausedUntil = saved?.pausedUntil ?? 0;
    this.lostAt = saved?.lostAt ?? 0;
    this.sessions = new Map(saved?.sessions);
    this.labels = new Map(saved?.labels);
    this.changedAt = new Map(saved?.changedAt);
    this.introduced = new Map(saved?.introduced);
    this.unfinished = new Map(saved?.unfinished);
    this.authorship = new Authorship(saved?.authorship);
  }

  save(): SavedOverview {
    return {
      pausedUntil: this.pausedUntil,
      lostAt: this.lostAt,
      sessions: [...this.sessions],
      labels: [...this.labels],
      introduced: [...this.introduced],
      changedAt: [...this.changedAt],
      unfinished: [...this.unfinished],
      authorship: this.authorship.save(),
    };
  }

  introducedIn(workspace: string, type: FieldType, value: string): IntroducedValue | undefined {
    return this.introduced.get(keyOf(workspace, type, value));
  }

  apply({ at, record }: LedgerEntry): void {
    if (record.type === 'pause') this.pausedUntil = record.until;
    if (record.type === 'loss') this.lostAt = at;
    if (!('session' in record)) return;
    const { session } = record;
    const facts: SessionFacts | undefined =
      record.type === 'session'
        ? {
            session,
            host: record.host,
            workspace: record.workspace,
            startedAt: at,
            lastAt: at,
            title: '',
            exposed: false,
            records: 0,
          }
        : this.sessions.get(session);
    if (!facts) return;
    facts.lastAt = at;
    facts.records++;
    facts.exposed ||= isExposing(record);
    remember(this.sessions, session, facts, MOST_SESSIONS);

    if (record.type === 'prompt') facts.title ||= excerpt(record.prompt.text);
    else if (record.type === 'gap') facts.gap = record.cause;
    else if (record.type === 'decision') this.decided(record, at);
    else if (record.type === 'result') this.finished(record, at);
    else if (record.type === 'verification') this.verified(record, at);
    else if (record.type === 'undo') this.authorship.saw({ id: record.id, from: at, to: at, delta: record.delta });
  }

  private decided({ decision, labels }: RecordOf<'decision'>, at: number): void {
    if (changesNothing(decision) || decision.verdict === 'deny') return;
    remember(this.unfinished, decision.id, { decision, labels }, MOST_UNFINISHED);
    if (decision.verdict === 'allow') this.admit(decision, labels, at);
  }

  private finished({ decision: id, outcome }: RecordOf<'result'>, at: number): void {
    const call = this.unfinished.get(id);
    // Writ asked through the host's own prompt, and the call ran: the person said yes there.
    if (call?.decision.verdict === 'ask' && outcome !== 'skipped') this.admit(call.decision, call.labels, at);
  }

  private verified({ decision: id, verification: { observed }, byUser }: RecordOf<'verification'>, at: number): void {
    const call = this.unfinished.get(id);
    this.unfinished.delete(id);
    const files = observed.files.filter(({ path }) => !byUser.includes(path));
    // A change of unknown origin may be the user's work, and may as well be the agent's doing: each is assumed where it is the worse.
    for (const { path } of files) remember(this.changedAt, path, at, MOST_FACTS);
    this.authorship.changed(files.filter(({ writer }) => writer !== 'unknown'));
    this.authorship.saw({ id, from: call?.decision.manifest.at ?? 0, to: at, delta: { ...observed, files } });
    if (!call) return;
    this.authorship.packed(call.decision);
    this.authorship.committed(call.decision, observed);
  }

  private admit({ delta, manifest, reasons, verdict }: Decision, labels: readonly FileLabel[], at: number): void {
    this.authorship.changed(delta.files);
    for (const { path } of delta.files) remember(this.changedAt, path, at, MOST_FACTS);
    for (const label of labels)
      if (label.origin.name === NO_LABEL.name) this.labels.delete(label.path);
      else remember(this.labels, label.path, label, MOST_FACTS);
    for (const [index, effect] of manifest.effects.entries()) {
      const approved = verdict === 'ask' && reasons.some((reason) => reason.effect === index);
      for (const { type, value, source, authority: backing } of effect.introduces ?? []) {
        const authority = approved && backing === 'none' ? 'approval' : backing;
        remember(
          this.introduced,
          keyOf(manifest.workspace, type, value),
          { type, value, authority, source },
          MOST_FACTS,
        );
      }
    }
  }
}

function isExposing(record: LedgerRecord): boolean {
  if (record.type === 'decision') return record.decision.exposes === true && record.decision.verdict === 'allow';
  return record.type === 'gap' || (record.type === 'evidence' && record.evidence.outside);
}

function keyOf(workspace: string, type: FieldType, value: string): string {
  return [workspace, type, value].join('\0');
}
