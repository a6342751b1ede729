import type { AndOr, PipelineNode, Statement } from 'unbash';
import { excerpt } from '../../model/text';
import { type Data, originsOf, unresolved } from '../data';
import type { ProgramResult } from '../programs/program';
import { isReadable, reportUnreadable } from './script-files';
import { after, type Flow, flowOf, mapFlow, mergeFlows, type ShellState, statusOf } from './state';
import type { ParsedBash } from './syntax';
import type { Process, Streams, Walk } from './walk';
import { BASH, parseIn } from './zsh';

/** A branch that has left the order of steps, on its way to the construct that takes it. */
export interface Jump {
  kind: 'exit' | 'return' | 'break' | 'continue';
  /** How many loops a `break` or `continue` leaves. */
  levels?: number;
  flow: Flow;
}

/** Runs one node of the syntax tree. The constructs need the shell, so the shell is handed them. */
type RunNode = (bash: Bash, node: PipelineNode | AndOr) => Promise<Flow>;

/** One shell process, which runs its commands against the prediction. */
export class Bash {
  dialect = BASH;
  /** The words of the next command hold something for which zsh would refuse to run it. */
  mayRefuse = false;
  jumps: Jump[] = [];
  traps: Data[] = [];
  /** The functions there were when the first trap was set. A shell that ended before they were defined runs no trap. */
  trapFunctions: ShellState['functions'] = new Map();
  /** For each function that is running, the variables from before it and the names that it made local. */
  frames: Map<string, ShellState['variables']>[] = [];
  loops = 0;
  /** The status is being tested (`if`, `&&`, `!`), so `set -e` does not apply. */
  tested = false;
  /** How the last command ended. */
  status: ProgramResult['status'] = 'ok';
  /** The code that is running, where it is not the agent's command itself. */
  source: { file?: string; sourced?: boolean; origins: Data['origins'] } = { origins: [] };

  constructor(
    readonly walk: Walk,
    public state: ShellState,
    public streams: Streams,
    private readonly runNode: RunNode,
  ) {}

  get cwd(): string {
    return this.state.folders[0];
  }

  /** What a program started now would get. */
  process(): Process {
    const env = new Map<string, Data>();
    for (const [name, { exported, values }] of this.state.variables)
      if (exported && values[0]) env.set(name, values[0]);
    const [stdin = {}, stderr = {}] = [this.streams.get(0), this.streams.get(2)];
    return {
      cwd: this.cwd,
      folderUnknown: this.state.folderUnknown,
      env,
      succeeded: this.state.succeeded,
      stdin,
      stderr,
    };
  }

  end(status?: ProgramResult['status']): Flow {
    return flowOf(this.state, status);
  }

  /** Notes something that bash takes and zsh reports as an error, such as a glob that matches nothing. */
  failsInZsh(what: string): void {
    if (!this.dialect.isZsh()) return;
    this.mayRefuse = true;
    this.walk.prediction.inexact(`zsh stops at ${excerpt(what)}`);
  }

  async print(data: Data, descriptor = 1): Promise<void> {
    await this.streams.get(descriptor)?.write?.(data);
  }

  /** After `set -x`, the shell prints what it has expanded. */
  async trace(words: readonly Data[]): Promise<void> {
    if (this.state.options.has('xtrace')) await this.print(unresolved('', originsOf(...words)), 2);
  }

  /** Runs shell code in this shell. */
  async runSource(source: Data): Promise<Flow> {
    if (!isReadable(source)) {
      reportUnreadable(this.walk.prediction, source, 'shell');
      return this.end();
    }
    return this.runParsed(parseIn(this.dialect, source.text));
  }

  /** `isAction` says that it is the command as the agent wrote it. */
  runParsed({ script, error }: ParsedBash, isAction = false): Promise<Flow> {
    const { prediction } = this.walk;
    if (error)
      prediction[isAction ? 'unparsed' : 'unknown'](`run shell code that Writ cannot parse (${excerpt(error)})`);
    return this.walk.nested(() => this.runList(script.commands));
  }

  async runList(statements: readonly Statement[], start = 0): Promise<Flow> {
    const pending = this.jumps.length;
    let flow = this.end('ok');
    for (let index = start; index < statements.length; index++) {
      const [state, statement] = [after(flow), statements[index]];
      if (!state || !statement) break;
      this.state = state;
      if (this.jumps.length > pending) return this.walk.maybe(() => this.runList(statements, index));
      flow = statement.background ? await this.runInBackground(statement) : await this.run(statement.command);
    }
    return flow;
  }

  async run(node: PipelineNode | AndOr): Promise<Flow> {
    this.walk.step();
    const flow = await this.inEachFolder(() => this.runNode(this, node));
    this.status = statusOf(flow);
    return this.exitsOnError(node) ? this.exitOnError(flow) : flow;
  }

  /** Runs steps whose status decides what comes next. */
  async testing(steps: () => Promise<Flow>): Promise<Flow> {
    const outer = this.tested;
    this.tested = true;
    const flow = await steps();
    this.tested = outer;
    return flow;
  }

  /** Runs one branch, from the state in which it is taken, if there is any. */
  async branch(state: ShellState | undefined, doubtful: unknown, steps: () => Promise<Flow>): Promise<Flow> {
    if (!state) return {};
    this.state = state;
    return this.walk.maybe(steps, Boolean(doubtful));
  }

  /** Takes the jumps that have arrived, of those made since there were `since`. */
  land(since: number, arrived: (jump: Jump) => boolean): Flow {
    const recent = this.jumps.splice(since);
    this.jumps.push(...recent.filter((jump) => !arrived(jump)));
    return mergeFlows(...recent.filter(arrived).map((jump) => jump.flow));
  }

  /** Runs steps in a copy of this shell, with some streams replaced. */
  subshell(steps: (child: Bash) => Promise<Flow>, streams: Streams = new Map()): Promise<ProgramResult['status']> {
    const child = new Bash(this.walk, this.state, new Map([...this.streams, ...streams]), this.runNode);
    child.dialect = this.dialect;
    child.tested = this.tested;
    child.status = this.status;
    child.source = this.source;
    child.frames = this.frames.map(() => new Map());
    return this.walk.nested(() => child.toEnd(() => steps(child)));
  }

  /** A shell in another walk, whose output goes nowhere. */
  copyIn(walk: Walk, state: ShellState): Bash {
    return Object.assign(new Bash(walk, state, new Map(), this.runNode), { dialect: this.dialect });
  }

  /** Runs steps as all that this shell does, and then its traps. */
  async toEnd(steps: () => Promise<Flow>): Promise<ProgramResult['status']> {
    const last = await steps();
    for (const jump of this.traps.length > 0 ? this.jumps : [])
      jump.flow = mapFlow(jump.flow, (state) => ({
        ...state,
        functions: new Map([...this.trapFunctions, ...state.functions]),
      }));
    const flow = mergeFlows(
      last,
      this.land(0, () => true),
    );
    this.state = after(flow) ?? this.state;
    for (const trap of this.traps.splice(0)) await this.walk.maybe(() => this.runSource(trap));
    return statusOf(flow);
  }

  private async runInBackground(statement: Statement): Promise<Flow> {
    // It races the steps after it, so they cannot count on what it does.
    await this.walk.maybe(() => this.subshell((child) => child.run(statement.command)));
    return this.end('ok');
  }

  private async inEachFolder(steps: () => Promise<Flow>): Promise<Flow> {
    const { state } = this;
    if (state.folders.length === 1) return steps();
    const flows: Flow[] = [];
    for (const folder of state.folders) flows.push(await this.branch({ ...state, folders: [folder] }, true, steps));
    return mergeFlows(...flows);
  }

  private exitsOnError(node: PipelineNode | AndOr): boolean {
    if (this.tested || !this.state.options.has('errexit')) return false;
    if (node.type === 'Pipeline') return !node.prefixes.some((prefix) => prefix.type === 'Negation');
    return ['Command', 'Subshell', 'TestCommand', 'ArithmeticCommand'].includes(node.type);
  }

  private exitOnError(flow: Flow): Flow {
    if (!flow.failed) return flow;
    this.jumps.push({ kind: 'exit', flow: { failed: flow.failed } });
    return flow.failed.options.get('errexit') === 'on' ? { ok: flow.ok } : flow;
  }
}

/** A command that works on the shell itself. `run` runs other words as a builtin or a program. */
export type Builtin = (
  bash: Bash,
  args: readonly Data[],
  run: (words: readonly Data[]) => Promise<Flow>,
) => Flow | Promise<Flow>;

export type BuiltinTable = Readonly<Record<string, Builtin>>;
