import { DETERMINERS, FINITE_VERBS, OBJECT_ENDS, PRONOUNS, WISHES } from './grammar';
import { baseOf, isA, isVerb } from './verbs';
import { isValue, words } from './words';

/** A verb and what follows it. */
export interface Predicate {
  /** Empty where the clause does not open with a verb that Writ knows. */
  verb: string;
  /** The direct object, less its determiners. */
  object: string[];
  /** All the words after the verb. */
  rest: string[];
}

/** These may stand between a verb and its object: "open up a PR", "give me the list". */
const PARTICLES = words('up out me');
const COPULAS = words('is are gets get be its');

export function predicate(verb: string, rest: string[]): Predicate {
  const from = PARTICLES.has(rest[0]) ? 1 : 0;
  const end = rest.findIndex((word, at) => at >= from && OBJECT_ENDS.has(word) && !(at === from && word === 'that'));
  return { verb, rest, object: rest.slice(from, end < 0 ? undefined : end).filter((word) => !DETERMINERS.has(word)) };
}

/** What these words tell someone to do. `negated` lets a noun or a gerund be the verb: "skip the push", "no pushing". */
export function commandOf(said: string[], negated: boolean): Predicate | undefined {
  const [first = '', ...rest] = said;
  const wish = wishOf(said);
  if (wish) return wish;
  if (first === 'do' && isA(rest[DETERMINERS.has(rest[0]) ? 1 : 0], 'step')) return commandOf(rest, true);
  if (negated && DETERMINERS.has(first) && isA(rest[0], 'step')) return commandOf(rest, true);
  const mayInflect = first.endsWith('ing') || (negated && isA(baseOf(first), 'step') && !first.endsWith('ed'));
  const verb = isVerb(first) ? first : mayInflect ? baseOf(first) : undefined;
  const found = verb === undefined ? undefined : predicate(verb, rest);
  return found && !FINITE_VERBS.meet(found.object) ? found : undefined;
}

/** "Get PR 17 merged" is "merge PR 17". */
function wishOf(said: string[]): Predicate | undefined {
  const from = WISHES.lengthAt(said);
  const at = said.findIndex((word, index) => index >= from && word.endsWith('ed') && isA(baseOf(word), 'step'));
  if (from === 0 || at < 0) return undefined;
  const [object, after] = [said.slice(from, at).filter((word) => !COPULAS.has(word)), said.slice(at + 1)];
  // In "get the merged branches" the participle is an adjective.
  const standsAlone = after.length === 0 || OBJECT_ENDS.has(after[0]);
  const isSimple = object.length <= 3 && !object.some((word, index) => index > 0 && OBJECT_ENDS.has(word));
  return standsAlone && isSimple && !object.some((word) => /^(not|never|nothing|isnt|no)$/.test(word))
    ? predicate(baseOf(said[at] ?? '') ?? '', [...object, ...after])
    : undefined;
}

/** Whether the words could be one more object of the verb before them: "and the notes", "18", "a draft PR". */
export function isNounPhrase(said: string[]): boolean {
  const [first = ''] = said;
  return !FINITE_VERBS.meet(said) && (said.length === 1 || DETERMINERS.has(first) || isValue(first) || first === 'pr');
}

export function hasNoObject({ object }: Predicate): boolean {
  return object.every((word) => PRONOUNS.has(word));
}

/** Whether it leans on what was said before: "merge it", "reply there", "add a step to it". */
export function pointsBack(said: Predicate): boolean {
  return hasNoObject(said) || said.rest.includes('there') || said.rest.at(-1) === 'it';
}
