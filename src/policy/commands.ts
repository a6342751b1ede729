import type { Effect } from '../model/effect';
import { wordSet } from '../model/words';
import { wildcardMatches } from './wildcard';

/** They change how a command talks or what it remembers, and not what it does. An allow rule need not list them. */
const HARMLESS_FLAGS = wordSet('--quiet --verbose --progress --no-pager --set-upstream --force-if-includes');

/** A command's words, sorted into flags and the rest. */
interface ReadCommand {
  program: string;
  /** Each with all the spellings that are known to mean it. */
  flags: string[][];
  /** A word after a flag may be that flag's value. */
  words: { text: string; mayBeValue: boolean }[];
  /** The words that are known to be no flag's value, where an adapter has parsed the command. */
  operands?: readonly string[];
}

/** Whether a rule's `command` covers the command that causes an effect, or for a rule that stops, one that starts that. */
export function commandMatches(pattern: string, { commands = [], parsed }: Effect, stops: boolean): boolean {
  const wanted = read(wordsOfPattern(pattern));
  const given = commands.map((words, index) => ({ ...read(words), ...(index === commands.length - 1 && parsed) }));
  return given.slice(stops ? 0 : -1).some((command) => {
    if (!wildcardMatches(wanted.program, command.program, stops)) return false;
    if (!wanted.flags.every(([flag = '']) => hasFlag(command, flag)) || !wordsMatch(wanted, command, stops))
      return false;
    // Any further flag may make it another act: `--force-with-lease --force`.
    return stops || command.flags.every((flag) => flag.some((one) => HARMLESS_FLAGS.has(one) || hasFlag(wanted, one)));
  });
}

/** Whether this program causes the effect, itself or through others that it starts. */
export function isCausedBy(program: string, { commands = [] }: Effect): boolean {
  return program !== '' && commands.some(([name = '']) => programIn(name).toLowerCase() === program.toLowerCase());
}

/** What is wrong with a rule's `command`, if anything. */
export function faultInPattern(pattern: string): string | undefined {
  const words = wordsOfPattern(pattern);
  if (!/^[^-=][^=]*$/.test(words[0] ?? '')) return 'start with the name of a program, as in "git commit --no-verify"';
  return words.some((word) => /^[;&|<>]+$/.test(word))
    ? 'name one command, with no ";", "&&", pipe or redirect'
    : undefined;
}

function wordsOfPattern(pattern: string): string[] {
  return [...pattern.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    ([, double, single, bare]) => double ?? single ?? bare ?? '',
  );
}

function read([name = '', ...rest]: readonly string[]): ReadCommand {
  const command: ReadCommand = { program: programIn(name), flags: [], words: [] };
  let [mayBeValue, flagsEnded] = [false, false];
  for (const word of rest) {
    const [flag = '', value] = word.split(/=(.*)/s);
    const isFlag: boolean = !flagsEnded && /^-./.test(word);
    if (!isFlag) command.words.push({ text: word, mayBeValue });
    else if (word === '--') flagsEnded = true;
    else {
      command.flags.push([flag]);
      if (value !== undefined) command.words.push({ text: value, mayBeValue: true });
    }
    mayBeValue = isFlag && !flagsEnded && value === undefined;
  }
  return command;
}

/** `/usr/bin/yarn`, `yarn.cmd` and `yarn@4` are all yarn. */
function programIn(name: string): string {
  return name.replace(/^.*[/\\]/s, '').replace(/\.(exe|cmd|bat)$|(?<=.)@.*/is, '');
}

/** `-rf` is also `-fr` and `-r -f`. */
function hasFlag({ flags }: ReadCommand, flag: string): boolean {
  const spellings = flags.flat();
  const lettersOf = (text: string) => [...(/^-([a-z\d]+)$/i.exec(text)?.[1] ?? '')];
  const letters = new Set(spellings.flatMap(lettersOf));
  return spellings.includes(flag) || (lettersOf(flag).length > 0 && lettersOf(flag).every((one) => letters.has(one)));
}

/** The rule's subcommand and operands must be the command's first ones. A word after a flag may stand anywhere. */
function wordsMatch(wanted: ReadCommand, { words, operands }: ReadCommand, stops: boolean): boolean {
  const rest = operands?.map((text) => ({ text, mayBeValue: false })) ?? [...words];
  return wanted.words.every(({ text: pattern, mayBeValue }) => {
    const matches = ({ text }: { text: string }) => wildcardMatches(pattern, text, stops);
    if (mayBeValue) return words.some(matches);
    const at = rest.findIndex((word) => matches(word) || !word.mayBeValue);
    return rest
      .splice(0, at + 1)
      .slice(-1)
      .some(matches);
  });
}
