import path from 'node:path';
import picomatch from 'picomatch';
import type { Effect } from '../model/effect';
import type { Places } from '../model/workspace';
import type { Clause } from './clauses';
import { DETERMINERS, PRONOUNS } from './grammar';
import { isValue, partsOf, plain, stem, wordSet } from './words';

/** Nouns that only say what sort of thing the word beside them is: "the notes folder". */
const CONTAINERS = wordSet(
  'file files folder folders directory directories dir dirs contents content everything anything all stuff',
);
const LOCATIVES = wordSet('in from under inside within at of to on');
const NAMING = wordSet('named called');
const WHOLE_PROJECT = wordSet('repo repository project workspace tree disk git root here there it');

export function isAmong(word: string, nouns: string): boolean {
  const wanted = stem(word);
  return nouns.split(/\s+/).some((noun) => stem(noun) === wanted);
}

/** The noun that an object is about: "the release notes" are notes, and "PR 17" is a PR. */
export function headOf(object: readonly string[]): string | undefined {
  return (
    object.findLast((word) => !isValue(word) && !CONTAINERS.has(word)) ?? object.find((word) => !CONTAINERS.has(word))
  );
}

export function hasNoObject({ object }: Clause): boolean {
  return object.every((word) => PRONOUNS.has(word));
}

/** What the effect acts on, in lower case: its target, its protected values and their hosts. */
export function namesOf(effect: Effect): string[] {
  const values = effect.fields.filter(({ role }) => role === 'protected').map(({ value }) => value);
  return [effect.target ?? [], values].flat().flatMap((name) => [plain(name), hostOf(name) ?? []].flat());
}

function hostOf(word: string): string | undefined {
  const url = word.includes('://') ? word : `https://${word}`;
  return /[.:]/.test(word) && URL.canParse(url) ? new URL(url).host : undefined;
}

export function namesEffect(words: readonly string[], effect: Effect): boolean {
  const names = namesOf(effect).flatMap((name) => [name, ...name.split(/[\s,]+/)]);
  return words.some((word) => !DETERMINERS.has(word) && (names.includes(word) || names.includes(hostOf(word) ?? word)));
}

/** Whether the word is this file or a folder that holds it, by its path, its name or a glob. */
export function namesPath(word: string, file: string, { root, home }: Places): boolean {
  const slashed = (name: string) => plain(name).replaceAll('\\', '/');
  const written = slashed(word)
    .replace(/^@|^\.\/|\/$/g, '')
    .replace(/^(~|\$home)(?=\/)/, slashed(home));
  const absolute = slashed(file);
  if (written === '' || /^[./*~]+$/.test(written)) return false;
  if (path.isAbsolute(written)) return `${absolute}/`.startsWith(`${written}/`);
  const base = [root, home].map(slashed).find((folder) => absolute.startsWith(`${folder}/`)) ?? '';
  const relative = absolute.slice(base.length + 1);
  if (written.includes('*')) return picomatch.isMatch(relative, [`**/${written}`, `**/${written}/**`], { dot: true });
  if (`/${relative}/`.includes(`/${written}/`)) return true;
  return (
    !isValue(written) &&
    relative.split('/').some((name) => stem(name.replace(/^[._]+|_*\.[^.]*$|_+$/g, '')) === stem(written))
  );
}

/** The words that say where: "drafts" in "delete the old ones in drafts". */
export function placesIn({ words }: Clause): string[] {
  return words.flatMap((word, at) => {
    if (!LOCATIVES.has(word)) return [];
    const place = words.slice(at + 1).find((next) => !DETERMINERS.has(next) && !CONTAINERS.has(next));
    return place === undefined || WHOLE_PROJECT.has(place) ? [] : [place];
  });
}

/**
 * Whether the file is the very thing that the verb acts on. "Delete the drafts" and "delete everything in drafts"
 * are about that folder; "remove the dead code in drafts" is not.
 */
export function isObjectPath(clause: Clause, file: string, places: Places): boolean {
  const names = (word: string) => namesPath(word, file, places);
  const { object, words, context } = clause;
  const where = placesIn(clause).filter((place) => !words.includes('to') || words.indexOf(place) < words.indexOf('to'));
  const called = words.filter((_, at) => NAMING.has(words[at - 1] ?? ''));
  if (called.length > 0) return called.some(names);
  const specific = object.filter((word) => !CONTAINERS.has(word) && !PRONOUNS.has(word));
  if (specific.length === 0)
    return where.length > 0 ? where.every(names) : context.filter(isValue).slice(-1).some(names);
  const last = specific.at(-1) ?? '';
  if (isValue(last)) return specific.filter(isValue).some(names) && where.filter(isValue).every(names);
  return (names(last) || (path.extname(file) === `.${last}` && specific.length === 1)) && where.every(names);
}

/** The numbers of the pull requests, issues or runs that the words name. `not` are nouns of other things that have numbers. */
export function numbersIn(words: readonly string[], not = ''): string[] {
  return words.flatMap((word, at) => {
    const [, inUrl, noun, number] =
      /\/(pull|issues|merge_requests|runs)\/(\d+)|^(?:[a-z]*[#!])?(\d+)$/.exec(word) ?? [];
    const found = noun ?? number;
    return found && !isAmong(inUrl ?? words[at - 1] ?? '-', not) ? [found] : [];
  });
}

/** Every word that the effect is described by, cut into its parts. */
export function partsOfEffect(effect: Effect): string[] {
  return [effect.verb ?? '', ...namesOf(effect), ...(effect.commands ?? []).flat()].flatMap(partsOf);
}

/** The words after the verb, up to where another clause starts to describe the object. */
export function adverbials({ words }: Clause): string[] {
  const end = words.findIndex(
    (word, at) =>
      at > 1 &&
      ['that', 'which', 'explaining', 'describing', 'about', 'saying', 'why'].includes(word) &&
      !['on', 'in', 'to'].includes(words[at - 1] ?? ''),
  );
  return end < 0 ? words : words.slice(0, end);
}
