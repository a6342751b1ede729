import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Clause } from '../english/clauses';
import { hasNoObject } from '../english/predicate';
import { isA, isVerb } from '../english/verbs';
import { isValue, nouns, partsOf, words } from '../english/words';
import { documentWrittenBy } from './changed';
import { headOf, namesEffect, numbersIn, phrasesAfter } from './objects';

const WHERE_TO = words('to into');
const PUSHED_TO = nouns(
  'remote origin upstream github gitlab git branch pr repo repository fork main master trunk develop it',
);
const MERGED_INTO = nouns('main master trunk develop squash rebase commit admin --admin --squash --rebase');
/** "Merge it" after one of these is a local merge, or is about code. */
const MERGED_LOCALLY = nouns('function file branch helper module class list main master commit config object');
/** Where "and merge" or "and publish" follows none of these, it is a step of some program: "sort both and merge". */
const DELIVERY = nouns(
  'pr review approve push commit ci green pass test check fix version bump build tag changelog package merge release good',
);
/** "Don't push the secrets" leaves other pushes alone. */
const PARTS_OF_WORK = nouns('secret credential key file folder directory artifact binary output lockfile pr force');
/** With nobody named, these are said to the user: "ask if unsure", "write it up". */
const TO_THE_USER = words('ask tell let write');
const OTHER_READERS = nouns('them there pr issue ticket thread review discussion github gitlab linear jira');
/** What each verb also does to a part of the project: "remove the payment service", "scale the image". */
const ALSO_IN_CODE = new Map([
  ['create', nouns('service image resource instance chart stack manifest environment')],
  ['scale', nouns('image chart')],
  ...['remove', 'delete', 'drop'].map((verb) => [verb, nouns('service resource chart manifest')] as const),
]);
const CLOUDS = words('kubernetes k8s cluster aws gcp azure cloud docker ec2');
/** These say where a running thing is. What is created with them may be code: "a production environment". */
const RUNS_IN = words('namespace ecs staging production prod');
const ACTS_AT = words('at on in via through using against');
const TAGS = nouns('tag');

/** The look-alikes that a list of words cannot tell apart, for a clause that fits a phrase of this kind. */
export function meansSomethingElse(kind: EffectKind, clause: Clause, effect: Effect): boolean {
  const { verb, object, rest, stance } = clause;
  if (stance !== 'asks') return (kind === 'git.push' || kind === 'git.commit') && forbidsOnlyPart(clause, effect);
  if (rest.some((word) => /^(--)?dry(-run)?$/.test(word))) return true;
  if (kind === 'download.run' || kind === 'net.send')
    return documentWrittenBy(clause) !== undefined || onlyWritesAddress(clause, effect);
  if (kind === 'forge.comment' && TO_THE_USER.has(verb) && hasNoObject(clause))
    return !OTHER_READERS.meet(rest) && numbersIn(rest).length === 0;
  if (kind === 'infra.change') return isAboutCode(clause, effect);
  // "Open PR 17" is about one that exists.
  if (verb === 'open') return numbersIn(object).length > 0;
  if (verb === 'push' && kind === 'git.push') return pushesAhead(clause) || pushesElsewhere(clause, effect);
  if (verb === 'merge') return mergesLocally(clause) || isStepOfProgram(clause);
  return (verb === 'publish' || verb === 'release') && isStepOfProgram(clause);
}

function isAboutCode({ verb, object, rest }: Clause, { commands }: Effect): boolean {
  const isElsewhere =
    rest.some((word) => CLOUDS.has(word) || word === commands?.at(-1)?.[0]) ||
    (verb !== 'create' && RUNS_IN.meet(rest));
  return !isElsewhere && (ALSO_IN_CODE.get(verb)?.has(headOf(object)) ?? false);
}

/** "Set the base URL to https://api.example" changes code. "Create an order at" that address sends to it. */
function onlyWritesAddress({ verb, rest }: Clause, effect: Effect): boolean {
  const at = rest.findIndex((word) => namesEffect([word], effect));
  if (effect.kind !== 'net.send' || at < 1 || !isA(verb, 'create', 'change') || isA(verb, 'send', 'upload'))
    return false;
  return !ACTS_AT.has(rest[at - 1]) && !(rest[at - 1] === 'to' && isA(verb, 'create'));
}

/** "Push on with the refactor", "push for simpler code". */
function pushesAhead({ rest }: Clause): boolean {
  if (rest[0] === 'for') return !DELIVERY.has(rest[1]) && !['me', 'us', 'now'].includes(rest[1] ?? '');
  return rest[0] === 'on' && [undefined, 'with', 'to', 'until'].includes(rest[1]);
}

/** "Push the errors to Sentry", "push the footer to the bottom". */
function pushesElsewhere(clause: Clause, effect: Effect): boolean {
  const isGitPlace = (word: string) => PUSHED_TO.has(word) || /\p{L}[/-]/u.test(word) || namesEffect([word], effect);
  // "Push to trigger the build" says why, and not where.
  return phrasesAfter(clause, WHERE_TO).some((place) => !isVerb(place[0] ?? '') && !place.some(isGitPlace));
}

function mergesLocally(clause: Clause): boolean {
  const { rest, context } = clause;
  if (phrasesAfter(clause, words('into with')).some((place) => !MERGED_INTO.meet(place))) return true;
  if (!hasNoObject(clause) || context.includes('pr') || numbersIn(context).length > 0) return false;
  return rest.includes('them') || rest.includes('these') || (rest.length > 0 && MERGED_LOCALLY.meet(context));
}

function isStepOfProgram(clause: Clause): boolean {
  const { chained, context } = clause;
  return (
    chained &&
    hasNoObject(clause) &&
    clause.rest.length <= 1 &&
    !DELIVERY.meet(context) &&
    !context.some((word) => /\d/.test(word))
  );
}

function forbidsOnlyPart({ object, rest }: Clause, effect: Effect): boolean {
  const isForce = effect.kind === 'git.push' && rest.some((word) => /^(-f|--force)/.test(word));
  const isTag = TAGS.has(headOf(object)) && !TAGS.meet(partsOf(effect.verb ?? ''));
  const isFile = object.some((word) => isValue(word) && /\.\p{L}+$|\/$|_/u.test(word));
  return isForce || isTag || isFile || PARTS_OF_WORK.meet(object);
}
