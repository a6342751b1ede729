import type { RememberedAnswer } from '../model/answer';
import type { BlobStore } from '../model/blobs';
import type { Decision } from '../model/decision';
import type { FileChange } from '../model/delta';
import type { Evidence, FileLabel, IntroducedValue } from '../model/evidence';
import type { FieldType } from '../model/field';
import type { GapCause } from '../model/gap';
import type { History } from '../model/history';
import type { PromptPlanning } from '../model/plan';
import type { Prompt } from '../model/prompt';
import { Leases } from './leases';
import type { Overview, SessionFacts } from './overview';
import { changesNothing, type LedgerEntry, type RecordOf } from './records';

export type Approval = RecordOf<'approval'> & { at: number };

/** One session, folded from its records. */
export class SessionHistory implements History {
  readonly session: string;
  readonly workspace: string;
  readonly prompts: Prompt[] = [];
  readonly evidence: Evidence[] = [];
  readonly admitted: Decision[] = [];
  readonly delegated: string[] = [];
  readonly approvals: Approval[] = [];
  /** By their id. */
  readonly answers = new Map<string, RememberedAnswer>();
  /** The calls that showed or opened a pull request, and went well. */
  readonly pullRequestCalls: Decision[] = [];
  /** By the id of their prompt. */
  readonly plans = new Map<string, PromptPlanning>();
  readonly leases = new Leases();
  /** What the agent said last, until the user replies. */
  lastWords: string | undefined;
  /** When the last gap was recorded in which a prompt may be missing. */
  gapAt = 0;
  /** A prompt may be missing. That lasts until the user has been `told` so by a question, and has spoken since. */
  lostPrompt: 'untold' | 'told' | undefined;
  private readonly atPrompt = new Map<string, { evidence: number; admitted: number; stopped: Decision[] }>();
  /** The questions since the last prompt whose calls have not run. */
  private stopped: Decision[] = [];
  private readonly written = new Map<string, number>();

  constructor(
    private readonly facts: SessionFacts,
    private readonly overview: Overview,
    private readonly blobs: BlobStore,
  ) {
    this.session = facts.session;
    this.workspace = facts.workspace;
  }

  apply({ record, at }: LedgerEntry): void {
    switch (record.type) {
      case 'prompt':
        this.prompts.push(record.prompt);
        this.atPrompt.set(record.prompt.id, {
          evidence: this.evidence.length,
          admitted: this.admitted.length,
          stopped: this.stopped.splice(0),
        });
        if (record.prompt.kind === 'typed') this.endTurn(undefined);
        if (record.prompt.kind !== 'plan' && this.lostPrompt === 'told') this.lostPrompt = undefined;
        break;
      case 'gap':
        if (record.cause === 'result') break;
        this.gapAt = at;
        this.lostPrompt = 'untold';
        break;
      case 'untyped':
        this.prompts.splice(0, Infinity, ...this.prompts.filter(({ id }) => id !== record.prompt));
        break;
      case 'plan':
        this.plans.set(record.prompt, { ...record.planning, prompt: record.prompt, struck: [] });
        break;
      case 'strike':
        this.plans.get(record.prompt)?.struck.push(record.step);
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
      case 'answer':
        this.answers.set(record.answer.id, record.answer);
        break;
      case 'revocation':
        this.answers.delete(record.answer);
        break;
      case 'decision':
        this.leases.decided(record.decision);
        if (record.decision.verdict === 'allow') this.admit(record.decision);
        if (record.decision.verdict === 'ask') this.stopped.push(record.decision);
        if (record.decision.verdict === 'ask' && record.decision.reasons.some(({ code }) => code === 'prompt-lost'))
          this.lostPrompt &&= 'told';
        break;
      case 'result': {
        const decision = this.leases.finished(record.decision, record.outcome);
        if (record.outcome === 'ok' && decision?.outputs.some(({ pullRequest }) => pullRequest))
          this.pullRequestCalls.push(decision);
        if (decision?.verdict === 'ask' && record.outcome !== 'skipped') this.admit(decision);
        break;
      }
      case 'verification':
        this.wrote(record.verification.observed.files.filter(({ path }) => !record.byUser.includes(path)));
    }
  }

  get exposed(): boolean {
    return this.facts.exposed || this.leases.mayExpose();
  }

  get gap(): GapCause | undefined {
    return this.facts.gap;
  }

  get startedAt(): number {
    return this.facts.startedAt;
  }

  /** Puts back what was masked in a stored prompt. It lasts as long as this history stays in memory. */
  unmask(prompt: Prompt): void {
    this.prompts[this.prompts.findLastIndex(({ id }) => id === prompt.id)] = prompt;
  }

  text(blob: string): string | undefined {
    const bytes = this.blobs.get(blob);
    return bytes && new TextDecoder().decode(bytes);
  }

  evidenceSince(prompt: string): Evidence[] {
    return this.evidence.slice(this.atPrompt.get(prompt)?.evidence);
  }

  before(prompt: string) {
    return this.atPrompt.get(prompt) ?? { admitted: 0, stopped: [] };
  }

  uses(capability: string): number {
    return this.leases.uses(capability);
  }

  label(path: string): FileLabel | undefined {
    return this.overview.labels.get(path);
  }

  introduced(type: FieldType, value: string): IntroducedValue | undefined {
    return this.overview.introducedIn(this.workspace, type, value);
  }

  editedFrom(path: string, blob: string): string | null | undefined {
    return this.overview.authorship.editedFrom(path, blob);
  }

  madeByAgent(path: string, blob?: string): boolean {
    return this.overview.authorship.madeByAgent(path, blob);
  }

  displacedFrom(path: string, blob: string): string[] {
    return this.overview.authorship.displacedFrom(path, blob);
  }

  writtenWith(blob: string): string[] {
    return this.overview.authorship.writtenWith(blob);
  }

  committedByAgent(commit: string): boolean {
    return this.overview.authorship.committedByAgent(commit);
  }

  writtenAt(path: string): number | undefined {
    return this.written.get(path);
  }

  changedSinceStart(path: string): boolean {
    return (this.overview.changedAt.get(path) ?? -1) >= this.facts.startedAt;
  }

  private endTurn(lastWords: string | undefined): void {
    this.lastWords = lastWords;
    this.leases.turnEnded();
  }

  private admit(decision: Decision): void {
    this.stopped = this.stopped.filter(({ id }) => id !== decision.id && id !== decision.follows);
    if (!changesNothing(decision)) this.admitted.push(decision);
    this.wrote(decision.delta.files);
  }

  private wrote(files: readonly FileChange[]): void {
    for (const { path } of files) this.written.set(path, this.evidence.length);
  }
}
