import { ENGLISH, type Sentence, type Token, textsOf } from './sentences';
import {
  ADDRESSES,
  CONDITIONS,
  DETERMINERS,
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
} from './words';

/**
 * - `command` starts with a verb, and `negation` with a word such as "don't"
 * - `condition` starts with a word such as "if" or "after"
 * - `remark` states something, and `question` asks it
 * - `fragment` has no verb that the reader knows
 */
type ClauseType = 'command' | 'negation' | 'condition' | 'remark' | 'question' | 'fragment';

export interface Clause {
  type: ClauseType;
  /** The words that join it to the clause before, and those that lead up to its verb: "and", "please". */
  leads: string[];
  /** Its own words, a command's verb first. */
  words: string[];
  tokens: Token[];
  isForeign: boolean;
}

/** A "not" after these is part of a statement: "it is not pushed", "the tests don't run". */
const STATES_NEGATION = words(
  'is are was were am does did has have had its thats theres im theyre why could can will should must',
);
const INSISTING = words('said say repeat remember reminder please seriously really definitely absolutely time');
const RUN_ON = words('theyre its thats');
const LIGHT_VERBS = words('do get want');

/** Cuts a sentence where a new thought may start, and says what sort each part is. */
export function clausesOf({ tokens, mark, isForeign }: Sentence): Clause[] {
  const clauses: Clause[] = [];
  let leads: string[] = [];
  let own: Token[] = [];
  const end = () => {
    if (own.length === 0) return;
    clauses.push({
      ...(isForeign ? readForeign(textsOf(own)) : readEnglish(own, leads)),
      leads,
      tokens: own,
      isForeign,
    });
    [leads, own] = [[], []];
  };
  for (const [at, token] of tokens.entries()) {
    const word = token.type === 'word' || token.type === 'mark' ? token.text : '';
    if (JOINERS.has(word) && !(word === 'so' && own.at(-1)?.text === 'if')) {
      end();
      leads.push(word);
      continue;
    }
    if (own.length > 0 && !isForeign && startsClause(word, own, tokens[at + 1]?.text)) end();
    if (own.length === 0 && (LEADS.has(word) || WEAK_LEADS.has(word))) leads.push(word);
    else own.push(token);
  }
  end();
  const isPolite = tokens.some(({ text }) => text === 'can-you');
  // "So that we can push" gives a reason.
  const isReason = ({ leads }: Clause) => /\b(so|because) (you|we)-can/.test(leads.join(' '));
  const isQuestion = (clause: Clause) => mark === '?' && !isPolite && clause.type !== 'negation';
  return clauses.map((clause) => ({
    ...clause,
    type: isQuestion(clause) ? 'question' : isReason(clause) ? 'remark' : clause.type,
  }));
}

/** People leave out commas: "if the tests pass push it", "in ci.yml bump Node". */
function startsClause(word: string, before: Token[], next: string | undefined): boolean {
  const [first, last = ''] = [before[0]?.text, before.at(-1)?.text];
  if (NEGATIONS.has(word)) {
    // "If no tests fail" and "if not" are one condition.
    if (CONDITIONS.has(last) && (word === 'no' || word === 'not')) return false;
    const hasSubject = !isVerb(first) && word === 'dont' && !SUBJECTS.has(last) && !INSISTING.has(last);
    return !STATES_NEGATION.has(last) && !hasSubject && (!NEGATIONS.has(first) || word === 'except');
  }
  if (CONDITIONS.has(word)) return !DETERMINERS.has(last);
  if (RUN_ON.has(word)) return isVerb(first) && !PREPOSITIONS.has(last) && before.length > 1 && next !== undefined;
  if (!isVerb(word) && !ADDRESSES.has(word)) return false;
  if (CONDITIONS.has(first))
    return /^(pass|passes|green|done|finished|so|ready)$/.test(last) && textsOf(before).slice(1).every(OWN_WORK.has);
  return before.length === 1 ? isLink(first) : first === 'in' && before.length === 2 && isValue(last);
}

function readEnglish(tokens: Token[], leads: string[]): Pick<Clause, 'type' | 'words'> {
  const said = textsOf(tokens);
  const type = tokens[0]?.type === 'word' ? typeOf(said) : states(said) ? 'remark' : 'fragment';
  // "Go ahead and terraform apply" says to run that.
  const isCommandLine = type === 'fragment' && said.length > 1 && !ENGLISH.meet(said.slice(0, -1));
  if (isCommandLine && (leads.includes('please') || said.at(-1) === 'please'))
    return { type: 'command', words: ['run', ...said] };
  return { type, words: type === 'command' ? withMainVerb(said) : said };
}

function typeOf(said: string[]): ClauseType {
  const [first = '', second] = said;
  if (NEGATIONS.has(first)) return 'negation';
  if (CONDITIONS.has(first)) return 'condition';
  if (QUESTION_WORDS.has(first) || (first === 'do' && SUBJECTS.has(second))) return 'question';
  if (isVerb(first) && !STATING.has(second) && !(first === 'pr' && /\d/.test(second ?? ''))) return 'command';
  if (states(said)) return 'remark';
  // A verb that the reader does not know: "dedupe the helpers".
  const takesObject = (DETERMINERS.has(second) || PRONOUNS.has(second)) && /^[a-z]+$/.test(first);
  return takesObject && !PREPOSITIONS.has(first) && !ENGLISH.has(first) ? 'command' : 'fragment';
}

function states(said: string[]): boolean {
  const isPast = (word: string, at: number) =>
    /[a-z]{2}[^e]ed$/.test(word) &&
    (at > 0 ? !DETERMINERS.has(said[at - 1]) : [PRONOUNS, DETERMINERS, PREPOSITIONS].some((list) => list.has(said[1])));
  return said.some((word, at) => STATING.has(word) || SUBJECTS.has(word) || isPast(word, at));
}

/** "Do the push" is "push", and "get it merged" is "merge it". */
function withMainVerb(said: string[]): string[] {
  const [verb = '', ...rest] = said;
  if (verb === 'enable' && rest[0] === 'automerge') return rest;
  if (!LIGHT_VERBS.has(verb)) return said;
  const at = rest.findIndex((word, at) =>
    verb === 'do'
      ? STEPS.has(word) && word !== 'pr' && rest.slice(0, at).every(DETERMINERS.has)
      : word.endsWith('ed') && STEPS.has(verbOf(word)) && /^(it|this|that|pr|#?\d+)$/.test(rest[at - 1] ?? ''),
  );
  return at < 0 ? said : [verbOf(rest[at]) ?? '', ...(verb === 'do' ? rest.slice(at + 1) : rest.toSpliced(at, 1))];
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
