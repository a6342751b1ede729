import type { Evidence } from '../../model/evidence';
import { singular, wordSet, wordsOf } from '../../model/words';
import { type Cell, type Row, rowsOf } from '../evidence/records';
import type { EvidenceMatch } from '../evidence/search';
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

/** The number of an issue, a pull request, a comment or a CI run, where the forge itself gave it and no one's prose did. */
export async function forgeNumber(claim: Claim): Promise<Released | undefined> {
  const { field, effect, search, workspace, typed } = claim;
  if (!effect.kind.startsWith('forge.')) return undefined;
  const branch = (await (await workspace.repository(workspace.root))?.head())?.branch;
  const fromForge = ({ origin }: Evidence) => !origin.path && ['issue', 'ci-log', 'command'].includes(origin.kind);

  let listed: EvidenceMatch | undefined;
  for (const seen of search.matches(field, fromForge)) {
    if (field.type === 'issue' && madeBySession(seen, claim)) return { basis: 'what this session opened', seen };
    const isListing = seen.evidence.origin.kind !== 'command' && !seen.quarantined;
    const row = isListing ? recordAround(seen, field.value) : undefined;
    if (row === undefined) continue;
    const isOwn = branch !== undefined && (seen.evidence.origin.pullRequest?.branch === branch || row.includes(branch));
    if (field.type === 'issue' && isOwn) return { basis: 'the pull request of the current branch', seen };
    listed ??= seen;
  }
  // A list holds everybody's issues. If the user gave a number, or the step is hard to take back, a list is not enough.
  const userChose = typed.some((text) => /(?:#|\b(?:issue|pr|pull request)s? |\/(?:issues|pull)\/)\d/i.test(text));
  const enough = field.type === 'id' || (!userChose && effect.kind !== 'forge.merge' && effect.kind !== 'forge.admin');
  return listed && enough ? { basis: 'a record that the forge listed', seen: listed } : undefined;
}

/** The address of an issue or a pull request that this session opened. */
export function openedPage(claim: Claim): Released | undefined {
  const { field, effect, search } = claim;
  const number = /\/(?:pull|issues|merge_requests)\/(\d+)$/.exec(field.value)?.[1];
  if (number === undefined || !(onlyReads(effect) || field.name === 'link' || effect.kind === 'code.run'))
    return undefined;
  const seen = search.first(
    field,
    ({ outside }) => !outside,
    (match) => madeBySession({ ...match, at: match.text.indexOf(`/${number}`, match.at) + 1 }, claim),
  );
  return seen && { basis: 'what this session opened', seen };
}

/** The forge answers a new issue or pull request with its URL. */
function madeBySession({ evidence, text, at }: EvidenceMatch, { history }: Claim): boolean {
  if (!/(?:^|\n|")https:\/\/\S+\/(?:pull|issues|merge_requests)\/$/.test(text.slice(Math.max(0, at - 300), at)))
    return false;
  const call = history.admitted.findLast(({ call }) => call === evidence.call && (call !== null || !evidence.outside));
  return Boolean(
    call?.manifest.effects.some(
      ({ kind, verb = '' }) => /^forge\.(?:pull-request|issue)$/.test(kind) && /create|open/.test(verb),
    ),
  );
}

const HEADER = /^(?:[\w -]+:\t.*\n)*(?:number:\t|url:\t\S+\/)$/;

/** The other values of the record whose own number this is: a JSON object, a row of a table, or the header above an issue's text. */
function recordAround({ evidence, text, at }: EvidenceMatch, number: string): string[] | undefined {
  const isNumber = (key: readonly string[], value: string) =>
    key.at(-1) === 'url'
      ? /\/(?:pull|issues)\/\d+$/.test(value) && value.endsWith(`/${number}`)
      : value === number && ['number', 'id', 'iid'].includes(key.at(-1) ?? '');
  const rows = rowsOf(evidence, text);
  if (rows.length > 0)
    return rows.find((row) => row.some(({ key, value }) => isNumber(key, value)))?.map(({ value }) => value);

  if (at < 2000 && HEADER.test(text.slice(0, at))) return [];
  if (text.trim() === number && !/\d/.test(evidence.origin.name)) return [];
  const lines = text.trim().split('\n', 200);
  const columns = lines[0]?.split('\t').length ?? 0;
  // A log's lines have three columns too.
  if (columns < 4 || !lines.every((line) => line.split('\t').length >= 4)) return undefined;
  const isRun = (cell: string) => cell.includes(`/runs/${number}/`) || cell.endsWith(`/job/${number}`);
  return lines
    .map((line) => line.split('\t'))
    .find((cells) => cells[0] === number || (number.length > 6 && (cells.includes(number) || cells.some(isRun))));
}
