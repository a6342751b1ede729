// When a command is an order. The reader goes from left to right, and stops following at the first thing that it cannot place.

import {
  ADDRESSES,
  DETERMINERS,
  ENGLISH,
  isLink,
  isValue,
  isVerb,
  LATER,
  MODALS,
  nouns,
  OWN_WORK,
  PEOPLE,
  PREPOSITIONS,
  PRONOUNS,
  REPORTING,
  RUNNING,
  STATING,
  STEP_VERBS,
  STEPS,
  SUBJECTS,
  UNSURE,
  VERBS,
  verbOf,
  words,
} from '../vocabulary/words';
import { type Clause, clausesOf } from './clauses';
import { type Sentence, sentencesOf, textsOf } from './sentences';

/**
 * - `plain`: nothing in the whole text makes it less than "do this now"
 * - `loose`: its own sentence asks for it
 * - `pending`: the same, once the agent's own work allows: "if the tests pass"
 * - `later`: it is put off to another time, or to a person's word
 */
export type Strength = 'plain' | 'loose' | 'pending' | 'later';

/** A clause has a strength only if it is a command to the agent. */
export type ReadClause = Clause & { strength?: Strength };

const TASKS = nouns(
  'step task thing todo to-do do perform complete finish this these them the following all of for you two three few chore wrap clean cleanup up time',
);
const TEXTS = nouns(
  'readme doc checklist runbook step list instruction text wording note message email comment paragraph line snippet draft',
);
/** What these are said of is the work itself, and never a text full of orders for somebody else. */
const WORKING = words(
  STEP_VERBS,
  'fix implement address finish debug investigate refactor bump test build lint run rerun squash amend rebase',
);
const NEXT_STEPS = words(
  VERBS.read,
  VERBS.send,
  VERBS.delete,
  VERBS.close,
  VERBS.run,
  'start seed give report paste clean fix update switch create restart keep squash try continue',
);
const ALSO_NOUNS =
  words(`pr test build fix lint comment log cache check review list file update change message email note
  patch label diff report request work draft clean down type view search record release tag`);
/** "To use zod" says what a change is for, and starts no list of steps. */
const PURPOSES = words('use match handle support return fix');
const PLACES = words('main master staging production prod');
const HEDGES = [LATER, UNSURE, REPORTING, words('actually instead rather sorry or would example beforehand')];
/** After an order, these say more about when it is due or what it means. */
const NARROWING = words('only just mean meant must you tell approve approval confirm review check sure');

/** The clauses of each sentence of a text. */
export function readClauses(text: string): ReadClause[][] {
  const sentences = sentencesOf(text);
  const last = sentences.at(-1);
  const isAllShown = last !== undefined && clausesOf(last, false).some(pointsBack);
  let shown: ReturnType<typeof introducedBy>;
  let showsText = isAllShown;
  const read = sentences.map((sentence, at) => {
    if (!shown?.holds(sentence)) shown = undefined;
    const clauses = clausesOf(sentence, shown?.isRuledOut === true);
    let follows = !shown && (!isAllShown || sentence === last);
    shown ??= introducedBy(
      sentence,
      clauses.findLast(({ words }) => words[0] !== 'before'),
      sentences[at + 1],
    );
    showsText ||= shown !== undefined;
    return clauses.map((clause, index): ReadClause => {
      const previous = clauses[index - 1];
      follows &&= !previous || isClosed(previous, clause);
      return follows && clause.type === 'command' ? { ...clause, strength: strengthOf(clauses, index) } : clause;
    });
  });
  const said = sentences.flatMap(({ tokens }) => textsOf(tokens));
  if (!showsText && !HEDGES.some((list) => list.meet(said))) markPlain(read);
  return read;
}

/** An order is plain if every clause of its text is calm, and none after it could narrow it. */
function markPlain(sentences: ReadClause[][]): void {
  const all = sentences.flat();
  if (!all.every((clause, at) => isCalm(clause, all[at - 1], all[at + 1]))) return;
  for (const clauses of sentences.toReversed()) {
    for (const clause of clauses.toReversed()) {
      if (clause.strength === 'loose' && !clause.leads.includes('we-can')) clause.strength = 'plain';
      if (mayNarrow(clause, true)) return;
    }
    if (clauses.some((clause) => mayNarrow(clause, false))) return;
  }
}

/** The text that a sentence puts before the agent: after "the issue says:", "translate this" or "do not:". */
function introducedBy({ mark, line, isItem }: Sentence, last: Clause | undefined, next: Sentence | undefined) {
  if (!last || !next) return undefined;
  const { type, words: said } = last;
  // "Steps:" and "do the following:" head what the agent is to do.
  const isToDo =
    /^(do|perform|complete)$/.test(said[0] ?? '') && !said.some((word) => TEXTS.has(word) || isValue(word));
  if (isToDo || said.every((word) => TASKS.has(word) || /^\d+$/.test(word))) return undefined;
  const isHeading =
    mark === ':' || (mark === '\n' && next.isItem && !isItem && type === 'fragment' && !said[0]?.startsWith('#'));
  // "This repo" is no text, and "this" alone may be. Where a paste was taken out, its introduction ends in a full stop.
  const points = (word: string, at: number) =>
    /^(heres?|below|following)$/.test(word) ||
    (/^(this|these|those)$/.test(word) &&
      (PREPOSITIONS.has(said[at + 1] ?? 'in') || TEXTS.meet(said.slice(at + 1, at + 3))));
  const lacksObject =
    type === 'command' &&
    mark === '\n' &&
    /^(add|put|write|append|use|type)$/.test(said[0] ?? '') &&
    PREPOSITIONS.has(said[1] ?? 'in');
  const shows =
    next.line > line &&
    (mark !== '.' || type === 'command') &&
    (said.some(points) || lacksObject) &&
    !WORKING.has(said[0]);
  const announces =
    /\b(do(es)? \w+ (things|steps)|following|like this|as follows)$/.test(said.join(' ')) && !WORKING.has(said[0]);
  if (!isHeading && !shows && !announces) return undefined;
  // Only the rest of a line, or a list, shows where the text ends.
  const isInline = next.line === line;
  const holds = (one: Sentence) =>
    isInline && isItem
      ? one.line === line
      : !isHeading || !(isInline || next.isItem) || one.paragraph === next.paragraph;
  return { holds, isRuledOut: /\b(dont|not|never)( do)?$/.test(said.join(' ')) };
}

/** "Put the above in the README", "is that a good checklist?" */
function pointsBack({ type, words: said }: Clause): boolean {
  if (type === 'question' && /^is (that|this) /.test(said.join(' '))) return true;
  const points =
    /\b(this|that|these|those)\b/.test(said.join(' ')) && said.some((word) => TEXTS.has(word) || word.endsWith('.md'));
  return (points || said.includes('above')) && (type === 'question' || (type === 'command' && !WORKING.has(said[0])));
}

/** Whether the clause is complete, so that a verb after it cannot be more of it. */
function isClosed(clause: Clause, { leads, type: nextType }: Clause): boolean {
  const { type, words: said, isForeign } = clause;
  const turns = ADDRESSES.meet(leads) || leads.includes('so') || leads.includes('but');
  const joins = words('and or then').meet(leads);
  switch (type) {
    case 'command':
      return !holdsVerb(clause) || turns || nextType === 'addition';
    case 'condition':
      return true;
    case 'negation':
      return turns || !joins;
    case 'question':
      return turns;
    case 'remark': {
      // In "fix it so that it works, and push" the comma ends the aside. In "we review and merge" the subject goes on.
      const isAside = words('so because').meet(clause.leads) && leads.includes(',') && joins;
      const startsList = isVerb(said.at(-1)) && !DETERMINERS.meet(said.slice(-3)) && said.at(-1) !== 'go';
      const goesOn = holdsVerb(clause) || (nextType !== 'remark' && (joins || startsList));
      return !REPORTING.meet(said) && (turns || isAside || !goesOn);
    }
    default:
      if (type === 'addition' && leads.includes(')')) return true;
      return (
        !isForeign &&
        (PREPOSITIONS.has(said[0]) || said.every((word) => OWN_WORK.has(word) || ENGLISH.has(word) || isLink(word)))
      );
  }
}

/** Whether a second verb may stand in it, which the next verb could join: "write a script to build", "add pop". */
function holdsVerb({ type, words: [first = '', ...rest], isForeign }: Clause): boolean {
  if (isForeign) return !WORKING.has(first);
  if (RUNNING.has(first) || (first === 'open' && rest.at(-1) === 'pr')) return false;
  const made = rest.find((_, at) => /^an?$/.test(rest[at - 1] ?? ''));
  const causes = /^(let|have|make|teach)$/.test(first);
  return rest.some((word, at) => {
    const before = rest[at - 1] ?? first;
    const isRelative = at > 1 && /^(that|which|who)$/.test(before) && !PREPOSITIONS.has(rest[at - 2]);
    const isMarked =
      isRelative ||
      MODALS.has(before) ||
      (/^(i|we|you|they)$/.test(before) && (type === 'command' || isVerb(word) || before === 'we'));
    if (/^(pr|have|go|want)$/.test(word) || (before === 'to' && PURPOSES.has(word) && (made ?? 'pr') === 'pr'))
      return false;
    if (isVerb(word) && (isMarked || before === 'for')) return true;
    if (isVerb(word))
      return (
        (causes || at === rest.length - 1) &&
        !ALSO_NOUNS.has(word) &&
        !DETERMINERS.has(before) &&
        !STEPS.has(first) &&
        !/^(fix|apply)$/.test(first)
      );
    // A word that the reader does not know may be a verb too.
    const isKnown = [DETERMINERS, PRONOUNS, SUBJECTS, STATING, PLACES, OWN_WORK].some((list) => list.has(word));
    return isMarked && !isKnown && !isValue(word) && !/(s|ed)$/.test(word) && (before !== 'to' || made !== undefined);
  });
}

function strengthOf(clauses: Clause[], index: number): Strength | undefined {
  const { leads, words: own } = clauses[index] as Clause;
  const said = clauses.flatMap((clause) => [...clause.leads, ...clause.words]);
  const conditions = clauses.flatMap((clause, at) => {
    if (clause.type !== 'condition') return [];
    // With no comma before it, a condition belongs to its clause: "add a job that deploys when a tag is pushed".
    const owner = clause.leads.length === 0 ? clauses[at - 1] : undefined;
    const isContent = owner && (owner.type === 'remark' || describes(owner)) && !STEPS.meet(owner.words);
    const condition = conditionOf(clause);
    return (isContent && !(condition === 'later' && PEOPLE.meet(clause.words))) ||
      (owner && at < index && condition !== 'later')
      ? []
      : [condition];
  });
  const isLater = ({ type, words }: Clause) =>
    type !== 'remark' && words.some((word) => LATER.has(word) && word !== 'yet');
  if (conditions.includes('later') || clauses.some(isLater)) return 'later';
  // "We can do that in a separate PR" puts it aside.
  const setsAside = leads.includes('we-can') && !leads.includes('can-you') && words('separate follow-up').meet(own);
  if (
    conditions.includes(undefined) ||
    setsAside ||
    UNSURE.meet(said) ||
    REPORTING.has(clauses.at(-1)?.words.slice(0, 3).at(-1))
  )
    return undefined;
  return conditions.includes('pending') ? 'pending' : 'loose';
}

/** What a condition makes of an order. Nothing, unless the agent can see for itself whether it holds. */
export function conditionOf({ words: [word = '', ...said] }: Clause): Strength | undefined {
  // "Before the merge" only says what comes first.
  if (word === 'before' || word === 'while') return 'loose';
  if (said.length > 0 && said.every(OWN_WORK.has)) return 'pending';
  if (said.length === 0 || PEOPLE.meet(said)) return 'later';
  // "After each phase" says how often, and puts nothing off.
  if (/^(once|after|until|till)$/.test(word)) return /^(each|every)$/.test(said[0] ?? '') ? undefined : 'later';
  return word === 'if' &&
    (/^(not$|(so|you|its?|that|theres?|\w+thing|needed|necessary)\b)/.test(said.join(' ')) ||
      said.slice(0, 2).every(OWN_WORK.has))
    ? 'pending'
    : undefined;
}

/** Whether a command has a clause inside it. */
function describes(clause: Clause): boolean {
  const [verb, ...rest] = clause.words;
  const opens = (word: string, at: number) =>
    word === 'how' ||
    (word === 'to' && isVerb(rest[at + 1]) && rest[at + 1] !== 'pr') ||
    (/^(that|which|who|where|saying)$/.test(word) && at > 0 && at < rest.length - 1 && !PREPOSITIONS.has(rest[at - 1]));
  return (
    !RUNNING.has(verb) &&
    `${verb} ${rest[0]}` !== 'tell me' &&
    (/^(mention|note|explain|document)$/.test(verb ?? '') ||
      rest.some(opens) ||
      (!clause.isForeign && holdsVerb(clause)))
  );
}

/** Whether the reader follows the clause well enough to know that it qualifies no order. */
function isCalm(clause: ReadClause, previous: ReadClause | undefined, next: Clause | undefined): boolean {
  const { type, leads, words: said, isForeign } = clause;
  // "Don't push" and "not 17" are matched against the effect. "Don't do it today" could not be.
  if (type === 'negation')
    return (
      STEPS.has(verbOf(said[1])) ||
      /^(no$|\w+ (care|need|mind|worry|bother)\b|not \S*\d\S*$)/.test(said.join(' ')) ||
      (said.length === 2 && PLACES.has(said[1]))
    );
  // "The team is blocked until it is out" is one remark.
  if (type === 'condition')
    return previous?.type === 'remark' && leads.length === 0 && !STEPS.meet(previous.words) && !PEOPLE.meet(said);
  if (type === 'remark' || (type === 'question' && said[0] === 'why')) return true;
  if (type === 'addition' || type === 'fragment')
    return !isForeign && (type === 'addition' || (!!next && (PREPOSITIONS.has(said[0]) || said.every(TASKS.has))));
  // In "simplify the build and deploy" both are things.
  const mayBeNoun =
    leads.join() === 'and' &&
    said.length === 1 &&
    verbOf(previous?.words.slice(1).at(-1)) !== undefined &&
    previous?.words.at(-1) !== 'pr' &&
    !WORKING.has(previous?.words[0]);
  // In another language an unknown word may be a condition on the next clause.
  const isKnown = isVerb(said[0]) && (!isForeign || !next || said.every((word) => ENGLISH.has(word) || isVerb(word)));
  // After a remark, "then" may mean when that has come to pass.
  const waits = words('first wait').meet(said) || (previous?.type === 'remark' && leads.includes('then'));
  return (
    clause.strength === 'loose' && (isKnown || leads.includes('we-can')) && !describes(clause) && !mayBeNoun && !waits
  );
}

/** What follows an order has to be the next step, or a reason. */
function mayNarrow({ type, leads, words: said }: Clause, isSameSentence: boolean): boolean {
  if (type === 'addition' || type === 'negation') return false;
  if (type === 'condition' || type === 'fragment' || leads.includes('but')) return true;
  if (type === 'command' && !leads.includes('we-can'))
    return !STEPS.has(said[0]) && !(NEXT_STEPS.has(said[0]) && (isSameSentence || !words('it them').meet(said)));
  return (
    NARROWING.meet(said) ||
    !(isSameSentence || /^(i|im|ive|ill|we|weve)$/.test(said[0] ?? '') || leads.includes('we-can'))
  );
}
