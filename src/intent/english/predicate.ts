import { DETERMINERS, FINITE_VERBS, OBJECT_ENDS, PRONOUNS, WISHES } from './grammar';
import { baseOf, isA, isVerb } from './verbs';
import { isValue, phrases, words } from './words';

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
const PERMISSIONS = phrases('is fine, is ok, is okay, is allowed');
const REQUIRES = words('should must needs');
const NO_CHANGE = words('not never stay remain be pass succeed work green');
const WANTS = phrases('i want, i need, id like, i would like, we need, we want');
const WELCOMES = phrases('would be great, would be nice, would be good, would be perfect');
const INDEFINITE = words('a an');
const COPULAS = words('is are gets get be its');

export function predicate(verb: string, rest: string[]): Predicate {
  const from = PARTICLES.has(rest[0]) ? 1 : 0;
  const end = rest.findIndex((word, at) => at >= from && OBJECT_ENDS.has(word) && !(at === from && word === 'that'));
  return { verb, rest, object: rest.slice(from, end < 0 ? undefined : end).filter((word) => !DETERMINERS.has(word)) };
}

/** What these words tell someone to do. `mayBeNoun` lets a noun or a gerund be the verb: "skip the push", "no pushing". */
export function commandOf(said: string[], mayBeNoun: boolean): Predicate | undefined {
  const [first = '', ...rest] = said;
  const wish = wishOf(said) ?? wantedIn(said);
  if (wish) return wish;
  // "A force push is fine."
  if (isA(first, 'step') && PERMISSIONS.lengthAt(rest) === rest.length && rest.length > 0) return predicate(first, []);
  if (first === 'throw' && rest.at(-1) === 'away') return predicate('discard', rest.slice(0, -1));
  if (first === 'do' && isStepNoun(rest[DETERMINERS.has(rest[0]) ? 1 : 0])) return commandOf(rest, true);
  if (mayBeNoun && DETERMINERS.has(first) && isStepNoun(rest[0])) return commandOf(rest, true);
  const mayInflect = first.endsWith('ing') || (mayBeNoun && isA(baseOf(first), 'step') && !first.endsWith('ed'));
  const verb = isVerb(first) ? first : mayInflect ? baseOf(first) : undefined;
  const found = verb === undefined ? undefined : predicate(verb, rest);
  // In "rerun the failed jobs" the word after the determiner is no verb.
  const isStatement = found?.object.some(
    (word) => FINITE_VERBS.has(word) && !DETERMINERS.has(rest[rest.indexOf(word) - 1]),
  );
  return found && !isStatement ? found : requirementOf(said);
}

/** "The push", "the pushing". */
function isStepNoun(word = ''): boolean {
  return isA(word.endsWith('ing') ? baseOf(word) : word, 'step');
}

/** "The workflow should use Node 22" asks to change the workflow, and never for what it should then do. */
function requirementOf(said: string[]): Predicate | undefined {
  const at = said.findIndex(REQUIRES.has);
  const subject = said.slice(0, at);
  const isThing = DETERMINERS.has(subject[0]) || isValue(subject[0] ?? '') || subject[0] === 'ci';
  const stays = NO_CHANGE.meet(said.slice(at + 1, at + 3));
  return at > 0 && at <= 4 && isThing && !stays ? predicate('change', subject) : undefined;
}

/** "I want a PR" and "a PR would be great" ask for one. "I want `npm start` to …" asks for a change to that. */
function wantedIn(said: string[]): Predicate | undefined {
  const from = WANTS.lengthAt(said);
  if (from > 0 && said[from + 1] === 'to' && isVerb(said[from + 2] ?? '') && !NO_CHANGE.has(said[from + 2]))
    return predicate('change', said.slice(from, from + 1));
  if (!INDEFINITE.has(said[from])) return undefined;
  const end = from > 0 ? said.length : said.findIndex((_, at) => WELCOMES.lengthAt(said, at) > 0);
  return end > 0 ? predicate('want', said.slice(from, end)) : undefined;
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
