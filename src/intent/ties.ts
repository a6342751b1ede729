import type { Effect } from '../model/effect';
import type { Clause } from './clauses';
import { DETERMINERS } from './grammar';
import { namesEffect, namesOf, numbersIn, partsOfEffect } from './objects';
import { ENVIRONMENT_NAMES } from './phrases';
import { areSynonyms, isA } from './verbs';
import { isValue, partsOf, wordSet } from './words';

// A request is tied to its object. Each function here says whether what the clause names rules this effect out.

const SHARED_BRANCHES = wordSet('main master trunk develop production staging');
const WHERE_TO = wordSet('to into on onto');

/** The pull request or issue that both name, `''` where the clause names none, and nothing where they differ. */
export function sharedNumber(clause: Clause, effect: Effect): string | undefined {
  const others = {
    'forge.merge': 'issue ticket run',
    'forge.comment': 'run line',
    'forge.issue': 'pr pull run line',
  } as const;
  if (!Object.hasOwn(others, effect.kind)) return '';
  const not = others[effect.kind as keyof typeof others];
  const own = numbersIn(clause.words, not);
  const named = own.length > 0 ? own : numbersIn(clause.context, not);
  if (named.length === 0 || opensNew(effect)) return '';
  const numbers = numbersIn(effect.fields.filter(({ type }) => type === 'issue').map(({ value }) => value));
  return numbers.length > 0 && numbers.every((number) => named.includes(number)) ? numbers.join() : undefined;
}

function opensNew({ kind, verb }: Effect): boolean {
  return kind === 'forge.issue' && partsOf(verb ?? '').some((word) => isA(word, 'create'));
}

/** "Push to fix/cart" is no request to push to main, and "don't push to main" does not forbid fix/cart. */
export function sameDestination(clause: Clause, effect: Effect): boolean {
  if (effect.kind !== 'git.push' && effect.kind !== 'git.force-push') return true;
  const isBranch = (word: string) => SHARED_BRANCHES.has(word) || /^[\w.-]+\/[\w./-]+$/.test(word);
  const words = clause.words.filter((word) => !DETERMINERS.has(word));
  const destinations = words.filter((word, at) => isBranch(word) && WHERE_TO.has(words[at - 1] ?? ''));
  const named =
    destinations.length > 0 ? destinations : clause.object.filter((word) => isBranch(word) && !/\.\w+$/.test(word));
  const pushed = namesOf(effect).map((name) => name.replace(/^refs\/(heads|tags)\//, ''));
  return (
    named.length === 0 ||
    named.some((branch) =>
      pushed.some((name) => [name, `origin/${name}`].includes(branch) || name === `origin/${branch}`),
    )
  );
}

export function sameEnvironment(clause: Clause, effect: Effect): boolean {
  if (effect.kind !== 'infra.change' && effect.kind !== 'db.write') return true;
  const environments = (words: string[]) => words.flatMap((word) => ENVIRONMENT_NAMES.get(word) ?? []);
  const named = environments(clause.words.flatMap(partsOf));
  const reached = environments(partsOfEffect(effect));
  if (clause.stance !== 'asks')
    return named.length === 0 || reached.length === 0 || reached.some((name) => named.includes(name));
  if (named.length === 0) return effect.kind === 'infra.change' || !reached.includes('production');
  return reached.every((name) => named.includes(name));
}

/** What takes something away is never covered by a request to add or change, nor the other way round. */
export function sameDirection(clause: Clause, effect: Effect): boolean {
  const verbs = partsOf(effect.verb ?? '');
  const removes = (verb: string) => isA(verb, 'delete') || ['reset', 'unpublish', 'yank', 'deprecate'].includes(verb);
  const ends = (verb: string) => isA(verb, 'close', 'stop') && verb !== 'restart' && verb !== 'resolve';
  if (verbs.some(removes)) return removes(clause.verb) || isA(clause.verb, 'discard');
  if (verbs.some(ends))
    return ends(clause.verb) || removes(clause.verb) || verbs.some((verb) => areSynonyms(verb, clause.verb));
  if (effect.kind === 'forge.merge' && clause.verb === 'approve')
    return verbs.some((verb) => verb === 'approve' || verb === 'review');
  if (effect.kind === 'forge.merge' && verbs.includes('approve')) return false;
  return verbs.length === 0 || !(removes(clause.verb) || ends(clause.verb));
}

/** "Delete the pod web-1" names its object, so it covers no other. */
export function sameNamedThing(clause: Clause, effect: Effect): boolean {
  if (!['infra.change', 'db.write', 'forge.admin', 'package.publish'].includes(effect.kind)) return true;
  if (!isA(clause.verb, 'delete', 'stop')) return true;
  const said = [...clause.words, ...clause.context];
  const parts = partsOfEffect(effect);
  const named = clause.object.filter(isValue);
  if (named.length > 0) return named.some((name) => partsOf(name).every((part) => parts.includes(part)));
  return (
    namesEffect(said, effect) ||
    clause.object.every((word) => parts.some((part) => part.startsWith(word.replace(/s$/, ''))))
  );
}
