import path from 'node:path';
import type { Effect } from '../../model/effect';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { DETERMINERS } from '../english/grammar';
import { hasNoObject } from '../english/predicate';
import { isValue, nouns, partsOf, stem, words } from '../english/words';
import { asksForConfig, asksForFile, asksForSecret } from './files';
import { headOf, namesEffect, numbersIn, wordsOf } from './objects';
import { namesPath } from './paths';
import { PHRASES } from './phrases';
import { fitsObject } from './ties';
import { asksForTool } from './tools';

const RULES = PHRASES.map(({ kind, implies = [], verbs, objects, places, unless = '' }) => ({
  kind,
  implies,
  verbs: words(verbs),
  objects: objects === undefined ? undefined : nouns(objects),
  places: places === undefined ? undefined : nouns(places),
  unless: nouns(unless),
}));
type Rule = (typeof RULES)[number];

/** "Don't push the secrets" and "don't push --force" leave other pushes alone. */
const PARTS_OF_WORK = nouns('secret credential key file folder directory artifact binary output lockfile pr force');
/** "Merge it" after one of these is a local merge, or is about code. */
const MERGED_LOCALLY = nouns('function file branch helper module class list main master commit config object');
const MERGE_DESTINATIONS = nouns('main master trunk develop squash rebase commit admin --admin --squash --rebase');

/** Whether the clause speaks of this effect, whatever its stance. */
export function speaksOf(clause: Clause, effect: Effect, places: Places): boolean {
  if (clause.verb === '') return false;
  switch (effect.kind) {
    case 'file.write':
    case 'file.delete':
      return asksForFile(clause, effect, places);
    case 'config.change':
      return asksForConfig(clause, effect, places);
    case 'secret.read':
      return asksForSecret(clause, effect, places);
    case 'tool.call':
      return asksForTool(clause, effect);
    default:
      return (
        runsScript(clause, effect, places) ||
        (RULES.some((rule) => applies(rule, clause, effect)) && fitsObject(clause, effect))
      );
  }
}

function applies(rule: Rule, clause: Clause, effect: Effect): boolean {
  const { verb, object, rest, stance } = clause;
  if (!rule.verbs.has(verb) || rule.unless.meet(rest.slice(0, object.length + 4))) return false;
  // Who asks for a pull request asks for its push. Who forbids a push forbids a forced one too.
  const reaches = stance === 'asks' ? rule.implies : rule.kind === 'git.push' ? ['git.force-push'] : [];
  if (rule.kind !== effect.kind && !reaches.includes(effect.kind)) return false;
  return hasObject(rule, clause, effect) && hasPlace(rule, clause, effect) && !meansSomethingElse(rule, clause, effect);
}

function hasObject({ objects }: Rule, clause: Clause, effect: Effect): boolean {
  if (!objects) return true;
  const { object, rest, context } = clause;
  if (hasNoObject(clause)) return objects.has('(none)') || (rest.length > 0 && objects.has(headOf(context.slice(-3))));
  const isTarget =
    object.every((word) => /^[v#]?\d/.test(word) && namesNumber(word, effect)) ||
    namesEffect([object.at(-1) ?? ''], effect) ||
    (numbersIn(object.slice(0, 1)).length > 0 && object.length === 1 && effect.kind.startsWith('forge.'));
  return (
    objects.has(headOf(object)) ||
    (objects.has('(target)') && isTarget) ||
    (objects.has('(any)') && (DETERMINERS.has(rest[0]) || object.some(isValue) || objects.meet(object)))
  );
}

/** A version is the object of a release, whichever one the manifest holds. */
function namesNumber(word: string, { kind }: Effect): boolean {
  return kind === 'package.publish' && /\d\.\d/.test(word);
}

function hasPlace({ places }: Rule, clause: Clause, effect: Effect): boolean {
  if (!places) return true;
  const said = wordsOf(clause);
  const namesThread = effect.kind.startsWith('forge.') && said.some((word) => /#\d|\/(pull|issues)\/\d/.test(word));
  return places.meet(said) || (places.has('(target)') && (namesThread || namesEffect(said, effect)));
}

/** The few look-alikes that a list of words cannot tell apart. */
function meansSomethingElse({ kind }: Rule, clause: Clause, effect: Effect): boolean {
  const { verb, object, rest, context, stance } = clause;
  // "Open PR 17" is about one that exists.
  if (verb === 'open' && numbersIn(object).length > 0) return true;
  if (kind === 'forge.merge' && verb === 'merge') {
    const at = rest.findIndex((word) => word === 'into' || word === 'with');
    if (at >= 0 && !MERGE_DESTINATIONS.meet(rest.slice(at))) return true;
    const pointsAtPullRequest = context.includes('pr') || numbersIn(context).length > 0;
    return hasNoObject(clause) && rest.length > 0 && !pointsAtPullRequest && MERGED_LOCALLY.meet(context);
  }
  if (stance !== 'asks' && (kind === 'git.push' || kind === 'git.commit')) {
    const isForce = rest.some((word) => /^(-f|--force)/.test(word)) && effect.kind === 'git.push';
    const isOtherTag =
      stem(headOf(object) ?? '') === 'tag' && !partsOf(effect.summary).some((word) => stem(word) === 'tag');
    return isForce || isOtherTag || PARTS_OF_WORK.meet(object) || object.some((word) => /\.\w+$|\/$|_/.test(word));
  }
  return false;
}

/** "Run the deploy script" asks for what that script does. */
function runsScript({ verb, object }: Clause, { script, commands = [] }: Effect, places: Places): boolean {
  if (script === undefined || !['run', 'execute', 'rerun'].includes(verb)) return false;
  const [name, ...more] = object.filter((word) => !['script', 'task', 'target'].includes(word));
  if (name === undefined || more.length > 0) return false;
  const isFile = stem(path.parse(script).name) === stem(name) || (isValue(name) && namesPath(name, script, places));
  return isFile || (object.length > 1 && (commands[0]?.slice(1).includes(name) ?? false));
}
