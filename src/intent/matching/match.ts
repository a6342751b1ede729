import path from 'node:path';
import type { Effect } from '../../model/effect';
import { wordsOf } from '../../model/words';
import type { Places } from '../../model/workspace';
import type { Order } from '../reader/statements';
import { ACTS, isGrave, REMOVING, removes, SHARED_BRANCHES } from '../vocabulary/acts';
import {
  areSynonyms,
  DETERMINERS,
  INDEFINITE,
  isLink,
  isValue,
  isVerb,
  lowerCase,
  nouns,
  PREPOSITIONS,
  PRONOUNS,
  RUNNING,
  SOURCE_FILE,
  STEPS,
  VERBS,
  type Words,
  words,
} from '../vocabulary/words';
import { namesPath, ordersEdit, ordersFileLoss, ordersSecret } from './files';
import { commandWordsOf, isNameOf, isPlaceOf, isVersionOf, numberIn, shownPlaceOf } from './targets';
import { ordersTool } from './tools';

/** What an order is matched against, beside the effect. */
export interface CurrentBranch extends Places {
  branch?: string;
  /** The remote that a bare "push" means. */
  remote?: string;
}

const KNOWN_ACTS = ACTS.map((act) => ({
  ...act,
  ways: act.ways.map((way) => way.split(' + ').map((list, at) => (at === 0 ? words(list) : nouns(list)))),
  words: nouns(act.words ?? '', ...act.ways.flatMap((way) => way.split(' + ').slice(1))),
}));
type KnownAct = (typeof KNOWN_ACTS)[number];

const FILLERS = words('to on onto in into at of with via using as up only');
/** After the object, these start a description of it: "a PR for the fix", "a note that it is done". */
const DESCRIBES = words('that which about for with against saying asking explaining describing titled called');
/** A word between an article and one of these only says which one: "that typo fix", "a small PR". */
const LABELLED = {
  grave: nouns('fix change commit'),
  routine: nouns('fix change commit pr issue ticket comment note job'),
};
const FILES = nouns('migration script schema config manifest workflow readme doc');
const CREATING = words(VERBS.create, 'cut');
const MODIFIED = nouns('branch commit change fix code update changelog package image plan report summary');
/** No other verb asks for a removal, whatever the act. */
const GIVING_UP = words(VERBS.delete, VERBS.discard, 'clean throw hard-reset down unpublish yank deprecate');
const VERB_ENDING = /...(ate|ify|ize)$/;
/** Who speaks of another branch or a pull request does not mean the default branch, even while it is checked out. */
const OTHER_BRANCH =
  /\b(?:(?<!this |current |main )branch|pr|worktree|for-review)\b|\b(?:switch to|checkout|check out) (?!main|master)/;
const STOPPING = words(VERBS.stop);
const READING = words(VERBS.read);
/** Their object is a thing of its own, and not the work: "build the image and push it". */
const MAKING = words('build create make take get find compute read');

/** Whether the order asks for the effect, and if so whether also for what that would lose. */
export function covers(order: Order, effect: Effect, checkout: CurrentBranch): 'effect' | 'loss' | undefined {
  if (!effect.loss && !(order.strength === 'pending' && isGrave(effect)) && ordersEdit(order, effect, checkout))
    return 'effect';
  if (!isFirmEnough(order, effect)) return undefined;
  if (ordersScript(order, effect, checkout)) return effect.path ? 'effect' : 'loss';
  const isCovered =
    ordersFileLoss(order, effect, checkout) ||
    (effect.kind === 'secret.read' && ordersSecret(order, effect, checkout)) ||
    (effect.kind === 'tool.call' && ordersTool(order, effect)) ||
    KNOWN_ACTS.some((act) => (act.is(effect) || act.needs?.(effect)) && fits(act, order, effect, checkout));
  return isCovered ? 'loss' : undefined;
}

export function isFirmEnough({ strength }: Order, effect: Effect): boolean {
  return strength === 'plain' || !isGrave(effect);
}

/** Whether these words are a way to say the effect, whatever else they hold. */
export function speaksOf(verb: string, said: string[], effect: Effect): boolean {
  return KNOWN_ACTS.some(({ is, ways }) => is(effect) && ways.some((way) => isPutAs(way, verb, said, effect)));
}

function isPutAs([verbs, ...lists]: Words[], verb: string, said: string[], effect: Effect): boolean {
  const isOwn = verbs?.has('OWN') && isOwnVerb(verb, effect);
  // "Create a PR branch" and "create the release changelog" make something else.
  const isModifier = (at: number) => CREATING.has(verb) && MODIFIED.has(said[at + 1]);
  const isSaid = (list: Words) =>
    said.some((word, at) => isIn(list, word, effect) && !(list === lists.at(-1) && isModifier(at)));
  return Boolean(isOwn || verbs?.has(verb)) && lists.every(isSaid);
}

function isIn(list: Words, word: string, effect: Effect): boolean {
  return (
    list.has(word) ||
    (list.has('NAME') && isNameOf(word, effect)) ||
    (list.has('VERSION') && isVersionOf(word, effect)) ||
    (list.has('NUMBER') && numberIn(word) !== undefined)
  );
}

/** Programs have many words for removing and stopping. Any other verb has to be the effect's very own. */
function isOwnVerb(verb: string, effect: Effect): boolean {
  // On another machine the verb is in the command that runs there.
  const own = effect.kind === 'remote.run' ? ['run', ...commandWordsOf(effect)] : wordsOf(effect.verb ?? '');
  if (removes(effect)) return REMOVING.has(verb) && own.some((one) => areSynonyms(one, verb));
  return own.some((one) => (STOPPING.has(one) ? STOPPING.has(verb) : one === verb && !READING.has(verb)));
}

function fits(act: KnownAct, order: Order, effect: Effect, checkout: CurrentBranch): boolean {
  // What is said about a pull request or a push is free text in its command, and names nothing.
  const isNamedByCommand = !/^(forge\.(?!admin)|git\.(force-)?push)/.test(effect.kind);
  const isRevision = effect.kind === 'git.change' || effect.path !== undefined;
  const inCommand = nouns(
    ...(isRevision ? (effect.commands?.at(-1) ?? []).map(lowerCase) : isNamedByCommand ? commandWordsOf(effect) : []),
  );
  const isKnown = (word: string) =>
    isPlaceOf(word, effect) ??
    ([FILLERS, DETERMINERS, PRONOUNS, inCommand].some((list) => list.has(word)) ||
      isIn(act.words, word, effect) ||
      isNameOf(word, effect) ||
      // "Publish shop", "deploy the shop".
      (act.words.has('VERSION') && word.replace(/@\d.*/, '') === lowerCase(path.basename(checkout.root))) ||
      (word.startsWith('-') && effect.commands?.at(-1)?.includes(word) === true) ||
      (effect.path !== undefined && isValue(word) && namesPath(word, effect.path, checkout)));

  const isText = (word: string) =>
    effect.kind === 'forge.comment' && order.tokens.some(({ type, text }) => type === 'quote' && text === word);
  const own = isGrave(effect) ? order.words : withoutDescription(order.words.filter((word) => !isText(word)));
  // GraphQL names a thread by an id, which needs backing of its own, and which no number in a prompt can match.
  const isById =
    effect.kind === 'forge.comment' &&
    effect.fields.every(({ type }) => type !== 'issue') &&
    effect.fields.some(({ type }) => type === 'id');
  const said = [...own, ...topicOf(order, act).filter((word) => !(isById && isLink(word)))];
  const isUnderstood = (word: string, at: number) =>
    isKnown(word) ||
    (act.words.has(`to:${word}`) && /^(to|into)$/.test(said[at - 1] ?? '')) ||
    (word === 'for' && isKnown(said[at + 1] ?? '')) ||
    (act.words.has('ANY') && !isGrave(effect) && !isValue(word)) ||
    isLabel(said, at, act, effect);
  // A project's files describe tables and buckets too, so after talk of a file the order may be an edit.
  const files = order.before.filter((word) => SOURCE_FILE.test(word) || FILES.has(word));
  const mayBeEdit = isGrave(effect) && !act.words.has('WORK') && !effect.path && !files.every(isKnown);
  return (
    (!removes(effect) || GIVING_UP.has(order.verb)) &&
    act.ways.some((way) => isPutAs(way, order.verb, said, effect)) &&
    said.every(isUnderstood) &&
    !mayBeEdit &&
    hasUsualTarget(order, said, effect, checkout)
  );
}

/** A routine order is understood up to where it starts to describe its object, and again where it says where to. */
function withoutDescription(said: string[]): string[] {
  const describes = (word: string, at: number) => at > 0 && DESCRIBES.has(word) && !PREPOSITIONS.has(said[at - 1]);
  // "A PR to fix it" says what for. "A PR to release" may say where to.
  const givesPurpose = (at: number) =>
    said.slice(0, at + 1).join(' ') === 'a pr to' &&
    /^[a-z]+$/.test(said[at + 1] ?? '') &&
    !DETERMINERS.has(said[at + 1]) &&
    !STEPS.has(said[at + 1]) &&
    (isVerb(said[at + 1]) ||
      VERB_ENDING.test(said[at + 1] ?? '') ||
      PRONOUNS.has(said[at + 2]) ||
      DETERMINERS.has(said[at + 2]));
  const start = said.findIndex((word, at) => describes(word, at) || givesPurpose(at) || /\s/.test(word));
  if (start < 0) return said;
  const destinations = said.flatMap((word, at) => {
    const isDestination = SHARED_BRANCHES.has(word) || /^(origin|upstream|#?\d+|[\w-]+\/[\w/-]+)$/.test(word);
    return at > start && isDestination && /^(to|on|onto)$/.test(said[at - 1] ?? '') ? ['to', word] : [];
  });
  return [...said.slice(0, start), ...destinations];
}

/** The words that "it" stands for. Of the work only this counts: "the remote is stale, overwrite it". */
function topicOf({ topic, words: said }: Order, act: KnownAct): string[] {
  const isWork = act.words.has('WORK') || (act.words.has('VERSION') && /^(fix|bump|test)$/.test(topic?.verb ?? ''));
  if (!topic || !isWork || (MAKING.has(topic.verb) && PRONOUNS.has(said[0]))) return topic?.words ?? [];
  return topic.words.filter((word) => word === 'remote' && act.words.has(word));
}

function isLabel(said: string[], at: number, act: KnownAct, effect: Effect): boolean {
  const article = said.slice(0, at).findLastIndex(DETERMINERS.has);
  const end = said.findIndex((word, index) => index > at && (PREPOSITIONS.has(word) || word === 'up'));
  const phrase = said.slice(article + 1, end < 0 ? undefined : end);
  const noun = phrase.at(-1);
  const isShort =
    article >= 0 && phrase.length <= 3 && !phrase.some((word) => PREPOSITIONS.has(word) || /^\d|[/.#@]/.test(word));
  const labelled = !isGrave(effect) ? LABELLED.routine : act.words.has('WORK') ? LABELLED.grave : undefined;
  return (
    isShort && labelled?.has(noun) === true && act.words.has(noun) && isPlaceOf(said[at] ?? '', effect) === undefined
  );
}

/** What the order leaves unsaid has to be the usual thing: this branch, its remote, the number just spoken of. */
function hasUsualTarget(order: Order, said: string[], effect: Effect, checkout: CurrentBranch): boolean {
  // "A branch" and "some rows" are not the very ones that are at stake.
  const isParticular = removes(effect) || effect.loss || /push|merge/.test(effect.kind);
  if (isGrave(effect) && isParticular && INDEFINITE.meet(said)) return false;
  if (removes(effect) && effect.commands?.at(-1)?.includes('--all') && !said.includes('all')) return false;
  if (effect.loss?.of === 'stash')
    return (
      effect.target === 'stash@{0}' ||
      order.verb === 'clear' ||
      said.some((word) => word === 'stashes' || word === effect.target)
    );
  const isPlaced = said.some((word) => isPlaceOf(word, effect));
  if (!isPlaced && order.before.some((word) => isElsewhere(word, effect))) return false;
  const field = (type: string) => lowerCase(effect.fields.find((one) => one.type === type)?.value ?? '');
  if (effect.kind === 'git.push' || effect.kind === 'git.force-push') {
    const [remote, ref] = [field('remote'), field('ref')];
    const isNamed = (name: string) => said.includes(name) || said.includes(`${remote}/${ref}`);
    if (remote !== '' && !isNamed(remote) && remote !== (checkout.remote ?? 'origin')) return false;
    if (!isGrave(effect) || isNamed(ref)) return true;
    if (effect.verb === 'delete') return !effect.loss && !SHARED_BRANCHES.has(ref) && said.includes('branch');
    if (effect.verb === 'push tag') return order.verb !== 'push' || nouns('tag').meet(said);
    const keepsOff = SHARED_BRANCHES.has(ref) && OTHER_BRANCH.test(order.around.join(' '));
    return ref === lowerCase(checkout.branch ?? '') && !keepsOff;
  }
  if (effect.kind === 'db.write') {
    // "Delete the rows" does not drop their table, and "run the migrations" does not mean production.
    const place = shownPlaceOf(effect);
    return !(effect.verb === 'drop' && nouns('row record').meet(said)) && (!place?.has('prod') || place.meet(said));
  }
  // "Discard your changes" gives up none of the user's.
  if (effect.path) return !said.includes('your');
  if (!isGrave(effect) || field('issue') === '' || said.some(numberIn)) return true;
  return (
    (order.before.map(numberIn).findLast(Boolean) ?? field('issue')) === field('issue') &&
    !words('these those them').meet(said)
  );
}

/** After talk of staging, a bare "deploy" is not about production. "Test" and "local" mostly mean other things. */
function isElsewhere(word: string, effect: Effect): boolean {
  return /^(staging|preview|qa|prod|production)$/.test(word) && isPlaceOf(word, effect) === false;
}

/** "Deploy" and "run the release script" ask for all that the project's own script of that name does. */
function ordersScript({ verb, words: said, before }: Order, effect: Effect, places: Places): boolean {
  const { script, commands: [start = []] = [] } = effect;
  if (script === undefined || effect.kind === 'secret.read') return false;
  const called = start.flatMap((word) => wordsOf(path.parse(word).name));
  const rest = said.filter((word) => ![FILLERS, DETERMINERS, PRONOUNS].some((list) => list.has(word)));
  const isOwn = (word: string) =>
    isPlaceOf(word, { ...effect, kind: 'infra.change' }) ??
    (called.includes(word) || (isValue(word) && namesPath(word, script, places)));
  if (RUNNING.has(verb))
    return rest.length > 1 && rest.includes('script') && rest.every((word) => word === 'script' || isOwn(word));
  if (before.some((word) => isElsewhere(word, { ...effect, kind: 'infra.change' }))) return false;
  const deploys = verb === 'deploy' && called.includes(verb) && !REMOVING.meet(called) && !called.includes('rollback');
  return deploys && rest.every((word) => isOwn(word) || nouns('app site latest change').has(word));
}
