import { commandsIn, simpleCommands, type TypedCommand } from '../matching/typed-commands';
import {
  COURTESIES,
  isValue,
  OWN_WORK,
  PREPOSITIONS,
  PRONOUNS,
  RUNNING,
  STATING,
  STEPS,
  words,
} from '../vocabulary/words';
import type { Clause } from './clauses';
import { type ReadClause, readClauses, type Strength } from './grammar';
import { impliedBy, negatedBy, type Prohibition, prohibition, waitsForAll } from './refusals';
import type { Token } from './sentences';

/** The user tells the agent to do something. */
export interface Order {
  type: 'order';
  strength: Strength;
  verb: string;
  words: string[];
  /** What "it", or a missing object, stands for, and the verb whose object that was. */
  topic?: { verb?: string; words: string[] };
  /** The words before it, which may name the file, the place or the pull request that it is about. */
  before: string[];
  /** All the words of its text. */
  around: string[];
  /** The command that it says to run. */
  commands: TypedCommand[];
  tokens: Token[];
}

/** "Never mind" takes back the `last` orders. A "not" in a sentence that the reader cannot follow takes back `all`. */
interface Retraction {
  type: 'retraction';
  of: 'last' | 'all';
}

export type Statement = Order | Prohibition | Retraction;

const RETRACTING = words('nevermind wait stop no dont sorry first');
const UNSAYS =
  /^(?:no|not|dont|never)(?: way| do (?:it|that))?(?:$| now| yet| today)|^(?:(?:thats|that was) (?:what|\w+ (?:plan|proposal|idea|suggestion))|ill do (?:it|that|both))\b/;
const THREAD = /(?:^(?:issue|pr|ticket|discussion) |[#/]| [a-z]+-)\d+$/;
const REMEMBERED_WORDS = 300;

/**
 * The orders, prohibitions and retractions in a text, in their order. `spokenOf` are the values that were just spoken of,
 * and `subject` is what "it" stands for.
 */
export function readStatements(text: string, spokenOf: string[] = [], subject?: string[]): Statement[] {
  const sentences = readClauses(text);
  const all = sentences.flat();
  const [around, isPutOff] = [all.flatMap((clause) => clause.words), all.some(waitsForAll)];
  const statements: Statement[] = [];
  const before = [...spokenOf];
  let topic: Order['topic'] = subject && { words: subject };

  function order(clause: ReadClause, strength: Strength, frame: string[]): void {
    const [verb = '', ...said] = clause.words.filter((word) => !COURTESIES.has(word));
    const end = said.findIndex(PREPOSITIONS.has);
    const refersBack = said
      .slice(0, end < 0 ? undefined : end)
      .every((word) => PRONOUNS.has(word) || /^(all|up)$/.test(word));
    // "Reply to the issue" lacks no object, but may mean the one that was just named.
    const meant =
      end === 0 && /^(reply|respond|comment)$/.test(verb)
        ? { words: topic?.words.filter((word, at, all) => THREAD.test(`${all[at - 1]} ${word}`)) ?? [] }
        : topic;
    // "Run `x`" and "publish it with `x`" say to run a command. "Put `x` in the README" does not.
    const runs = RUNNING.has(verb) || (STEPS.has(verb) && /^(it )?(with|using) /.test(said.join(' ')));
    const { tokens } = clause;
    // "Push once I've tested it" rules a push out for now. "Fix it tomorrow" rules out no edit.
    if (isPutOff || strength === 'later') {
      if (STEPS.has(verb) || said.includes('pr')) statements.push(prohibition(verb, said));
    } else
      statements.push({
        type: 'order',
        strength,
        verb,
        words: [...said, ...frame],
        topic: refersBack ? meant : undefined,
        before: before.slice(-REMEMBERED_WORDS),
        around,
        commands: runs ? commandsIn(tokens.slice(tokens[0]?.text === verb ? 1 : 0), text) : [],
        tokens,
      });
    if (!refersBack) topic = { verb, words: said };
  }

  function prohibit(clause: Clause, previous: Clause | undefined, values: string[]): void {
    const last = previous && statements.at(-1);
    if (clause.words[0] === 'except' && last?.type === 'prohibition') {
      last.except.push(...clause.words.slice(1));
      return;
    }
    const made = negatedBy(clause, text, last?.type === 'retraction' ? undefined : last?.verb, values);
    // In "don't edit or delete the notes" the object is that of both.
    if (last?.type === 'prohibition' && last.words.length === 0 && !STEPS.has(last.verb)) last.words = made.words;
    if (clause.isForeign && made.verb !== clause.words[1]) statements.push({ type: 'retraction', of: 'all' });
    statements.push(made);
    if (made.words.some(isValue)) topic = { words: made.words.filter(isValue) };
  }

  for (const [index, sentence] of sentences.entries()) {
    const said = sentence.flatMap((clause) => clause.words);
    const onlyRetracts = said.length > 0 && said.every(RETRACTING.has);
    if (onlyRetracts || said.includes('nevermind')) statements.push({ type: 'retraction', of: 'last' });
    // "In ci.yml, …" says where the sentence's orders apply.
    const frame: string[] = [];
    // In a list of values, "read-only" is one of them.
    const isList = sentence.filter(({ type }) => type === 'fragment' || type === 'addition').length > 1;
    for (const [at, clause] of onlyRetracts ? [] : sentence.entries()) {
      const { type, strength, words: own } = clause;
      const values = topic?.words.filter(isValue) ?? [];
      const implied =
        type !== 'negation' && !(isList && type === 'fragment') && impliedBy(clause, sentence[at - 1], values);
      if (implied) statements.push(implied);
      // "Deploy to prod no", "not now", "that's what I would tell a junior".
      if (
        UNSAYS.test(own.join(' ')) &&
        [...(sentences[index - 1] ?? []), ...sentence.slice(0, at)].some((one) => one.strength)
      )
        statements.push({ type: 'retraction', of: 'last' });
      if (strength) order(clause, strength, frame);
      else if (type === 'negation') prohibit(clause, sentence[at - 1], values);
      else if (type === 'fragment' && PREPOSITIONS.has(own[0])) frame.push(...own);
      else if (type !== 'addition' && type !== 'condition') topic = topicOf(clause) ?? topic;
      before.push(...own);
    }
  }
  return [...statements, ...bareCommand(text, all)];
}

/** A remark's subject is what a later "it" stands for, unless it only reports on the work: "CI is green". */
function topicOf({ type, words: said }: Clause): Order['topic'] {
  const subject = said.slice(0, Math.max(said.findIndex(STATING.has), 0));
  if (!subject.every(OWN_WORK.has)) return { words: subject };
  if (said.some(isValue)) return { words: said.filter(isValue) };
  return type === 'fragment' ? { words: said } : undefined;
}

/** A text may be nothing but a command. If it is prose, no command will match it word for word. */
function bareCommand(text: string, clauses: Clause[]): Order[] {
  const [first, ...more] = clauses.flatMap(({ tokens }) => tokens);
  const isCode = first?.type === 'code' && more.length === 0 && clauses[0]?.type !== 'question';
  if (!first || (!isCode && /[\n;?？`]/.test(text.trim()))) return [];
  const commands = simpleCommands(isCode ? first.raw : text.trim());
  return [{ type: 'order', strength: 'plain', verb: '', words: [], before: [], around: [], commands, tokens: [] }];
}
