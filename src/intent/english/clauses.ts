import {
  CONDITIONS,
  DEFERRALS,
  DESCRIPTIONS,
  FINITE_VERBS,
  OBJECT_ENDS,
  QUESTION_WORDS,
  RETRACTIONS,
  SPEECH,
  TEXT_NOUNS,
} from './grammar';
import { lateOpeningOf, type Opening, openingOf, type Voice } from './opening';
import { commandOf, isNounPhrase, type Predicate, pointsBack, predicate } from './predicate';
import { type Fragment, linesOf, type Sentence } from './sentences';
import { type Token, textsOf } from './tokens';
import { isA, isVerb } from './verbs';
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
const FRESH_STARTS = words('; but so');
const LONGEST_CONTEXT = 40;
const LONGEST_WONDERING = 8;

export function readClauses(text: string, voice: Voice = 'user'): Clause[] {
  const clauses: Clause[] = [];
  /** What a line that ends in a colon makes of the list, or the one line, after it. */
  let introduced: Stance | undefined;
  for (const { role, sentences, endsInColon } of linesOf(text)) {
    let imposed = role === 'prose' && introduced !== 'mentions' ? undefined : introduced;
    if (role === 'quotation') imposed = 'mentions';
    for (const sentence of sentences) {
      clauses.push(...readSentence(sentence, voice, imposed, clauses.at(-1)));
      if (opensQuotation(sentence)) imposed = 'mentions';
    }
    if (role === 'prose') introduced = undefined;
    const last = clauses.at(-1);
    if (last && endsInColon) introduced ??= stanceAfterColon(last);
  }
  return clauses;
}

/** After "the issue says:" nothing shows where the other person's words end, unless they are in quotes. */
function opensQuotation({ fragments }: Sentence): boolean {
  return fragments.some(
    ({ joints, tokens }, at) =>
      joints.includes(':') &&
      tokens[0]?.type === 'word' &&
      SPEECH.meet(textsOf(fragments[at - 1]?.tokens ?? []).slice(-2)),
  );
}

/** `imposed` is the stance that what came before gives to all of the sentence. */
function readSentence({ fragments, isQuestion }: Sentence, voice: Voice, imposed?: Stance, before?: Clause): Clause[] {
  const clauses: Clause[] = [];
  let wonders = isQuestion;
  /** What an earlier clause of this sentence makes of the later ones. */
  let carried: Stance | undefined;
  for (const [index, fragment] of fragments.entries()) {
    const { joints, tokens } = fragment;
    const said = textsOf(tokens);
    const previous = clauses.at(-1);
    const { opening, command, continued } = readFragment(fragment, voice, previous);
    wonders &&= !opening.polite;
    if (FRESH_STARTS.meet(joints) || opening.polite) carried = undefined;
    if (previous && joints.includes(':')) imposed ??= stanceAfterColon(previous);

    // "Push?" wonders whether to. A long imperative with a question mark is only polite.
    const isAsked = command && (!wonders || index > 0 || said.length > LONGEST_WONDERING || command.verb === 'read');
    const own = !isAsked ? 'mentions' : DEFERRALS.occurIn(said) ? 'defers' : 'asks';
    const later = fragments.slice(index + 1, index + 6);
    const inherits = previous && (continued || (opening.length === 0 && reachesOn(previous, fragment, later)));
    const stance = isRetraction(said)
      ? 'retracts'
      : (opening.stance ?? imposed ?? carried ?? (inherits ? previous.stance : own));

    const found = command ?? continued ?? predicate('', said.slice(opening.length));
    const context = contextOf(found, previous ?? before, previous);
    clauses.push({ ...found, stance, tokens, context, inQuestion: isQuestion });

    const carries = stanceCarriedBy(said.slice(opening.length), wonders);
    carried ??= carries;
    // "Push, once I have looked."
    if (carries === 'defers' && previous?.stance === 'asks') previous.stance = 'defers';
  }
  return clauses;
}

/** "Once I have looked, …" defers what follows. "Should we …" and "the README says …" only mention it. */
function stanceCarriedBy(said: string[], wonders: boolean): Stance | undefined {
  if (CONDITIONS.has(said[0]) && DEFERRALS.lengthAt(said) > 0) return 'defers';
  const reports = said.some((word, at) => SPEECH.has(word) && said[at + 1] !== 'about');
  return (wonders && QUESTION_WORDS.has(said[0])) || reports || DESCRIPTIONS.occurIn(said) ? 'mentions' : undefined;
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
    const isGerund = said[length]?.endsWith('ing') && !isVerb(said[length] ?? '') && !negated && length === 0;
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
  return stanceCarriedBy(said, false) === 'mentions' || TEXT_NOUNS.meet(said) ? 'mentions' : undefined;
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
