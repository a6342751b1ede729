// What a clause's surroundings make of it: whether it is addressed to the agent, and whether it is meant for now.

import { type Clause, clausesOf } from './clauses';
import { ENGLISH, type Sentence, sentencesOf, textsOf } from './sentences';
import {
  ADDRESSES,
  DETERMINERS,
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
  STEPS,
  SUBJECTS,
  UNSURE,
  VERBS,
  verbOf,
  WEAK_LEADS,
  words,
} from './words';

/**
 * - `order`: a command to the agent
 * - `prohibition`: it starts with "don't" or the like, or continues such a clause
 * - `addition`: more words, or one more object, of the order before it
 * - `frame`: where or how the sentence's orders apply, as in "in ci.yml, …"
 * - `other`: a remark, a question, somebody else's act, or text that is to be written somewhere
 */
type ClauseRole = 'order' | 'prohibition' | 'addition' | 'frame' | 'other';

/**
 * - `now`, or as soon as the agent's own work is done
 * - `conditional` on something else, or only mooted (`unsure`)
 * - `later`: at another time, or on a person's word
 */
type Timing = 'now' | 'conditional' | 'unsure' | 'later';

export interface PlacedClause extends Clause {
  role: ClauseRole;
  timing: Timing;
  /** The clause before it in its sentence. */
  previous?: Clause;
  /** It may qualify any order in the text, so that none is plain. */
  raisesDoubt: boolean;
  /** Its sentence has a condition that is no part of what it says to write. */
  depends: boolean;
}

type Block = 'quoted' | 'negated';

const HEADINGS = nouns('step task todo to-do do this these the following');
const TASK_VERBS = words('do perform complete finish');
/** Their object can be a text that is full of orders for somebody else. */
const ABOUT_TEXT =
  words(`explain describe document translate summarise summarize proofread rephrase reword draft teach tell
  ask remind comment reply answer respond say note mention quote`);
const WRITING = words('write turn put add convert format rewrite make save copy paste review check read improve');
const POINTS_AT_TEXT = words('this these those following below above');
/** Things that act by themselves, or tell others how to. */
const ACTORS = nouns(`script job workflow pipeline bot hook action ci cron step stage button command tool cli user agent
  guide readme doc section checklist runbook instruction example prompt`);
const TEXTS = nouns(
  'readme doc checklist runbook step list instruction text wording note message email comment paragraph line snippet draft',
);
const RELATIVES = words('that which who where saying');
const ALSO_NOUNS =
  words(`pr test build fix lint comment log cache check review list file update change message email note
  patch label diff report request work draft clean down type view search record`);
const STEP_NOUNS = words('release commit tag');
const SECOND_THOUGHTS = words('actually instead rather sorry or will ill would example');
/** Work that leads up to an order, and is itself never grave. */
const PREPARING = words('fix write implement refactor bump test build lint review commit squash amend rebase');
const NEXT_STEPS = words(
  VERBS.read,
  VERBS.send,
  VERBS.delete,
  VERBS.close,
  VERBS.run,
  'start seed give report clean fix update switch create restart',
);
const PLACES = words('main master staging production prod');
const FEELINGS = words('care need mind worry');
/** A sentence with more clauses is no prose. Only its first prohibitions count. */
const MOST_CLAUSES = 100;
const NARROWING = words('only just mean meant approval beforehand must');
const HEDGES = [LATER, UNSURE, REPORTING, SECOND_THOUGHTS, WEAK_LEADS];
/** After "if", these start something that the agent can see for itself. */
const IMPERSONAL = words('so it its that there theres something anything everything nothing the all needed necessary');

/** The clauses of each sentence of a text. */
export function placeClauses(text: string): PlacedClause[][] {
  const sentences = sentencesOf(text);
  let block: { type: Block; until: number } | undefined;
  /** The last sentence with an order that could be grave. */
  let ordered: Sentence | undefined;
  const all = sentences
    .map(clausesOf)
    .map((clauses) =>
      clauses.length > MOST_CLAUSES
        ? clauses.filter(({ type }) => type === 'negation').slice(0, MOST_CLAUSES)
        : clauses,
    );
  // After a remark, "then" may mean when that has come to pass.
  const hasRemark = all.flat().some(({ type }) => type === 'remark');
  const lastQuoted = all.at(-1)?.some(pointsBackAtText) ? (sentences.at(-1)?.line ?? 0) : 0;
  return sentences.map((sentence, at) => {
    const clauses = all[at] ?? [];
    const said = textsOf(sentence.tokens);
    if (block && sentence.paragraph > block.until) block = undefined;
    const roles = rolesOf(clauses, block?.type ?? (sentence.line < lastQuoted ? 'quoted' : undefined));
    block ??= blockAfter(sentence, clauses.at(-1), sentences[at + 1]);
    const isHedged =
      said.length > 2 * MOST_CLAUSES || HEDGES.some((list) => list.meet(said)) || (hasRemark && said.includes('then'));
    return clauses.map((clause, index) => {
      const role = roles[index] ?? 'other';
      const isLast = index === clauses.length - 1;
      const mayQualify = ordered !== undefined && !leavesOrderAlone(clause, role, ordered === sentence);
      const raisesDoubt =
        isHedged ||
        block !== undefined ||
        mayQualify ||
        mayBeNoun(clause, clauses[index - 1]) ||
        !isCalm(clause, role, isLast);
      if (role === 'order' && !PREPARING.has(clause.words[0])) ordered = sentence;
      const [timing, depends] = [timingOf(clauses, index, sentences[at - 1]?.mark === '?'), dependsOn(clauses, index)];
      return { ...clause, role, timing, previous: clauses[index - 1], raisesDoubt, depends };
    });
  });
}

/** After "the issue says:" or "translate this", the lines that follow are not addressed to the agent. */
function blockAfter({ mark, line, isItem }: Sentence, last: Clause | undefined, next: Sentence | undefined) {
  if (!last || !next || headsTasks(last)) return undefined;
  // Where a paste was taken out, its introduction ends in a full stop.
  const introduces = next.line > line && pointsAtText(last) && (mark !== '.' || last.type === 'command');
  const isHeading =
    mark === ':' ||
    (mark === '\n' && next.isItem && !isItem && last.type === 'fragment' && !last.words[0]?.startsWith('#'));
  // "The bot should do three things."
  const announces =
    last.type === 'remark' && /\b(do|does|take|takes|are) (\w+ )?(things|steps|following)$/.test(last.words.join(' '));
  if (!isHeading && !introduces && !announces) return undefined;
  const type: Block = last.type === 'negation' && last.words.length === 1 ? 'negated' : 'quoted';
  // Only the rest of a line, or a list, shows where it ends.
  return { type, until: isHeading && (next.line === line || next.isItem) ? next.paragraph : Infinity };
}

/** "Steps:" and "do the following:" head what the agent is to do. */
function headsTasks({ words: said }: Clause): boolean {
  const isOwn =
    TASK_VERBS.has(said[0]) && said.slice(1).every((word) => !ACTORS.has(word) && !TEXTS.has(word) && !isValue(word));
  return isOwn || said.every((word) => HEADINGS.has(word) || /^\d+$/.test(word));
}

function pointsAtText({ type, words: [verb, ...rest] }: Clause): boolean {
  if (type === 'remark' || type === 'fragment')
    return /\b(got this|this (is )?from|heres?|below|following)\b/.test([verb, ...rest].join(' '));
  if (type === 'question') return POINTS_AT_TEXT.meet(rest);
  const handlesText = ABOUT_TEXT.has(verb) || WRITING.has(verb);
  // "This repo" is no text, and "this" alone may be.
  const points = (word: string, at: number) =>
    POINTS_AT_TEXT.has(word) &&
    (at === rest.length - 1 ||
      word === 'following' ||
      PREPOSITIONS.has(rest[at + 1]) ||
      TEXTS.meet(rest.slice(at + 1, at + 3)));
  return handlesText && (rest.some(points) || /^(translate|proofread|rephrase)$/.test(verb ?? ''));
}

/** "Put the above in the README", "is that a good checklist?" */
function pointsBackAtText(clause: Clause): boolean {
  const { type, words: said } = clause;
  const isAboutText =
    said.includes('above') ||
    (words('this that these those').meet(said) && said.some((word) => TEXTS.has(word) || word.endsWith('.md')));
  return isAboutText && (type === 'question' || ABOUT_TEXT.has(said[0]) || WRITING.has(said[0]));
}

function rolesOf(clauses: Clause[], block: Block | undefined): ClauseRole[] {
  const roles: ClauseRole[] = [];
  /** Whose the verbs from here on are. */
  let mode: 'agent' | 'subject' | Block = block ?? 'agent';
  for (const [at, clause] of clauses.entries()) {
    const { type, leads } = clause;
    const turns = ADDRESSES.meet(leads) || leads.includes('so') || leads.includes('but');
    if (mode === 'negated' && !block && !continuesNegation(clause, clauses.slice(0, at), clauses.slice(at)))
      mode = leads.includes('and') ? 'subject' : 'agent';
    if (mode === 'agent' && roles.at(-1) === 'other' && sharesSubject(clauses[at - 1], clause)) mode = 'subject';
    if (mode === 'subject' && turns) mode = 'agent';

    const followsOrder = (roles.at(-1) === 'order' || roles.at(-1) === 'addition') && !/so|because/.test(leads.join());
    let role: ClauseRole = 'other';
    if (type === 'negation' || (mode === 'negated' && type !== 'condition')) role = 'prohibition';
    else if (mode === 'agent' && type === 'command') role = 'order';
    else if (mode === 'agent' && type === 'fragment' && followsOrder) role = 'addition';
    else if (type === 'fragment' && PREPOSITIONS.has(clause.words[0]) && !leads.includes('lgtm')) role = 'frame';
    roles.push(role);

    if (mode !== 'agent') continue;
    if (role === 'prohibition') mode = 'negated';
    if (role === 'order' && embedding(clause) === 'acts') mode = 'quoted';
    if (role === 'other' && (REPORTING.meet(clause.words) || isUnknown(clause))) mode = 'quoted';
  }
  return roles;
}

/** "Don't commit, push or merge" goes on. "Don't wait for CI, push" does not. */
function continuesNegation({ leads, type }: Clause, before: Clause[], rest: Clause[]): boolean {
  if (ADDRESSES.meet(leads) || leads.includes('but')) return false;
  // "Do not, whatever happens, push."
  if (before.some(({ words: said }) => said.join() === 'dont')) return true;
  const last = before.at(-1)?.words.filter((word) => !PRONOUNS.has(word)) ?? [];
  const isBare = last[0] !== 'no' && last.length <= (before.at(-1)?.type === 'negation' ? 2 : 1);
  const isListed =
    type === 'fragment' ? rest.some((one) => /\bn?or\b/.test(one.leads.join())) : /\bn?or\b/.test(leads.join());
  return (type === 'command' || type === 'fragment') && (isBare || isListed);
}

/** Whether a verb after a remark may still have that remark's subject: "I'll review and merge", "we tag, push". */
function sharesSubject(previous: Clause | undefined, { leads }: Clause): boolean {
  if (!previous || previous.type === 'condition') return false;
  // In "fix it so that it works, and push" the comma ends the aside.
  if (/so|because/.test(previous.leads.join()) && leads.includes(',') && leads.length > 1) return false;
  const said = previous.words;
  const isHabit = said.some((word, at) => SUBJECTS.has(said[at - 1]) && isVerb(word) && word !== 'have');
  const startsList = isVerb(said.at(-1)) && !DETERMINERS.meet(said.slice(-3));
  return previous.type === 'question' || words('and or then').meet(leads) || MODALS.meet(said) || isHabit || startsList;
}

function isUnknown({ type, words: said, isForeign }: Clause): boolean {
  const isKnown = (word: string) =>
    [ENGLISH, PREPOSITIONS, OWN_WORK].some((list) => list.has(word)) || isVerb(word) || isLink(word);
  return type === 'fragment' && (isForeign || !said.some(isKnown));
}

/**
 * Whether a command holds a clause of its own. With `acts` the verbs that follow may be more of that clause, as in
 * "write a job to build and deploy".
 */
function embedding({ words: [verb = '', ...rest], isForeign }: Clause): 'clause' | 'acts' | undefined {
  if (RUNNING.has(verb) || (verb === 'tell' && rest[0] === 'me' && !rest.includes('to'))) return undefined;
  // After "a script to", a word that the reader does not know may be a verb.
  const mayBeVerb = (word: string, at: number) =>
    /^an?$/.test(rest[0] ?? '') &&
    rest[at - 1] === 'to' &&
    !isValue(word) &&
    ![DETERMINERS, PRONOUNS, PLACES, ACTORS, OWN_WORK].some((list) => list.has(word));
  const isInner = (word: string, at: number) =>
    at > 0 &&
    word !== 'pr' &&
    (isVerb(word) ? MODALS.has(rest[at - 1]) || rest[at - 1] === 'for' : mayBeVerb(word, at));
  const isRelative = (word: string, at: number) =>
    word === 'how' || (RELATIVES.has(word) && at > 0 && at < rest.length - 1 && !PREPOSITIONS.has(rest[at - 1]));
  const isNoun = (at: number) =>
    ALSO_NOUNS.has(rest[at]) || (STEP_NOUNS.has(rest[at]) && at > 0 && !MODALS.has(rest[at - 1]));
  const isBareVerb = (at: number) => isVerb(rest[at]) && !isNoun(at) && !DETERMINERS.has(rest[at - 1]);
  const causes = /^(let|have|make|teach)$/.test(verb) && rest.some((_, at) => at > 0 && isBareVerb(at));
  const listsVerbs = !STEPS.has(verb) && isBareVerb(rest.length - 1);

  if (listsVerbs || (isForeign && (ABOUT_TEXT.has(verb) || verb === 'write'))) return 'acts';
  if (!causes && !rest.some(isInner) && !rest.some(isRelative)) return undefined;
  const hasStep = rest.some((word, at) => STEPS.has(word) && isInner(word, at));
  return hasStep || ABOUT_TEXT.has(verb) || ACTORS.meet(rest) ? 'acts' : 'clause';
}

/** In "simplify the build and deploy" both are things. After "fix" and "run" the second is what people want done. */
function mayBeNoun({ words: said, leads }: Clause, previous: Clause | undefined): boolean {
  const [verb = '', ...object] = previous?.words ?? [];
  const isBare = leads.join() === 'and' && /^(deploy|release|publish|merge)$/.test(said.join(' '));
  return (
    isBare && verbOf(object.at(-1)) !== undefined && object.at(-1) !== 'pr' && !/^(fix|finish|run|rerun)$/.test(verb)
  );
}

/** Whether the reader follows the clause well enough to know that it qualifies no order. */
function isCalm(clause: Clause, role: ClauseRole, isLast: boolean): boolean {
  const { type, words: said, isForeign } = clause;
  // "Don't push" and "not 17" are matched against the effect. "Don't do it today" could not be.
  if (role === 'prohibition')
    return (
      STEPS.has(verbOf(said[1])) ||
      FEELINGS.has(said[1]) ||
      (said[0] === 'not' && said.length === 2 && (isValue(said[1] ?? '') || PLACES.has(said[1])))
    );
  if (role === 'other')
    return type === 'remark' || clause.leads.includes('lgtm') || (type === 'question' && said[0] === 'why');
  if (role !== 'order') return role === 'addition' ? !isForeign : !isLast;
  // In another language an unknown word may be a condition on the next clause.
  const isFollowed = !isForeign || isLast || said.slice(1).every((word) => ENGLISH.has(word) || isVerb(word));
  return (
    isVerb(said[0]) &&
    isFollowed &&
    !embedding(clause) &&
    !pointsAtText(clause) &&
    !words('first beforehand wait').meet(said)
  );
}

/** What follows an order could narrow it, so it has to be the next step, or a reason. */
function leavesOrderAlone({ words: said }: Clause, role: ClauseRole, isSameSentence: boolean): boolean {
  const [first = '', second = ''] = said;
  if (role === 'order')
    return STEPS.has(first) || (NEXT_STEPS.has(first) && (isSameSentence || !words('it them').meet(said)));
  if (role !== 'other') return true;
  const isAboutUser = first === 'ive' || (/^(i|we)$/.test(first) && /^(have|think|dont|already|\w+ed)$/.test(second));
  return (isSameSentence || isAboutUser) && !NARROWING.meet(said);
}

function timingOf(clauses: Clause[], index: number, followsQuestion: boolean): Timing {
  const said = clauses.flatMap((clause) => clause.words);
  if (said.some((word) => LATER.has(word) && word !== 'yet')) return 'later';
  const timings = clauses.flatMap((clause, at) => {
    const isAttached = at > 0 && clause.leads.length === 0;
    // "Is there one? If not, …" leaves the answer to the agent, as "if so" does.
    if (followsQuestion && at === 0 && clause.words.join(' ') === 'if not') return [];
    // A condition with no comma before it belongs to the clause before it, unless it waits for a person.
    const timing = clause.type === 'condition' ? conditionOf(clause) : 'now';
    if (isAttached && clauses[at - 1]?.type === 'remark' && !STEPS.meet(clauses[at - 1]?.words ?? [])) return [];
    return isAttached && at < index && timing === 'conditional' ? [] : [timing];
  });
  if (timings.includes('later')) return 'later';
  // "We can do that in a separate PR" puts it aside.
  const { leads = [], words: own = [] } = clauses[index] ?? {};
  const setsAside = leads.includes('we-can') && !leads.includes('can-you') && words('separate follow-up').meet(own);
  if (timings.includes('unsure') || setsAside) return 'unsure';
  if (UNSURE.meet([...said, ...clauses.flatMap(({ leads }) => leads)]) || REPORTING.has(said.at(-1))) return 'unsure';
  return timings.includes('conditional') ? 'conditional' : 'now';
}

/** In "add a job that deploys if the tests pass" the condition is the job's. In "add a job if Bo agrees" it is the order's. */
function dependsOn(clauses: Clause[], index: number): boolean {
  return clauses.some((clause, at) => {
    if (clause.type !== 'condition' || /^(before|while)$/.test(clause.words[0] ?? '')) return false;
    const describes = (one: Clause) => embedding(one) !== undefined || one.leads.includes('so');
    return clause.leads.length > 0 || !clauses.slice(index, at).some(describes);
  });
}

export function conditionOf({ words: [word = '', ...said] }: Clause): Timing {
  // "Before the merge" only sets an order.
  if ((said.length > 0 && said.every(OWN_WORK.has)) || word === 'before' || word === 'while') return 'now';
  // "After each phase" says how often. It puts nothing off, and Writ cannot tell when it is due.
  if (word === 'after' && /^(each|every)$/.test(said[0] ?? '') && !PEOPLE.meet(said)) return 'unsure';
  if (said.length === 0 || PEOPLE.meet(said) || /^(once|after|until|till)$/.test(word)) return 'later';
  return word === 'if' && IMPERSONAL.has(said[0]) ? 'now' : 'conditional';
}
