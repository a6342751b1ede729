import type { Effect } from '../../model/effect';
import type { Clause } from '../english/clauses';
import { DETERMINERS } from '../english/grammar';
import { hasNoObject, predicate } from '../english/predicate';
import { isValue, nouns, partsOf, plain, type Words, words } from '../english/words';

/** Nouns that only say what sort of thing the word beside them is: "the notes folder". */
export const CONTAINERS = nouns('file folder directory dir content everything anything stuff');
const LOCATIVES = words('in from under inside within at of to on');
const WHOLE_PROJECT = words('repo repository project workspace tree disk git root here there it scratch');
/** What follows one of these describes the object, and is not what the verb acts on. */
const DESCRIPTIONS = words('that which explaining describing about saying why');

/** The noun that an object is about: "the release notes" are notes, and "PR 17" is a PR. */
export function headOf(object: readonly string[]): string | undefined {
  const named = object.filter((word) => !CONTAINERS.has(word));
  return named.findLast((word) => !isValue(word)) ?? named.at(-1);
}

/** The object, or what its "it" stands for: the last value before it, or else the last word. */
export function referentOf(clause: Clause): string[] {
  if (!hasNoObject(clause)) return clause.object;
  const values = clause.context.filter(isValue);
  return (values.length > 0 ? values : clause.context).slice(-1);
}

/** What the clause says about its verb, up to where it starts to describe something. */
export function ownWordsOf({ rest }: Pick<Clause, 'rest'>): string[] {
  const end = rest.findIndex((word, at) => at > 0 && DESCRIPTIONS.has(word) && !LOCATIVES.has(rest[at - 1]));
  return end < 0 ? rest : rest.slice(0, end);
}

/** The same, and what it points back at. */
export function spokenIn(clause: Clause): string[] {
  return [...ownWordsOf(clause), ...clause.context];
}

/** The noun phrase after each of these prepositions. */
export function phrasesAfter(clause: Pick<Clause, 'rest'>, prepositions: Words): string[][] {
  const said = ownWordsOf(clause);
  return said.flatMap((word, at) => (prepositions.has(word) ? [predicate('', said.slice(at + 1, at + 8)).object] : []));
}

/** The words that say where: "drafts" in "delete the old ones in drafts". */
export function placesIn({ rest }: Clause): string[] {
  return rest.flatMap((word, at) => {
    if (!LOCATIVES.has(word)) return [];
    const place = rest.slice(at + 1, at + 5).find((next) => !DETERMINERS.has(next) && !CONTAINERS.has(next));
    return place === undefined || WHOLE_PROJECT.has(place) ? [] : [place];
  });
}

/** The name in "the branch called spike". */
export function calledIn({ rest }: Clause): string[] {
  return rest.filter((_, at) => rest[at - 1] === 'named' || rest[at - 1] === 'called');
}

/** The numbers of pull requests, issues or runs, but for those that follow one of the `other` nouns. */
export function numbersIn(said: readonly string[], other?: Words): string[] {
  return said.flatMap((word, at) => {
    const [, linked, inLink] = /\/(pull|issues|merge_requests|runs)\/(\d+)/.exec(word) ?? [];
    const number = inLink ?? /^(?:[\w/.-]*[#!])?(\d+)$/.exec(word)?.[1];
    return number && !other?.has(linked ?? said[at - 1]) ? [number] : [];
  });
}

/** What the effect acts on, in lower case: its target, its protected values and their hosts. */
export function namesOf({ target, fields }: Effect): string[] {
  const values = fields.filter(({ role }) => role === 'protected').map(({ value }) => value);
  return [target ?? [], values].flat().flatMap((name) => [plain(name), hostOf(name) ?? []].flat());
}

export function namesEffect(said: readonly string[], effect: Effect): boolean {
  const names = new Set(namesOf(effect).flatMap((name) => [name, ...name.split(/[\s,]+/)]));
  return said.some((word) => !DETERMINERS.has(word) && (names.has(word) || names.has(hostOf(word) ?? word)));
}

/** Every word that describes the effect, its own command's included, cut into parts. */
export function partsOfEffect(effect: Effect): string[] {
  return [effect.verb ?? '', ...namesOf(effect), ...(effect.commands ?? []).flat()].flatMap(partsOf);
}

function hostOf(word: string): string | undefined {
  const url = word.includes('://') ? word : `https://${word}`;
  return /[.:]/.test(word) && URL.canParse(url) ? new URL(url).host : undefined;
}
