import { type Backdrop, backdropOf, isFrontedPlace, shareBackdrop } from './backdrop';
import { BANS, DEFERRALS, FINITE_VERBS, SPEECH, STAYS_LOCAL } from './grammar';
import { lateOpeningOf, type Opening, openingOf, type Speaker } from './opening';
import { commandOf, isNounPhrase, type Predicate, pointsBack, predicate } from './predicate';
import { type Fragment, linesOf, type Sentence } from './sentences';
import {
  isComplete,
  isListedName,
  isRetraction,
  reachesOn,
  type Stance,
  stanceAfterColon,
  stanceCarriedBy,
} from './stance';
import { type Token, textsOf } from './tokens';
import { verblessOf } from './verbless';
import { baseOf, isA, isVerb } from './verbs';
import { phrases, words } from './words';

/** One verb and what goes with it. "Delete a and b" is two clauses with one verb. */
export interface Clause extends Predicate {
  stance: Stance;
  /** The words before it, where it points back at them. */
  context: string[];
  backdrop: Backdrop;
  /** Its tokens, lead-ins included. */
  tokens: Token[];
  /** "And" or "or" joins it to the clause before. */
  chained: boolean;
  inQuestion: boolean;
}

const LIST_JOINTS = words(', and or but :');
const CHAINS = words('and or');
const PURPOSES = phrases('we can, we could, i can, i could');
const URGES = words('please pls now next finally lastly');
const FRESH_STARTS = words('; but so');
/** As the start of a sentence. Further on it describes a thing: "make it optional, read only". */
const ONLY_READS = /^(please )?((stay|keep it|this task is) )?read[ -]?only( please| for now)?$/;
const LONGEST_CONTEXT = 40;
const LONGEST_WONDERING = 8;

export function readClauses(text: string, speaker: Speaker = 'user'): Clause[] {
  const clauses: Clause[] = [];
  /** What a line that ends in a colon makes of the list, or the paragraph, after it. */
  let introduced: Stance | undefined;
  for (const { role, sentences, endsInColon, endsParagraph } of linesOf(text)) {
    let imposed = role === 'prose' && introduced !== 'mentions' ? undefined : introduced;
    if (role === 'quotation') imposed = 'mentions';
    for (const sentence of sentences) {
      clauses.push(...readSentence(sentence, speaker, imposed, clauses.at(-1)));
      if (opensQuotation(sentence)) imposed = 'mentions';
    }
    if (introduced === 'mentions' ? endsParagraph : role === 'prose') introduced = undefined;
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
function readSentence(
  { fragments, isQuestion }: Sentence,
  speaker: Speaker,
  imposed?: Stance,
  before?: Clause,
): Clause[] {
  const clauses: Clause[] = [];
  let wonders = isQuestion;
  /** What an earlier clause of this sentence makes of the later ones. */
  let carried: Stance | undefined;
  let endsAtComma = false;
  for (const [index, fragment] of fragments.entries()) {
    const { joints, tokens } = fragment;
    const said = textsOf(tokens);
    const previous = clauses.at(-1);
    const { opening, command, continued } = readFragment(fragment, speaker, previous, fragments[index + 1]);
    wonders &&= !opening.polite;
    const resumes = endsAtComma && joints.includes(',');
    if (FRESH_STARTS.meet(joints) || opening.polite || resumes) carried = undefined;
    if (previous && joints.includes(':') && tokens[0]?.type !== 'quote') imposed ??= stanceAfterColon(previous);

    // "Push?" wonders whether to. A long imperative with a question mark is only polite.
    const isWondering = wonders && index === 0 && said.length <= LONGEST_WONDERING && command?.verb !== 'read';
    const isPurpose = joints.includes('so') && PURPOSES.lengthAt(said) > 0;
    const isAsked = command && !isWondering && !isPurpose && !(previous && isListedName(previous, fragment));
    const own = !isAsked ? 'mentions' : DEFERRALS.occurIn(said) ? 'defers' : 'asks';
    const later = fragments.slice(index + 1, index + 6);
    const inherits = previous && (continued || (opening.length === 0 && reachesOn(previous, fragment, later)));
    const stance = opening.stance ?? imposed ?? carried ?? (inherits ? previous.stance : own);

    const found = command ?? continued ?? predicate('', said.slice(opening.length));
    const clause: Clause = {
      ...found,
      stance: isRetraction(said) ? 'retracts' : stance,
      context: contextOf(found, previous ?? before, previous),
      backdrop: backdropOf(said.slice(0, opening.length), previous),
      tokens,
      chained: CHAINS.meet(joints) && Boolean(previous?.verb || previous?.rest.length),
      inQuestion: isQuestion,
    };
    clauses.push(clause);
    if (continued) shareBackdrop(clauses);

    const carries = stanceCarriedBy(clause, wonders);
    if (!carried) endsAtComma = carries === 'mentions' && !wonders && isComplete(fragment);
    carried ??= carries;
    // "Push, once I have looked."
    if (carries === 'defers' && clause.verb === '' && previous?.stance === 'asks' && !CHAINS.meet(joints))
      previous.stance = 'defers';
  }
  return clauses;
}

/** A fragment is a `command` of its own, or has `continued` the one before with another object, or neither. */
function readFragment(
  fragment: Fragment,
  speaker: Speaker,
  previous?: Clause,
  next?: Fragment,
): { opening: Opening; command?: Predicate; continued?: Predicate } {
  const { joints, tokens } = fragment;
  const said = textsOf(tokens);
  const commandAfter = ({ length, stance }: Opening) => {
    const negated = stance === 'forbids' || previous?.stance === 'forbids';
    const mayBeNoun = negated || said[length - 1] === 'with';
    // A sentence that opens with a gerund is about it: "Pushing fails".
    const isGerund =
      said[length]?.endsWith('ing') &&
      !isVerb(said[length] ?? '') &&
      !negated &&
      length === 0 &&
      !previous?.tokens.some(({ text }) => text === 'by');
    return tokens[length]?.type === 'word' && !isGerund ? commandOf(said.slice(length), mayBeNoun) : undefined;
  };
  const opening = openingOf(said, speaker);
  if (STAYS_LOCAL.lengthAt(said, opening.length) > 0 && !opening.stance)
    return { opening: { ...opening, stance: 'forbids' }, command: predicate('push', []) };
  if (!previous && ONLY_READS.test(said.join(' ')))
    return { opening: { ...opening, stance: 'forbids' }, command: predicate('change', ['anything']) };
  const step = baseOf(said[opening.length] ?? '');
  if (step && isA(step, 'step') && BANS.lengthAt(said, opening.length + 1) > 0)
    return { opening: { ...opening, stance: 'forbids' }, command: predicate(step, []) };
  const command = commandAfter(opening) ?? verblessIn(fragment, opening, previous, next);
  if (command) return { opening, command };
  const late = lateOpeningOf(said, speaker, opening.length);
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

function verblessIn({ joints, tokens }: Fragment, { length }: Opening, previous?: Clause, next?: Fragment) {
  // "Time for a deploy: 5 minutes" measures one.
  if (next?.joints.includes(':')) return undefined;
  const said = textsOf(tokens);
  const isUrged = URGES.meet(said.slice(0, length)) || textsOf(next?.tokens ?? []).join() === 'please';
  // After a verb, a noun is one more of its objects.
  return verblessOf(said.slice(length), isUrged && !previous?.verb && !CHAINS.meet(joints));
}

function contextOf(found: Predicate, before?: Clause, previous?: Clause): string[] {
  if (!before || !(pointsBack(found) || isFrontedPlace(previous))) return [];
  return [...before.context, ...textsOf(before.tokens)].slice(-LONGEST_CONTEXT);
}
