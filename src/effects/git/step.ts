import { isOn } from '../../model/repository';
import { excerpt } from '../../model/text';
import { type Data, literal } from '../data';
import type { Finding } from '../finding';
import type { Prediction } from '../prediction';
import type { Options } from '../programs/options';
import type { ProgramCall } from '../programs/program';
import type { GitInvocation } from './invocation';
import type { Checkout } from './state/checkout';
import { commitNamed } from './state/revisions';
import type { Store } from './state/store';

/** What Writ knows about a subcommand that can change something. */
export interface Subcommand {
  /** The options that `predict` understands, in the notation of `OptionSyntax.flags`. Any other makes the delta inexact. */
  options: string;
  /** Options that it knows of, and whose result it does not work out. */
  inexactOptions?: string;
  /** The hooks that it may run. */
  hooks?: string;
  /** Whether, given like this, it only looks. */
  reads?(options: Options): boolean;
  predict(step: GitStep): Promise<void>;
}

export type SubcommandTable = Readonly<Record<string, Subcommand>>;

/** One git command that may change something, in the work tree where it runs. */
export class GitStep {
  readonly name: string;
  readonly call: ProgramCall;
  readonly cwd: string;
  readonly prediction: Prediction;
  readonly store: Store;
  /** Nothing so far suggests that git would fail, or do other than predicted. */
  isSure = true;
  /** Set where a later step must know whether this one went well. */
  proof?: symbol;

  constructor(
    readonly invocation: GitInvocation,
    readonly options: Options,
    readonly checkout: Checkout,
  ) {
    ({ name: this.name, call: this.call, cwd: this.cwd } = invocation);
    this.prediction = invocation.call.prediction;
    this.store = checkout.store;
  }

  report(summary: string, more: Partial<Finding> = {}): void {
    this.prediction.report({ kind: 'git.change', verb: this.name, summary, ...more });
  }

  /** The command does what this flag would, in another way. A rule on the flag covers it too. */
  implies(...spellings: string[]): void {
    this.prediction.disk.cause.parsed?.flags.push(spellings);
  }

  /** Git may do other than predicted. */
  doubt(why: string): void {
    this.isSure = false;
    this.prediction.inexact(why);
  }

  /** Git would stop with an error. The exit status stays unknown, so that Writ's mistake cannot hide a later step. */
  refuse(): void {
    this.isSure = false;
  }

  /**
   * Whether git is sure to stop, given an `obstacle` in the predicted state. After a step that Writ could not follow
   * the obstacle may be gone, and the caller goes on as if it were.
   */
  isStoppedBy(obstacle: unknown): boolean {
    if (obstacle) this.refuse();
    return Boolean(obstacle) && this.prediction.settled;
  }

  /** The configuration with the command's own `-c` settings on top. */
  async config(): Promise<ReadonlyMap<string, readonly string[]>> {
    const config = new Map(await this.store.config());
    for (const [key, { text }] of this.invocation.settings) config.set(key, [...(config.get(key) ?? []), text]);
    return config;
  }

  async setting(key: string): Promise<string | undefined> {
    return (await this.config()).get(key)?.at(-1);
  }

  /** An option that a setting can turn on, and `--no-` off again. */
  async isTurnedOn(option: string, key: string): Promise<boolean> {
    if (this.options.has(option.replace('--', '--no-'))) return false;
    return this.options.has(option) || isOn(await this.setting(key));
  }

  /** The commit that a word names, HEAD by default. Where Writ finds none, git still might. */
  async commitOf(word: Data = literal('HEAD')): Promise<string | undefined> {
    const commit = word.known ? await commitNamed(this.checkout, word.text) : undefined;
    if (!commit) this.doubt(`Writ cannot tell which commit ${excerpt(word.text)} is`);
    return commit;
  }

  /** Runs another git command in the same way. */
  async git(words: readonly (string | Data)[], cwd = this.cwd): Promise<void> {
    const all = ['git', ...words].map((word) => (typeof word === 'string' ? literal(word) : word));
    if ((await this.call.run(all, { cwd })).status !== 'ok') this.isSure = false;
  }
}

export function spelled(words: readonly Data[]): string[] {
  return words.map(({ text }) => excerpt(text, 60));
}
