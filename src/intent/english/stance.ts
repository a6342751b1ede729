import type { Clause } from './clauses';
import {
  BEFORE_BARE_VERBS,
  CONDITIONS,
  DEFERRALS,
  DESCRIPTIONS,
  FINITE_VERBS,
  NAME_LISTS,
  OWN_NOTES,
  QUESTION_WORDS,
  RETRACTIONS,
  SPEECH,
  SUBCLAUSES,
  TEXT_NOUNS,
  WAITS,
} from './grammar';
import type { Fragment } from './sentences';
import { textsOf } from './tokens';
import { isA } from './verbs';
import { isValue, words } from './words';

// How one clause of a sentence bears on those after it.

/** `defers`: the user keeps it for later or for themselves. `retracts`: "never mind". */
export type Stance = 'asks' | 'forbids' | 'defers' | 'retracts' | 'mentions';

const INTERJECTIONS = words('actually oh ok please wait hmm sorry no');
const BARE_NEGATIONS = words('dont not never');

export function isRetraction(said: string[]): boolean {
  const from = said.findIndex((word) => !INTERJECTIONS.has(word));
  const isCorrection = said[from] === 'i' && said[from + 1] === 'meant';
  return isCorrection || (from >= 0 && RETRACTIONS.lengthAt(said, from) === said.length - from);
}

/** What a clause makes of the rest of its sentence. `wonders`: the sentence is a real question. */
export function stanceCarriedBy({ verb, rest, tokens }: Clause, wonders: boolean): Stance | undefined {
  const said = textsOf(tokens);
  const lead = verb || rest[0];
  // "Do not, under any circumstances, …"
  if (BARE_NEGATIONS.has(said.at(-1)) && lead === undefined) return 'forbids';
  // "Once I have looked, …", "ask me first, then …"
  if ((CONDITIONS.has(lead) && DEFERRALS.lengthAt(rest) > 0) || WAITS.occurIn(said)) return 'defers';
  // "Should we …", "the README says …", "write a script to …"
  // In "do what the issue says" nothing is reported.
  const pointsAtSpeech = verb !== '' && rest.includes('what') && SPEECH.has(said.at(-1));
  const reports = !pointsAtSpeech && said.some((word, at) => SPEECH.has(word) && said[at + 1] !== 'about');
  const describes =
    (DESCRIPTIONS.occurIn(said) || SUBCLAUSES.occurIn(said)) && !['fix', 'debug', 'rename', 'test'].includes(verb);
  return (wonders && QUESTION_WORDS.has(lead)) || reports || describes ? 'mentions' : undefined;
}

/** Whether what it reports or describes is a whole statement, which no later verb can be a part of: "CI says lint fails". */
export function isComplete({ joints, tokens }: Fragment): boolean {
  const said = textsOf(tokens);
  if (joints.includes('so')) return true;
  const at = said.findIndex((word, index) => SPEECH.has(word) || SUBCLAUSES.lengthAt(said, index) > 0);
  const inner = said.slice(at + 1);
  if (at < 0 || BEFORE_BARE_VERBS.meet(inner)) return false;
  return FINITE_VERBS.meet(inner) || (!SPEECH.has(said[at]) && inner.length > 2);
}

/** The stance of what a colon introduces: "Do not:", "Out of scope:", "The issue says:". */
export function stanceAfterColon(clause: Clause): Stance | undefined {
  const { stance, verb, rest, tokens } = clause;
  const said = textsOf(tokens);
  const isOpenEnded = rest.length === 0 || isA(verb, 'run') || said.includes('following');
  if (stance === 'retracts' || (stance === 'forbids' && isOpenEnded) || said.join(' ').includes('out of scope'))
    return 'forbids';
  if (OWN_NOTES.occurIn(said)) return 'mentions';
  const listsNames = NAME_LISTS.has(said.at(-1)) && verb !== '' && !isA(verb, 'run');
  return stanceCarriedBy(clause, false) === 'mentions' || TEXT_NOUNS.meet(said) || listsNames ? 'mentions' : undefined;
}

/** Whether "don't commit", "I'll commit" or "we usually commit" reaches on to "and push". */
export function reachesOn(previous: Clause, { joints, tokens }: Fragment, later: Fragment[]): boolean {
  const { stance, verb, rest } = previous;
  if (stance === 'asks' || stance === 'retracts') return false;
  const lastWords = textsOf(previous.tokens).slice(1).slice(-2);
  const isStep = verb === '' ? lastWords.some((word) => isA(word, 'step')) : isA(verb, 'step');
  const isBareStep = verb === '' ? isA(lastWords.at(-1), 'step') : isStep && rest.length === 0;
  switch (joints.join(' ')) {
    case 'or':
    case ', or':
      return true;
    case 'and':
    case 'and then':
      return isStep;
    case ', and':
      return isBareStep;
    case ',': {
      // Only as a member of a list: "don't commit, push or merge".
      const listGoesOn = later.some((next) => next.joints.includes('or') || (isStep && next.joints.includes('and')));
      return (isBareStep && tokens.length === 1) || (rest.length + verb.length > 0 && tokens.length <= 3 && listGoesOn);
    }
    default:
      return false;
  }
}

/** Whether a verb is only the next name in a list: "add the methods pop and push", "implement create and delete". */
export function isListedName({ verb, object, rest, tokens }: Clause, next: Fragment): boolean {
  const last = rest.at(-1) ?? '';
  if (next.joints.includes('then') || !isA(verb, 'create', 'change')) return false;
  if (object.length === 1 && rest.length === 1 && isA(last, 'create', 'change', 'delete') && verb === 'implement')
    return true;
  const isBareName = tokens.length === 1 && rest.length === 1 && !isValue(last);
  return next.tokens.length === 1 && (isBareName || NAME_LISTS.meet(rest.slice(-3, -1)));
}
