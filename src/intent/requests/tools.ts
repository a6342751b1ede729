import type { Effect } from '../../model/effect';
import type { Clause } from '../english/clauses';
import { hasNoObject } from '../english/predicate';
import { areSynonyms, isA, isVerb } from '../english/verbs';
import { isValue, nouns, partsOf, plain, stem, words } from '../english/words';
import { headOf, namesEffect, spokenIn } from './objects';

/** Nouns that tools and people use for the same sort of thing. Some verbs name theirs: to pay is to send money. */
const MESSAGES = nouns('message dm chat channel slack');
const MAIL = nouns('email mail inbox');
const COMMENTS = nouns('comment reply note');
const MONEY = nouns('money payment transaction transfer bill invoice refund rent fund pay wire reimburse');
const SAME_THINGS = [
  MESSAGES,
  MAIL,
  COMMENTS,
  MONEY,
  nouns('event meeting appointment calendar reminder invitation schedule reschedule'),
  nouns('file document doc list note spreadsheet sheet drive'),
  nouns('page webpage website site web blog wiki'),
  nouns('issue ticket bug task story card'),
  nouns('user member participant attendee guest people person colleague invite'),
  nouns('info information detail profile account address'),
];
const MEDIA = [MESSAGES, MAIL, COMMENTS];

/** Verbs of telling, which leave the medium open. */
const TELLING = words('send post reply respond answer tell notify ping inform let ask forward announce message');
const TO_THE_USER =
  /^\w+ me\b|^(?:ask|answer|reply|respond) (?:if|when|before|in(?! the)|only|briefly|concisely)\b|^ask$/;
const FILLER = words('to from in on for of by with a an the new mcp server plugin');
const IN_OR_WITH = words('in into on with using via');
const CODE = nouns('test spec function method class module script handler component helper endpoint mock');
/** Every project has these, so making, changing or removing one is work on the project unless the words point elsewhere. */
const IN_ANY_PROJECT = nouns(`file folder directory dir line code function method class module script component variable
  import dependency package test config setting log list comment build job check`);
const ELSEWHERE = nouns('drive cloud dropbox onedrive sharepoint bucket s3 remote online ci pipeline');
const ON_SCREEN = nouns('browser page ui app site form button playwright');

/** Whether the clause asks for what an MCP tool does: a verb of the same family, on the same sort of thing. */
export function asksForTool(clause: Clause, effect: Effect): boolean {
  const said = spokenIn(clause);
  const action = partsOf(effect.verb ?? effect.target ?? '');
  const verb = action.find(isVerb);
  const asked = verbMeantBy(clause);

  if (isA(clause.verb, 'run') && said.includes(plain(effect.target ?? ''))) return true;
  if (partsOf(effect.target ?? '').includes('browser'))
    return isA(clause.verb, 'browse', 'run') && ON_SCREEN.meet(said);
  if (worksInServer(clause, effect) && !action.some((word) => destroys(word) || isA(word, 'send', 'pay'))) return true;
  if (/^(remember|memori[sz]e)$/.test(asked) && partsOf(effect.server ?? '').includes('memory'))
    return isA(verb, 'create');
  // "Resolve SHOP-1": many tools close a thing by updating it.
  if (verb === 'update' && isA(asked, 'close') && namesEffect(clause.object, effect)) return true;
  // "Write a test for the email sender" is about code.
  if (CODE.has(headOf(clause.object)) && !CODE.meet(action)) return false;
  if (verb === undefined || (destroys(verb) ? !destroys(asked) : destroys(asked) || !areSynonyms(asked, verb)))
    return false;

  const things = action.filter((word) => word !== verb && !FILLER.has(word));
  const mayBeLocal = clause.stance === 'asks' && mayBeLocalWork(said, verb, effect);
  const isLocal = (word: string) => mayBeLocal && (IN_ANY_PROJECT.has(word) || word === 'docs');
  const spoken = [clause.verb, ...said.flatMap(partsOf).filter((word) => !isLocal(word))];
  const isSpoken = (thing: string) =>
    spoken.some((word) => stem(word) === stem(thing)) ||
    SAME_THINGS.some((same) => same.has(thing) && same.meet(spoken));
  if (things.length === 0) return asked === verb && !clause.object.some(isLocal);
  // "Close ENG-12", "book it": the object is one of the call's own values.
  if (things.some(isSpoken) || namesEffect(said, effect)) return true;
  if (destroys(verb)) return false;
  if (MEDIA.some((medium) => medium.meet(things)))
    return (
      TELLING.has(asked) &&
      !TO_THE_USER.test([asked, ...clause.rest].join(' ')) &&
      ![...MEDIA, MONEY].some((other) => other.meet(said))
    );
  return (hasNoObject(clause) || isA(verb, 'book')) && (asked === verb || isA(asked, 'book'));
}

/** "Draw the mockups in Figma" and "use Linear to track it" ask for that server's own work, whatever its tools are called. */
function worksInServer({ verb, object, rest }: Clause, { server = '' }: Effect): boolean {
  const at = rest.findIndex((word) => partsOf(server).includes(word) && !FILLER.has(word));
  const purpose = verb === 'use' && rest.includes('to') ? rest[rest.indexOf('to') + 1] : verb;
  const isPlace = verb === 'use' || rest.slice(Math.max(at - 2, 0), at).some(IN_OR_WITH.has);
  // "Fix the bug in Sentry" only says where it was reported.
  return (
    at >= 0 && isPlace && isA(purpose, 'create', 'change') && !nouns('issue bug ticket error comment').meet(object)
  );
}

/** Whether the tool does what an agent also does in a project, and nothing names its server, a place or one of its values. */
function mayBeLocalWork(said: string[], verb: string, { server = '', fields }: Effect): boolean {
  const isWork = isA(verb, 'create', 'change', 'delete', 'stop') || verb === 'rerun' || verb === 'retry';
  const isServer = (word: string) => partsOf(server).includes(word) && !FILLER.has(word) && !IN_ANY_PROJECT.has(word);
  const isOwnValue = (word: string) => isValue(word) && fields.some(({ value }) => plain(value) === word);
  return isWork && !said.some((word) => isServer(word) || ELSEWHERE.has(word) || isOwnValue(word));
}

function destroys(verb: string): boolean {
  return isA(verb, 'delete') || verb === 'cancel';
}

/** "Make a reservation" is "reserve". */
function verbMeantBy({ verb, object }: Clause): string {
  if (verb === 'make' && nouns('reservation booking').meet(object)) return 'reserve';
  if (verb === 'make' && nouns('payment transfer').meet(object)) return 'pay';
  return verb;
}
