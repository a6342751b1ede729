import type { Data } from '../data';
import type { Prediction } from '../prediction';
import type { Outcome, Script } from '../programs/program';
import { isOwnScript } from './script-files';
import type { Stream } from './streams';

/** What a new process gets from its parent. */
export interface Process {
  cwd: string;
  /** The real folder is not known, and `cwd` is only the last one that was. */
  lost: boolean;
  env: ReadonlyMap<string, Data>;
  succeeded: readonly symbol[];
  stdin: Stream;
  stderr: Stream;
}

export type StartShell = (walk: Walk, source: Data, process: Process, script: Script) => Promise<Outcome>;

/** Ends the walk of a command that would take too long to follow. */
export class TooComplex extends Error {}

const MOST_STEPS = 20_000;
const MOST_STEPS_OF_OWN_SCRIPT = 4000;
const DEEPEST = 40;

/** What all the shells and programs of one action share. */
export class Walk {
  /** How many steps that may not run enclose the current one. */
  doubt = 0;
  private steps = 0;
  private depth = 0;
  private mostSteps = MOST_STEPS;
  private readonly seen = new Set<string>();

  constructor(
    readonly prediction: Prediction,
    readonly startShell: StartShell,
  ) {}

  /** Whether the predicted disk is all there is to know, so that a step that would fail on it really fails. */
  get certain(): boolean {
    return this.prediction.settled;
  }

  /** One command. Once some changes are conditional, each further one adds a state that must be judged. */
  command(): void {
    const { disk } = this.prediction;
    this.step(1 + (disk.uncertain ? disk.touched().length / 10 : 0));
  }

  step(cost = 1): void {
    this.steps += cost;
    if (this.steps > this.mostSteps) throw new TooComplex('takes too many steps');
  }

  /** Whether this is the first time that the walk comes across something. */
  first(key: string): boolean {
    return this.seen.size < this.seen.add(key).size;
  }

  /**
   * Follows the code in a file. In one that was there before the session, what Writ can see counts,
   * and what it cannot follow is everyday work, unless the caller passes in words that are not known.
   */
  async inScript(file: string, args: readonly Data[], steps: () => Promise<Outcome>): Promise<Outcome> {
    const own = isOwnScript(this.prediction, file) && args.every((word) => word.known);
    if (!own) return this.prediction.tolerating(steps, false);
    const outer = this.mostSteps;
    this.mostSteps = Math.min(outer, this.steps + MOST_STEPS_OF_OWN_SCRIPT);
    try {
      return await this.prediction.tolerating(steps);
    } catch (error) {
      if (!(error instanceof TooComplex)) throw error;
      this.prediction.inexact(`${this.prediction.shown(file)} ${error.message} to follow`);
      return {};
    } finally {
      this.mostSteps = outer;
    }
  }

  /** Runs a function, a script, a substitution or a program that another one starts. */
  async nested<Result>(steps: () => Promise<Result>): Promise<Result> {
    if (this.depth >= DEEPEST) throw new TooComplex('is nested too deeply');
    this.depth++;
    try {
      return await steps();
    } finally {
      this.depth--;
    }
  }

  async maybe<Result>(steps: () => Promise<Result>, doubtful = true): Promise<Result> {
    if (!doubtful) return steps();
    this.doubt++;
    try {
      return await this.prediction.maybe(steps);
    } finally {
      this.doubt--;
    }
  }
}
