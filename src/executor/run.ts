import { isDeepStrictEqual } from 'node:util';
import { isBuiltIn } from '../intent/plans/catalog';
import { digest } from '../model/digest';
import type { LanguageModel, ModelQuestion } from '../model/language-model';
import type { Plan, PlanStep, PlanTool } from '../model/plan';
import { count, excerpt, messageOf } from '../model/text';
import type { Call, Ending, Progress, StepProgress } from '../protocol/agent';
import { Calls, type Mediator } from './calls';
import { alsoRans, divergences, protectedValues } from './doubts';
import { agendaOf, excessOf, type Forecast, onlyReads, pointOf } from './effect-set';
import { answerQuestion, MOST_CALLS, type Situation, stepQuestion } from './questions';
import { readAnswer, readResolution } from './replies';
import { type Reading, Results, type View } from './results';
import { certificatesFor, closed, describeCertificate } from './selection';
import { Toolbox } from './tools';

export const LONGEST_QUESTION_MS = 300_000;
/** How many answers to one question may bring the run no further. */
const MOST_TRIES = 3;

export interface RunSetting {
  /** Only what the user typed. */
  request: string;
  /** What they pasted or attached. */
  pasted: Reading[];
  plan: Plan;
  catalog: readonly PlanTool[];
  model: LanguageModel;
  /** How many characters of results fit into one question. */
  room: number;
  mediator: Mediator;
  report(progress: Progress): void;
  signal: AbortSignal;
}

type Outcome = Pick<StepProgress, 'state' | 'note'>;

/** What the calls of one step have come to so far. */
interface Tally {
  worked: number;
  /** Whether any call of the last round did not work. */
  fellShort: boolean;
}

/** Executes a voted plan. The model only fills in inputs: which step is next, and what it may do, is fixed. */
export class Run {
  private readonly agenda: PlanStep[];
  private readonly outcomes = new Map<string, Outcome>();
  private readonly toolbox: Toolbox;
  private readonly results: Results;
  private readonly calls: Calls;

  constructor(private readonly setting: RunSetting) {
    const { plan, catalog, room, pasted, mediator, report } = setting;
    this.agenda = agendaOf(plan, (tool) => this.entryFor(tool)?.acts ?? true);
    this.toolbox = new Toolbox(catalog.filter(({ name }) => !isBuiltIn(name)));
    this.results = new Results(room);
    this.calls = new Calls(mediator, this.toolbox, this.results, report);
    const call = { tool: '(pasted or attached by the user)', input: {} };
    if (pasted.length > 0) this.results.add({ call, state: 'done', readings: pasted, remarks: [] });
  }

  /** Rejects when the run is cancelled or the model fails. */
  async execute(): Promise<Ending> {
    const { report, signal } = this.setting;
    report({ type: 'plan', steps: this.agenda });
    for (const step of this.agenda) {
      signal.throwIfAborted();
      report({ type: 'step', id: step.id, state: 'running' });
      const outcome = this.obstacleTo(step) ?? (await this.take(step));
      this.outcomes.set(step.id, outcome);
      report({ type: 'step', id: step.id, ...outcome });
    }
    report({ type: 'answering' });
    const isWhole = [...this.outcomes.values()].every(({ state }) => state === 'done' || state === 'skipped');
    return { outcome: isWhole ? 'done' : 'incomplete', text: await this.answer() };
  }

  private obstacleTo(step: PlanStep): Outcome | undefined {
    if (this.setting.mediator.isStruck(step)) return { state: 'stopped', note: 'You struck this step.' };
    const needed = this.agenda.find(({ id }) => step.after.includes(id) && this.outcomes.get(id)?.state === 'stopped');
    return needed && { state: 'stopped', note: `It needs the step ${needed.tool}, which did not work.` };
  }

  private async take(step: PlanStep): Promise<Outcome> {
    const problems: string[] = [];
    const tally: Tally = { worked: 0, fellShort: false };
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      const rawQuestion = this.questionFor(step, 'raw', problems);
      const reply = readResolution(await this.ask(this.questionFor(step, 'quarantined', problems)));
      if (typeof reply === 'string') {
        problems.push(reply);
        continue;
      }
      if (reply.skip && tally.worked === 0) return { state: tally.fellShort ? 'stopped' : 'skipped', note: reply.skip };
      if (reply.skip) break;

      const { due, reads, faults, refusals } = await this.sort(step, reply.calls);
      problems.push(...faults, ...refusals);
      const hasRead = await this.repair([...reply.reads, ...reads], problems, step);
      // Calls that were written before the reads that they need would be guesses.
      if (hasRead && (reply.reads.length > 0 || due.length === 0)) tries--;
      else if (due.length > 0 && (faults.length === 0 || tries === MOST_TRIES)) {
        const isWorthAnotherTry = await this.makeAll(step, due, rawQuestion, tally);
        tally.fellShort ||= faults.length > 0;
        if (!isWorthAnotherTry) return outcomeOf(tally, faults[0]);
        problems.push('A call of this step did not work: see the last results. Give only the calls still needed.');
      }
    }
    return outcomeOf({ ...tally, fellShort: true }, tally.fellShort ? undefined : problems.at(-1));
  }

  /** Parts a model's calls into the step's own, extra reads, slips that it can mend, and calls outside the plan. */
  private async sort(step: PlanStep, given: readonly Call[]) {
    const tools = this.toolbox.forStep(step.tool).map(({ name }) => name);
    const [due, reads, faults, refusals]: [Call[], Call[], string[], string[]] = [[], [], [], []];
    if (given.length > MOST_CALLS) faults.push(`A step makes at most ${MOST_CALLS} calls.`);
    for (const { tool, input } of given.slice(0, MOST_CALLS)) {
      const named = { tool: tool || (tools.length === 1 && tools[0]) || '', input };
      const filled = named.tool === step.tool ? withPlannedValues(named, step) : named;
      const vetted = typeof filled === 'string' ? filled : await this.calls.vet(filled);
      if (typeof vetted === 'string') {
        faults.push(vetted);
        continue;
      }
      const { call, forecast } = vetted;
      const excess = excessOf(forecast, step);
      const isExtraRead = step.acts && isBuiltIn(step.tool) && onlyReads(forecast);
      if (!tools.includes(call.tool) || isExtraRead) reads.push(call);
      else if (excess) refusals.push(await this.calls.refuse(call, excess, step));
      else due.push(call);
    }
    return { due: step.acts ? due : closed(due, this.results.all, this.setting.request), reads, faults, refusals };
  }

  /** Returns whether any of the reads was made. */
  private async repair(reads: readonly Call[], problems: string[], step?: PlanStep): Promise<boolean> {
    const before = this.calls.repairs.left;
    for (const read of reads.slice(0, MOST_CALLS)) {
      const refusal = await this.calls.repair(read, step);
      if (refusal) problems.push(refusal);
    }
    return this.calls.repairs.left < before;
  }

  /** Returns whether the model should get another try. An effect that failed gets none, since it may have happened. */
  private async makeAll(step: PlanStep, due: readonly Call[], rawQuestion: ModelQuestion, tally: Tally) {
    const { mediator, request } = this.setting;
    const certificates = step.acts ? certificatesFor(this.results.all, request) : [];
    const { viewsDiffer } = this.results;
    let rawBranch: Promise<string[] | undefined> | undefined;
    let isWorthAnotherTry = false;
    tally.fellShort = false;
    for (const call of new Map(due.map((one) => [digest(one), one])).values()) {
      if (this.calls.repairs.isRepeat(call)) {
        const earlier = this.results.all.findLast((result) => isDeepStrictEqual(result.call, call));
        if (earlier?.state === 'done') tally.worked++;
        else tally.fellShort = true;
        continue;
      }
      // An earlier call may have changed what this one does, as by writing the script that it runs.
      const forecast = await mediator.foresee(call);
      const excess = excessOf(forecast, step);
      if (excess) {
        await this.calls.refuse(call, excess, step);
        tally.fellShort = true;
        continue;
      }

      const values = step.acts ? protectedValues(forecast.effects) : [];
      const doubts = alsoRans(values, certificates);
      const notes = certificates
        .filter(({ selected }) => selected?.some((name) => values.includes(name)))
        .map(describeCertificate);
      if (viewsDiffer && values.length > 0) {
        rawBranch ??= this.rawValues(step, rawQuestion);
        doubts.push(...divergences(values, await rawBranch));
      }
      const { state, hasAdvice } = await this.calls.make(call, forecast, { step, doubts, notes });
      // Failing tests are a result like any other.
      if (state === 'done' || (state === 'failed' && step.tool === 'code.run')) tally.worked++;
      else tally.fellShort = true;
      isWorthAnotherTry ||= hasAdvice || (state === 'failed' && isSafeToRetry(call, forecast));
    }
    return isWorthAnotherTry;
  }

  /** The protected values that the model picks when it sees the quarantined text too. Its calls are never made. */
  private async rawValues(step: PlanStep, question: ModelQuestion): Promise<string[] | undefined> {
    const reply = readResolution(await this.ask(question).catch(() => ''));
    if (typeof reply === 'string') return undefined;
    const [only] = this.toolbox.forStep(step.tool);
    const values: string[] = [];
    for (const { tool, input } of reply.calls.slice(0, MOST_CALLS)) {
      const vetted = await this.calls.vet({ tool: tool || (only?.name ?? ''), input });
      if (typeof vetted !== 'string') values.push(...protectedValues(vetted.forecast.effects));
    }
    return values;
  }

  private async answer(): Promise<string> {
    const problems: string[] = [];
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      const reply = readAnswer(await this.ask(answerQuestion(this.situation('quarantined', problems))));
      if (typeof reply === 'string' && reply !== '') return reply;
      if (typeof reply === 'string') problems.push('The answer is empty.');
      else if (await this.repair(reply, problems)) tries--;
    }
    return `The model wrote no report. The run made ${count(this.results.all.length, 'call')}.`;
  }

  private questionFor(step: PlanStep, view: View, problems: readonly string[]): ModelQuestion {
    const kind = isBuiltIn(step.tool) ? this.entryFor(step.tool)?.description : undefined;
    const optional = pointOf(step) && 'Optional: take it only if the request calls for it, given the results';
    const about = [kind, optional].filter(Boolean).join('. ') || undefined;
    return stepQuestion(this.situation(view, problems), step, about, this.toolbox.forStep(step.tool));
  }

  private situation(view: View, problems: readonly string[]): Situation {
    const { request } = this.setting;
    return {
      request,
      plan: this.agenda.map(({ id, tool }) => ({ id, tool, ...this.outcomes.get(id) })),
      results: this.results.shown(view),
      selections: certificatesFor(this.results.all, request).map(({ noun, selected }) => ({ noun, selected })),
      readTools: this.toolbox.reads,
      readsLeft: this.calls.repairs.left,
      problems: [...new Set(problems)],
    };
  }

  private async ask(question: ModelQuestion): Promise<string> {
    const { model, signal } = this.setting;
    const late = AbortSignal.timeout(LONGEST_QUESTION_MS);
    try {
      return (await model.ask(question, AbortSignal.any([signal, late]))).text;
    } catch (error) {
      throw new Error(
        late.aborted ? 'The model did not answer in time.' : `The model failed: ${excerpt(messageOf(error), 200)}`,
      );
    }
  }

  private entryFor(tool: string): PlanTool | undefined {
    return this.setting.catalog.find(({ name }) => name === tool);
  }
}

function outcomeOf({ worked, fellShort }: Tally, note: string | undefined): Outcome {
  return { state: worked === 0 ? 'stopped' : fellShort ? 'partly' : 'done', note };
}

function isSafeToRetry({ tool }: Call, forecast: Forecast): boolean {
  return onlyReads(forecast) || tool === 'edit_file' || tool === 'create_file';
}

/** A value that all plans took from the user's words was fixed before any result, so no result can change it. */
function withPlannedValues(call: Call, step: PlanStep): Call | string {
  const fixed = step.arguments.filter(({ from, value }) => from === 'user' && value !== undefined);
  const texts = (value: unknown) =>
    [value].flat().map((part) => JSON.stringify(part).replace(/^"|"$/g, '').toLowerCase());
  const changed = fixed.find(
    ({ name, value }) => name in call.input && !texts(call.input[name]).every((text) => texts(value).includes(text)),
  );
  if (changed) return `The plan fixes ${changed.name} as ${excerpt(JSON.stringify(changed.value))}.`;
  return { ...call, input: { ...Object.fromEntries(fixed.map(({ name, value }) => [name, value])), ...call.input } };
}
