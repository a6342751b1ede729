import { forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';
import { TooComplex } from '../effort';

const LONGEST_SOURCE = 1_000_000;
const MOST_NODES = 100_000;
const DEEPEST_TREE = 200;

export interface ParsedBash {
  script: ParsedScript;
  error?: string;
}

/** The parser recovers from errors, and keeps those of each substitution apart. This gives the first of them all. */
export function parseBash(source: string): ParsedBash {
  if (source.length > LONGEST_SOURCE) throw new TooComplex(`has more than ${LONGEST_SOURCE} characters`);
  const script = parse(source);
  // Without a substitution there are no other errors, and so short a text is within the limits.
  if (source.length < DEEPEST_TREE && !/[`({]/.test(source)) return { script, error: script.errors?.[0]?.message };
  let error: string | undefined;
  let nodes = 0;
  const visit = (node: SyntaxNode, depth: number): void => {
    if (++nodes > MOST_NODES) throw new TooComplex(`has more than ${MOST_NODES} parts`);
    if (depth > DEEPEST_TREE) throw new TooComplex(`is nested more than ${DEEPEST_TREE} deep`);
    if (node.type === 'Script') error ??= node.errors?.[0]?.message;
    forEachChild(node, (child) => visit(child, depth + 1));
  };
  visit(script, 0);
  return { script, error };
}
