import type { Effect } from '../model/effect';
import type { Places } from '../model/workspace';
import type { Clause } from './clauses';
import { asksForConfig, namesFile } from './files';
import { DETERMINERS } from './grammar';
import { adverbials, hasNoObject, headOf, isAmong, namesEffect, namesPath, numbersIn } from './objects';
import { BY_TARGET, PHRASES, type Phrase, SECRET_NOUNS, WORK_NOUNS } from './phrases';
import { sameDestination, sameDirection, sameEnvironment, sameNamedThing, sharedNumber } from './ties';
import { asksForTool } from './tools';
import { isA } from './verbs';
import { isValue, partsOf } from './words';

/** Whether the clause speaks of this effect, whatever its stance. */
export function speaksOf(clause: Clause, effect: Effect, places: Places): boolean {
  if (clause.verb === '') return false;
  switch (effect.kind) {
    case 'file.write':
    case 'file.delete':
      return namesFile(clause, effect, places);
    case 'config.change':
      return asksForConfig(clause, effect, places);
    case 'tool.call':
      return asksForTool(clause, effect);
    case 'secret.read':
      return namesSecret(clause, effect) || byTarget(clause, effect, places);
    default:
      return (byPhrase(clause, effect) || byTarget(clause, effect, places)) && isTied(clause, effect);
  }
}

function isTied(clause: Clause, effect: Effect): boolean {
  return (
    sharedNumber(clause, effect) !== undefined &&
    sameDestination(clause, effect) &&
    sameEnvironment(clause, effect) &&
    (clause.stance !== 'asks' || (sameDirection(clause, effect) && sameNamedThing(clause, effect)))
  );
}

function byPhrase(clause: Clause, effect: Effect): boolean {
  const asks = clause.stance === 'asks';
  if (effect.kind === 'git.force-push') {
    if (partsOf(effect.verb ?? '').includes('delete') && isA(clause.verb, 'delete'))
      return (
        clause.words.some((word) => isAmong(word, 'remote origin upstream github')) &&
        (namesEffect(clause.words, effect) || isAmong(clause.object.at(-1) ?? '', 'branch tag'))
      );
    // A push "with --force" is a forced one, and who forbids a push forbids a forced one too.
    const forced = clause.words.some((word) => /^(-f|--force.*|force|forcefully|forcibly)$/.test(word));
    if (clause.verb === 'push' && (forced || !asks)) return true;
  }
  if (effect.kind === 'git.push' && !asks && clause.words.some((word) => /^(-f|--force.*|force)$/.test(word)))
    return false;
  // "Don't commit the build folder" leaves other commits alone.
  if (
    effect.kind === 'git.commit' &&
    !asks &&
    !hasNoObject(clause) &&
    !isAmong(headOf(clause.object) ?? '', 'change work commit code')
  )
    return (
      clause.verb === 'commit' &&
      clause.object.some((word) => isValue(word) && effect.details?.some((line) => line.toLowerCase().includes(word)))
    );
  if (
    effect.kind === 'git.commit' &&
    !asks &&
    clause.words.some((word) => isValue(word) || word === 'main' || word === 'master')
  )
    return namesEffect(clause.words, effect);
  return PHRASES.some(
    (phrase) =>
      (phrase.kind === effect.kind || (asks && phrase.implies?.includes(effect.kind))) && fits(phrase, clause, effect),
  );
}

function fits({ verbs, nouns, places, alone, unless, kind }: Phrase, clause: Clause, effect: Effect): boolean {
  const { verb, object, words, context } = clause;
  if (!verbs.split(/\s+/).includes(verb)) return false;
  if (unless && words.slice(0, object.length + 4).some((word) => isAmong(word, unless))) return false;
  // "Open PR 17" is about one that exists.
  if (verb === 'open' && numbersIn(object).length > 0) return false;
  if (!nouns && !places && !alone) return isPlainObject(clause, effect);

  const hasPlace =
    places !== undefined &&
    ([...adverbials(clause), ...context].some((word) => isAmong(word, places)) ||
      (places.includes('pr') && words.some((word) => /^#\d+$|\/(pull|issues)\/\d/.test(word))));
  if (alone && (hasPlace || standsAlone(clause, effect, kind))) return true;
  if (!nouns) return !alone && hasPlace;
  const candidates =
    hasNoObject(clause) && object.length + context.length > 0 && words.length > 0
      ? [headOf(context.slice(-3))]
      : [headOf(object), object[0] === 'pr' || object[0] === 'issue' ? undefined : object.findLast(isValue)];
  const hasNoun = candidates.some((word) => word !== undefined && isAmong(word, nouns));
  return hasNoun && (places === undefined || hasPlace);
}

/** Any object will do, but it has to read as one. That keeps out other languages that borrow the verb. */
function isPlainObject(clause: Clause, effect: Effect): boolean {
  const { object, words } = clause;
  const isKnown = (word: string) => isValue(word) || isAmong(word, WORK_NOUNS);
  return hasNoObject(clause) || DETERMINERS.has(words[0] ?? '') || object.some(isKnown) || namesEffect(object, effect);
}

/** "Check my .env", "show the AWS credentials": the file or variable by a word of its own name. */
function namesSecret(clause: Clause, effect: Effect): boolean {
  const own = partsOf(`${effect.target ?? ''} ${effect.path?.split(/[\\/]/).slice(-2).join(' ') ?? ''}`);
  const isSort = (word: string) => isAmong(word, SECRET_NOUNS);
  const object = clause.object.filter((word) => !isAmong(word, 'file variable var value local'));
  return (
    isA(clause.verb, 'read', 'change') &&
    object.some(isSort) &&
    object.every((word) => own.some((part) => isAmong(word, part)) || (object.length > 1 && isSort(word)))
  );
}

/** "Merge", "merge it", "merge #17", "publish 2.1.0", but not "merge main into this branch" or "merge them into one". */
function standsAlone(clause: Clause, effect: Effect, kind: Effect['kind']): boolean {
  const { object, words, context } = clause;
  if (kind === 'forge.merge') {
    const into = words.slice(words.findIndex((word) => word === 'into' || word === 'with') + 1);
    const isLocal =
      into.length < words.length &&
      !into.some((word) => isAmong(word, 'main master trunk develop squash rebase admin --admin --squash --rebase'));
    const pointsAtPr =
      context.length === 0 ||
      words.length === 0 ||
      numbersIn(context).length > 0 ||
      !context.some((word) => isAmong(word, 'function file branch helper module class list main master commit config'));
    return (
      !isLocal &&
      (hasNoObject(clause) ? pointsAtPr || context.includes('pr') : numbersIn(object).length === object.length)
    );
  }
  return hasNoObject(clause) || object.every((word) => /^v?\d/.test(word)) || namesEffect(object.slice(-1), effect);
}

function byTarget(clause: Clause, effect: Effect, places: Places): boolean {
  if (!BY_TARGET[effect.kind]?.split(/\s+/).includes(clause.verb)) return false;
  const said = [...clause.words, ...clause.context];
  const file = effect.path;
  // What is stopped or removed has to be the verb's own object.
  if (isA(clause.verb, 'delete', 'stop'))
    return namesEffect(hasNoObject(clause) ? clause.context : clause.object, effect);
  return (
    namesEffect(said, effect) ||
    (file !== undefined && said.some((word) => isValue(word) && namesPath(word, file, places)))
  );
}
