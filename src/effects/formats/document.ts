import { type Node as JsonNode, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { memoized } from '../../model/recent';

/** A value in a structured file, whatever its syntax. The items of a list are keyed by their position. */
export interface DocumentNode {
  /** The keys that lead here. */
  path: readonly string[];
  line: number;
  /** Only a scalar has text. */
  text?: string;
  children: ReadonlyMap<string, DocumentNode>;
}

export interface Document {
  root: DocumentNode;
  /** Why the text is not valid. `root` then holds as much as could be read. */
  fault?: string;
}

export type Syntax = keyof typeof PARSERS;

/** What one edit proposes is what the next one starts from, and YAML is slow to parse. */
const parsers = new Map<Syntax, (text: string) => Document>();

export function readDocument(syntax: Syntax, text: string): Document {
  const parse = parsers.get(syntax) ?? memoized(PARSERS[syntax], { most: 16, longest: 20_000 });
  parsers.set(syntax, parse);
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof RangeError) return { root: EMPTY, fault: 'it is nested too deeply' };
    throw error;
  }
}

/** The nodes at dotted paths, separated by spaces. A step is a key, `a|b`, or `*` for every key or item. */
export function select(node: DocumentNode | undefined, patterns: string): DocumentNode[] {
  const step = (nodes: DocumentNode[], keys: string) =>
    nodes.flatMap(({ children }) =>
      keys === '*' ? [...children.values()] : keys.split('|').flatMap((key) => children.get(key) ?? []),
    );
  return patterns.split(' ').flatMap((pattern) => pattern.split('.').reduce(step, node ? [node] : []));
}

export function textAt(node: DocumentNode | undefined, pattern: string): string | undefined {
  return select(node, pattern)[0]?.text;
}

export function keyOf(node: DocumentNode): string {
  return node.path.at(-1) ?? '';
}

/** The scalars at or below a node. */
export function leavesOf(node: DocumentNode): DocumentNode[] {
  return node.text === undefined ? [...node.children.values()].flatMap(leavesOf) : [node];
}

/** The same for two nodes that differ only in layout, comments, the order of keys, or parts that are `ignored`. */
export function canonical(node: DocumentNode, ignored: (part: DocumentNode) => boolean = () => false): string {
  const spelled = (part: DocumentNode): string[] => {
    if (part !== node && ignored(part)) return [];
    const key = JSON.stringify(part.path.slice(node.path.length).join('.')).slice(1, -1);
    return part.text === undefined
      ? [...part.children.values()].flatMap(spelled)
      : [`${key}: ${JSON.stringify(part.text)}`];
  };
  return node.text ?? spelled(node).sort().join(', ');
}

const PARSERS = { json, yaml, toml, ini };

const NO_CHILDREN: ReadonlyMap<string, DocumentNode> = new Map();
const EMPTY: DocumentNode = { path: [], line: 1, children: NO_CHILDREN };

/** Of two equal keys the last counts, as it does for the programs that read these files. */
function branch(path: readonly string[], line: number, children: readonly DocumentNode[]): DocumentNode {
  return { path, line, children: new Map(children.map((child) => [keyOf(child), child])) };
}

function scalar(path: readonly string[], line: number, value: unknown): DocumentNode {
  return { path, line, text: String(value ?? ''), children: NO_CHILDREN };
}

function json(text: string): Document {
  const lines = new LineCounter();
  for (const start of text.matchAll(/^/gm)) lines.addNewLine(start.index);
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const convert = (node: JsonNode, path: readonly string[], line: number): DocumentNode => {
    if (!node.children) return scalar(path, line, node.value);
    const children = node.children.flatMap((child, index) => {
      const [key, value] = child.type === 'property' ? (child.children ?? []) : [undefined, child];
      return value ? convert(value, [...path, String(key?.value ?? index)], lineAt(child.offset)) : [];
    });
    return branch(path, line, children);
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  const cause = error && printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  return {
    root: tree ? convert(tree, [], 1) : EMPTY,
    fault: error && `${cause?.toLowerCase()} on line ${lineAt(error.offset)}`,
  };
}

/** Aliases can make a small file expand without end. */
const MOST_YAML_NODES = 50_000;

function yaml(text: string): Document {
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, schema: 'failsafe' });
  const lineOf = (node: unknown) => lines.linePos((isNode(node) && node.range?.[0]) || 0).line;
  // The library's own `resolve` goes over the whole document for each alias.
  const [anchors, targets] = [new Map<string | undefined, unknown>(), new Map<unknown, unknown>()];
  visit(document, {
    Value: (_, node) => void anchors.set(node.anchor, node),
    Alias: (_, alias) => void targets.set(alias, anchors.get(alias.source)),
  });
  const resolved = (node: unknown) => (isAlias(node) ? targets.get(node) : node);
  let budget = MOST_YAML_NODES;
  const convert = (given: unknown, path: readonly string[], line: number): DocumentNode => {
    const node = budget-- > 0 && path.length < 64 ? resolved(given) : undefined;
    if (isSeq(node)) {
      const items = node.items.map((item, index) => convert(item, [...path, String(index)], lineOf(item)));
      return branch(path, line, items);
    }
    if (!isMap(node)) return scalar(path, line, isScalar(node) ? node.value : '');
    const merged = node.items
      .filter(({ key }) => String(key) === '<<')
      .flatMap(({ value }) => (isSeq(value) ? value.items : [value]))
      .flatMap((base) => [...convert(base, path, line).children.values()]);
    const own = node.items
      .filter(({ key }) => String(key) !== '<<')
      .map(({ key, value }) => convert(value, [...path, String(resolved(key))], lineOf(key)));
    return branch(path, line, [...merged, ...own]);
  };
  const root = convert(document.contents, [], 1);
  const [error] = document.errors;
  if (budget < 0) return { root: EMPTY, fault: 'its aliases expand too far' };
  return {
    root,
    fault: error && `${error.code.toLowerCase().replaceAll('_', ' ')} on line ${error.linePos?.[0].line}`,
  };
}

/** The parser gives no positions, so each key or item is looked for in the text, from its parent's line on. */
function toml(text: string): Document {
  const lines = text.split('\n');
  const lineWith = (word: string, from: number) => {
    for (let index = from - 1; index < lines.length; index++) if (holdsWord(lines[index] ?? '', word)) return index + 1;
    return from;
  };
  const convert = (value: unknown, path: readonly string[], line: number): DocumentNode => {
    if (typeof value !== 'object' || value === null || value instanceof Date) return scalar(path, line, value);
    let previous = line;
    const children = Object.entries(value).map(([key, child]) => {
      const item = Array.isArray(value) && (typeof child === 'string' ? child : String(Object.values(child)[0]));
      previous = item === false ? lineWith(key, line) : lineWith(item, previous);
      return convert(child, [...path, key], previous);
    });
    return branch(path, line, children);
  };
  try {
    return { root: convert(parseToml(text), [], 1) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { root: EMPTY, fault: `invalid TOML on line ${error.line}` };
  }
}

function holdsWord(line: string, word: string): boolean {
  const at = line.indexOf(word);
  const around = `${line[at - 1] ?? ''}${line[at + word.length] ?? ''}`;
  return at >= 0 && !/[\w-]/.test(around) && !line.trimStart().startsWith('#');
}

/**
 * `key = value` and `key value` lines. An indented line continues the one above. Sections are left out of the keys, so
 * the values of equal keys add up.
 */
function ini(text: string): Document {
  const entries = new Map<string, DocumentNode>();
  let open: DocumentNode | undefined;
  for (const [index, raw] of text.split('\n').entries()) {
    const line = raw.trim();
    if (/^([#;[]|$)/.test(line)) continue;
    if (open && /^\s/.test(raw) && !/^[^\s=<>~!]+\s*=(?!=)/.test(line)) {
      open.text += `\n${line}`;
      continue;
    }
    const [spelled = '', value = ''] = line
      .split(/(?:\s*=\s*|\s+)(.*)/s)
      .map((part) => part.replace(/^(['"])(.*)\1$/, '$2'));
    const key = spelled.toLowerCase().replace(/([;#].*|\[\]|:)$/, '');
    open = entries.get(key) ?? scalar([key], index + 1, '');
    open.text = `${open.text}\n${value}`.trim();
    entries.set(key, open);
  }
  return { root: branch([], 1, [...entries.values()]) };
}
