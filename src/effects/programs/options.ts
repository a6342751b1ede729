import { memoized } from '../../model/recent';
import type { Data } from '../data';

export interface OptionSyntax {
  /** The options that take a value, separated by spaces: `-o --output`. */
  valued?: string;
  /**
   * The other options that Writ understands. `-m|--message=` is one option that takes a value,
   * and is looked up by its last spelling.
   */
  flags?: string;
  /** A listed long option may be cut short: `--recur` is `--recursive`. */
  abbreviated?: boolean;
  /** `--no-force` takes an earlier `--force` back. */
  negatable?: boolean;
  /** Options end at the first operand, as they do for a program that starts another. */
  stopAtOperand?: boolean;
  /** `-name` is one option, not four. */
  singleDashLong?: boolean;
}

interface Option {
  name: string;
  valued?: boolean;
  listed?: boolean;
}

/** A command's arguments as getopt reads them. Lookups take spellings separated by spaces: `has('-r -R --recursive')`. */
export class Options {
  given: { name: string; value?: Data }[] = [];
  /** The options given that the syntax does not list. An exact prediction must understand every one. */
  readonly unlisted: string[] = [];
  readonly operands: Data[] = [];
  /** How many operands came before `--`, if there was one. */
  readonly separator: number | undefined;

  constructor(
    args: readonly Data[],
    private readonly syntax: OptionSyntax = {},
  ) {
    const rest = args.toReversed();
    for (let word = rest.pop(); word; word = rest.pop()) {
      if (word.text === '--') {
        this.separator = this.operands.length;
        break;
      }
      if (!/^-./s.test(word.text)) {
        this.operands.push(word);
        if (syntax.stopAtOperand) break;
      } else if (word.text.startsWith('--') || syntax.singleDashLong) {
        const [spelling = '', attached] = word.text.split(/=(.*)/s);
        const option = this.lookUp(spelling);
        this.add(
          option,
          attached === undefined ? (option.valued ? rest.pop() : undefined) : { ...word, text: attached },
        );
      } else this.readCluster(word, rest);
    }
    this.operands = this.operands.concat(rest.reverse());
  }

  has(names: string): boolean {
    return this.given.some(({ name }) => isAmong(names, name));
  }

  values(names: string): Data[] {
    return this.given.flatMap(({ name, value }) => (value && isAmong(names, name) ? [value] : []));
  }

  /** The last value wins, as in most programs. */
  value(names: string): Data | undefined {
    return this.values(names).at(-1);
  }

  /** The options that are not among these. */
  others(names: string): string[] {
    return this.given.map(({ name }) => name).filter((name) => !isAmong(names, name));
  }

  /** For each option given, all the spellings that the syntax has for it. */
  spellings(): string[][] {
    const listed = [...spellingsIn(this.syntax.flags ?? '')];
    return this.given.map(({ name }) => [
      ...new Set([name, ...listed.flatMap(([one, option]) => (option.name === name ? one : []))]),
    ]);
  }

  private readCluster(word: Data, rest: Data[]): void {
    for (let index = 1; index < word.text.length; index++) {
      const option = this.lookUp(`-${word.text[index]}`);
      if (option.valued) {
        const attached = word.text.slice(index + 1);
        this.add(option, attached ? { ...word, text: attached } : rest.pop());
        return;
      }
      this.add(option);
    }
  }

  private lookUp(spelling: string): Option {
    const { flags = '', valued = '', abbreviated } = this.syntax;
    if (isAmong(valued, spelling)) return { name: spelling, valued: true, listed: true };
    const listed = spellingsIn(flags);
    const found = listed.get(spelling);
    if (found || !abbreviated || !/^--./.test(spelling)) return found ?? { name: spelling };
    const [only, ...more] = [...listed.keys(), ...valued.split(' ')].filter((name) => name.startsWith(spelling));
    return only && more.every((name) => name === only) ? this.lookUp(only) : { name: spelling };
  }

  private add({ name, listed }: Option, value?: Data): void {
    const { flags = '', negatable } = this.syntax;
    const negated = negatable && name.startsWith('--no-') && spellingsIn(flags).get(`--${name.slice(5)}`);
    if (negated) this.given = this.given.filter((earlier) => earlier.name !== negated.name);
    else if (!listed) this.unlisted.push(name);
    this.given.push({ name, value });
  }
}

export function gnuOptions(args: readonly Data[], { flags, valued }: OptionSyntax = {}): Options {
  return new Options(args, { flags, valued, abbreviated: true });
}

export function gitOptions(args: readonly Data[], flags: string): Options {
  return new Options(args, { flags, abbreviated: true, negatable: true });
}

const spellingsIn = memoized(
  (flags) =>
    new Map(
      flags
        .trim()
        .split(/\s+/)
        .flatMap((group) => {
          const spellings = group.replace(/=$/, '').split('|');
          const option: Option = { name: spellings.at(-1) ?? group, valued: group.endsWith('='), listed: true };
          return spellings.map((spelling) => [spelling, option] as const);
        }),
    ),
  { most: 200, longest: Infinity },
);

/** Searches the list as it is written. Splitting it at every look-up would take much of a command's time. */
function isAmong(names: string, name: string): boolean {
  if (name.includes(' ')) return false;
  for (let at = names.indexOf(name); at >= 0; at = names.indexOf(name, at + 1))
    if ((names[at - 1] ?? ' ') === ' ' && (names[at + name.length] ?? ' ') === ' ') return true;
  return false;
}
