import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import type { Evidence } from '../../model/evidence';
import { singular, wordsOf } from '../../model/words';
import { isQuarantined } from './search';

/** One whole value in a structured result. A member of a bare list has no key. */
export interface Cell {
  /** The words of its key, after those of the keys that lead to it, in the singular. */
  key: readonly string[];
  value: string;
  at: number;
}

/** One record: an element of a list, or the whole result. */
export type Row = readonly Cell[];

const LARGEST_RESULT = 512 * 1024;
const parsed = new WeakMap<Evidence, Row[]>();

/**
 * The records of a result whose shape a tool made. Anyone can write a page or an issue that looks like YAML,
 * so those have none. No record holds a quarantined value.
 */
export function rowsOf(evidence: Evidence, text: string): Row[] {
  const { kind, request, path, prose } = evidence.origin;
  const fromForge = (kind === 'issue' || kind === 'ci-log') && !path && !prose && /^\s*[[{]/.test(text);
  if (!(fromForge || (request && kind !== 'web')) || text.length > LARGEST_RESULT) return [];
  const rows = parsed.get(evidence) ?? parse(text).map((row) => row.filter(({ at }) => !isQuarantined(evidence, at)));
  parsed.set(evidence, rows);
  return rows;
}

/** YAML takes in JSON. `jq` prints one object after another, which become a list here. */
function parse(text: string): Cell[][] {
  const isSeries = /^\{[\s\S]*\}\n\{/.test(text);
  const document = parseDocument(isSeries ? `[${text.replace(/\}\n(?=\{)/g, '},')}]` : text, {
    schema: 'failsafe',
    uniqueKeys: false,
  });
  if (document.errors.length > 0 || isScalar(document.contents)) return [];
  const rows: Cell[][] = [];
  const newRow = () => rows[rows.push([]) - 1] ?? [];
  const visit = (node: unknown, key: readonly string[], row: Cell[]): void => {
    if (isScalar(node)) row.push({ key, value: String(node.value), at: (node.range?.[0] ?? 0) - Number(isSeries) });
    else if (isSeq(node))
      for (const item of node.items) visit(item, key, isScalar(item) && key.length > 0 ? row : newRow());
    else if (isMap(node))
      for (const { key: name, value } of node.items) {
        const text = isScalar(name) ? String(name.value) : '';
        // In a table by name or by address, the keys are values too.
        const isEntry = /[ @]|^\p{Lu}/u.test(text);
        const own = isEntry && key.length === 0 ? newRow() : row;
        if (isEntry) visit(name, key, own);
        visit(value, [...key, ...wordsOf(text).map(singular)], own);
      }
  };
  visit(document.contents, [], newRow());
  return rows.filter((row) => row.length > 0);
}

export function cellsUnder(row: Row, keys: ReadonlySet<string>): Cell[] {
  return row.filter(({ key }) => key.some((word) => keys.has(word)));
}
