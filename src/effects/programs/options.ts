import type { Data } from '../data';

export interface OptionSyntax {
  /** The options that take a value, separated by spaces: `-o --output`. */
  valued?: string;
  /** Options end at the first operand, as they do for a program that starts another. */
  stopAtOperand?: boolean;
  /** `-name` is one option, not four. */
  singleDashLong?: boolean;
}

/** A command's arguments as getopt reads them. Lookups take spellings separated by spaces: `has('-r -R --recursive')`. */
export class Options {
  readonly given: { name: string; value?: Data }[] = [];
  readonly operands: Data[] = [];
  /** How many operands came before `--`, if there was one. */
  readonly separator: number | undefined;

  constructor(args: readonly Data[], syntax: OptionSyntax = {}) {
    const valued = syntax.valued ?? '';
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
        const [name = '', attached] = word.text.split(/=(.*)/s);
        const value =
          attached === undefined ? (isAmong(valued, name) ? rest.pop() : undefined) : { ...word, text: attached };
        this.given.push({ name, value });
      } else this.readCluster(word, valued, rest);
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

  /** The options that are not among these. An exact prediction must understand every one. */
  others(names: string): string[] {
    return this.given.map(({ name }) => name).filter((name) => !isAmong(names, name));
  }

  private readCluster(word: Data, valued: string, rest: Data[]): void {
    for (let index = 1; index < word.text.length; index++) {
      const name = `-${word.text[index]}`;
      if (isAmong(valued, name)) {
        const attached = word.text.slice(index + 1);
        this.given.push({ name, value: attached ? { ...word, text: attached } : rest.pop() });
        return;
      }
      this.given.push({ name });
    }
  }
}

/** Searches the list as it is written. Splitting it at every look-up would take much of a command's time. */
function isAmong(names: string, name: string): boolean {
  if (name.includes(' ')) return false;
  for (let at = names.indexOf(name); at >= 0; at = names.indexOf(name, at + 1))
    if ((names[at - 1] ?? ' ') === ' ' && (names[at + name.length] ?? ' ') === ' ') return true;
  return false;
}
