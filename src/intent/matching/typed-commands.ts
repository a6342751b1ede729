import picomatch from 'picomatch';
import type { Effect } from '../../model/effect';
import type { Token } from '../reader/sentences';
import { COURTESIES, words } from '../vocabulary/words';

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
const POINTERS = words('the this these following exact exactly command commands it with using');
/** An agent has no terminal, so it adds these to a command that would stop to ask. */
const UNATTENDED = words('-y --yes -auto-approve --auto-approve --non-interactive --no-input --noinput -input=false');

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

/** The command that these words of a prompt spell out. */
export function commandsIn(tokens: Token[], prompt: string): TypedCommand[] {
  const own = tokens.filter(({ text }) => !COURTESIES.has(text) && !POINTERS.has(text));
  const [first, last] = [own[0], own.at(-1)];
  return first ? simpleCommands(first === last ? first.raw : prompt.slice(first.start, last?.end)) : [];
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
