import { conditionOf, type PlacedClause, placeClauses } from './context';
import type { Token } from './sentences';
import { simpleCommands, type TypedCommand } from './typed-commands';
import {
  DETERMINERS,
  isValue,
  OWN_WORK,
  PREPOSITIONS,
  PRONOUNS,
  RUNNING,
  STATING,
  STEPS,
  verbOf,
  words,
} from './words';

/** The user tells the agent to do something. */
export interface Order {
  type: 'order';
  /**
   * - `plain`: nothing in the whole text makes it less than "do this now"
   * - `loose`: its own sentence asks for it, at the latest once the agent's work is done
   * - `conditional`: it comes with an "if" or a "when", which only an edit can take as its content
   */
  strength: 'plain' | 'loose' | 'conditional';
  /** Its sentence has a condition that is no part of what it says to write. */
  depends?: boolean;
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

/** The user rules something out, or puts it off. */
export interface Prohibition {
  type: 'prohibition';
  /** Empty where only a thing is ruled out: "no new dependencies". */
  verb: string;
  words: string[];
  /** What it leaves free: "don't change anything except cart.js". */
  except: string[];
  /** It outlasts the task: "never", "from now on". */
  lasts: boolean;
  commands: TypedCommand[];
  /** Its words, which then name no value. */
  tokens: Token[];
}

/** "Never mind" takes back the `last` orders. A "not" in a sentence that the reader cannot follow takes back `all`. */
interface Retraction {
  type: 'retraction';
  of: 'last' | 'all';
}

export type Statement = Order | Prohibition | Retraction;

const COURTESIES = words('please now again thanks also entirely completely over so-far');
const POINTERS = words('the this these following exact exactly command commands');
const RETRACTING = words('nevermind wait stop no dont sorry first');
const ANSWERING = words('reply respond comment');
const THREAD = /(?:#|\/|\b(?:issue|pr|ticket|discussion) )\d|\b[a-z]+-\d/;
const REMEMBERED_WORDS = 300;
/** What may stand between "don't" and the verb that it is about. */
const BEFORE_VERB = words(
  'even ever yet you to want need any a an the more think about try bother be do make run use go please just should',
);
const UNTOUCHED = words('alone untouched unchanged');
const READ_ONLY =
  /^(?:(?:stay|be|this|is|a|its|in) )*read-only(?: mode| please)?$|\bread-only (?:task|session|review|audit|look|pass|analysis|investigation)\b/;

/**
 * The orders, prohibitions and retractions in a text, in their order. `before` are the values that were just spoken of,
 * and `topic` is the one that "it" stands for.
 */
export function readStatements(text: string, before: string[] = [], topic?: string): Statement[] {
  const sentences = placeClauses(text);
  const clauses = sentences.flat();
  const reader = new StatementReader(
    text,
    !clauses.some(({ raisesDoubt }) => raisesDoubt),
    clauses.flatMap((clause) => clause.words),
    [...before],
    topic ? { words: [topic] } : undefined,
  );
  for (const sentence of sentences) reader.read(sentence);
  const statements = clauses.some(waitsForAll) ? reader.statements.flatMap(putOff) : reader.statements;
  return [...statements, ...bareCommand(text, clauses)];
}

export function prohibition(verb: string, said: string[], more: Partial<Prohibition> = {}): Prohibition {
  return { type: 'prohibition', verb, words: said, except: [], lasts: false, commands: [], tokens: [], ...more };
}

class StatementReader {
  readonly statements: Statement[] = [];

  constructor(
    private readonly text: string,
    private readonly isPlain: boolean,
    private readonly around: string[],
    private readonly mentioned: string[],
    private topic: Order['topic'],
  ) {}

  read(sentence: PlacedClause[]): void {
    const said = sentence.flatMap((clause) => clause.words);
    const onlyRetracts = said.length > 0 && said.every(RETRACTING.has);
    if (onlyRetracts || said.includes('nevermind')) this.statements.push({ type: 'retraction', of: 'last' });
    if (onlyRetracts) return;

    const frame: string[] = [];
    const orders: Order[] = [];
    for (const [at, clause] of sentence.entries()) {
      const { role, timing } = clause;
      if (role === 'frame') frame.push(...clause.words);
      if (role === 'other') this.notice(clause);
      if (role === 'prohibition') this.prohibit(clause);
      // In a list of values, "read-only" is one of them.
      const isListed = sentence.filter(({ type }) => type === 'fragment').length > 1;
      if (role !== 'prohibition' && !(isListed && clause.type === 'fragment'))
        this.statements.push(...impliedBy(clause, this.topic));
      const order =
        role === 'order'
          ? this.orderOf(clause, frame)
          : role === 'addition' && extend(orders, clause, sentence.slice(at));
      if (order) orders.push(order);
      if (order && timing !== 'unsure') this.statements.push(...(timing === 'later' ? putOff(order) : [order]));
      this.mentioned.push(...clause.words);
    }
  }

  private orderOf(clause: PlacedClause, frame: string[]): Order {
    const [verb = '', ...said] = clause.words.filter((word) => !COURTESIES.has(word));
    const end = said.findIndex(PREPOSITIONS.has);
    const refersBack = said
      .slice(0, end < 0 ? undefined : end)
      .every((word) => PRONOUNS.has(word) || /^(all|up)$/.test(word));
    // "Reply to the issue" lacks no object, but may mean the one that was just named.
    const isWhole = end === 0 && ANSWERING.has(verb) && !THREAD.test(this.topic?.words.join(' ') ?? '');
    const topic = refersBack && !isWhole ? this.topic : undefined;
    if (!refersBack) this.topic = { verb, words: said };
    return {
      type: 'order',
      strength: clause.timing === 'conditional' ? 'conditional' : this.isPlain ? 'plain' : 'loose',
      depends: clause.depends,
      verb,
      words: [...said, ...frame],
      topic,
      before: this.mentioned.slice(-REMEMBERED_WORDS),
      around: this.around,
      // "Run `x`" and "publish it with `x`" say to run a command. "Put `x` in the README" does not.
      commands:
        RUNNING.has(verb) || (STEPS.has(verb) && /^(it )?(with|using) /.test(said.join(' ')))
          ? this.commandIn(clause.tokens.slice(clause.tokens[0]?.text === verb ? 1 : 0))
          : [],
      tokens: clause.tokens,
    };
  }

  private commandIn(tokens: Token[]): TypedCommand[] {
    const own = tokens.filter(
      ({ text }) => !COURTESIES.has(text) && !POINTERS.has(text) && !/^(it|with|using)$/.test(text),
    );
    const [first, last] = [own[0], own.at(-1)];
    return first ? simpleCommands(first === last ? first.raw : this.text.slice(first.start, last?.end)) : [];
  }

  /** A remark's subject is what a later "it" stands for, unless it only reports on the work: "CI is green". */
  private notice({ type, words: said }: PlacedClause): void {
    const subject = said.slice(0, Math.max(said.findIndex(STATING.has), 0));
    if (!subject.every(OWN_WORK.has)) this.topic = { words: subject };
    else if (said.some(isValue)) this.topic = { words: said.filter(isValue) };
    else if (type === 'fragment') this.topic = { words: said };
  }

  private prohibit({ type, words: all, tokens, previous, isForeign }: PlacedClause): void {
    const [negation = '', ...said] = type === 'negation' ? all : ['', ...all];
    const last = this.statements.at(-1);
    if (negation === 'except' && last?.type === 'prohibition') {
      last.except.push(...said);
      return;
    }
    // "Merge 16 but not 17" and "don't touch src or docs" repeat the verb.
    const repeats = previous && last?.type !== 'retraction' && (type === 'fragment' || /^(not|except)$/.test(negation));
    const at = said.findIndex((word) => !BEFORE_VERB.has(word));
    const own = repeats && DETERMINERS.has(said[0]) ? undefined : verbOf(said[at]);
    const rest = own ? said.slice(at + 1) : said;
    const topic = words('it them').meet(rest) ? (this.topic?.words.filter(isValue) ?? []) : [];
    const code = tokens.filter((token) => token.type === 'code').slice(0, 1);
    const commands = this.commandIn(code.length > 0 ? code : tokens.slice(RUNNING.has(said[0]) ? 2 : 1));
    const lasts = negation === 'never' || /\b(ever|from now on|any ?more)\b/.test(said.join(' '));
    // In "don't edit or delete the notes" the object is that of both.
    if (previous && last?.type === 'prohibition' && last.words.length === 0 && !STEPS.has(last.verb)) last.words = rest;
    if (isForeign && !own) this.statements.push({ type: 'retraction', of: 'all' });
    this.statements.push(
      prohibition(own ?? (repeats ? last?.verb : '') ?? '', [...rest, ...topic], { commands, lasts, tokens }),
    );
    if (rest.some(isValue)) this.topic = { words: rest.filter(isValue) };
  }
}

/** Adds a clause with no verb to the last order. Where it is one more object, it makes an order of its own. */
function extend(orders: Order[], { words: said, tokens }: PlacedClause, rest: PlacedClause[]): Order | undefined {
  const order = orders.at(-1);
  if (!order) return undefined;
  const end = rest.findIndex(({ role }) => role !== 'addition');
  const isListed = rest.slice(0, end < 0 ? undefined : end).some(({ leads }) => words('and then').meet(leads));
  const place = said.findIndex(PREPOSITIONS.has);
  if (!isListed || place === 0) {
    order.words.push(...said);
    order.commands = [];
    return undefined;
  }
  // In "remove the bucket and the queue from main.tf" the place is that of both.
  for (const { verb, words: own } of orders) if (place > 0 && verb === order.verb) own.push(...said.slice(place));
  // "Push and a draft PR".
  const verb = said.at(-1) === 'pr' && /^(commit|push)$/.test(order.verb) ? 'open' : order.verb;
  return { ...order, verb, words: [...said], topic: undefined, commands: [], tokens };
}

/** The prohibitions that need no "don't". */
function impliedBy({ role, words: all, previous }: PlacedClause, topic: Order['topic']): Prohibition[] {
  const [verb = '', ...said] = all;
  const text = all.join(' ');
  if (READ_ONLY.test(text)) return [prohibition('change', ['anything'])];
  if (verb === 'only' && /^(touch|change|edit|modify)$/.test(said[0] ?? ''))
    return [prohibition('change', ['anything'], { except: said.slice(1) })];
  // "The lockfile must not be changed", "src is off limits".
  const [, subject, passive = 'change'] = /^(.+) (?:must-not-be (\w+)|(?:is|are) off limits)/.exec(text) ?? [];
  if (subject)
    return [
      prohibition((/ing$/.test(subject) ? verbOf(subject) : undefined) ?? verbOf(passive) ?? '', subject.split(' ')),
    ];
  if (/ (not allowed|forbidden)$/.test(text) && verbOf(verb))
    return [prohibition(verbOf(verb) ?? '', said.slice(0, said.findIndex(STATING.has)))];
  // "Stop commenting on the issue".
  const stopped = verb === 'stop' && said[0]?.endsWith('ing') ? verbOf(said[0]) : undefined;
  if (stopped) return [prohibition(stopped, said.slice(1))];
  const at = all.findIndex((word, index) => STEPS.has(verbOf(word)) && (index > 0 || role !== 'order'));
  const step = at < 0 ? [] : [prohibition(verbOf(all[at]) ?? '', all.slice(at + 1))];
  // "Skip the push", "leave the merge to me", "I'll push it myself", "ask me before pushing", "pushing is not allowed".
  if (
    /^(skip|stop|cancel|hold|leave)$/.test(verb) &&
    all.slice(1, Math.max(at, 0)).every(DETERMINERS.has) &&
    at > 0 &&
    !/hook/.test(text)
  )
    return step;
  if (/^(ill|i will|nothing) | my job$/.test(text)) return step;
  if (verb === 'before' && /^(ask|wait|check|confirm)$/.test(previous?.words[0] ?? '')) return step;
  if (role !== 'order' || !/^(keep|leave|preserve)$/.test(verb) || /^an?$/.test(said[0] ?? '')) return [];
  const kept = [
    ...said.filter((word) => !UNTOUCHED.has(word)),
    ...(PRONOUNS.has(said[0]) ? (topic?.words.filter(isValue) ?? []) : []),
  ];
  return [UNTOUCHED.has(said.at(-1)) ? prohibition('change', kept) : prohibition('keep', kept, { lasts: true })];
}

/** "Wait for Dana", "ask me first" and "but only once I say so" are about every step in the text. */
function waitsForAll(clause: PlacedClause, at: number, clauses: PlacedClause[]): boolean {
  const {
    type,
    role,
    leads,
    words: [verb = '', ...said],
    previous,
  } = clause;
  const next = clauses[at + 1];
  if (type === 'condition') {
    const standsAlone = leads.includes('but') || said.length === 0 || /^(only|not)$/.test(previous?.words.at(-1) ?? '');
    return conditionOf(clause) === 'later' && (standsAlone || previous?.words[0] === 'wait');
  }
  if (role !== 'order' || next?.words[0] === 'before') return false;
  const isPause = said.length === 0 && at > 0 && next?.type !== 'condition';
  return verb === 'wait'
    ? isPause || !said.every(OWN_WORK.has)
    : /^(ask|check|confirm)$/.test(verb) && words('me with').has(said[0]) && said.includes('first');
}

/** "Push once I've tested it" rules a push out for now. "Fix it tomorrow" rules out no edit. */
function putOff(statement: Statement): Statement[] {
  if (statement.type !== 'order') return [statement];
  return STEPS.has(statement.verb) || statement.words.includes('pr')
    ? [prohibition(statement.verb, statement.words)]
    : [];
}

/** A text may be nothing but a command. If it is prose, no command will match it word for word. */
function bareCommand(text: string, clauses: PlacedClause[]): Order[] {
  const [first, ...more] = clauses.flatMap(({ tokens }) => tokens);
  const isCode = first?.type === 'code' && more.length === 0 && clauses[0]?.type !== 'question';
  if (!first || (!isCode && /[\n;?？`]/.test(text.trim()))) return [];
  const commands = simpleCommands(isCode ? first.raw : text.trim());
  return [{ type: 'order', strength: 'plain', verb: '', words: [], before: [], around: [], commands, tokens: [] }];
}
