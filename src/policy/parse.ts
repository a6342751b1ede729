import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type * as z from 'zod';
import { excerpt } from '../model/text';
import { PolicyFile, PolicyRule } from './schema';

const MOST_PROBLEMS = 20;

export interface PolicyProblem {
  line: number;
  message: string;
}

/** With problems, `file` holds only the rules that could still be read. */
export interface ParsedPolicy {
  file: PolicyFile;
  problems: PolicyProblem[];
}

/** Reads a policy: JSON with comments and trailing commas. */
export function parsePolicy(text: string): ParsedPolicy {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const at = (offset: number, message: string) => ({ line: text.slice(0, offset).split('\n').length, message });
  const value = tree && getNodeValue(tree);

  const [syntax] = errors;
  const problems = syntax
    ? [at(syntax.offset, `not valid JSON: ${spaced(printParseErrorCode(syntax.error))}`)]
    : repeatedKeys(tree)
        .slice(0, MOST_PROBLEMS)
        .map((key) => at(key.offset, `"${excerpt(key.value)}" is given twice`));
  if (tree && problems.length === 0) {
    const parsed = PolicyFile.safeParse(value);
    if (parsed.success) return { file: parsed.data, problems };
    problems.push(
      ...parsed.error.issues.slice(0, MOST_PROBLEMS).map((issue) => at(placeOf(issue, tree), describe(issue))),
    );
  }
  const rules: unknown[] = Array.isArray(value?.rules) ? value.rules : [];
  return { file: { version: 1, rules: rules.flatMap((rule) => PolicyRule.safeParse(rule).data ?? []) }, problems };
}

function repeatedKeys(node: Node | undefined): Node[] {
  const children = node?.children ?? [];
  const keys = node?.type === 'object' ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  const first = new Map(keys.toReversed().map((key) => [key.value, key]));
  const repeated = keys.filter((key) => first.get(key.value) !== key);
  return [...repeated, ...children.flatMap(repeatedKeys)];
}

/** The offset of the deepest node on the issue's path. A missing key has only its parent. */
function placeOf(issue: z.core.$ZodIssue, tree: Node): number {
  const path = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  for (; path.length > 0; path.pop()) {
    const node = findNodeAtLocation(tree, path as (string | number)[]);
    if (node) return node.offset;
  }
  return tree.offset;
}

function describe(issue: z.core.$ZodIssue): string {
  const where = issue.path.join('.');
  if (where === 'version') return '"version" must be 1; a higher one needs a newer Writ';
  const message =
    issue.path.at(-1) === 'effect' && issue.code !== 'custom'
      ? 'not a kind of effect; `writ policy kinds` lists them'
      : issue.message;
  return excerpt(where ? `${where}: ${message}` : message, 200);
}

function spaced(camelCase: string): string {
  return camelCase.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}
