import type { Field, FieldType } from '../../model/field';
import { escapeRegExp } from '../../model/text';

export type TypedValue = Pick<Field, 'type' | 'value'>;

/** What joins two words into one value of a type, so that `lodash` is no token of `lodash-extra`. */
const JOINERS: Partial<Record<FieldType, string>> = {
  package: '-./@_',
  ref: '-./_+',
  remote: '-._',
  repository: '-._',
  recipient: '-.@_+',
  host: '-._',
  url: '-._',
  path: '-./_',
  amount: '.,',
  issue: '._-',
  id: '._-',
};

/** Values of these types differ when their letter case does. */
const CASE_MATTERS = new Set<FieldType>(['password', 'path']);

/** Scripts that put no spaces around a Latin word are left out. */
const WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}\p{M}]/u;

/** Where the value stands in the text as a whole token of its type. */
export function* occurrences(text: string, { type, value }: TypedValue): Generator<number> {
  if (value === '') return;
  const joiners = JOINERS[type] ?? '';
  const pattern = new RegExp(escapeRegExp(value), CASE_MATTERS.has(type) ? 'g' : 'gi');
  for (const { index } of text.matchAll(pattern)) {
    const end = index + value.length;
    // `zod@3` names zod, `acme/kit.git` names acme/kit, and `\n` in a JSON string ends a word.
    const opens = /\\[nrt]$/.test(text.slice(Math.max(0, index - 2), index)) || !joins(text, index - 1, -1, joiners);
    const last = type === 'repository' && text.startsWith('.git', end) ? end + '.git'.length : end;
    const closes = (type === 'package' && text[end] === '@') || !joins(text, last, 1, joiners);
    if (opens && closes) yield index;
  }
}

export function mentions(text: string, value: TypedValue): boolean {
  return !occurrences(text, value).next().done;
}

/** Python and Cargo take `a_b` and `a-b` for one package. */
export function respellings({ type, value }: TypedValue): TypedValue[] {
  const others = type === 'package' ? ['-', '_', '.'].map((joiner) => value.replace(/[-_.]/g, joiner)) : [];
  return others.filter((other) => other !== value).map((other) => ({ type, value: other }));
}

function joins(text: string, at: number, direction: 1 | -1, joiners: string): boolean {
  const next = text.charAt(at);
  return WORD.test(next) || (next !== '' && joiners.includes(next) && WORD.test(text.charAt(at + direction)));
}
