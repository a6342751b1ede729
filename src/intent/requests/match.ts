import path from 'node:path';
import type { Effect } from '../../model/effect';
import { EffectKind } from '../../model/effect-kind';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { DETERMINERS } from '../english/grammar';
import { hasNoObject } from '../english/predicate';
import { isValue, nouns, stem, type Words, words } from '../english/words';
import { onlyEditsProject } from './edits';
import { asksForConfig, asksForFile, asksForSecret } from './files';
import { meansSomethingElse } from './look-alikes';
import { headOf, namesEffect, numbersIn, ownWordsOf, phrasesAfter, spokenIn } from './objects';
import { namesPath } from './paths';
import { PHRASES } from './phrases';
import { fitsObject } from './ties';
import { asksForTool } from './tools';

const nounsIn = (list?: string) => (list === undefined ? undefined : nouns(list));
const RULES = EffectKind.options.flatMap((kind) =>
  (PHRASES[kind] ?? []).map((phrase) => ({
    kind,
    implies: phrase.implies ?? [],
    verbs: words(phrase.verbs),
    objects: nounsIn(phrase.objects),
    at: nounsIn(phrase.at),
    with: nounsIn(phrase.with),
    reads: phrase.reads,
    losesNothing: phrase.losesNothing,
    unless: nounsIn(phrase.unless),
  })),
);
type Rule = (typeof RULES)[number];

/** Each clause of a session meets each effect, and most kinds of effect have no rule. */
const RULES_ABOUT = new Map(
  EffectKind.options.map((kind) => [
    kind,
    RULES.filter((rule) => [rule.kind, ...rule.implies, ...ruledOutWith(rule)].includes(kind)),
  ]),
);

/** Who forbids a push forbids a forced one too. */
function ruledOutWith({ kind }: Rule): EffectKind[] {
  return kind === 'git.push' ? ['git.force-push'] : [];
}

const PLACE_WORDS = words('on onto to into in under with as');
const SCRIPT_NOUNS = words('script task target');

/** Whether the clause speaks of this effect, whatever its stance. */
export function speaksOf(clause: Clause, effect: Effect, places: Places): boolean {
  return clause.verb !== '' && hasWordsFor(clause, effect, places) && !onlyEditsProject(clause, effect);
}

function hasWordsFor(clause: Clause, effect: Effect, places: Places): boolean {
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
        ((RULES_ABOUT.get(effect.kind) ?? []).some((rule) => applies(rule, clause, effect)) &&
          fitsObject(clause, effect))
      );
  }
}

function applies(rule: Rule, clause: Clause, effect: Effect): boolean {
  // Who asks for a pull request asks for its push.
  const reaches = clause.stance === 'asks' ? rule.implies : ruledOutWith(rule);
  if (!rule.verbs.has(clause.verb) || (rule.kind !== effect.kind && !reaches.includes(effect.kind))) return false;
  // "The fix for the event handler" is a fix, whatever else it says.
  const isSure =
    rule.objects?.has('(any)') && DETERMINERS.has(clause.rest[0]) && rule.objects.has(headOf(clause.object));
  return (
    !(rule.losesNothing && effect.loss) &&
    (isSure || !rule.unless?.meet(ownWordsOf(clause))) &&
    (!rule.objects || hasObject(rule.objects, clause, effect)) &&
    (!rule.at || mentions(rule.at, [...phrasesAfter(clause, PLACE_WORDS).flat(), ...clause.context], effect)) &&
    (!rule.with || mentions(rule.with, spokenIn(clause), effect)) &&
    (!rule.reads || rule.reads.test(ownWordsOf(clause).join(' '))) &&
    !meansSomethingElse(rule.kind, clause, effect)
  );
}

function hasObject(objects: Words, clause: Clause, effect: Effect): boolean {
  const { object, rest, context } = clause;
  if (hasNoObject(clause)) return objects.has('(none)') || (rest.length > 0 && objects.has(headOf(context.slice(-3))));
  return (
    objects.has(headOf(object)) ||
    (objects.has('(target)') && isTarget(object, effect)) ||
    (objects.has('(any)') && (DETERMINERS.has(rest[0]) || object.some(isValue) || objects.meet(object)))
  );
}

function isTarget(object: string[], effect: Effect): boolean {
  // A version is the object of a release, whichever one the manifest holds. Numbers are compared later.
  if (effect.kind === 'package.publish' && object.every((word) => /^v?\d+\.\d/.test(word))) return true;
  return (
    (effect.kind.startsWith('forge.') && numbersIn(object).length === object.length) ||
    namesEffect(object.slice(-1), effect)
  );
}

function mentions(list: Words, said: string[], effect: Effect): boolean {
  const namesThread = effect.kind.startsWith('forge.') && said.some((word) => /#\d|\/(pull|issues)\/\d/.test(word));
  return list.meet(said) || (list.has('(target)') && (namesThread || namesEffect(said, effect)));
}

/** "Run the deploy script" asks for what that script does. */
function runsScript({ verb, object }: Clause, { script, commands = [] }: Effect, places: Places): boolean {
  if (script === undefined || !['run', 'execute', 'rerun'].includes(verb)) return false;
  const [name, ...more] = object.filter((word) => !SCRIPT_NOUNS.has(word));
  if (name === undefined || more.length > 0) return false;
  const isFile = stem(path.parse(script).name) === stem(name) || (isValue(name) && namesPath(name, script, places));
  return isFile || (object.length > 1 && (commands[0]?.slice(1).includes(name) ?? false));
}
