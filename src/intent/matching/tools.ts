import type { Effect } from '../../model/effect';
import { wordsOf } from '../../model/words';
import type { Order } from '../reader/statements';
import { isGrave } from '../vocabulary/acts';
import {
  areSynonyms,
  DETERMINERS,
  isValue,
  isVerb,
  lowerCase,
  nouns,
  PREPOSITIONS,
  SOURCE_FILE,
  VERBS,
  words,
} from '../vocabulary/words';

/** Nouns that tools and people use for the same sort of thing. */
const SAME_THINGS = [
  'message dm chat channel',
  'email mail',
  'money payment pay refund',
  'event meeting appointment calendar reminder',
  'page website site wiki',
  'document doc spreadsheet file',
  'issue ticket bug task card',
].map((list) => nouns(list));
/** Every project has these, so they mean the project's own unless the order names the server or one of the call's values. */
const IN_ANY_PROJECT = nouns('file folder line code function test config setting log list comment build job');
const CODE = nouns('test function method class module script handler component helper endpoint mock button form');
const ON_SCREEN = nouns('browser page ui app site form button playwright');
const MEDIA = nouns('message email mail');
const ELSEWHERE = words('cloud drive remote online ci');
const DESTROYING = words(VERBS.delete, 'cancel');
const TELLING = words(VERBS.send);
const MAKING = words(VERBS.create, VERBS.change, 'draw');

/** Whether the order asks for what an MCP tool's name says that it does: a verb of that meaning, on that sort of thing. */
export function ordersTool(
  { verb, words: own, topic }: Pick<Order, 'verb' | 'words' | 'topic'>,
  effect: Effect,
): boolean {
  const said = [...own, ...(topic?.words ?? [])];
  const action = wordsOf(effect.verb ?? effect.target ?? '');
  const toolVerb = action.find(isVerb) ?? action[0] ?? '';
  const things = action.filter((word) => word !== toolVerb && !PREPOSITIONS.has(word));
  const server = nouns(...wordsOf(effect.server ?? '').filter((word) => !/^(mcp|server|plugin|in)$/.test(word)));
  const values = new Set(effect.fields.filter(({ role }) => role === 'protected').map(({ value }) => lowerCase(value)));
  const isThing = (word: string) =>
    word !== 'docs' && (nouns(...things).has(word) || SAME_THINGS.some((same) => same.has(word) && same.meet(things)));
  const isThere = (word: string) => server.has(word) || values.has(word) || ELSEWHERE.has(word);
  const end = said.findIndex((word, at) => at > 0 && (PREPOSITIONS.has(word) || word === 'that'));
  const object = said.slice(0, end < 0 ? undefined : end);

  if (/^(run|call|use)$/.test(verb) && said.includes(lowerCase(effect.target ?? ''))) return true;
  if (said.some((word, at) => SOURCE_FILE.test(word) && /^(in|to|into)$/.test(said[at - 1] ?? '') && !values.has(word)))
    return false;
  if (CODE.meet(object.slice(-2)) && !CODE.meet(things) && !action.includes('browser')) return false;
  const namesIt = said.some(
    (word) => values.has(word) || (isThing(word) && (!IN_ANY_PROJECT.has(word) || said.some(isThere))),
  );

  if (DESTROYING.meet(action) || isGrave(effect)) {
    const isKnown = (word: string) =>
      isThing(word) || isThere(word) || DETERMINERS.has(word) || /^(in|from|on|to|old|unused|it)$/.test(word);
    return areSynonyms(verb, toolVerb) && (namesIt || said.some(server.has)) && said.every(isKnown);
  }
  if (DESTROYING.has(verb)) return false;
  if (wordsOf(effect.target ?? '').includes('browser')) return words(VERBS.browse).has(verb) && ON_SCREEN.meet(said);
  // "Draw the mockups in Figma" asks for that server's own work. "Fix the bug in Sentry" only says where it was reported.
  const purpose = verb === 'use' ? said[said.indexOf('to') + 1] : verb;
  const isInServer = said.some(
    (word, at) => server.has(word) && (verb === 'use' || /^(in|on|with|using)$/.test(said[at - 1] ?? '')),
  );
  if (isInServer && MAKING.has(purpose) && purpose !== 'fix' && !TELLING.has(toolVerb)) return true;

  // "Email Ana" and "invite Dora" name the thing by their verb, and "tell Ana" leaves the medium open.
  const isToUser =
    /^(me|us|in|if|about|users?)$/.test(own.find((word) => word !== 'the') ?? 'me') && !said.some(isThing);
  if (
    verb === toolVerb
      ? !MAKING.has(verb) && !/^(send|post|restart|run|start)$/.test(verb)
      : isThing(verb) && TELLING.has(toolVerb)
  )
    return !isToUser;
  if (
    TELLING.has(verb) &&
    MEDIA.meet(things) &&
    !/^(write|post|invite|share|comment)$/.test(verb) &&
    TELLING.has(toolVerb)
  )
    return !isToUser && (namesIt || !said.some((word) => MEDIA.has(word) || isValue(word)));
  // Many tools close a thing by updating it, and "fix ENG-12" changes the code and not the ticket.
  const isMeant = areSynonyms(verb, toolVerb) || (areSynonyms(verb, 'close') && areSynonyms(toolVerb, 'update'));
  const isNoun = object.some((word) => word.length > 6 && word.startsWith(toolVerb.slice(0, -1)) && MAKING.has(verb));
  return verb !== 'fix' && ((isMeant && namesIt) || isNoun);
}
