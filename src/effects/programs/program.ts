import type { Data } from '../data';
import type { Prediction } from '../prediction';

/** How a command ends, as far as Writ can tell. What is left out is not known. */
export interface ProgramResult {
  status?: 'ok' | 'failed';
  /** Left out, it is unknown text with the origins of the command's input and of the files that it read. */
  stdout?: Data;
  /** Later commands find it in `succeeded` where they run only if this one went well, as after `&&`. */
  proof?: symbol;
}

/** A machine other than this one. It has a prediction of its own, and sees each program that starts there. */
export interface OtherMachine {
  prediction: Prediction;
  /** Unless it `isInstalled`, it is a file that only has the name of that program. */
  run(call: ProgramCall, program: Program | undefined, isInstalled: boolean): Promise<ProgramResult>;
}

/** Left out, each is inherited from the calling command. */
export interface LaunchOptions {
  cwd?: string;
  /** Added to the variables of the calling command. */
  env?: ReadonlyMap<string, Data>;
  stdin?: Data;
}

/** What shell code is run with: `args` as `$1` and on, and `zero` as `$0`. `file` holds the code. */
export interface ScriptContext {
  args?: readonly Data[];
  zero?: Data;
  file?: string;
  isZsh?: boolean;
  /** It runs there, and inherits no variable. */
  machine?: OtherMachine;
}

/** One simple command, with its words expanded, at the moment when it would start. */
export interface ProgramCall {
  /** The program without its folder or `.exe`. */
  name: string;
  args: readonly Data[];
  stdin?: Data;
  /** Its input is a terminal, into which the agent can type with no hook seeing it. */
  unseenInput?: boolean;
  cwd: string;
  /** The exported variables that the command line itself sets. */
  env: ReadonlyMap<string, Data>;
  /** The proofs of the earlier commands that went well if this one runs at all. */
  succeeded: readonly symbol[];
  prediction: Prediction;
  /** Follows another program that this one starts. */
  run(words: readonly Data[], launch?: LaunchOptions): Promise<ProgramResult>;
  /** Follows shell code that this one runs, in a new shell. */
  script(source: Data, launch?: LaunchOptions & ScriptContext): Promise<ProgramResult>;
}

/** What Writ knows about a program: it tells the prediction what a call would do. */
export type Program = (call: ProgramCall) => ProgramResult | Promise<ProgramResult>;

export type ProgramTable = Readonly<Record<string, Program>>;
