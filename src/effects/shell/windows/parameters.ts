import path from 'node:path';
import picomatch from 'picomatch';
import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import { fromUnknownFolder } from '../state';
import { resolved } from '../walk';
import { filesOf, pathOf } from './paths';
import type { Argument, Objects, PowerShell } from './session';

/** The parameters that take a value in every cmdlet, and the switches whose names begin like one that does. */
const COMMON =
  'path literalpath erroraction ea warningaction errorvariable outvariable encoding filter include exclude';
const SWITCHES = 'recurse force whatif append file directory nonewline';

/** A call of a cmdlet. Parameters go by any start of their name, in any letter case. */
export class CmdletCall {
  private readonly given = new Map<string, Objects>();

  /** `positional` and `named` list the cmdlet's own parameters that take a value. */
  constructor(
    readonly shell: PowerShell,
    readonly args: readonly Argument[],
    readonly input: Objects | undefined,
    { positional = 'path', named = '' } = {},
  ) {
    const valued = `${positional} ${named} ${COMMON}`.split(' ').filter(Boolean);
    const unnamed: Objects[] = [];
    const rest = args.toReversed();
    for (let argument = rest.pop(); argument; argument = rest.pop()) {
      const [first] = argument.objects;
      const [, start, attached] = (argument.bare && /^-+(\w+)(?::(.*))?$/s.exec(first?.text ?? '')) || [];
      if (!start || !first) {
        unnamed.push(argument.objects);
        continue;
      }
      const spelled = start.toLowerCase();
      const candidates = [...SWITCHES.split(' '), ...valued];
      const name =
        candidates.find((one) => one === spelled) ??
        [...valued.slice(0, -COMMON.split(' ').length), ...candidates].find((one) => one.startsWith(spelled)) ??
        spelled;
      if (!valued.includes(name)) this.given.set(name, attached === 'False' ? [] : [literal('')]);
      else
        this.given.set(
          name,
          attached ? [{ ...first, text: attached }, ...argument.objects.slice(1)] : (rest.pop()?.objects ?? []),
        );
    }
    const open = positional
      .split(' ')
      .filter((name) => !this.given.has(name) && !(name === 'path' && this.given.has('literalpath')));
    // On Linux and macOS `rm a b` is the system's own, which takes them all.
    const extra = unnamed.splice(0, Math.max(unnamed.length - open.length + 1, 1)).flat();
    const values = extra.length > 0 ? [extra, ...unnamed] : unnamed;
    for (const [index, name] of open.entries()) if (values[index]) this.given.set(name, values[index]);
  }

  get prediction() {
    return this.shell.call.prediction;
  }

  has(name: string): boolean {
    return (this.given.get(name)?.length ?? 0) > 0;
  }

  all(name: string): Objects {
    return this.given.get(name) ?? [];
  }

  one(name: string): Data | undefined {
    return this.has(name) ? joined(this.all(name), ' ') : undefined;
  }

  /** A parameter as one path, without wildcards. */
  path(name: string): Data | undefined {
    const value = this.one(name) ?? (name === 'path' ? this.one('literalpath') : undefined);
    return value && this.placed(pathOf(this.prediction, value));
  }

  /** The files that it acts on: those named, or else those that come through the pipeline. */
  async files(): Promise<Data[]> {
    const { prediction, shell } = this;
    const literals = this.all('literalpath').map((word) => pathOf(prediction, word));
    const patterns = this.has('path') || literals.length > 0 ? this.all('path') : (this.input ?? []);
    const matched = await namesIn(shell, patterns);
    const files = matched.flatMap((word) => filesOf(prediction, shell.cwd ?? shell.call.cwd, this.placed(word)));
    return [...literals.map((file) => this.placed(file)), ...files];
  }

  /** Does what a program would. */
  async like(words: readonly Data[], stdin?: Data): Promise<Objects> {
    const { call, cwd, exported } = this.shell;
    const { stdout = unresolved('') } = await call.run(words, { cwd, env: exported, stdin });
    return [
      stdout.known ? { ...stdout, text: stdout.text.replace(/\n$/, '') } : { ...stdout, text: '$(…)', many: true },
    ];
  }

  /** Output that Writ does not work out, made from the input and the arguments. */
  derived(): Objects {
    const origins = originsOf(...(this.input ?? []), ...this.args.flatMap(({ objects }) => objects));
    return [{ ...unresolved('$(…)', origins), many: true }];
  }

  private placed(word: Data): Data {
    return this.shell.cwd ? word : fromUnknownFolder(word);
  }
}

/** Objects with the lists among them worked out, one name to an object. */
export async function namesIn({ call }: PowerShell, objects: Objects): Promise<Data[]> {
  const lists: Data[][] = [];
  for (const object of objects) {
    const data = await resolved(object, call.prediction);
    lists.push(
      data.known
        ? data.text
            .split('\n')
            .filter(Boolean)
            .map((line) => literal(line, data.origins))
        : [data],
    );
  }
  return lists.flat();
}

const BLOCK = /^\s*\$_\.(\w+)\s+(-\w+)\s+(?:@?\()?((?:['"][\w.*?-]+['"][\s,]*)+)\)?\s*$/;

/**
 * The files that `Where-Object` lets through, where it only compares their name or extension with plain strings.
 * After `Test-Path` all are kept: a file that is missing comes to no harm.
 */
export async function filesWhere({ shell, args, input = [] }: CmdletCall): Promise<Objects | undefined> {
  const block = args.length === 1 ? args[0]?.block : undefined;
  if (/^\s*Test-Path\s+\$_\s*$/i.test(shell.textOf(block))) return input;
  const objects = args.flatMap((argument) => argument.objects);
  const words = block
    ? BLOCK.exec(shell.textOf(block))
        ?.slice(1)
        .join(' ')
        .match(/[\w.*?-]+/g)
    : objects.map(({ text, known }) => (known ? text : ''));
  const [property = '', operator = '', ...values] = words ?? [];
  const isPlain = values.length > 0 && values.every((value) => /^[\w.*?][\w.*?-]*$/.test(value));
  if (!isPlain || !/^(name|extension) -(eq|like|in)$/i.test(`${property} ${operator}`)) return undefined;
  const files = await namesIn(shell, input);
  if (files.some(({ known }) => !known)) return undefined;
  const matches = picomatch(values, { dot: true, nocase: true });
  const partOf = /^name$/i.test(property) ? path.basename : (file: string) => /\.[^./]*$/.exec(file)?.[0] ?? '';
  return files.filter(({ text }) => matches(partOf(text)));
}
