import {
  ADDRESSES,
  CONDITIONS,
  DETERMINERS,
  ENGLISH,
  isLink,
  isValue,
  isVerb,
  JOINERS,
  LEADS,
  NEGATIONS,
  OWN_WORK,
  PREPOSITIONS,
  PRONOUNS,
  QUESTION_WORDS,
  STATING,
  STEPS,
  SUBJECTS,
  verbOf,
  WEAK_LEADS,
  words,
} from '../vocabulary/words';
import { type Sentence, type Token, textsOf } from './sentences';

/**
 * - `command` starts with a verb, and `negation` with a word such as "don't"
 * - `condition` starts with a word such as "if" or "after"
 * - `remark` states something, and `question` asks it
 * - `fragment` has no verb that the reader knows. After a command it is an `addition` to that command's words
 */
type ClauseType = 'command' | 'negation' | 'condition' | 'remark' | 'question' | 'fragment' | 'addition';

export interface Clause {
  type: ClauseType;
  /** The words that join it to the clause before, and those that lead up to its verb: "and", "please". */
  leads: string[];
  /** Its own words, a command's verb first. */
  words: string[];
  tokens: Token[];
  isForeign: boolean;
}

type Phrase = Pick<Clause, 'leads' | 'tokens'>;

/** A "not" after these is part of a statement: "it is not pushed", "the tests don't run". */
const STATES_NEGATION = words(
  'is are was were am does did has have had its thats theres im theyre why could can will should must',
);
/** A sentence with more clauses is no prose. Only its first prohibitions count. */
const MOST_CLAUSES = 100;
const INSISTING = words('said say repeat remember reminder please seriously really definitely absolutely time');

/** Cuts a sentence where a new thought may start, and says what sort each part is. */
export function clausesOf({ tokens, mark, isForeign, isItem }: Sentence, isRuledOut: boolean): Clause[] {
  const parts: Phrase[] = [{ leads: [], tokens: [] }];
  for (const [at, token] of tokens.entries()) {
    const word = token.type === 'word' || token.type === 'mark' ? token.text : '';
    const before = parts.at(-1)?.tokens ?? [];
    const joins = JOINERS.has(word) && !(word === 'so' && before.at(-1)?.text === 'if');
    if (before.length > 0 && (joins || (!isForeign && startsClause(word, before, tokens[at + 1]))))
      parts.push({ leads: [], tokens: [] });
    const part = parts.at(-1) as Phrase;
    if (joins || (part.tokens.length === 0 && (LEADS.has(word) || WEAK_LEADS.has(word)))) part.leads.push(word);
    else part.tokens.push(token);
  }
  // "Delete it afterwards" is "then delete it".
  if (parts.at(-1)?.tokens.length === 0 && parts.at(-1)?.leads.includes('then')) parts.at(-2)?.leads.push('then');
  const asks = parts.length > MOST_CLAUSES || (mark === '?' && !textsOf(tokens).includes('can-you'));
  const clauses = parts.slice(0, MOST_CLAUSES).flatMap((part, at): Clause[] => {
    const clause = {
      ...part,
      isForeign,
      ...(isForeign ? readForeign(textsOf(part.tokens)) : readEnglish(part, isItem, parts[at + 1])),
    };
    return part.tokens.length === 0
      ? []
      : [asks && clause.type !== 'negation' ? { ...clause, type: 'question' } : clause];
  });
  for (const at of clauses.keys()) carryOver(clauses, at, isRuledOut);
  return clauses;
}

/** People leave out commas: "if the tests pass push it", "in ci.yml bump Node". */
function startsClause(word: string, before: Token[], next: Token | undefined): boolean {
  const [first, last = ''] = [before[0]?.text, before.at(-1)?.text];
  if (NEGATIONS.has(word)) {
    // "If no tests fail" and "if not" are one condition.
    if (CONDITIONS.has(last) && (word === 'no' || word === 'not')) return false;
    const hasSubject = !isVerb(first) && word === 'dont' && !SUBJECTS.has(last) && !INSISTING.has(last);
    return !STATES_NEGATION.has(last) && !hasSubject && (!NEGATIONS.has(first) || word === 'except');
  }
  if (CONDITIONS.has(word)) return !DETERMINERS.has(last);
  if (/^(theyre|its|thats)$/.test(word) || (word === 'it' && STATING.has(next?.text)))
    return isVerb(first) && !PREPOSITIONS.has(last) && before.length > 1 && !!next;
  if (!isVerb(word) && !ADDRESSES.has(word)) return false;
  if (CONDITIONS.has(first))
    return /^(pass|passes|green|done|finished|so|ready)$/.test(last) && textsOf(before).slice(1).every(OWN_WORK.has);
  return before.length === 1 ? isLink(first) : first === 'in' && before.length === 2 && isValue(last);
}

function readEnglish(
  { tokens, leads }: Phrase,
  isItem: boolean,
  next: Phrase | undefined,
): Pick<Clause, 'type' | 'words'> {
  const said = textsOf(tokens);
  const [first = '', second] = tokens[0]?.type === 'word' ? said : [];
  const is = (type: ClauseType, words = said) => ({ type, words });
  if (NEGATIONS.has(first)) return is('negation');
  if (CONDITIONS.has(first)) return is('condition');
  // "So that we can push" gives a reason, and so does anything else after "so" that has no verb first.
  if (/\b(so|because) (you|we)-can/.test(leads.join(' '))) return is('remark');
  if (QUESTION_WORDS.has(first) || (first === 'do' && SUBJECTS.has(second))) return is('question');
  if (isVerb(first) && !STATING.has(second) && !(first === 'pr' && /\d/.test(second ?? '')))
    return is('command', withMainVerb(said));
  if (states(said) || words('lgtm so because').has(leads.at(-1)) || (said.length > 2 && next?.leads.includes('so')))
    return is('remark');
  // "Go ahead and terraform apply" says to run that, and so does "2. npm test".
  if (
    (leads.includes('please') || said.at(-1) === 'please' || (isItem && /^(npm|pnpm|yarn|bun|cargo)$/.test(first))) &&
    said[1] !== undefined &&
    said[1] !== 'please' &&
    !ENGLISH.meet(said.slice(0, -1))
  )
    return is('command', ['run', ...said]);
  // A verb that the reader does not know: "dedupe the helpers".
  const takesObject = (DETERMINERS.has(second) || PRONOUNS.has(second)) && /^[a-z]+$/.test(first);
  return is(takesObject && !PREPOSITIONS.has(first) && !ENGLISH.has(first) ? 'command' : 'fragment');
}

function states(said: string[]): boolean {
  const isPast = (word: string, at: number) =>
    /[a-z]{2}[^e]ed$/.test(word) &&
    (at > 0
      ? !DETERMINERS.has(said[at - 1])
      : [PRONOUNS, DETERMINERS, PREPOSITIONS].some((list) => list.has(said[1])) || isValue(said[1] ?? ''));
  // "Marketing sends the newsletter", "the URL points at it".
  const isPresent = (word: string, at: number) =>
    at > 0 &&
    /^[a-z]{2,}[^su]s$/.test(word) &&
    !DETERMINERS.has(said[at - 1]) &&
    /^(the|an?|my|our|it|at)$/.test(said[at + 1] ?? '');
  return said.some((word, at) => STATING.has(word) || SUBJECTS.has(word) || isPast(word, at) || isPresent(word, at));
}

/** "Do a production deploy" is "deploy production", and "get it merged" is "merge it". */
function withMainVerb(said: string[]): string[] {
  if (said[0] === 'try' && said[1]?.endsWith('ing') && verbOf(said[1]))
    return [verbOf(said[1]) ?? '', ...said.slice(2)];
  const [, done = ''] =
    /^(?:(?:do|try|retry) (?:an? |the )?(?!pr\b)|enable (?=automerge))(.+?)(?: again)?$/.exec(said.join(' ')) ?? [];
  const step = done.split(' ').find((word, at) => (STEPS.has(word) || word === 'hard-reset') && at < 2);
  if (step) return [step, ...done.split(' ').filter((word) => word !== step)];
  const [, object, past, rest] =
    /^(?:get|want) ((?:\S+ )*?(?:it|this|that|pr|#?\d+)) (\w+ed)\b(.*)/.exec(said.join(' ')) ?? [];
  return STEPS.has(verbOf(past)) ? `${verbOf(past)} ${object}${rest}`.split(' ') : said;
}

/** Other languages put the verb, the "not" and the "please" elsewhere, so their places count for nothing. */
function readForeign(all: string[]): Pick<Clause, 'type' | 'words'> {
  const said = all.filter((word) => !LEADS.has(word));
  const verb = said.find((word) => isVerb(word) && !/^(pr|file|do)$/.test(word)) ?? said.find((word) => word === 'do');
  const rest = said.filter((word, at) => at !== said.indexOf(verb ?? '') && word !== 'do' && !NEGATIONS.has(word));
  const command = withMainVerb(verb ? [verb, ...rest] : rest);
  if (NEGATIONS.meet(said)) return { type: 'negation', words: ['not', ...command] };
  if (CONDITIONS.meet(said)) return { type: 'condition', words: said };
  return { type: verb ? 'command' : 'fragment', words: command };
}

/** Gives a clause what it shares with the one before: the "don't" in "don't commit or push", the verb in "merge 16 and 17". */
function carryOver(clauses: Clause[], at: number, isRuledOut: boolean): void {
  const [clause, previous] = [clauses[at] as Clause, clauses[at - 1]];
  const { type, leads, words: said } = clause;
  const become = (type: ClauseType, word: string) => Object.assign(clause, { type, words: [word, ...said] });
  /** Whether the list that this fragment is part of has such a joiner. */
  const isListedWith = (joiner: RegExp) => {
    const end = clauses.findIndex((one, index) => index > at && one.type !== 'fragment');
    return clauses.slice(at, end < 0 ? undefined : end).some((one) => joiner.test(one.leads.join()));
  };
  if (type === 'negation' || type === 'condition') return;

  // "Don't wait for CI, push" ends the negation, and "do not, whatever happens, push" does not.
  const [negation, ...object] =
    previous?.type === 'negation' ? previous.words.filter((word) => !PRONOUNS.has(word)) : [];
  const isListed =
    /^(command|fragment)$/.test(type) &&
    ((negation !== 'no' && object.length < 2 && (negation !== 'not' || type === 'fragment' || clause.isForeign)) ||
      isListedWith(/\bn?or\b/));
  const isSplit = clauses.slice(0, at).some((one) => one.words.join() === 'dont');
  if (isRuledOut || (negation && (isListed || isSplit) && !ADDRESSES.meet(leads) && !leads.includes('but'))) {
    become('negation', type === 'fragment' ? 'not' : negation === 'never' ? negation : 'dont');
    return;
  }

  if (type !== 'fragment' || !/^(command|addition)$/.test(previous?.type ?? '')) return;
  const commands = clauses.slice(0, at).filter((one) => one.type === 'command');
  const [verb = ''] = commands.at(-1)?.words ?? [];
  const place = said.findIndex(PREPOSITIONS.has);
  // "Every branch but spike".
  if (place !== 0 && leads.includes('but')) {
    become('negation', 'not');
    return;
  }
  if (place === 0 || clause.isForeign || leads.includes('(') || !isListedWith(/and|then/)) {
    clause.type = 'addition';
    commands.at(-1)?.words.push(...said);
    return;
  }
  // In "remove the bucket and the queue from main.tf" the place is that of both.
  for (const { words: own } of commands) if (place > 0 && own[0] === verb) own.push(...said.slice(place));
  // "Push and a draft PR".
  become('command', said.at(-1) === 'pr' && /^(commit|push)$/.test(verb) ? 'open' : verb);
}
