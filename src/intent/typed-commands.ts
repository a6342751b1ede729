import type { Effect } from '../model/effect';
import type { Clause } from './clauses';
import { isA } from './verbs';

/** One simple command as the user typed it. */
export interface TypedCommand {
  words: string[];
  /** It reads a pipe, so its words alone do not say what it does: `… | sh`. */
  piped: boolean;
}

/** A shell word, with its quotes, or what ends a simple command. */
const SHELL_TOKEN = /\d?[<>]+&?\s*[^\s;|&]+|&&|\|\||[;|\n]|(?:"[^"]*"|'[^']*'|[^\s;|&"'])+/g;
/** Where a command that was typed without backticks ends: "run npm publish and tell me". */
const PROSE_RESUMES = /[.,!?](\s|$)|\s(and|then|but|please|now|to|for|so|if|when|first|again)(\s|$)/;

/** The commands that a clause puts forward to be run, or rules out. `alone`: the prompt holds nothing else. */
export function commandsIn(clause: Clause, text: string, previous?: Clause): TypedCommand[] {
  const { tokens, verb, stance } = clause;
  const [first] = tokens;
  if (!first) return [];
  const quoted = tokens.filter(({ type }) => type === 'code' || type === 'quote');
  const sourceOf = ({ start, end }: { start: number; end: number }) =>
    text
      .slice(start, end)
      .replace(/^```.*\n|^[`"'“‘]+|[`”’]+$/g, '')
      .replace(text[start] === '`' ? /$^/ : /["']$/, '');
  const runs = isA(verb, 'run') || verb === 'try' || (stance === 'forbids' && verb === '');
  const isInstrument = (at: number) => ['with', 'using', 'via', 'running'].includes(tokens[at - 1]?.text ?? '');

  if (stance === 'mentions') {
    // A bare command is a request where it is the whole prompt, or where the line before says to run it.
    const isBare = tokens.length === 1 && first.type === 'code';
    const isWhole = text.trim() === text.slice(first.start, first.end);
    const isIntroduced =
      previous?.stance === 'asks' &&
      isA(previous.verb, 'run') &&
      previous.object.every((word) => /^(this|these|following|commands?)$/.test(word));
    if (isBare && (isWhole || isIntroduced)) return simpleCommands(sourceOf(first));
  }
  const line = text.slice(first.start).split('\n', 1)[0] ?? '';
  const whole =
    previous === undefined && text.trim() === line.trim() && stance !== 'forbids' && !line.includes('?')
      ? simpleCommands(line.replace(/^[$!]\s*/, ''))
      : [];
  if (stance === 'mentions' || stance === 'retracts') return whole;
  if (quoted.length > 0)
    return quoted
      .filter((token) => runs || isInstrument(tokens.indexOf(token)))
      .flatMap((token) => simpleCommands(sourceOf(token)));
  const after = tokens.at(-clause.words.length);
  if (!runs || !after || clause.words.length === 0) return whole;
  const rest = text.slice(after.start).split('\n', 1)[0] ?? '';
  return [...whole, ...simpleCommands(rest.split(PROSE_RESUMES, 1)[0] ?? '')];
}

function simpleCommands(source: string): TypedCommand[] {
  const commands: TypedCommand[] = [{ words: [], piped: false }];
  for (const [token] of source
    .replaceAll('\\\n', ' ')
    .replace(/^\s*\$ /gm, '')
    .matchAll(SHELL_TOKEN)) {
    if (/^(&&|\|\||[;|\n])$/.test(token)) commands.push({ words: [], piped: token === '|' });
    else if (!/^\d?[<>]/.test(token)) commands.at(-1)?.words.push(token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.filter(({ words }) => words.length > 0);
}

export function causes({ words, piped }: TypedCommand, effect: Effect, home: string): boolean {
  if (piped && effect.kind !== 'download.run') return false;
  const spelled = (command: readonly string[]) =>
    command
      .filter((word, at) => !command.slice(0, at + 1).every((each) => /^\w+=/.test(each)) && word !== '')
      .map((word) => word.replace(/^(~|\$HOME)(?=\/)/, home).replace(/^\.\/(?=.)|(?<=.)\/$/g, ''))
      .join('\0');
  return effect.commands?.some((command) => spelled(command) === spelled(words)) ?? false;
}
