import type { Node } from 'web-tree-sitter';
import { childrenOf } from '../../code/grammars';
import { type Data, joined, literal, unresolved } from '../../data';
import { anyWords } from '../state';
import { invokeMethod } from './dotnet';
import type { Argument, Objects, PowerShell } from './session';

const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', 0: '\0', '\n': '' }));
const VARIABLE = /^\$(\{[^}]+\}|\w+:\w+|\w+|\?)/;

/** A command's name and arguments. They are read from the source, because the grammar splits and joins words wrongly. */
export async function argumentsOf(shell: PowerShell, command: Node) {
  const groups = groupsIn(shell, command);
  const args: Argument[] = [];
  const redirections: { operator: string; target: Argument }[] = [];
  const operator = /^\s*[&.](?=[\s'"$({])/.exec(shell.textOf(command))?.[0] ?? '';
  let pending: string | undefined;
  for (let at = command.startIndex + operator.length; at < command.endIndex; ) {
    const rest = shell.source.slice(at, command.endIndex);
    const [skipped, redirection] = /^(?:\s+|`\r?\n|#.*|[\d*]?>&\d|([\d*]?>>?))/.exec(rest) ?? [];
    if (skipped) {
      pending = redirection ?? pending;
      at += skipped.length;
      continue;
    }
    const { argument, end } = await readWord(shell, groups, at, command.endIndex);
    if (pending) redirections.push({ operator: pending, target: argument });
    else args.push(argument);
    [pending, at] = [undefined, end];
  }
  return { args, redirections };
}

export async function expandString(shell: PowerShell, node: Node): Promise<Data> {
  const text = shell.textOf(node);
  const here = /^@['"]\r?\n/.exec(text)?.[0].length;
  const body = here ? text.slice(here).replace(/\r?\n?['"]@$/, '') : text.slice(1, -1);
  if (/^@?'/.test(text)) return literal(here ? body : body.replaceAll("''", "'"));
  const groups = new Map(node.descendantsOfType('sub_expression').map((group) => [group.startIndex, group]));
  const start = node.startIndex + (here ?? 1);
  const parts: Data[] = [];
  for (let at = 0; at < body.length; ) {
    const group = groups.get(start + at);
    const [token = ''] = group
      ? [shell.textOf(group)]
      : (VARIABLE.exec(body.slice(at, at + 200)) ?? /^(?:`.|""|\$\(|[^`"$]+|.)/s.exec(body.slice(at)) ?? []);
    if (group) parts.push(joined(await shell.evaluate(group), ' '));
    else if (token === '$(') parts.push(...shell.unknown('PowerShell that Writ cannot parse'));
    else if (VARIABLE.test(token)) parts.push(joined(shell.variable(token), ' '));
    else parts.push(literal(token === '""' && !here ? '"' : unescaped(token)));
    at += token.length;
  }
  return joined(parts);
}

/** The outermost strings, blocks and bracketed expressions in a command, by their offset. */
function groupsIn(shell: PowerShell, node: Node, groups = new Map<number, Node>()): Map<number, Node> {
  for (const child of childrenOf(node)) {
    const grouped =
      /^(string_literal|(sub|parenthesized|array|hash_literal|script_block|invokation)_expression|member_access|element_access|argument_list)$/;
    if (grouped.test(child.type)) groups.set(child.startIndex + shell.textOf(child).search(/\S/), child);
    else groupsIn(shell, child, groups);
  }
  return groups;
}

async function readWord(shell: PowerShell, groups: ReadonlyMap<number, Node>, start: number, limit: number) {
  const elements: Objects[][] = [[]];
  let at = start;
  while (at < limit) {
    const rest = shell.source.slice(at, Math.min(limit, at + 4000));
    const group = groups.get(at);
    if (group?.type === 'script_block_expression' && at === start)
      return { argument: { objects: [unresolved('{…}')], block: childrenOf(group).at(-1) }, end: group.endIndex };
    // Among arguments, the grammar sets a method's brackets beside it.
    const brackets = group?.type === 'member_access' ? groups.get(group.endIndex) : undefined;
    if (group && brackets?.type === 'argument_list') {
      elements.at(-1)?.push(await invokeMethod(shell, [...childrenOf(group), brackets]));
      at = brackets.endIndex;
      continue;
    }
    const [token] = group
      ? [shell.source.slice(at, group.endIndex)]
      : (VARIABLE.exec(rest) ?? /^(?:\s*,\s*|@\{[\w-]+\}|`[^\r\n]|[^\s`$'"(){},>]+|[$'"(){}])/.exec(rest) ?? []);
    if (!token) break;
    const pieces = elements.at(-1) ?? [];
    if (group) pieces.push(await shell.evaluate(group));
    else if (token.trim() === ',') elements.push([]);
    else if (VARIABLE.test(token)) pieces.push(shell.variable(token));
    else if (/^['"(){}]$/.test(token)) pieces.push(shell.unknown('PowerShell that Writ cannot parse'));
    else if (at === start && /^@\w+$/.test(token)) pieces.push([anyWords(token, ...shell.variable(token))]);
    else pieces.push([literal(unescaped(token))]);
    at += token.length;
  }
  const objects = elements.flatMap((pieces) =>
    pieces.length === 1 ? pieces.flat() : [joined(pieces.map((piece) => joined(piece, ' ')))],
  );
  const argument: Argument = { objects, bare: shell.source[start] === '-' };
  return { argument, end: Math.max(at, start + 1) };
}

function unescaped(token: string): string {
  return token.startsWith('`') ? (ESCAPES.get(token.slice(1)) ?? token.slice(1)) : token;
}
