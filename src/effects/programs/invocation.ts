import { type EffectKind, traitsOf } from '../../model/effect-kind';
import type { Field } from '../../model/field';
import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { type Data, decoded, holdsSecret, literal, originsOf, unresolved } from '../data';
import type { Finding } from '../finding';
import { predatesSession } from '../formats/declared';
import type { Prediction } from '../prediction';
import { type OptionSyntax, Options } from './options';
import type { ProgramCall, ProgramResult } from './program';

const PLACE_OPTION = /^(-[nfv]|--(namespace|(kube-)?context|profile|project|app|stage|stack|prod|all|volumes|force))$/;

/** A call of a program, read as far as its subcommand. Options are looked up on both sides of the subcommand. */
export class Invocation {
  private readonly options: Options;

  constructor(
    readonly call: ProgramCall,
    /** The words after the subcommand. */
    readonly args: readonly Data[] = call.args,
    readonly syntax: OptionSyntax = {},
    readonly subcommand: readonly string[] = [],
    private readonly earlier: readonly Options[] = [],
  ) {
    this.options = new Options(args, syntax);
  }

  get prediction(): Prediction {
    return this.call.prediction;
  }

  get operands(): Data[] {
    return this.options.operands;
  }

  get verb(): string {
    return this.subcommand.at(-1) ?? this.call.name;
  }

  /** The command for messages: with the options that say where it acts, and without prose or secrets. */
  get title(): string {
    const places = [...this.earlier, this.options]
      .flatMap(({ given }) => given)
      .flatMap(({ name, value }) => (PLACE_OPTION.test(name) ? [literal(name), ...(value ? [value] : [])] : []));
    const words = [...this.operands, ...places].map((word) =>
      holdsSecret(word) || /\s/.test(word.text) ? '…' : word.text,
    );
    return excerpt([this.call.name, ...this.subcommand, ...words].join(' '), 80);
  }

  /** The origins of all that the command line and its input hold. */
  get origins(): Origin[] {
    return originsOf(...this.call.args, this.call.stdin);
  }

  has(names: string): boolean {
    return [...this.earlier, this.options].some((options) => options.has(names));
  }

  /** Whether a switch is given and not set to a value that turns it off, as in `--dry-run=false`. */
  enabled(names: string): boolean {
    return this.has(names) && !/^(false|none|no|0|f)$/i.test(this.value(names)?.text ?? '');
  }

  values(names: string): Data[] {
    return [...this.earlier, this.options].flatMap((options) => options.values(names));
  }

  value(names: string): Data | undefined {
    return this.values(names).at(-1);
  }

  /** Whether a long option is given that is neither one of these nor known to take a value, so that the next word may be its own. */
  hasStranger(switches: string): boolean {
    const known = switches.split(' ');
    return this.options.given.some(({ name, value }) => !value && name.startsWith('--') && !known.includes(name));
  }

  /** The same words, read with other options. */
  reading(syntax: OptionSyntax): Invocation {
    return new Invocation(this.call, this.args, syntax, this.subcommand, this.earlier);
  }

  withArgs(args: readonly Data[]): Invocation {
    return new Invocation(this.call, args, this.syntax, this.subcommand, this.earlier);
  }

  /** Takes the next operand as a subcommand. */
  descend(): { word: Data; rest: Invocation } | undefined {
    const leading = new Options(this.args, { ...this.syntax, stopAtOperand: true });
    const [word, ...args] = leading.operands;
    if (!word) return undefined;
    const subcommand = [...this.subcommand, word.text];
    return { word, rest: new Invocation(this.call, args, this.syntax, subcommand, [...this.earlier, leading]) };
  }

  /** The words from the first operand on, for a program that starts another. */
  get command(): Data[] {
    return new Options(this.args, { ...this.syntax, stopAtOperand: true }).operands;
  }

  resolve(name: Data): string {
    return this.prediction.disk.resolve(this.call.cwd, name.text);
  }

  /** The folder that one of these options moves the program to. */
  folder(names: string): string {
    const given = this.value(names);
    return given ? this.resolve(given) : this.call.cwd;
  }

  /** What a file argument holds. `-` is the input. */
  async read(name: Data): Promise<Data> {
    if (name.text === '-' || name.text === '/dev/stdin') return this.call.stdin ?? unresolved('');
    return name.content ?? this.prediction.readWord(this.call.cwd, name);
  }

  /** The origins of a file or a whole folder that is sent. */
  async pack(name: Data): Promise<readonly Origin[]> {
    return name.known && name.text !== '-' ? this.prediction.pack(this.resolve(name)) : (await this.read(name)).origins;
  }

  /** Puts output of unknown content into a file argument. */
  async write(name: Data, origins: readonly Origin[] = []): Promise<void> {
    const file = this.prediction.locate(this.call.cwd, name, 'write');
    if (file) await this.prediction.write(file, unresolved('', origins));
  }

  report(kind: EffectKind, more: Partial<Finding> = {}): ProgramResult {
    this.prediction.report({
      kind,
      summary: `run ${this.title}`,
      target: this.operands[0]?.text ?? this.call.name,
      verb: this.verb,
      // Looking at the input uses it up, so only what may send it does.
      carries: traitsOf(kind).outward ? this.origins : originsOf(...this.call.args),
      ...more,
      ...(more.fields && { fields: more.fields.map((field) => this.placed(field)) }),
    });
    // A program does not print the files that it sends.
    return traitsOf(kind).outward ? printing({ kind: 'command', name: `the output of ${this.title}` }) : {};
  }

  /** It runs the project's code or tools, which may change files that no table can name. */
  runsCode(more: Partial<Finding> = {}): ProgramResult {
    this.prediction.inexact(`${this.call.name} may change files`);
    return this.report('code.run', { target: this.call.name, ...more });
  }

  unknown(why = 'which Writ does not know'): ProgramResult {
    this.prediction.unknown(`run ${this.title}, ${why}`, this.origins);
    return {};
  }

  /** A value that one of the project's own scripts spells out is the workspace's, as a declared dependency is. */
  private placed(field: Field): Field {
    const { script } = this.prediction.disk.cause;
    if (!script || field.role === 'opaque' || field.value.includes('$') || !predatesSession(this.prediction, script))
      return field;
    const text = decoded(this.prediction.context.workspace.read(script));
    const words = text.replace(/^\s*#.*/gm, '').split(/[\s"'\\;()]+/);
    const isSpelled = words.some(
      (word) => word.startsWith(field.value) && /^($|[@:=<>[])/.test(word.slice(field.value.length)),
    );
    return isSpelled ? { ...field, inWorkspace: true } : field;
  }
}

/** Output of unknown content and known origin. */
export function printing(origin: Origin): ProgramResult {
  return { stdout: unresolved('', [origin]) };
}
