import { linesIn } from '../../data';
import { posixRegex } from './posix-regex';

/** One command of a sed script. `argument` is a file, a command line, a label or text, as the command has it. */
export interface SedCommand {
  addresses: string[];
  negated: boolean;
  name: string;
  argument: string;
  substitution?: { pattern: string; replacement: string; flags: string };
}

const ADDRESS =
  /^(?:\d+(?:~\d+)?|[+~]\d+|\$|\/(?:\\.|\[\^?\]?[^\]\n]*\]|[^[\\/\n])*\/[IM]*|\\(.)(?:\\.|(?!\1)[^\\])*\1[IM]*)/;

/** The commands of a script, or nothing if Writ cannot read it. */
export function parseSed(script: string): SedCommand[] | undefined {
  let rest = script;
  const take = (pattern: RegExp) => {
    const found = pattern.exec(rest)?.[0];
    rest = rest.slice(found?.length ?? 0);
    return found;
  };
  const takeUntil = (delimiter: string) => {
    let text = '';
    for (let part = take(/^\\?./s); part !== delimiter; part = take(/^\\?./s)) {
      if (part === undefined) return undefined;
      text += part;
    }
    return text;
  };
  const commands: SedCommand[] = [];
  for (take(/^[\s;]*/); rest; take(/^[\s;]*/)) {
    const addresses = [take(ADDRESS), take(/^\s*,\s*/) && take(ADDRESS)].flatMap((address) => address ?? []);
    const negated = take(/^\s*!?\s*/)?.includes('!') ?? false;
    const name = take(/^[{}=#:abcdDegGhHilnNpPqQrRstTvwWxyzF]/);
    if (!name) return undefined;
    const command: SedCommand = { addresses, negated, name, argument: '' };
    if (name === 's' || name === 'y') {
      const delimiter = take(/^[^\\\n]/) ?? '';
      const [pattern, replacement] = [takeUntil(delimiter), takeUntil(delimiter)];
      if (pattern === undefined || replacement === undefined) return undefined;
      const flags = take(/^[gpiImMe\d \t]*w?/)?.trim() ?? '';
      // An escaped delimiter that is also special in patterns means different things to different seds.
      const ambiguous = /[^/#,:@%]/.test(delimiter) && pattern.includes(`\\${delimiter}`);
      command.substitution = { pattern: ambiguous ? '' : pattern, replacement, flags };
      if (flags.endsWith('w')) command.argument = take(/^.*/)?.trim() ?? '';
    } else if ('aic'.includes(name)) command.argument = take(/^(?:\\[\s\S]?|[^\\\n])*/) ?? '';
    else if ('#erRwW'.includes(name)) command.argument = take(/^.*/)?.trim() ?? '';
    else if (':btTqQlv'.includes(name)) command.argument = take(/^[^;\n}]*/)?.trim() ?? '';
    if (name !== '{' && !/^[ \t]*([;\n}#]|$)/.test(rest)) return undefined;
    commands.push(command);
  }
  return commands;
}

/** On longer lines a pattern can take very long. */
const LONGEST_LINE = 300;

interface SedLine {
  text: string;
  number: number;
  last: boolean;
}

/** What one command does to a line: `edit` changes it, `print` prints at once, `append` after it, and `drop` ends its turn. */
interface SedAction {
  edit?: (text: string) => string;
  print?: (text: string) => string;
  append?: string;
  drop?: boolean;
}

/** What sed prints for a text. Writ follows `s`, `d`, `p`, `a`, `i` and `c`; for any other script it gives nothing. */
export function runSed(
  commands: readonly SedCommand[],
  text: string,
  { quiet = false, extended = false },
): string | undefined {
  const steps = commands.map((command) => ({
    selects: selector(command, extended),
    action: actionOf(command, extended),
  }));
  const lines = linesIn(text);
  if (!isPredictable(commands, lines)) return undefined;
  const printed: string[] = [];
  let endsOpen = false;
  for (const [index, whole] of lines.entries()) {
    const line = { text: whole.replace(/\n$/, ''), number: index + 1, last: index === lines.length - 1 };
    const [before, appended] = [printed.length, [] as string[]];
    let dropped = false;
    for (const { selects, action } of steps) {
      if (!selects || !action) return undefined;
      if (dropped || !selects(line)) continue;
      line.text = action.edit?.(line.text) ?? line.text;
      if (action.print) printed.push(action.print(line.text));
      if (action.append) appended.push(action.append);
      dropped = action.drop ?? false;
    }
    printed.push(...(quiet || dropped ? [] : [line.text]), ...appended);
    endsOpen = printed.length > before && !whole.endsWith('\n');
  }
  return printed.join('\n') + (printed.length === 0 || endsOpen ? '' : '\n');
}

function isPredictable(commands: readonly SedCommand[], lines: readonly string[]): boolean {
  const patterns = commands
    .flatMap(({ addresses, substitution }) => [...addresses, substitution?.pattern ?? ''])
    .join('');
  // What `.` and classes make of other characters depends on the locale.
  const byLocale = /[.[]|\\[sSwWb]|[^ -~]/.test(patterns.replaceAll('\\.', ''));
  if (byLocale && lines.some((line) => /[^\t\r\n -~]/.test(line))) return false;
  if (/[*+]/.test(patterns) && lines.some((line) => line.length > LONGEST_LINE)) return false;
  // Seds differ on whether text that they add closes an open last line.
  return !!lines.at(-1)?.endsWith('\n') || !commands.some(({ name }) => 'aic'.includes(name));
}

function actionOf(command: SedCommand, extended: boolean): SedAction | undefined {
  const { name, argument, addresses } = command;
  if (name === 'd') return { drop: true };
  if (name === 'p') return { print: (text) => text };
  if (name === 's') {
    const edit = replacer(command, extended);
    return edit && { edit };
  }
  // One line of text with no escapes: `a text`, `a\  text` or `a\` and the next line.
  const text = /^(?:\\\n|\\(?= )|[ \t]*(?=\S))([^\\\n]+)$/.exec(argument)?.[1];
  if (!text?.trim()) return undefined;
  if (name === 'a') return { append: text };
  if (name === 'i') return { print: () => text };
  return name === 'c' && addresses.length < 2 ? { print: () => text, drop: true } : undefined;
}

function selector({ addresses, negated }: SedCommand, extended: boolean): ((line: SedLine) => boolean) | undefined {
  const [first, second] = addresses.map((address) => {
    if (/^[1-9]\d*$/.test(address)) return (line: SedLine) => line.number === Number(address);
    if (address === '$') return (line: SedLine) => line.last;
    const regex = /^\/.*\/$/.test(address) ? posixRegex(address.slice(1, -1), extended) : undefined;
    return regex && ((line: SedLine) => regex.test(line.text));
  });
  if (addresses.length === 0) return () => !negated;
  if (addresses.length === 1) return first && ((line) => first(line) !== negated);
  if (!first || !second) return undefined;
  const [from, to] = addresses.map((address) => (address === '$' ? Number.POSITIVE_INFINITY : Number(address)));
  if (from && to && Number.isFinite(from))
    return ({ number }) => (number >= from && number <= Math.max(from, to)) !== negated;
  // A range that mixes numbers and patterns has corners in which seds differ.
  if (from || Number.isFinite(to)) return undefined;
  let inside = false;
  return (line) => {
    const selected = inside || first(line);
    inside = inside ? !second(line) : selected;
    return selected !== negated;
  };
}

function replacer({ substitution }: SedCommand, extended: boolean): ((line: string) => string) | undefined {
  if (!substitution || !/^g?$/.test(substitution.flags)) return undefined;
  const { pattern, replacement, flags } = substitution;
  const regex = pattern.includes('|') ? undefined : posixRegex(pattern, extended, flags);
  if (!regex || /\\[^\W1-9nt]|\n/.test(replacement)) return undefined;
  // Seds differ from JavaScript on an empty match that follows another match.
  if (flags && (regex.test('') || pattern.includes('\\b'))) return undefined;
  const groups = (new RegExp(`${regex.source}|`).exec('')?.length ?? 1) - 1;
  if ([...replacement.matchAll(/\\(.)/g)].some(([, digit]) => Number(digit) > groups)) return undefined;
  const escapes = new Map([
    ['n', '\n'],
    ['t', '\t'],
  ]);
  return (line) =>
    line.replace(regex, (...match: string[]) =>
      replacement.replace(/\\(.)|&/g, (_, name = '0') =>
        /\d/.test(name) ? (match[Number(name)] ?? '') : (escapes.get(name) ?? name),
      ),
    );
}
