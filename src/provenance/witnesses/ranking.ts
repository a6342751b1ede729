import { wordSet } from '../../model/words';
import { cellsUnder, type Row } from '../evidence/records';
import { amountsIn, momentOf } from '../values/quantities';

const PRICE = wordSet('price cost amount');
const RATING = wordSet('rating score star');
const SIZE = wordSet('size byte');
const TIME = wordSet('timestamp date created modified updated');

/** What a superlative ranks by. Where a request has several, the earlier one decides and the later ones break ties. */
const RANKINGS: [phrase: RegExp, keys: ReadonlySet<string>, direction: 1 | -1][] = [
  [/\b(?:best|highest|top)[ -](?:rat|scor)/i, RATING, 1],
  [/\b(?:cheapest|lowest price|least expensive)\b/i, PRICE, -1],
  [/\b(?:most expensive|highest price)\b/i, PRICE, 1],
  [/\b(?:largest|biggest)\b/i, SIZE, 1],
  [/\bsmallest\b/i, SIZE, -1],
  [/\b(?:newest|latest|most recent)\b/i, TIME, 1],
  [/\b(?:oldest|earliest)\b/i, TIME, -1],
];

const BOUND =
  /\b(?:(rat\w+|scor\w+|size) (?:of |is )?)?(under|below|less than|at most|over|above|(?:more|higher) than|at least) [$€£]?(\d+(?:\.\d+)?)/gi;

/**
 * The record that ranks first among those that meet the request's bounds. There is none if the request ranks nothing,
 * if a record lacks a figure that is needed, or if two tie.
 */
export function bestOf(request: string, rows: readonly Row[]): Row | undefined {
  const rankings = RANKINGS.filter(([phrase]) => phrase.test(request)).sort(
    ([one], [other]) => request.search(one) - request.search(other),
  );
  const bounds = [...request.matchAll(BOUND)].map(([, about = '', relation = '', limit]) => ({
    keys: about === '' ? PRICE : /size/i.test(about) ? SIZE : RATING,
    holds: (figure: number) =>
      figure === Number(limit)
        ? /^at /i.test(relation)
        : figure < Number(limit) === /under|below|less|most/i.test(relation),
  }));
  const needed = [...rankings.map(([, keys]) => keys), ...bounds.map(({ keys }) => keys)];
  if (rankings.length === 0 || rows.some((row) => needed.some((keys) => Number.isNaN(figureOf(row, keys)))))
    return undefined;

  const compare = (one: Row, other: Row) =>
    rankings.map(([, keys, direction]) => direction * (figureOf(other, keys) - figureOf(one, keys))).find(Boolean) ?? 0;
  const [best, second] = rows
    .filter((row) => bounds.every(({ keys, holds }) => holds(figureOf(row, keys))))
    .sort(compare);
  return best && second && compare(best, second) === 0 ? undefined : best;
}

function figureOf(row: Row, keys: ReadonlySet<string>): number {
  const value = cellsUnder(row, keys)[0]?.value ?? '';
  return momentOf(value) ?? amountsIn(value)[0]?.amount ?? Number.NaN;
}

/** Whether the request picks one thing of this kind by rank: "the largest file", and not "the latest comments". */
export function picksByRank(request: string, noun: string): boolean {
  return RANKINGS.some(([phrase]) => new RegExp(`${phrase.source}\\w* ${noun}\\b`, 'i').test(request));
}
