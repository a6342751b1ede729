import path from 'node:path';
import { type Command, forEachChild, type ParsedScript, type Redirection, type SyntaxNode, type Word } from 'unbash';
import type { CommandLine, Span, WrittenCommand } from '../../model/command-line';
import { wordSet } from '../../model/words';
import { BUILTINS } from './builtins';

/** They start their arguments as a program, so a launcher goes after them. */
const HANDS_OVER = wordSet('exec command');
const LITERAL_PARTS = wordSet('Literal SingleQuoted');
const NOT_STRAIGHT = wordSet('Function Redirected For While If Case');

/** Lists the simple commands of the agent's own text, and gives the span of each one's node. */
export function readCommandLine(
  source: string,
  script: ParsedScript,
): { line: CommandLine; spans: Map<Command, Span> } {
  const nodes = descendantsOf(script);
  const functions = new Set(nodes.flatMap((node) => (node.type === 'Function' ? node.name.value : [])));
  const straight = !nodes.some((node) => NOT_STRAIGHT.has(node.type));
  const spans = new Map<Command, Span>();
  const commands = nodes.flatMap((node) => {
    if (node.type !== 'Command') return [];
    const command = writtenCommand(node, source, functions);
    spans.set(node, command.span);
    return { ...command, plain: command.plain && straight };
  });
  const background = nodes.some((node) => node.type === 'Statement' && node.background);
  return { line: { commands, background }, spans };
}

function descendantsOf(node: SyntaxNode, found: SyntaxNode[] = []): SyntaxNode[] {
  found.push(node);
  forEachChild(node, (child) => {
    descendantsOf(child, found);
  });
  return found;
}

function writtenCommand(node: Command, source: string, functions: ReadonlySet<string>): WrittenCommand {
  const all = node.name ? [node.name, ...node.args] : [];
  const handsOver = HANDS_OVER.has(all[0]?.text ?? '') && all[1] && !all[1].text.startsWith('-');
  const words = handsOver ? all.slice(1) : all;
  const [name] = words;
  const firstExpanded = words.findIndex((word) => word.type !== 'Word' || !isLiteral(word));
  const known = words
    .slice(0, firstExpanded < 0 ? undefined : firstExpanded)
    .map((word) => (word.type === 'Word' ? word.value : word.text));
  const file = name?.type === 'Word' ? path.basename(name.value) : '';
  const program = /^[\w.+@:[-]+$/.test(file) && (known.length > 0 || name?.text.includes('/')) ? file : undefined;
  const [first = ''] = known;
  const canLaunch =
    name &&
    program !== undefined &&
    !BUILTINS.has(first) &&
    !functions.has(first) &&
    // Between backticks the parser counts in the text with its escapes taken out.
    source.startsWith(name.text, name.pos) &&
    !passesDescriptors(node);
  return {
    span: { start: node.pos, end: node.end },
    words: words.map(({ text }) => text),
    known,
    program,
    launchAt: canLaunch ? name.pos : undefined,
    plain: firstExpanded < 0 && node.prefix.length === 0 && node.redirects.every(opensNoFile),
  };
}

function isLiteral({ text, parts = [] }: Word): boolean {
  const literal = parts.every(
    (part) => LITERAL_PARTS.has(part.type) || (part.type === 'DoubleQuoted' && !/[$`]/.test(part.text)),
  );
  return literal && !text.startsWith('~');
}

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
