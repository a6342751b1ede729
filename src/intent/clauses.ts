import {
  COMPOUNDS,
  CONDITIONS,
  DEFERRALS,
  DETERMINERS,
  FINITE_VERBS,
  LEAD_INS,
  NEGATIONS,
  OBJECT_ENDS,
  OFFERS,
  POLITE_QUESTIONS,
  PRONOUNS,
  QUESTION_WORDS,
  REPORTS,
  RESERVATIONS,
  RETRACTIONS,
  TEXT_NOUNS,
} from './grammar';
import { isWorkStep, verbOf } from './verbs';
import { hasPhrase, isValue, phraseAt, type Token, tokenize, wordSet } from './words';

/** `defers`: the user keeps it for later or for themselves. `retracts`: "never mind". */
export type Stance = 'asks' | 'forbids' | 'defers' | 'retracts' | 'mentions';

/** One verb and what goes with it. "Delete a and b" is two clauses with one verb. */
export interface Clause {
  stance: Stance;
  /** Empty where the clause does not open with a verb that Writ knows. */
  verb: string;
  /** The direct object, less its determiners. */
  object: string[];
  /** All the words after the verb. */
  words: string[];
  /** The words that "it" or "there" would point at. */
  context: string[];
  /** Its tokens, lead-ins included. */
  tokens: Token[];
}

/** A stretch of a sentence, and the marks and conjunctions before it. */
interface Fragment {
  joints: string[];
  tokens: Token[];
}

const CONJUNCTIONS = wordSet('and or but then so & +');
/** These open a clause of their own wherever they stand. */
const OPENERS = wordSet('without except nor dont never please lets');
const OPENING_PAIRS = new Set([
  'instead of',
  'rather than',
  'apart from',
  'other than',
  'do not',
  'can you',
  'could you',
]);
const LIST_MARKER = /^(\d{1,2}|[*•>#]+|\[[x ]?\]?|\])$/;

/** Reads a text into clauses. In an agent's `offer`, "Shall I push?" asks. */
export function readClauses(text: string, voice: 'user' | 'offer' = 'user'): Clause[] {
  const clauses: Clause[] = [];
  let heading: Stance | undefined;
  for (const line of linesOf(joinCompounds(tokenize(text)))) {
    const first = line.findIndex(({ type, text }) => type !== 'mark' && !(type === 'word' && LIST_MARKER.test(text)));
    if (first < 0) continue;
    const isItem = first > 0 || line[0]?.type === 'code';
    if (!isItem) heading = undefined;
    const isQuoted = line[0]?.text === '>';
    for (const sentence of sentencesOf(line.slice(first)))
      readSentence(sentence, clauses, { voice, imposed: isQuoted ? 'mentions' : heading });
    const last = clauses.at(-1);
    if (last && line.at(-1)?.text === ':') heading ??= imposedAfterColon(last);
  }
  return clauses;
}

function joinCompounds(tokens: Token[]): Token[] {
  const words = tokens.map(({ type, text }) => (type === 'word' ? text : ''));
  const joined: Token[] = [];
  let next = 0;
  for (const [at, token] of tokens.entries()) {
    if (at < next) continue;
    const [meaning, phrases] = COMPOUNDS.find(([, phrases]) => phraseAt(words, phrases, at)) ?? [];
    next = at + (phrases ? phraseAt(words, phrases, at) : 1);
    joined.push({ ...token, text: meaning ?? token.text, end: tokens[next - 1]?.end ?? token.end });
  }
  return joined;
}

function splitAfter(tokens: Token[], ends: (text: string) => boolean): Token[][] {
  const groups: Token[][] = [[]];
  for (const token of tokens) {
    groups.at(-1)?.push(token);
    if (token.type === 'mark' && ends(token.text)) groups.push([]);
  }
  return groups;
}

function linesOf(tokens: Token[]): Token[][] {
  return splitAfter(tokens, (mark) => mark === '\n').map((line) => line.filter(({ text }) => text !== '\n'));
}

function sentencesOf(line: Token[]): Token[][] {
  return splitAfter(line, (mark) => '.!?'.includes(mark));
}

function fragmentsOf(sentence: Token[]): Fragment[] {
  const fragments: Fragment[] = [];
  let current: Fragment = { joints: [], tokens: [] };
  for (const [at, token] of sentence.entries()) {
    const isWord = token.type === 'word';
    const isJoint = token.type === 'mark' || (isWord && CONJUNCTIONS.has(token.text));
    const opens = isWord && (OPENERS.has(token.text) || OPENING_PAIRS.has(`${token.text} ${sentence[at + 1]?.text}`));
    const said = current.tokens.map(({ text }) => text);
    const midPhrase =
      ['i', 'you', 'we', 'why'].includes(said.at(-1) ?? '') || skipLeadIns(said, 'user').at === said.length;
    if (said.length > 0 && (isJoint || (opens && !midPhrase))) {
      fragments.push(current);
      current = { joints: [], tokens: [] };
    }
    if (isJoint) current.joints.push(token.text);
    else current.tokens.push(token);
  }
  return current.tokens.length > 0 ? [...fragments, current] : fragments;
}

interface Opening {
  at: number;
  stance?: Stance;
  /** It is put as a request even if a question mark follows. */
  polite: boolean;
}

function skipLeadIns(words: string[], voice: 'user' | 'offer'): Opening {
  const tables: [string[][], Partial<Opening>][] = [
    [POLITE_QUESTIONS, { polite: true }],
    [NEGATIONS, { stance: 'forbids' }],
    voice === 'offer' ? [OFFERS, { polite: true }] : [RESERVATIONS, { stance: 'defers' }],
    [LEAD_INS, {}],
  ];
  let opening: Opening = { at: 0, polite: false };
  for (;;) {
    const lengths = tables.map(([phrases]) => phraseAt(words, phrases, opening.at));
    const longest = Math.max(...lengths);
    // "Stop pushing" forbids, and "stop the server" asks.
    const stopsThing = words[opening.at] === 'stop' && !words[opening.at + 1]?.endsWith('ing');
    if (longest === 0 || stopsThing) return opening;
    opening = { ...opening, ...tables[lengths.indexOf(longest)]?.[1], at: opening.at + longest };
  }
}

function readSentence(
  sentence: Token[],
  clauses: Clause[],
  { voice, imposed }: { voice: 'user' | 'offer'; imposed?: Stance },
): void {
  const fragments = fragmentsOf(sentence);
  const start = clauses.length;
  let questioning = sentence.at(-1)?.text === '?';
  let waiting = false;
  for (const [index, fragment] of fragments.entries()) {
    const said = fragment.tokens.map(({ text }) => text);
    const previous = clauses.length > start ? clauses.at(-1) : undefined;
    const opening = skipLeadIns(said, voice);
    const clause = parse(fragment, opening, previous, clauses.at(-1));
    if (opening.polite) questioning = false;
    if (previous && fragment.joints.includes(':')) imposed ??= imposedAfterColon(previous);
    if (fragment.joints.some((joint) => joint === ';' || joint === 'but') || opening.polite) imposed = undefined;

    const deferred = hasPhrase(said, DEFERRALS);
    if (isRetraction(said)) clause.stance = 'retracts';
    else if (opening.stance) clause.stance = opening.stance;
    else if (imposed) clause.stance = imposed;
    else if (previous && opening.at === 0 && sharesStance(previous, fragment, fragments.slice(index + 1)))
      clause.stance = previous.stance;
    else if (clause.stance === 'asks' && (deferred || waiting)) clause.stance = 'defers';
    else if (clause.stance === 'asks' && questioning && index === 0) clause.stance = 'mentions';

    if (deferred && CONDITIONS.has(said[opening.at] ?? '')) {
      waiting = true;
      if (previous?.stance === 'asks') previous.stance = 'defers';
    }
    const isQuestion = questioning && QUESTION_WORDS.has(said[opening.at] ?? '');
    if (isQuestion || hasPhrase(said.slice(opening.at), REPORTS)) imposed ??= 'mentions';
    clauses.push(clause);
  }
}

function isRetraction(said: string[]): boolean {
  const from = said.findIndex((word) => !['actually', 'oh', 'ok', 'please', 'wait'].includes(word));
  return from >= 0 && phraseAt(said, RETRACTIONS, from) === said.length - from;
}

/** The stance of what a colon introduces: "Do not:", "The issue says:". */
function imposedAfterColon({ stance, verb, words, tokens }: Clause): Stance | undefined {
  const said = tokens.map(({ text }) => text);
  if (
    stance === 'retracts' ||
    (stance === 'forbids' && (words.length === 0 || verb === 'run' || said.includes('following')))
  )
    return 'forbids';
  if (said.includes('scope') && said.includes('out')) return 'forbids';
  return hasPhrase(said, REPORTS) || said.some((word) => TEXT_NOUNS.has(word)) ? 'mentions' : undefined;
}

/** Whether "don't commit", "I'll commit" or "we usually commit" reaches on to "and push". */
function sharesStance(previous: Clause, { joints, tokens }: Fragment, later: Fragment[]): boolean {
  if (previous.stance === 'asks' || previous.stance === 'retracts') return false;
  if (joints.at(-1) === 'or') return true;
  const said = previous.tokens.map(({ text }) => text);
  const isStep = previous.stance === 'mentions' ? said.slice(1).slice(-2).some(isWorkStep) : isWorkStep(previous.verb);
  if (joints.join() === 'and' || joints.join() === 'and,then') return isStep;
  if (joints.join() === ',,and') return isStep && previous.words.length === 0;
  const listGoesOn = later.some((next) => next.joints.includes('or') || (isStep && next.joints.includes('and')));
  return joints.join() === ',' && tokens.length <= 3 && listGoesOn;
}

function parse({ joints, tokens }: Fragment, opening: Opening, previous?: Clause, before?: Clause): Clause {
  let words = tokens.slice(opening.at).map(({ text }) => text);
  if (CONDITIONS.has(words[0] ?? '')) {
    // "If the tests pass push it" lacks its comma.
    const resumes = words.findIndex(
      (word, at) => at > 1 && /^(pass|passes|green|done|ready|works)$/.test(words[at - 1] ?? '') && verbOf(word, false),
    );
    if (resumes > 0) words = words.slice(resumes);
  }
  // "Do the push" is "push", and so is "skip the push".
  const light = words[0] === 'do' ? 1 : 0;
  const isNamedStep = DETERMINERS.has(words[light] ?? '') && isWorkStep(words[light + 1] ?? '');
  const skipped = light + Number(isNamedStep && (light > 0 || opening.stance !== undefined));
  const isQuotation = tokens[opening.at]?.type !== 'word' && words.length === tokens.length - opening.at;
  const named = isQuotation
    ? undefined
    : verbOf(words[skipped] ?? '', opening.at > 0 || previous?.stance === 'forbids');
  const pointsAt = before
    ? [...(pointsBack(before) ? before.context : []), ...before.tokens.map(({ text }) => text)]
    : [];
  const clause = (stance: Stance, verb: string, rest: string[]): Clause => {
    const object = objectOf(rest);
    const fronted = previous?.verb === '' && OBJECT_ENDS.has(previous.words[0] ?? '');
    const points = pointsBack({ object, words: rest }) || fronted;
    return { stance, verb, object, words: rest, context: points ? pointsAt.slice(-40) : [], tokens };
  };

  const rest = words.slice(skipped + 1);
  if (named && !objectOf(rest).some((word) => FINITE_VERBS.has(word))) return clause('asks', named, rest);
  const isNounPhrase =
    !words.some((word) => FINITE_VERBS.has(word)) &&
    (words.length === 1 ||
      DETERMINERS.has(words[0] ?? '') ||
      isValue(words[0] ?? '') ||
      isQuotation ||
      words[0] === 'pr' ||
      opening.stance === 'forbids');
  const continues = joints.every((joint) => [',', 'and', 'or', '&', '+', 'but', ':'].includes(joint));
  if (previous?.verb && isNounPhrase && continues && words.length > 0)
    return clause(previous.stance, previous.verb, words);
  return clause('mentions', '', words);
}

function pointsBack({ object, words }: Pick<Clause, 'object' | 'words'>): boolean {
  return object.every((word) => PRONOUNS.has(word)) || words.includes('there') || words.at(-1) === 'it';
}

function objectOf(words: string[]): string[] {
  const from = ['up', 'out', 'me'].includes(words[0] ?? '') ? 1 : 0;
  const end = words.findIndex((word, at) => at >= from && OBJECT_ENDS.has(word) && !(at === from && word === 'that'));
  return words.slice(from, end < 0 ? undefined : end).filter((word) => !DETERMINERS.has(word));
}
