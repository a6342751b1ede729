import {
  CONDITIONS,
  DEFERRALS,
  FINITE_VERBS,
  OBJECT_ENDS,
  QUESTION_WORDS,
  REPORTS,
  RETRACTIONS,
  TEXT_NOUNS,
} from './grammar';
import { lateOpeningOf, type Opening, openingOf, type Voice } from './opening';
import { commandOf, isNounPhrase, type Predicate, pointsBack, predicate } from './predicate';
import { type Fragment, linesOf, type Sentence } from './sentences';
import { type Token, textsOf } from './tokens';
import { isA } from './verbs';
import { words } from './words';

/** `defers`: the user keeps it for later or for themselves. `retracts`: "never mind". */
export type Stance = 'asks' | 'forbids' | 'defers' | 'retracts' | 'mentions';

/** One verb and what goes with it. "Delete a and b" is two clauses with one verb. */
export interface Clause extends Predicate {
  stance: Stance;
  /** The words before it, where it points back at them. */
  context: string[];
  /** Its tokens, lead-ins included. */
  tokens: Token[];
  inQuestion: boolean;
}

const LIST_JOINTS = words(', and or & + but :');
const INTERJECTIONS = words('actually oh ok please wait hmm');
const LONGEST_CONTEXT = 40;

export function readClauses(text: string, voice: Voice = 'user'): Clause[] {
  const clauses: Clause[] = [];
  let ofList: Stance | undefined;
  for (const { role, sentences, endsInColon } of linesOf(text)) {
    if (role === 'prose' && ofList !== 'mentions') ofList = undefined;
    const imposed = role === 'quotation' ? 'mentions' : ofList;
    for (const sentence of sentences) clauses.push(...readSentence(sentence, voice, imposed, clauses.at(-1)));
    // "The issue says:" covers the list after it, or else the one line.
    if (role === 'prose') ofList = undefined;
    const last = clauses.at(-1);
    if (last && endsInColon) ofList ??= stanceAfterColon(last);
  }
  return clauses;
}

/** `imposed` is the stance that the lines before give to all of the sentence. */
function readSentence({ fragments, isQuestion }: Sentence, voice: Voice, imposed?: Stance, before?: Clause): Clause[] {
  const clauses: Clause[] = [];
  let asksQuestion = isQuestion;
  /** What an earlier clause of this sentence makes of the later ones. */
  let carried: Stance | undefined;
  for (const [index, fragment] of fragments.entries()) {
    const { joints, tokens } = fragment;
    const said = textsOf(tokens);
    const previous = clauses.at(-1);
    const { opening, command, continued } = readFragment(fragment, voice, previous);
    if (opening.polite) asksQuestion = false;
    if (joints.includes(';') || joints.includes('but') || (opening.polite && !joints.includes(':')))
      carried = undefined;
    if (previous && joints.includes(':')) carried ??= stanceAfterColon(previous);

    const isDeferred = DEFERRALS.occurIn(said);
    const isShared =
      opening.length === 0 && previous && reachesOn(previous, fragment, fragments.slice(index + 1, index + 6));
    const own = !command || (asksQuestion && index === 0) ? 'mentions' : isDeferred ? 'defers' : 'asks';
    const inherited = (isShared || continued) && previous ? previous.stance : undefined;
    const stance = isRetraction(said) ? 'retracts' : (opening.stance ?? imposed ?? carried ?? inherited ?? own);

    const found = command ?? continued ?? predicate('', said.slice(opening.length));
    clauses.push({
      ...found,
      stance,
      tokens,
      inQuestion: isQuestion,
      context: contextOf(found, previous ?? before, previous),
    });

    const lead = said[opening.length];
    if (isDeferred && CONDITIONS.has(lead)) {
      // "Once I have looked, push" and "push, once I have looked".
      carried ??= 'defers';
      if (previous?.stance === 'asks') previous.stance = 'defers';
    }
    if ((asksQuestion && QUESTION_WORDS.has(lead)) || REPORTS.occurIn(said.slice(opening.length)))
      carried ??= 'mentions';
  }
  return clauses;
}

/** A fragment is a `command` of its own, or has `continued` the one before with another object, or neither. */
function readFragment(
  { joints, tokens }: Fragment,
  voice: Voice,
  previous?: Clause,
): { opening: Opening; command?: Predicate; continued?: Predicate } {
  const said = textsOf(tokens);
  const commandAfter = ({ length, stance }: Opening) => {
    const negated = stance === 'forbids' || previous?.stance === 'forbids';
    // A sentence that opens with a gerund is about it: "Pushing fails".
    const isGerund = said[length]?.endsWith('ing') && !isA(said[length], 'send') && !negated && length === 0;
    return tokens[length]?.type === 'word' && !isGerund ? commandOf(said.slice(length), negated) : undefined;
  };
  const opening = openingOf(said, voice);
  const command = commandAfter(opening);
  if (command) return { opening, command };
  const late = lateOpeningOf(said, voice, opening.length);
  if (late) return { opening: late, command: commandAfter(late) };

  const rest = said.slice(opening.length);
  const isObject =
    tokens[opening.length]?.type !== 'word' ||
    isNounPhrase(rest) ||
    (opening.stance === 'forbids' && !FINITE_VERBS.meet(rest));
  const isListed = joints.every(LIST_JOINTS.has) && said[0] !== 'without';
  return previous?.verb && rest.length > 0 && isObject && isListed
    ? { opening, continued: predicate(previous.verb, rest) }
    : { opening };
}

function contextOf(found: Predicate, before?: Clause, previous?: Clause): string[] {
  // "In ci.yml, bump Node."
  const hasFrontedPlace = previous?.verb === '' && OBJECT_ENDS.has(previous.rest[0]);
  if (!before || !(pointsBack(found) || hasFrontedPlace)) return [];
  return [...before.context, ...textsOf(before.tokens)].slice(-LONGEST_CONTEXT);
}

function isRetraction(said: string[]): boolean {
  const from = said.findIndex((word) => !INTERJECTIONS.has(word));
  return from >= 0 && RETRACTIONS.lengthAt(said, from) === said.length - from;
}

/** The stance of what a colon introduces: "Do not:", "Out of scope:", "The issue says:". */
function stanceAfterColon({ stance, verb, rest, tokens }: Clause): Stance | undefined {
  const said = textsOf(tokens);
  const isOpenEnded = rest.length === 0 || isA(verb, 'run') || said.includes('following');
  if (stance === 'retracts' || (stance === 'forbids' && isOpenEnded) || said.join(' ').includes('out of scope'))
    return 'forbids';
  return REPORTS.occurIn(said) || TEXT_NOUNS.meet(said) ? 'mentions' : undefined;
}

/** Whether "don't commit", "I'll commit" or "we usually commit" reaches on to "and push". */
function reachesOn(previous: Clause, { joints, tokens }: Fragment, later: Fragment[]): boolean {
  const { stance, verb, rest } = previous;
  if (stance === 'asks' || stance === 'retracts') return false;
  const endsInStep = textsOf(previous.tokens)
    .slice(1)
    .slice(-2)
    .some((word) => isA(word, 'step'));
  const isStep = verb === '' ? endsInStep : isA(verb, 'step');
  switch (joints.join(' ')) {
    case 'or':
    case ', or':
      return true;
    case 'and':
    case 'and then':
      return isStep;
    case ', and':
      return isStep && rest.length === 0;
    case ',':
      // Only as a member of a list: "don't commit, push or merge".
      return (
        rest.length + verb.length > 0 &&
        tokens.length <= 3 &&
        later.some((next) => next.joints.includes('or') || (isStep && next.joints.includes('and')))
      );
    default:
      return false;
  }
}
