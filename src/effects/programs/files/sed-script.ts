import { linesIn } from './filters';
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
  /^(?:\d+(?:~\d+)?|[+~]\d+|\$|\/(?:\\.|\[\^?\]?[^\]\n]*\]|[^\\/\n])*\/[IM]*|\\(.)(?:\\.|(?!\1).)*\1[IM]*)/;
/** On longer lines a pattern can take very long. */
const LONGEST_LINE = 500;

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

interface Line {
  text: string;
  number: number;
  last: boolean;
}

/** What sed prints for a text. Writ follows `s`, `d` and `p`; for any other script it gives nothing. */
export function runSed(
  commands: readonly SedCommand[],
  text: string,
  { quiet = false, extended = false },
): string | undefined {
  const steps = commands.map((command) => ({
    name: command.name,
    selects: selector(command, extended),
    replace:
      command.name === 's'
        ? replacer(command, extended)
        : 'dp'.includes(command.name)
          ? (line: string) => line
          : undefined,
  }));
  const patterns = commands
    .flatMap(({ addresses, substitution }) => [...addresses, substitution?.pattern ?? ''])
    .join('');
  // What `.` and classes make of other characters depends on the locale.
  const byLocale = /[.[]|\\[sSwWb]|[^ -~]/.test(patterns.replaceAll('\\.', ''));
  const lines = linesIn(text);
  const printed: string[] = [];
  let endsOpen = false;
  for (const [index, whole] of lines.entries()) {
    const line = { text: whole.replace(/\n$/, ''), number: index + 1, last: index === lines.length - 1 };
    if (/[*+]/.test(patterns) && whole.length > LONGEST_LINE) return undefined;
    if (byLocale && /[^\t\r -~]/.test(line.text)) return undefined;
    const before = printed.length;
    let deleted = false;
    for (const { name, selects, replace } of steps) {
      if (!selects || !replace) return undefined;
      if (deleted || !selects(line)) continue;
      line.text = replace(line.text);
      if (name === 'p') printed.push(line.text);
      deleted = name === 'd';
    }
    if (!quiet && !deleted) printed.push(line.text);
    endsOpen = printed.length > before && !whole.endsWith('\n');
  }
  return printed.join('\n') + (printed.length === 0 || endsOpen ? '' : '\n');
}

function selector({ addresses, negated }: SedCommand, extended: boolean): ((line: Line) => boolean) | undefined {
  const [first, second] = addresses.map((address) => {
    if (/^[1-9]\d*$/.test(address)) return (line: Line) => line.number === Number(address);
    if (address === '$') return (line: Line) => line.last;
    const regex = /^\/.*\/$/.test(address) ? posixRegex(address.slice(1, -1), extended) : undefined;
    return regex && ((line: Line) => regex.test(line.text));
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
