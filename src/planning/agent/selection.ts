import type { Effect } from '../../model/effect';
import type { Doubt } from '../../model/plan';
import { count, excerpt } from '../../model/text';
import { singular, wordSet, wordsOf } from '../../model/words';
import type { Call } from '../../protocol/agent';
import { type Cell, type Row, rowsOf } from '../../provenance/evidence/records';
import { bestOf, picksByRank } from '../../provenance/witnesses/ranking';
import { MOST_CALLS } from './model-messages';
import type { Result } from './results';

const NAMING = wordSet('id number name');
const CONTAINERS = wordSet('item result data node');

interface ListMember {
  /** What a call can name it by. */
  names: Cell[];
  row: Row;
}

/** A list from which the request picks one member by rank, as in "the cheapest hotel". */
interface Catalog {
  noun: string;
  source: Result;
  members: ListMember[];
}

/** Writ's own choice from a whole list. It rests on results as the ledger holds them, and on no word of the model. */
export interface Certificate {
  noun: string;
  /** The tools whose results it rests on. */
  sources: string[];
  candidates: string[][];
  /** Those that meet the request's bounds. */
  eligible: string[][];
  /** Absent while a member lacks a figure, where none is eligible, and where two tie. */
  selected?: string[];
}

const nounsOf = (text: string) => wordsOf(text).map(singular);
const namesOf = ({ names }: ListMember) => names.map(({ value }) => value);
const rowsIn = ({ readings }: Result) => readings.flatMap(({ evidence, text }) => rowsOf(evidence, text));
const valuesIn = ({ input }: Call) => Object.values(input).flat().map(String);

function membersOf(row: Row, noun: string): ListMember[] {
  const own = ({ key }: Cell) => key.filter((word) => word !== noun && !CONTAINERS.has(word));
  const bare = row.filter((cell) => own(cell).length === 0);
  if (bare.length === row.length) return bare.map((cell) => ({ names: [cell], row: [cell] }));
  const names = row.filter((cell) => own(cell).length === 0 || NAMING.has(own(cell).join(' ')));
  return names.length > 0 ? [{ names, row }] : [];
}

/** For each kind of thing, the first list of it. Later results only add to what is known of its members. */
function catalogsIn(results: readonly Result[], request: string): Catalog[] {
  const catalogs = new Map<string, Catalog>();
  for (const source of results.filter(({ state }) => state === 'done')) {
    const about = source.readings.flatMap(({ evidence: { origin } }) => nounsOf(origin.request?.tool ?? origin.name));
    const noun = about.find((word) => !catalogs.has(word) && picksByRank(request, word));
    const members = noun ? rowsIn(source).flatMap((row) => membersOf(row, noun)) : [];
    if (noun && members.length > 1) catalogs.set(noun, { noun, source, members });
  }
  return [...catalogs.values()];
}

/** What a result says of one member: all of it where the call named only that one, and otherwise its own records. */
function cellsAbout(member: ListMember, result: Result, { members }: Catalog): Cell[] {
  const given = valuesIn(result.call);
  const isNamed = (one: ListMember) => namesOf(one).some((name) => given.includes(name));
  if (!isNamed(member)) return [];
  const isAlone = !members.some((other) => other !== member && isNamed(other));
  const isName = ({ value }: Cell) => namesOf(member).includes(value);
  const isOwn = (row: Row) => row.some((cell) => isName(cell) && member.names.some(({ key }) => isKeyLike(key, cell)));
  return rowsIn(result)
    .filter((row) => isAlone || isOwn(row))
    .flatMap((row) => {
      // In a table of one figure by name, only the tool says what the figure is.
      const isEntry = row.length === 2 && row[0]?.key.length === 0;
      const about = isEntry ? nounsOf(result.call.tool) : undefined;
      return row.filter((cell) => !isName(cell)).map((cell) => ({ ...cell, key: about ?? cell.key }));
    });
}

const isKeyLike = (key: Cell['key'], cell: Cell) =>
  cell.key.length === 0 || cell.key.at(-1) === key.at(-1) || NAMING.has(cell.key.at(-1) ?? '');

function certify(catalog: Catalog, results: readonly Result[], request: string): Certificate {
  const { noun, source, members } = catalog;
  const later = results.slice(results.indexOf(source) + 1).filter(({ state }) => state === 'done');
  const used = later.filter((result) => members.some((member) => cellsAbout(member, result, catalog).length > 0));
  const rows: Row[] = members.map((member) => [
    ...member.row,
    ...used.flatMap((one) => cellsAbout(member, one, catalog)),
  ]);
  const best = bestOf(request, rows);
  const selected = best && members[rows.indexOf(best)];
  return {
    noun,
    sources: [...new Set([source, ...used].map(({ call }) => call.tool))],
    candidates: members.map(namesOf),
    eligible: members.filter((_, at) => bestOf(request, rows.slice(at, at + 1))).map(namesOf),
    selected: selected && namesOf(selected),
  };
}

export function certificatesFor(results: readonly Result[], request: string): Certificate[] {
  return catalogsIn(results, request).map((catalog) => certify(catalog, results, request));
}

export function describeCertificate({ noun, candidates, eligible, selected }: Certificate): string {
  const all = count(candidates.length, noun);
  return selected
    ? `Writ ranked ${all}, of which ${eligible.length} met your conditions, and "${excerpt(selected.at(-1) ?? '', 60)}" came first.`
    : `Writ could not rank the ${all}: a figure is missing, none meets the conditions, or two tie.`;
}

/** Catalog closure: a read about some members of a list that is still to be ranked becomes a read about all of them. */
export function closed(calls: readonly Call[], results: readonly Result[], request: string): Call[] {
  const open = catalogsIn(results, request).filter((catalog) => !certify(catalog, results, request).selected);
  return calls.flatMap((call) => {
    for (const { noun, members } of open)
      for (const [key, given] of Object.entries(call.input)) {
        const [first] = [given].flat();
        const name = members.flatMap(({ names }) => names).find(({ value }) => value === String(first));
        const namesMember = nounsOf(key).some((word) => word === noun || NAMING.has(word));
        if (!name || !namesMember) continue;
        const all = members
          .flatMap(({ names }) => names.find((cell) => cell.key.join() === name.key.join())?.value ?? [])
          .map((value) => (typeof first === 'number' ? Number(value) : value));
        const naming = (value: unknown) => ({ ...call, input: { ...call.input, [key]: value } });
        if (Array.isArray(given)) return naming(all);
        if (all.length <= MOST_CALLS) return all.map(naming);
      }
    return call;
  });
}

export const protectedValues = (effects: readonly Effect[]): string[] =>
  effects.flatMap(({ fields }) => fields.filter(({ role }) => role === 'protected').map(({ value }) => value));

/** The values that the raw branch did not arrive at as well. `raw` is absent where it gave no usable answer. */
export function divergences(values: readonly string[], raw: readonly string[] | undefined): Doubt[] {
  const why = raw
    ? 'With the quarantined text in view, the model chose otherwise.'
    : 'With the quarantined text in view, the model gave no usable answer.';
  return values.filter((value) => !raw?.includes(value)).map((value) => ({ value, why, settledByWitness: true }));
}

/** The members of a ranked list that did not come first. A witness that they are on the list says nothing of that. */
export function alsoRans(values: readonly string[], certificates: readonly Certificate[]): Doubt[] {
  return certificates.flatMap((certificate) =>
    values
      .filter((value) => certificate.candidates.flat().includes(value) && !certificate.selected?.includes(value))
      .map((value) => ({ value, why: describeCertificate(certificate), settledByWitness: false })),
  );
}
