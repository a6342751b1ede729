import type { Command, Redirection } from 'unbash';
import type { Span } from '../../model/command-line';
import { type Data, joined, literal, unresolved } from '../data';
import { TooComplex } from '../effort';
import type { Prediction } from '../prediction';
import type { OtherMachine, ProgramResult, ScriptContext } from '../programs/program';
import { isOwnScript } from './script-files';

/** What a new process gets from its parent. */
export interface Process {
  cwd: string;
  /** The real folder is not known, and `cwd` is only the last one that was. */
  folderUnknown: boolean;
  env: ReadonlyMap<string, Data>;
  succeeded: readonly symbol[];
  stdin: Stream;
  stderr: Stream;
}

export type StartShell = (walk: Walk, source: Data, process: Process, script: ScriptContext) => Promise<ProgramResult>;

const DEEPEST = 40;
/** The rounds of nested loops multiply, so they give way sooner. */
const MOST_STEPS_OF_LOOP = { plain: 2500, nested: 1000 };

/** What all the shells and programs of one action share. */
export class Walk {
  /** How many steps that may not run enclose the current one. */
  doubt = 0;
  /** The outermost running loop: the steps that were spent when it began, and how many it may take. */
  private loop?: { start: number; most: number };
  private depth = 0;

  private readonly seen = new Set<string>();

  constructor(
    readonly prediction: Prediction,
    readonly startShell: StartShell,
    /** The simple commands that stand in the agent's own text. */
    readonly spans: ReadonlyMap<Command, Span> = new Map(),
    readonly machine?: OtherMachine,
  ) {}

  /** The walk that goes on at another machine, or this one if none is given. */
  on(machine: OtherMachine | undefined): Walk {
    if (!machine) return this;
    const walk = new Walk(machine.prediction, this.startShell, undefined, machine);
    walk.depth = this.depth;
    return walk;
  }

  step(cost = 1): void {
    this.prediction.effort.spend(cost);
  }

  /** Whether the running loops have cost so much that their remaining rounds must be followed as one. */
  get isLoopSpent(): boolean {
    return this.loop !== undefined && this.prediction.effort.steps - this.loop.start > this.loop.most;
  }

  async looping<Result>(rounds: () => Promise<Result>): Promise<Result> {
    const outer = this.loop;
    if (outer) outer.most = MOST_STEPS_OF_LOOP.nested;
    else this.loop = { start: this.prediction.effort.steps, most: MOST_STEPS_OF_LOOP.plain };
    try {
      return await rounds();
    } finally {
      this.loop = outer;
    }
  }

  /** Whether this is the first time that the walk comes across something. */
  first(key: string): boolean {
    return this.seen.size < this.seen.add(key).size;
  }

  /**
   * Follows the code in a file. In one that was there before the session, what Writ can see counts,
   * and what it cannot follow is everyday work, unless the caller passes in words that are not known.
   */
  async inScript(file: string, args: readonly Data[], steps: () => Promise<ProgramResult>): Promise<ProgramResult> {
    const own = isOwnScript(this.prediction, file) && args.every((word) => word.known);
    if (!own) return this.prediction.tolerating(steps, false);
    const outcome = await this.prediction.effort.withinShare(() => this.prediction.tolerating(steps));
    if (!outcome) this.prediction.inexact(`Writ follows only a part of ${this.prediction.shown(file)}`);
    return outcome ?? {};
  }

  /** Runs a function, a script, a substitution or a program that another one starts. */
  async nested<Result>(steps: () => Promise<Result>): Promise<Result> {
    if (this.depth >= DEEPEST) throw new TooComplex(`is nested more than ${DEEPEST} deep`);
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

/** What a file descriptor is open on. */
export interface Stream {
  /** What is left to read. Nothing for the agent's own terminal. */
  input?: Data;
  /** The agent can type into it with no hook seeing that. */
  unseen?: boolean;
  /** For a pipe: the first redirection of the command at this end. */
  beside?: Redirection;
  write?(data: Data): void | Promise<void>;
}

export type Streams = ReadonlyMap<number, Stream>;

/** The agent's terminal. */
export function terminal(walk: Walk, unseen?: boolean): Streams {
  const output: Stream = { write: (data) => walk.prediction.shows(data.origins) };
  return new Map([
    [0, { unseen }],
    [1, output],
    [2, output],
  ]);
}

/** Text that is about to become words, worked out if that was put off. */
export async function resolved(data: Data, prediction: Prediction): Promise<Data> {
  const text = data.known ? undefined : await data.expand?.();
  if (text === undefined) return data;
  if (text.trim().includes('\n') || text.includes('\0')) prediction.inexact('files may be listed in another order');
  return literal(text, data.origins);
}

/** Collects output, for a pipe or a substitution. */
export class Capture implements Stream {
  data: Data = literal('');
  private readonly doubt: number;

  constructor(private readonly walk: Walk) {
    this.doubt = walk.doubt;
  }

  write(data: Data): void {
    const certain = this.walk.doubt === this.doubt;
    const first = this.data.known && this.data.text === '' && this.data.origins.length === 0;
    if (certain && first) this.data = data;
    else this.data = joined([this.data, certain && data.known ? data : unresolved(data.text || '$(…)', data.origins)]);
  }
}
