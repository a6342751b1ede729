import path from 'node:path';
import { type Command, forEachChild, type Redirection, type SyntaxNode, type Word } from 'unbash';
import { BUILTINS } from '../../effects/shell/builtins';
import { parseBash } from '../../effects/shell/syntax';
import type { SimpleCommand } from '../../hosts/wrapping/reception';
import type { Effect } from '../../model/effect';
import { wordSet } from '../../model/words';
import { type Circumstances, isPlain, type Needs, needsOf } from './needs';
import { isOpened } from './openings';

/** They start their arguments as a program, so the launcher goes after them. */
const HANDS_OVER = wordSet('exec command');
/** After one of these, the shell may run a command that stands nowhere in the text, or another under a known name. */
const RUNS_UNSEEN = wordSet('eval trap alias');
/** A file in the `bin` of a Python environment that lies below the working folder. */
const IN_ENVIRONMENT = /^(?![/~]|.*\.\.\/).+\/bin\/(activate|pip3?|python[\d.]*)$/;
const LITERAL_PARTS = wordSet('Literal SingleQuoted');

/** A simple command that the agent wrote. The shell keeps its pipes, redirections, variables and folder to itself. */
export interface Part extends SimpleCommand {
  /** Where the launcher goes. */
  at: number;
  /** The file name of its program. Nothing where only the shell knows it. */
  program: string | undefined;
  /** Its words up to the first that the shell expands. */
  known: string[];
  /** What its sandbox must let it do. Only a wrapped part has this. */
  needs?: Needs;
}

export interface Split {
  parts: Part[];
  /** The effects that can happen only inside the plain sandbox. */
  confined: Set<Effect>;
  /** Something may start after the call has ended. */
  background: boolean;
}

/** Finds the simple commands that run code, and need nothing that a sandbox withholds. */
export function splitCommand(
  source: string,
  effects: readonly Effect[],
  opened: readonly string[],
  circumstances: Omit<Circumstances, 'inOwnEnvironment'>,
): Split | undefined {
  const { script, error } = parseBash(source);
  if (error) return undefined;
  const nodes = descendantsOf(script);
  const functions = new Set(nodes.flatMap((node) => (node.type === 'Function' ? node.name.value : [])));
  const straight = nodes.every((node) => !['Function', 'Redirected', 'For', 'While', 'If', 'Case'].includes(node.type));

  let activated = false;
  const parts = nodes.flatMap((node): Part | Part[] => {
    if (node.type !== 'Command') return [];
    const part = partOf(node, straight);
    const [name = '', first = ''] = part.known;
    if (name === 'source' || name === '.') activated ||= IN_ENVIRONMENT.test(first);
    const wrappable =
      part.program !== undefined &&
      !BUILTINS.has(name) &&
      !functions.has(name) &&
      source.startsWith(part.words[0] ?? '', part.at) &&
      !passesDescriptors(node) &&
      !isOpened(part.known, opened);
    const own = effects.filter((effect) => mayCause(part, effect));
    const inOwnEnvironment = activated || IN_ENVIRONMENT.test(name);
    const needs = wrappable ? needsOf(own, { ...circumstances, inOwnEnvironment }) : undefined;
    return needs ? { ...part, needs, wrapped: true } : part;
  });

  const allSeen = !parts.some(({ program = '' }) => RUNS_UNSEEN.has(program));
  const confined = effects.filter((effect) => {
    const causes = parts.filter((part) => mayCause(part, effect));
    return allSeen && causes.length > 0 && causes.every(({ needs }) => needs && isPlain(needs));
  });
  const background = nodes.some((node) => node.type === 'Statement' && node.background);
  return { parts, confined: new Set(confined), background };
}

export function withPrefixes(source: string, prefixes: readonly { at: number; prefix: string }[]): string {
  const lastFirst = [...prefixes].sort((a, b) => b.at - a.at);
  return lastFirst.reduce((text, { at, prefix }) => text.slice(0, at) + prefix + text.slice(at), source);
}

function descendantsOf(node: SyntaxNode): SyntaxNode[] {
  const found = [node];
  forEachChild(node, (child) => {
    found.push(...descendantsOf(child));
  });
  return found;
}

function partOf(node: Command, straight: boolean): Part {
  const all = node.name ? [node.name, ...node.args] : [];
  const words = all.slice(afterHandOver(all.map(({ text }) => text)));
  const [name] = words;
  const firstExpanded = words.findIndex((word) => word.type !== 'Word' || !isLiteral(word));
  const known = words.slice(0, firstExpanded < 0 ? undefined : firstExpanded);
  const program = name?.type === 'Word' ? path.basename(name.value) : '';
  return {
    at: name?.pos ?? node.pos,
    program: /^[\w.+@:[-]+$/.test(program) && (known.length > 0 || name?.text.includes('/')) ? program : undefined,
    known: known.map((word) => (word.type === 'Word' ? word.value : word.text)),
    words: words.map(({ text }) => text),
    wrapped: false,
    plain: straight && firstExpanded < 0 && node.prefix.length === 0 && node.redirects.every(opensNoFile),
  };
}

function afterHandOver([first = '', second = '-']: readonly string[]): number {
  return HANDS_OVER.has(first) && !second.startsWith('-') ? 1 : 0;
}

function isLiteral({ text, parts = [] }: Word): boolean {
  const literal = parts.every(
    (part) => LITERAL_PARTS.has(part.type) || (part.type === 'DoubleQuoted' && !/[$`]/.test(part.text)),
  );
  return literal && !text.startsWith('~');
}

/** Whether the effect may come from this part. A word that the shell expands may be anything. */
function mayCause({ program, known, words }: Part, { commands }: Effect): boolean {
  const [outermost] = commands ?? [];
  if (!outermost || words.length === 0) return false;
  if (program === undefined) return true;
  const [name = '', ...args] = outermost.slice(afterHandOver(outermost));
  const allKnown = known.length === words.length;
  return (
    path.basename(name) === program &&
    known.slice(1).every((word, index) => word === args[index]) &&
    (!allKnown || args.length === known.length - 1)
  );
}

/** Only stdin, stdout and stderr cross into a sandbox. */
function passesDescriptors(node: Command): boolean {
  const substitutes = node.args.some((word) => descendantsOf(word).some(({ type }) => type === 'ProcessSubstitution'));
  return (
    substitutes ||
    node.redirects.some(({ descriptor }) => descriptor && !('value' in descriptor && Number(descriptor.value) <= 2))
  );
}

function opensNoFile(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect') return false;
  const target = redirect.target?.text ?? '';
  return target === '/dev/null' || (redirect.operator === '>&' && /^[12]$/.test(target));
}
