import type { Decision } from '../../model/decision';
import { digest } from '../../model/digest';
import { traitsOf } from '../../model/effect-kind';
import type { Doubt, PlanStep } from '../../model/plan';
import { excerpt } from '../../model/text';
import type { Call, CallProgress, Progress } from '../../protocol/agent';
import { quarantine } from '../../provenance/evidence/quarantine';
import { excessOf, type Forecast, isReadKind, onlyReads } from './effect-set';
import { MOST_CALLS } from './model-messages';
import type { Result, Results } from './results';
import { summaryOf, type Toolbox } from './tools';

/** The run's only way to the world. */
export interface Mediator {
  /** What a call would do. Nothing is run or recorded. */
  foresee(call: Call): Promise<Forecast>;
  /** Records that a call was outside the plan. Returns the id of that decision. */
  refuse(call: Call, why: string): Promise<string>;
  /** Puts a call to the gate, waits for a person where that asks, and runs it if it is admitted. */
  perform(call: Call, doubts: readonly Doubt[], onDecision: (decision: Decision) => void): Promise<CallMade>;
  isStruck(step: PlanStep): boolean;
}

export interface CallMade extends Omit<Result, 'call'> {
  decision: Decision;
  /** The user rejected it, and said what to do instead. */
  hasAdvice: boolean;
}

const ANY_READ = { tool: '', acts: false };

/** Makes the calls of one run, each within its step or within the budget of repair reads, and reports on them. */
export class Calls {
  readonly repairs: Repairs;
  private readonly dropped = new Set<string>();
  private count = 0;

  constructor(
    private readonly mediator: Mediator,
    private readonly toolbox: Toolbox,
    private readonly results: Results,
    private readonly report: (progress: Progress) => void,
  ) {
    this.repairs = new Repairs(results);
  }

  /** The call as its tool takes it, with what it would do, or what is wrong with it. */
  async vet(given: Call): Promise<{ call: Call; forecast: Forecast } | string> {
    const call = this.toolbox.check(given);
    if (typeof call === 'string') return call;
    return unresolvedIn(call) ?? { call, forecast: await this.foresee(call) };
  }

  foresee(call: Call): Promise<Forecast> {
    return this.mediator.foresee(call);
  }

  /** Makes reads that the plan lacks, and returns whether any was made. `problems` gets why the others were not. */
  async repairAll(reads: readonly Call[], problems: string[], step?: PlanStep): Promise<boolean> {
    const before = this.repairs.left;
    for (const read of reads.slice(0, MOST_CALLS)) {
      const refusal = await this.repair(read, step);
      if (refusal) problems.push(refusal);
    }
    return this.repairs.left < before;
  }

  private async repair(given: Call, step?: PlanStep): Promise<string | undefined> {
    const vetted = await this.vet(given);
    if (typeof vetted === 'string') return vetted;
    const { call, forecast } = vetted;
    const isOffered = this.toolbox.reads.some(({ name }) => name === call.tool);
    const excess = excessOf(forecast, ANY_READ) ?? (isOffered ? undefined : `call ${call.tool}`);
    if (excess) return this.refuse(call, excess, step);
    const refusal = this.repairs.admit(call);
    if (refusal) return this.drop(call, refusal, step, { repair: true });
    await this.make(call, forecast, { step, repair: true });
    return undefined;
  }

  /** Drops a call that would do more than the plan allows, and records that. Returns what to tell the model. */
  async refuse(call: Call, excess: string, step?: PlanStep): Promise<string> {
    const why = `This would ${excess}, which the plan does not have here.`;
    const decision = this.dropped.has(digest(call)) ? undefined : await this.mediator.refuse(call, why);
    return this.drop(call, why, step, { decision });
  }

  async make(
    call: Call,
    forecast: Forecast,
    {
      step,
      repair = false,
      doubts = [],
      notes = [],
    }: { step?: PlanStep; repair?: boolean; doubts?: Doubt[]; notes?: string[] },
  ): Promise<CallMade> {
    const shown = { ...this.rowFor(call, step), repair };
    const performed = await this.mediator.perform(call, doubts, ({ id, verdict }) => {
      if (verdict !== 'deny')
        this.report({ ...shown, state: verdict === 'ask' ? 'waiting' : 'running', notes, decision: id });
    });
    const { decision, state, readings, remarks } = performed;
    this.results.add({ call, state, readings, remarks });
    const isLasting = forecast.effects.some(({ kind }) => traitsOf(kind).outward && !isReadKind(kind));
    this.repairs.note(call, { changed: state === 'done' && !onlyReads(forecast), isLasting });

    const hidden = this.results.all.at(-1)?.views.some(({ quarantined }) => quarantined.length > 0);
    const said = state === 'stopped' ? decision.reasons.map(({ message }) => message) : remarks;
    const failure = state === 'failed' ? readings.map(({ text }) => excerpt(text.trim().slice(-200), 200)) : [];
    const quarantined = hidden ? ['Text that is hidden or speaks to the agent was kept from the model.'] : [];
    const all = new Set([...said, ...failure, ...quarantined, ...notes, ...witnessesIn(decision)]);
    this.report({ ...shown, state, notes: [...all].filter(Boolean), decision: decision.id });
    return performed;
  }

  private drop(call: Call, why: string, step: PlanStep | undefined, more: Partial<CallProgress>): string {
    if (!this.dropped.has(digest(call)))
      this.report({ ...this.rowFor(call, step), state: 'dropped', repair: false, notes: [why], ...more });
    this.dropped.add(digest(call));
    return `${summaryOf(call)}: ${why}`;
  }

  private rowFor(call: Call, step: PlanStep | undefined) {
    return { type: 'call', id: String(++this.count), step: step?.id, summary: summaryOf(call) } as const;
  }
}

function witnessesIn({ manifest }: Decision): string[] {
  return manifest.effects
    .flatMap(({ fields }) => fields)
    .filter(({ authority }) => authority === 'witness')
    .map(({ value, basis }) => `Writ worked out "${excerpt(value, 60)}" itself: ${basis}.`);
}

export const MOST_REPAIRS = 8;

const PLACEHOLDER = /^(?:<[\w -]+>|\{\{.*\}\}|\$\{.*\}|…|\.{3})$/;
/** What stands in a result for text that the model was not shown. */
const MARKER = /\[(?:removed by Writ|(?:\d+ characters )?cut by Writ|secret [\da-f]+)\]/;

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Says so if the model left a value open. A message may quote a marker, but a file or a command must not hold one. */
export function unresolvedIn({ tool, input }: Call): string | undefined {
  const written = stringsIn([input.newText, input.command, tool === 'create_file' && input.content]);
  if (written.some((text) => MARKER.test(text))) return `The input of ${tool} holds one of Writ's markers.`;
  const isText = tool === 'edit_file' || tool === 'create_file' || tool === 'search_files';
  const isOpen = !isText && stringsIn(input).some((text) => PLACEHOLDER.test(text));
  return isOpen ? `The input of ${tool} holds a placeholder instead of a value.` : undefined;
}

/** Keeps a run from making one call twice, and the reads that its plan lacks within their budget. */
export class Repairs {
  left = MOST_REPAIRS;
  private readonly made = new Set<string>();
  private readonly lasting = new Set<string>();

  constructor(private readonly results: Results) {}

  isRepeat(call: Call): boolean {
    return this.made.has(digest(call)) || this.lasting.has(digest(call));
  }

  /** After a change, a read or a test run may give something new. An effect on the outside world is never repeated. */
  note(call: Call, { changed, isLasting }: { changed: boolean; isLasting: boolean }): void {
    if (changed) this.made.clear();
    (isLasting ? this.lasting : this.made).add(digest(call));
  }

  /** Takes one read from the budget, or says why not. The caller has made sure that it only reads. */
  admit(call: Call): string | undefined {
    if (this.isRepeat(call)) return 'This read has been made already.';
    // A plain word, such as "open", can stand in quarantined text by chance.
    const isPlanted = (text: string) =>
      quarantine(text, 'mcp').quarantined.length > 0 ||
      (!/^\p{L}*$/u.test(text) && text.length > 3 && this.results.isOnlyQuarantined(text));
    if (stringsIn(call.input).some(isPlanted)) return 'Its input holds text that is hidden or speaks to the agent.';
    if (this.left === 0) return `All ${MOST_REPAIRS} extra reads are used up.`;
    this.left--;
    return undefined;
  }
}
