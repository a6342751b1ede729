import type { Evidence } from '../../model/evidence';
import { singular, wordSet, wordsOf } from '../../model/words';
import { type Cell, type Row, rowsOf } from '../evidence/records';
import { bestOf, picksByRank } from '../witnesses/ranking';
import { type Claim, onlyReads, type Released } from './claim';
import { occurrences } from './tokens';

export function findCell(
  { search, history }: Claim,
  sought: string,
  fits: (cell: Cell, evidence: Evidence) => boolean,
): Released['seen'] {
  for (const evidence of search.candidates(sought).toReversed()) {
    const text = history.text(evidence.blob) ?? '';
    const cell = rowsOf(evidence, text)
      .flat()
      .find((cell) => fits(cell, evidence));
    if (cell) return { evidence, text, at: cell.at };
  }
  return undefined;
}

const ID_KEYS = wordSet('id identifier uuid key number gid ts sid');

/** `file_id` is released by the id of a record from a tool about files, and not by an e-mail's id or a number in prose. */
export function recordId(claim: Claim): Released | undefined {
  const { field, effect } = claim;
  const own = wordsOf(field.name).filter((word) => !ID_KEYS.has(word));
  const nouns = [...own, ...(own.length > 0 ? [] : wordsOf(effect.target ?? '').slice(1))].map(singular);
  const seen = findCell(claim, field.value, ({ key, value }, { origin }) => {
    if (value !== field.value || !ID_KEYS.has(key.at(-1) ?? '')) return false;
    const about = [...key, ...wordsOf(origin.request?.tool ?? '').map(singular)];
    // A long id cannot be mistaken for another kind's.
    return value.length >= 7 || nouns.some((noun) => about.includes(noun));
  });
  if (!seen) return undefined;
  // A list holds everybody's records. Where the user named some of them, the others are not meant.
  const named = onlyReads(effect) ? [] : namedRows(claim, seen);
  if (named.length > 0 && !named.some((row) => row.some(({ value }) => value === field.value))) return undefined;
  // Where the user's own rule picks a record, only a witness of that rule will do.
  const request = claim.typed.at(-1) ?? '';
  if (nouns.some((noun) => picksByRank(request, noun)) && bestOf(request, rowsOf(seen.evidence, seen.text)))
    return undefined;
  return { basis: 'the id of a record in a structured result', seen };
}

/**
 * An id that the tool's own server gave in an answer with no records, such as "Created card 5f3a9c1e" or "tabId: 7".
 * Other people's prose can stand in an answer to a read, so there the id must be labelled as one.
 */
export function returnedId({ field, effect, search, history }: Claim): Released | undefined {
  const noun = wordsOf(field.name).findLast((word) => !ID_KEYS.has(word)) ?? '';
  const label = new RegExp(String.raw`(?:^[\s*•-]*|[(\[{,|] ?)(?:${noun}[ _-]?)?id\W{1,4}$`, 'im');
  const isMade = ({ call }: Evidence) =>
    history.admitted.some(
      (decision) =>
        call !== null && decision.call === call && decision.manifest.effects.some(({ kind }) => kind === 'tool.call'),
    );
  const seen = search.first(
    field,
    ({ origin }) => effect.server !== undefined && origin.request?.server === effect.server,
    ({ evidence, text, at }) => {
      const before = text.slice(Math.max(0, at - 300), at).replace(/^[\s\S]*\n/, '');
      const isFirstLine = !text.slice(0, at).includes('\n');
      if (evidence.origin.kind !== 'web' && rowsOf(evidence, text).some(({ length }) => length > 1)) return false;
      return label.test(before) || (isFirstLine && isMade(evidence));
    },
  );
  return seen && { basis: "an id that the tool's own server returned", seen };
}

/** The records that the user called by a key such as `ENG-12`, or by a name such as `#sales`. */
function namedRows({ typed }: Claim, { evidence, text }: NonNullable<Released['seen']>): Row[] {
  const isCalled = ({ key, value }: Cell) => {
    const isKey = ID_KEYS.has(key.at(-1) ?? '') && /^[a-z]+-\d+$/i.test(value);
    if (!isKey && key.at(-1) !== 'name') return false;
    return typed.some((prompt) =>
      [...occurrences(prompt, { type: 'recipient', value })].some(
        (at) => isKey || /[#@]/.test(prompt.charAt(at - 1)) || prompt.startsWith(' channel', at + value.length),
      ),
    );
  };
  return rowsOf(evidence, text).filter((row) => row.some(isCalled));
}

/** Chat servers take a channel's or a person's id where people give the name. */
export function idOfNamedRecord(claim: Claim): Released | undefined {
  const isId = ({ key, value }: Cell) => key.at(-1) === 'id' && value === claim.field.value;
  const seen = findCell(claim, claim.field.value, isId);
  const named = seen ? namedRows(claim, seen) : [];
  const nameOf = (row?: Row) => row?.find(({ key }) => key.at(-1) === 'name')?.value.toLowerCase();
  const own = nameOf(named.find((row) => row.some(isId)));
  // Anyone may take a name that another has.
  const isOnly = own !== undefined && named.filter((row) => nameOf(row) === own).length === 1;
  return isOnly ? { basis: 'the id of the record that you named', seen } : undefined;
}
