import path from 'node:path';
import type { Language, Node, Tree } from 'web-tree-sitter';
import { remember } from '../../model/recent';
import { TooComplex } from '../effort';

export type Grammar = 'python' | 'javascript' | 'typescript' | 'powershell';

const LONGEST_SOURCE = 200_000;
/** The parser reports progress about every hundred steps. Recovering from errors can take it very many. */
const MOST_PROGRESS_REPORTS = 10_000;

let runtime: Promise<typeof import('web-tree-sitter')> | undefined;
const languages = new Map<Grammar, Promise<Language>>();
/** An agent runs its script again after each change to the project. Copies of a tree share their nodes. */
const recent = new Map<string, Tree>();
const MOST_KEPT = 8;
const LONGEST_KEPT = 20_000;

async function loadRuntime() {
  const treeSitter = await import('web-tree-sitter');
  await treeSitter.Parser.init({ locateFile: () => path.join(DIST_FOLDER, 'wasm', 'web-tree-sitter.wasm') });
  return treeSitter;
}

/** Parses source, and loads the grammar on first use. The caller deletes the tree, which lives in wasm memory. */
export async function parseWith(grammar: Grammar, source: string): Promise<Tree> {
  if (source.length > LONGEST_SOURCE) throw new TooComplex(`holds code of more than ${LONGEST_SOURCE} characters`);
  runtime ??= loadRuntime();
  const { Parser, Language } = await runtime;
  const loading =
    languages.get(grammar) ?? Language.load(path.join(DIST_FOLDER, 'wasm', `tree-sitter-${grammar}.wasm`));
  languages.set(grammar, loading);
  const language = await loading;
  const key = `${grammar} ${source}`;
  const known = recent.get(key);
  if (known) return known.copy();
  const parser = new Parser().setLanguage(language);
  let reports = 0;
  const tree = parser.parse(source, null, { progressCallback: () => ++reports > MOST_PROGRESS_REPORTS });
  parser.delete();
  if (!tree) throw new TooComplex('holds code that takes too long to parse');
  if (source.length <= LONGEST_KEPT) keep(key, tree.copy());
  return tree;
}

function keep(key: string, tree: Tree): void {
  if (recent.size === MOST_KEPT) recent.values().next().value?.delete();
  remember(recent, key, tree, MOST_KEPT);
}

export function childrenOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => child.type !== 'comment') ?? [];
}
