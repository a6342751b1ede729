import type { Principal } from '../model/action';
import type { BlobStore } from '../model/blobs';
import type { Decision } from '../model/decision';
import type { FileChange } from '../model/delta';
import type { Evidence, FileLabel, IntroducedValue } from '../model/evidence';
import type { FieldType } from '../model/field';
import type { History } from '../model/history';
import type { Prompt } from '../model/prompt';
import { Authorship } from './authorship';
import { Leases } from './leases';
import type { LedgerRecord, RecordOf } from './records';

/** What outlives a session. */
export class SharedFacts {
  readonly authorship = new Authorship();
  readonly labels = new Map<string, FileLabel>();
  /** By workspace, type and value. */
  readonly introduced = new Map<string, IntroducedValue>();
  readonly changedAt = new Map<string, number>();

  constructor(readonly blobs: BlobStore) {}
}

export type Approval = RecordOf<'approval'> & { at: number };

/** One session, folded from its records. */
export class SessionHistory implements History {
  readonly session: string;
  readonly host: Principal['host'];
  readonly workspace: string;
  readonly prompts: Prompt[] = [];
  readonly evidence: Evidence[] = [];
  readonly admitted: Decision[] = [];
  readonly delegated: string[] = [];
  readonly approvals: Approval[] = [];
  readonly leases = new Leases();
  lastAt: number;
  /** What the agent said last, until the user replies. */
  lastWords: string | undefined;
  private readonly written = new Map<string, number>();
  /** Calls that may still be verified, or admitted by the host's own prompt. */
  private readonly recent = new Map<string, RecordOf<'decision'>>();

  constructor(
    record: RecordOf<'session'>,
    readonly startedAt: number,
    private readonly shared: SharedFacts,
  ) {
    this.session = record.session;
    this.host = record.host;
    this.workspace = record.workspace;
    this.lastAt = startedAt;
  }

  apply(record: LedgerRecord, at: number): void {
    this.lastAt = at;
    switch (record.type) {
      case 'prompt':
        this.prompts.push(record.prompt);
        if (record.prompt.kind === 'typed') this.endTurn(undefined);
        break;
      case 'untyped':
        this.prompts.splice(0, Infinity, ...this.prompts.filter(({ id }) => id !== record.prompt));
        break;
      case 'turn-end':
        this.endTurn(record.message || undefined);
        break;
      case 'delegation':
        this.delegated.push(record.text);
        break;
      case 'evidence':
        this.evidence.push(record.evidence);
        break;
      case 'approval':
        this.approvals.push({ ...record, at });
        break;
      case 'decision':
        this.decided(record);
        break;
      case 'result':
        this.finished(record);
        break;
      case 'verification':
        this.verified(record);
    }
  }

  text(blob: string): string | undefined {
    const bytes = this.shared.blobs.get(blob);
    return bytes && new TextDecoder().decode(bytes);
  }

  uses(capability: string): number {
    return this.leases.uses(capability);
  }

  label(path: string): FileLabel | undefined {
    return this.shared.labels.get(path);
  }

  introduced(type: FieldType, value: string): IntroducedValue | undefined {
    return this.shared.introduced.get([this.workspace, type, value].join('\0'));
  }

  editedFrom(path: string, blob: string): string | null | undefined {
    return this.shared.authorship.editedFrom(path, blob);
  }

  madeByAgent(path: string, blob?: string): boolean {
    return this.shared.authorship.madeByAgent(path, blob);
  }

  committedByAgent(commit: string): boolean {
    return this.shared.authorship.committedByAgent(commit);
  }

  writtenAt(path: string): number | undefined {
    return this.written.get(path);
  }

  changedSinceStart(path: string): boolean {
    return (this.shared.changedAt.get(path) ?? -1) >= this.startedAt;
  }

  private endTurn(lastWords: string | undefined): void {
    this.lastWords = lastWords;
    this.leases.turnEnded();
    for (const id of [...this.recent.keys()].slice(0, -20)) this.recent.delete(id);
  }

  private decided(record: RecordOf<'decision'>): void {
    const { decision } = record;
    this.leases.decided(decision);
    if (decision.manifest.effects.every(({ kind }) => kind === 'file.read')) return;
    this.recent.set(decision.id, record);
    if (decision.verdict === 'allow') this.admit(record, false);
  }

  private finished({ decision: id, outcome }: RecordOf<'result'>): void {
    const decision = this.leases.finished(id, outcome);
    const record = this.recent.get(id);
    // Writ asked through the host's own prompt, and the call ran: the person said yes there.
    if (record && decision?.verdict === 'ask' && outcome !== 'skipped') this.admit(record, true);
  }

  private verified({ decision: id, verification: { observed }, byUser }: RecordOf<'verification'>): void {
    const record = this.recent.get(id);
    this.recent.delete(id);
    this.changed(observed.files.filter(({ path }) => !byUser.includes(path)));
    if (record) this.shared.authorship.committed(record.decision, observed);
  }

  private admit({ decision, labels }: RecordOf<'decision'>, byHostPrompt: boolean): void {
    this.admitted.push(decision);
    this.changed(decision.delta.files);
    for (const label of labels) this.shared.labels.set(label.path, label);
    for (const [index, effect] of decision.manifest.effects.entries()) {
      const approved = byHostPrompt && decision.reasons.some((reason) => reason.effect === index);
      for (const { type, value, authority, source } of effect.introduces ?? [])
        this.shared.introduced.set([this.workspace, type, value].join('\0'), {
          type,
          value,
          authority: approved && authority === 'none' ? 'approval' : authority,
          source,
        });
    }
  }

  private changed(files: readonly FileChange[]): void {
    this.shared.authorship.changed(files);
    for (const { path } of files) {
      this.written.set(path, this.evidence.length);
      this.shared.changedAt.set(path, this.lastAt);
    }
  }
}
