import { CALLS_FOR, DETERMINERS, FINITE_VERBS, OBJECT_ENDS } from './grammar';
import { type Predicate, predicate } from './predicate';
import { isVerb } from './verbs';
import { words } from './words';

/** Steps that are asked for by their noun. The first are made, and the others are their own verbs. */
const MADE = words('pr commit release');
const DONE = words('push force-push merge deploy');
/** Any other word before the noun may tie it to something: "a staging deploy". */
const NOT_NARROWING = words('one more quick final last new small draft');

/**
 * A request with no verb: "time for a PR". A noun alone is one only where something urges it: "a PR, please".
 * `said` are the words after the opening.
 */
export function verblessOf(said: string[], isUrged: boolean): Predicate | undefined {
  const from = CALLS_FOR.lengthAt(said);
  if (from === 0 && !isUrged) return undefined;
  const at = said.findIndex((word, index) => index >= from && !DETERMINERS.has(word) && !NOT_NARROWING.has(word));
  const [noun = '', ...rest] = at < 0 ? [] : said.slice(at);
  // "Time for the deploy to finish" waits for one, and "now the PR is red" describes one.
  const goesOn = FINITE_VERBS.meet(rest) || (rest[0] === 'to' && (rest[1] === 'be' || isVerb(rest[1] ?? '')));
  if (goesOn || (rest.length > 0 && !OBJECT_ENDS.has(rest[0]))) return undefined;
  return MADE.has(noun) ? predicate('create', said.slice(at)) : DONE.has(noun) ? predicate(noun, rest) : undefined;
}
