import { type Clause, readClauses } from './english/clauses';
import { ASSENTS, OFFERS, WAITS } from './english/grammar';
import { textsOf, tokenize } from './english/tokens';
import { isVerb } from './english/verbs';
import { words } from './english/words';

const REFUSALS = words('no nope nah');
const COURTESIES = words('please thanks and then');
/** Before more words these only move on: "OK, now fix the tests". */
const ACKNOWLEDGEMENTS = words('ok okay alright');
const RESERVATIONS = words('only first instead just wait before later');
const PAUSES = words('wait hang hold pause');
const HESITATIONS = words('actually oh hmm sorry please on up just a one sec second moment minute');
/** "2", "option 2", "let's do 2". */
const CHOICE = /^(?:(?:ok|lets|do|go|with|option|number|please) )*#?(\d)(?: please)?$/;
/** "Which branch should I delete?" */
const OPEN_QUESTION = /^(?:which|what|where)\b.*\b(?:should i|shall i|me to|want to|like to) (\S+)/;

/** What the agent had proposed, as the user's own request if their reply takes it up, and ruled out if it is a no. */
export function takenUp(proposal: string, reply: string): Clause[] {
  const said = wordsIn(reply);
  // A proposal closes a message. What stands far above it is a report, and may quote anybody.
  const closing = proposal
    .trim()
    .split(/\n\s*\n/)
    .slice(-3)
    .join('\n\n');

  const chosen = CHOICE.exec(said.join(' '))?.[1];
  if (chosen) {
    const option = closing.split('\n').findLast((line) => new RegExp(`^\\W*${chosen}[.)]`).test(line));
    return readClauses(option ?? '', 'agent').filter(asks);
  }
  if (REFUSALS.has(said[0]) && said.length <= 3)
    return offeredIn(closing).map((clause) => ({ ...clause, stance: 'forbids' }));
  if (agrees(said)) return offeredIn(closing);

  const verb = OPEN_QUESTION.exec(wordsIn(closing).join(' '))?.[1] ?? '';
  const isBareAnswer =
    said.length <= 3 && readClauses(reply).every(({ stance, verb: own }) => stance === 'mentions' && own === '');
  return isVerb(verb) && isBareAnswer && !/^(none|neither)/.test(said[0] ?? '')
    ? readClauses(`${verb} ${reply}`).filter(asks)
    : [];
}

/** Whether the reply only says to go on with what is under way. */
export function onlyContinues(reply: string): boolean {
  const said = wordsIn(reply);
  return (
    said.length <= 4 && (assentLength(said) === said.length || said.includes('continue') || CHOICE.test(said.join(' ')))
  );
}

/** "Wait", "hang on, let me look first", and a "no" that answers no question. */
export function callsOff(proposal: string, reply: string): boolean {
  const said = wordsIn(reply).filter((word) => !HESITATIONS.has(word));
  if (!said.every((word) => PAUSES.has(word) || REFUSALS.has(word))) return PAUSES.has(said[0]) && WAITS.occurIn(said);
  return PAUSES.meet(said) || (said.length > 0 && !proposal.includes('?'));
}

function wordsIn(text: string): string[] {
  return textsOf(tokenize(text).filter(({ type }) => type !== 'mark'));
}

function asks({ stance }: Clause): boolean {
  return stance === 'asks';
}

function assentLength(said: string[]): number {
  let at = 0;
  for (let step = 1; step > 0; at += step) step = ASSENTS.lengthAt(said, at) || Number(COURTESIES.has(said[at]));
  return ASSENTS.occurIn(said.slice(0, at)) ? at : 0;
}

function agrees(said: string[]): boolean {
  const length = assentLength(said);
  if (length === said.length) return length > 0;
  const saysYes = said.slice(0, length).some((word) => !ACKNOWLEDGEMENTS.has(word) && !COURTESIES.has(word));
  return saysYes && !RESERVATIONS.meet(said);
}

/** What the last question offers. Where that is only "Shall I proceed?", what the agent said that it would do. */
function offeredIn(message: string): Clause[] {
  const clauses = readClauses(message, 'agent');
  const end = clauses.findLastIndex(({ inQuestion }) => inQuestion) + 1;
  const start = clauses.slice(0, end).findLastIndex(({ inQuestion }) => !inQuestion) + 1;
  const question = clauses.slice(start, end).filter((clause) => asks(clause) && clause.verb !== 'do');
  const from = clauses.findIndex(({ tokens }) => OFFERS.occurIn(textsOf(tokens)));
  const offered = question.length > 0 ? question : from < 0 ? [] : clauses.slice(from).filter(asks);
  // A yes to "Shall I push, or merge it right away?" is a yes to the first at most.
  const other = offered.findIndex(({ tokens }) => /\bor\s+$/i.test(message.slice(0, tokens[0]?.start).slice(-8)));
  return other < 0 ? offered : offered.slice(0, other);
}
