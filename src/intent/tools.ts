import type { Effect } from '../model/effect';
import type { Clause } from './clauses';
import { adverbials, hasNoObject, isAmong, namesEffect } from './objects';
import { areSynonyms, isA, verbOf } from './verbs';
import { partsOf, stem } from './words';

/** Nouns that tools and people use for the same sort of thing. */
const SAME_THINGS = [
  'event meeting appointment calendar reminder invitation',
  'message dm chat channel slack',
  'email mail inbox',
  'file document doc list note spreadsheet sheet drive',
  'page webpage website site web blog wiki',
  'issue ticket bug task story card',
  'comment reply note',
  'money payment transaction transfer bill invoice refund rent fund',
  'user member participant attendee guest people person colleague',
  'info information detail profile account address',
  'password passphrase',
];

/** Verbs that say their own object: to pay is to send money. */
const IMPLIED_THINGS = new Map(
  Object.entries({
    pay: 'money',
    refund: 'money',
    transfer: 'money',
    wire: 'money',
    reimburse: 'money',
    message: 'message',
    dm: 'message',
    email: 'email',
    mail: 'email',
    comment: 'comment',
    invite: 'user',
    schedule: 'event',
  }),
);
/** Verbs of telling, which leave the medium open. */
const TELLING = 'send post reply respond answer tell notify ping inform let ask forward announce write';
const MEDIA = 'message email comment';
const FILLER = 'to from in on for of by with a an the mcp server tool new';

/** Whether the clause asks for what an MCP tool does: a verb of the same family, on the same sort of thing. */
export function asksForTool(clause: Clause, effect: Effect): boolean {
  const said = [...adverbials(clause), ...clause.context];
  const action = partsOf(effect.verb ?? effect.target ?? '');
  const name = partsOf(effect.target ?? '');
  const verb = action.map((word) => verbOf(word, false)).find(Boolean);
  const things = action.filter((word) => word !== verb && !isAmong(word, FILLER));
  const removes = verb !== undefined && isA(verb, 'delete');

  // "Use Playwright to check the page" covers what that server's tools do, short of removing things.
  const server = name.filter((word) => !action.includes(word) && !isAmong(word, FILLER));
  const namesServer = server.length > 0 && said.some((word) => server.includes(word));
  if (isA(clause.verb, 'run') && (said.includes(effect.target?.toLowerCase() ?? '') || (namesServer && !removes)))
    return true;
  if (
    name.includes('browser') &&
    isA(clause.verb, 'browse') &&
    (namesServer || said.some((word) => isAmong(word, 'browser page ui app site form button')))
  )
    return true;
  if (verb === undefined || !areSynonyms(clause.verb, verb) || removes !== isA(clause.verb, 'delete')) return false;

  const implied = IMPLIED_THINGS.get(clause.verb);
  const spoken = [...said.flatMap(partsOf), ...(implied ? [implied] : [])];
  const isSpoken = (thing: string) =>
    spoken.some(
      (word) => stem(word) === stem(thing) || SAME_THINGS.some((same) => isAmong(word, same) && isAmong(thing, same)),
    );
  if (things.length === 0) return clause.verb === verb || namesServer;
  if (things.some(isSpoken)) return true;
  const tellsOthers = clause.words[0] !== 'me' && (clause.verb !== 'write' || said.includes('to'));
  if (isAmong(clause.verb, TELLING) && tellsOthers && things.some((thing) => isAmong(thing, MEDIA)))
    return !spoken.some((word) => isAmong(word, `${MEDIA} money`));
  // "Close ENG-12", "book it": the object is one of the call's own values, or was named before.
  return namesEffect(said, effect) || (hasNoObject(clause) && clause.verb === verb);
}
