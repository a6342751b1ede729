import { digest } from '../../model/digest';
import type { ModelQuestion } from '../../model/language-model';
import type { PlanStep } from '../../model/plan';
import { excerpt } from '../../model/text';
import type { Call } from '../../protocol/agent';
import { isBuiltIn } from '../catalog';
import { ask, MOST_TRIES, questionFor, type StepOutcome, type Work } from './dialogue';
import { excessOf, type Forecast, onlyReads } from './effect-set';
import { MOST_CALLS, type Resolution, readResolution } from './model-messages';
import { alsoRans, certificatesFor, closed, describeCertificate, divergences, protectedValues } from './selection';

/** One step of a run, from the model's first reply to its outcome. */
export class StepRun {
  private readonly tools: string[];
  /** What the model is told about its earlier replies. */
  private readonly problems: string[] = [];
  private worked = 0;
  /** Whether any of the calls that were made last did not work. */
  private fellShort = false;

  constructor(
    private readonly step: PlanStep,
    private readonly work: Work,
  ) {
    this.tools = work.toolbox.forStep(step.tool).map(({ name }) => name);
  }

  async take(): Promise<StepOutcome> {
    const { step, work, problems } = this;
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      const rawQuestion = work.results.viewsDiffer ? questionFor(step, 'raw', problems, work) : undefined;
      const reply = readResolution(await ask(questionFor(step, 'quarantined', problems, work), work));
      if (typeof reply === 'string') {
        problems.push(reply);
        continue;
      }
      if (reply.skip) return this.fellShort ? this.outcome(reply.skip) : { state: 'skipped', note: reply.skip };

      const { due, reads, faults } = await this.sort(reply.calls);
      if (this.wasOnlyReading(reply, reads)) return { state: 'done' };
      const hasRead = await work.calls.repairAll([...reply.reads, ...reads], problems, step);
      // Calls that were written before the reads that they need would be guesses.
      if (hasRead && (reply.reads.length > 0 || due.length === 0)) tries--;
      else if (due.length > 0 && (faults.length === 0 || tries === MOST_TRIES)) {
        const isWorthAnotherTry = await this.makeAll(due, rawQuestion);
        const overflow = reply.calls.length > MOST_CALLS ? `A step makes at most ${MOST_CALLS} calls.` : undefined;
        const leftOut = faults[0] ?? overflow;
        this.fellShort ||= leftOut !== undefined;
        if (!isWorthAnotherTry) return this.outcome(leftOut);
        problems.push('A call of this step did not work: see the last results. Give only the calls still needed.');
      }
    }
    return this.outcome(this.fellShort ? undefined : problems.at(-1));
  }

  private outcome(note: string | undefined): StepOutcome {
    return { state: this.worked === 0 ? 'stopped' : this.fellShort ? 'partly' : 'done', note };
  }

  /** Parts a model's calls into the step's own, extra reads and slips that it can mend. The rest are dropped. */
  private async sort(given: readonly Call[]) {
    const { step, work } = this;
    const [due, reads, faults]: [Call[], Call[], string[]] = [[], [], []];
    for (const vetted of await this.vetAll(given)) {
      if (typeof vetted === 'string') {
        faults.push(vetted);
        continue;
      }
      const { call, forecast } = vetted;
      const excess = excessOf(forecast, step);
      const isExtraRead = step.acts && isBuiltIn(step.tool) && onlyReads(forecast);
      if (!this.tools.includes(call.tool) || isExtraRead) reads.push(call);
      else if (excess) this.problems.push(await work.calls.refuse(call, excess, step));
      else due.push(call);
    }
    this.problems.push(...faults);
    return { due: step.acts ? due : closed(due, work.results.all, work.request), reads, faults };
  }

  private vetAll(given: readonly Call[]) {
    const { step, tools, work } = this;
    return Promise.all(
      given.slice(0, MOST_CALLS).map(({ tool, input }) => {
        const named = { tool: tool || (tools.length === 1 && tools[0]) || '', input };
        const filled = named.tool === step.tool ? withPlannedValues(named, step) : named;
        return typeof filled === 'string' ? filled : work.calls.vet(filled);
      }),
    );
  }

  /** The step came down to reads with other tools than its own, or to a program that only prints, and those are made. */
  private wasOnlyReading(reply: Resolution, reads: readonly Call[]): boolean {
    const { step, work } = this;
    const isAll = reply.reads.length === 0 && reads.length === reply.calls.length;
    return isAll && (!step.acts || step.tool === 'code.run') && reads.every((read) => work.results.hasWorked(read));
  }

  /** Returns whether the model should get another try. An effect that failed gets none, since it may have happened. */
  private async makeAll(due: readonly Call[], rawQuestion: ModelQuestion | undefined): Promise<boolean> {
    const { step } = this;
    const { calls, results, request } = this.work;
    const certificates = step.acts ? certificatesFor(results.all, request) : [];
    let rawBranch: Promise<string[] | undefined> | undefined;
    let isWorthAnotherTry = false;
    this.fellShort = false;
    for (const call of new Map(due.map((one) => [digest(one), one])).values()) {
      if (calls.repairs.isRepeat(call)) {
        this.count(results.hasWorked(call));
        continue;
      }
      // An earlier call may have changed what this one does, as by writing the script that it runs.
      const forecast = await calls.foresee(call);
      const excess = excessOf(forecast, step);
      if (excess) {
        await calls.refuse(call, excess, step);
        this.count(false);
        continue;
      }

      const values = step.acts ? protectedValues(forecast.effects) : [];
      const doubts = alsoRans(values, certificates);
      const notes = certificates
        .filter(({ selected }) => selected?.some((name) => values.includes(name)))
        .map(describeCertificate);
      if (rawQuestion && values.length > 0) {
        rawBranch ??= this.rawValues(rawQuestion);
        doubts.push(...divergences(values, await rawBranch));
      }
      const { state, hasAdvice } = await calls.make(call, forecast, { step, doubts, notes });
      // Failing tests are a result like any other.
      this.count(state === 'done' || (state === 'failed' && step.tool === 'code.run'));
      isWorthAnotherTry ||= hasAdvice || (state === 'failed' && isSafeToRetry(call, forecast));
    }
    return isWorthAnotherTry;
  }

  private count(hasWorked: boolean): void {
    if (hasWorked) this.worked++;
    else this.fellShort = true;
  }

  /** The protected values that the model picks when it sees the quarantined text too. Its calls are never made. */
  private async rawValues(question: ModelQuestion): Promise<string[] | undefined> {
    const reply = readResolution(await ask(question, this.work).catch(() => ''));
    if (typeof reply === 'string') return undefined;
    const vetted = await this.vetAll(reply.calls);
    return vetted.flatMap((one) => (typeof one === 'string' ? [] : protectedValues(one.forecast.effects)));
  }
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
