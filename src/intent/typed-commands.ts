import picomatch from 'picomatch';
import type { Effect } from '../model/effect';
import type { Clause } from './english/clauses';
import { isA } from './english/verbs';
import { words } from './english/words';

/** One simple command as it was typed. */
export interface TypedCommand {
  words: string[];
  /** It reads a pipe, so its words alone do not say what it does: `… | sh`. */
  piped: boolean;
}

const REDIRECT = /\d?[<>]+&?\s*[^\s;|&]+/;
const SEPARATOR = /&&|\|\||[;|\n]/;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s;|&"'])+/;
const SHELL_TOKEN = new RegExp(
  `(?<redirect>${REDIRECT.source})|(?<separator>${SEPARATOR.source})|${SHELL_WORD.source}`,
  'g',
);
/** Where a command that was typed without backticks ends: "run npm publish and tell me". */
const PROSE_RESUMES = /(?<! )[.,!?](\s|$)|\s(and|then|but|please|now|to|for|so|if|when|first|again)(\s|$)|\n/;
const LONGEST_UNQUOTED = 500;
/** An agent has no terminal, so it adds these to a command that would stop to ask. */
const UNATTENDED = words('-y --yes -auto-approve --auto-approve --non-interactive --no-input --noinput -input=false');
const INSTRUMENTS = words('with using via running');
const RUNNING = words('run execute exec rerun retry');
const POINTERS = words('a the this these following exact exactly command commands script');

/** The commands that a clause of this text puts forward to be run, or rules out. */
export function commandsIn(clause: Clause, text: string, previous?: Clause): TypedCommand[] {
  const { tokens, verb, stance, rest } = clause;
  const [first] = tokens;
  if (!first || stance === 'retracts') return [];
  if (tokens.length === 1 && first.type === 'code' && stance === 'mentions') {
    const isWholePrompt = text.trim().length === first.end - first.start;
    const isIntroduced =
      previous?.stance === 'asks' && RUNNING.has(previous.verb) && previous.object.every(POINTERS.has);
    return isWholePrompt || isIntroduced ? simpleCommands(first.raw) : [];
  }
  // A prompt of one line may be nothing but a command. If it is prose, no command will match it.
  const isBareLine = !previous && stance !== 'forbids' && !/[\n?]/.test(text.trim());
  const commands = isBareLine ? simpleCommands(text.trim()) : [];
  if (stance === 'mentions') return commands;

  const after = tokens.slice(tokens.length - rest.length);
  const at = after.findIndex(({ type }) => type === 'code' || type === 'quote');
  const quoted = after[at];
  if (quoted)
    return putsForward(verb, rest.slice(0, at), rest.slice(at + 1))
      ? [...commands, ...simpleCommands(quoted.raw)]
      : commands;
  const [unquoted = ''] =
    RUNNING.has(verb) && after[0]
      ? text.slice(after[0].start, after[0].start + LONGEST_UNQUOTED).split(PROSE_RESUMES, 1)
      : [];
  return [...commands, ...simpleCommands(unquoted)];
}

/** "Run `x`" and "publish it with `x`" put a command forward. "Use `x` in the README" and "replace it with `x`" do not. */
function putsForward(verb: string, before: string[], after: string[]): boolean {
  const isObject = before.every(POINTERS.has);
  if (RUNNING.has(verb)) return isObject;
  const isMeans =
    INSTRUMENTS.has(before.at(-1)) &&
    (isA(verb, 'step', 'delete', 'discard', 'stop') || verb === 'install' || verb === 'clean');
  return !after.includes('in') && (isMeans || (isObject && (verb === '' || verb === 'use' || verb === 'do')));
}

/** Splits a command line into words. It knows no more of the shell than quotes, separators and redirects. */
export function simpleCommands(source: string): TypedCommand[] {
  const commands: TypedCommand[] = [{ words: [], piped: false }];
  const script = source.replace(/\\\r?\n/g, ' ').replace(/^[ \t]*[$!] /gm, '');
  for (const { 0: token, groups } of script.matchAll(SHELL_TOKEN)) {
    if (groups?.separator) commands.push({ words: [], piped: token === '|' });
    else if (!groups?.redirect) commands.at(-1)?.words.push(token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands.filter((command) => command.words.length > 0);
}

/** Whether the effect comes of this very command. Of a piped one, that is known only where the download is named too. */
export function causes(typed: TypedCommand, { kind, commands = [] }: Effect, home: string): boolean {
  if (typed.piped && kind !== 'download.run') return false;
  const wanted = normalised(typed.words, home);
  return commands.some((command) => sameWords(wanted, normalised(command, home)));
}

/** Whether the effect comes of this command with more arguments, and is still what its words say: `npm publish --tag next`. */
export function extendsTo(typed: TypedCommand, { kind, verb, commands = [] }: Effect, home: string): boolean {
  const wanted = normalised(typed.words, home);
  if (typed.piped || kind === 'git.force-push' || verb === undefined || !wanted.slice(1).includes(verb)) return false;
  return commands.some((command) => sameWords(wanted, normalised(command, home).slice(0, wanted.length)));
}

/** Each command that the user typed meets each one that runs. */
const normalForms = new WeakMap<readonly string[], string[]>();

function normalised(command: readonly string[], home: string): string[] {
  const words = normalForms.get(command) ?? normalFormOf(command, home);
  normalForms.set(command, words);
  return words;
}

function normalFormOf(command: readonly string[], home: string): string[] {
  const program = command.findIndex((word) => !/^\w+=/.test(word));
  return command
    .slice(program)
    .filter((word) => !UNATTENDED.has(word))
    .map((word) => word.replace(/^(~|\$HOME)(?=\/)/, home).replace(/^\.\/(?=.)|(?<=.)\/$/g, ''));
}

/** The shell has turned a typed glob into the names that it matches. */
function sameWords(typed: string[], run: string[]): boolean {
  let at = 0;
  for (const word of typed) {
    if (run[at] === word) at++;
    else if (!word.includes('*')) return false;
    else while (at < run.length && picomatch.isMatch(run[at] ?? '', word)) at++;
  }
  return at === run.length;
}
