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
    const valued = new Set(syntax.valued?.split(' '));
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
          attached === undefined ? (valued.has(name) ? rest.pop() : undefined) : { ...word, text: attached };
        this.given.push({ name, value });
      } else this.readCluster(word, valued, rest);
    }
    this.operands = this.operands.concat(rest.reverse());
  }

  has(names: string): boolean {
    const spellings = names.split(' ');
    return this.given.some(({ name }) => spellings.includes(name));
  }

  values(names: string): Data[] {
    const spellings = names.split(' ');
    return this.given.flatMap(({ name, value }) => (value && spellings.includes(name) ? [value] : []));
  }

  /** The last value wins, as in most programs. */
  value(names: string): Data | undefined {
    return this.values(names).at(-1);
  }

  /** The options that are not among these. An exact prediction must understand every one. */
  others(names: string): string[] {
    const spellings = names.split(' ');
    return this.given.map(({ name }) => name).filter((name) => !spellings.includes(name));
  }

  private readCluster(word: Data, valued: ReadonlySet<string>, rest: Data[]): void {
    for (let index = 1; index < word.text.length; index++) {
      const name = `-${word.text[index]}`;
      if (valued.has(name)) {
        const attached = word.text.slice(index + 1);
        this.given.push({ name, value: attached ? { ...word, text: attached } : rest.pop() });
        return;
      }
      this.given.push({ name });
    }
  }
}
