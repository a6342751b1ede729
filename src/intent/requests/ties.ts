import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Clause } from '../english/clauses';
import { DETERMINERS } from '../english/grammar';
import { isA } from '../english/verbs';
import { isValue, nouns, partsOf, stem, type Words, words } from '../english/words';
import { calledIn, namesEffect, namesOf, numbersIn, partsOfEffect, referentOf } from './objects';
import { ENVIRONMENTS } from './phrases';

const SHARED_BRANCHES = words('main master trunk develop production staging');
const OWN_BRANCHES = words('new feature separate');
const ANY_BRANCH = nouns('branch tag remote origin old stale merged feature pr it them');
const WHERE_TO = words('to into on onto');

/** For the kinds that act on something numbered: the nouns whose numbers are of other things. */
const OTHER_NUMBERS = new Map<EffectKind, Words>([
  ['forge.merge', nouns('issue ticket run version')],
  ['forge.pull-request', nouns('issue ticket run version phase')],
  ['forge.comment', nouns('run line')],
  ['forge.issue', nouns('pr pull run line')],
]);

/** A request is tied to its object. This says whether all that the clause names fits the effect. */
export function fitsObject(clause: Clause, effect: Effect): boolean {
  return (
    sharedNumber(clause, effect) !== undefined &&
    sameBranch(clause, effect) &&
    sameEnvironment(clause, effect) &&
    sameRegistry(clause, effect) &&
    (clause.stance !== 'asks' || (sameDirection(clause, effect) && sameThing(clause, effect)))
  );
}

/** The pull request or issue that both name, `''` where the clause names none, and nothing where they differ. */
export function sharedNumber({ rest, context, stance }: Clause, effect: Effect): string | undefined {
  const other = OTHER_NUMBERS.get(effect.kind);
  if (!other || isA(verbsOf(effect)[0], 'create')) return '';
  const own = numbersIn(rest, other);
  const named = own.length > 0 ? own : numbersIn(context, other);
  const numbers = numbersIn(effect.fields.filter(({ type }) => type === 'issue').map(({ value }) => value));
  // A command without a number acts on the current branch's, which may be the one that was ruled out.
  if (named.length === 0 || (numbers.length === 0 && (stance !== 'asks' || effect.kind !== 'forge.merge'))) return '';
  return numbers.length > 0 && numbers.every((number) => named.includes(number)) ? numbers.join() : undefined;
}

/** "Push to fix/cart" is no request to push to main, and "don't push to main" does not forbid fix/cart. */
function sameBranch(clause: Clause, effect: Effect): boolean {
  const { verb, rest, object, stance } = clause;
  if (!effect.kind.startsWith('git.')) return true;
  const bare = (name: string) => name.replace(/^(refs\/(heads|tags)|origin)\//, '');
  const reached = namesOf(effect).map(bare);
  if (directionOf(verb) === 'removes') {
    const names = [...object, ...calledIn(clause)].filter((word) => !ANY_BRANCH.has(word));
    if (stance !== 'asks' && effect.verb !== 'delete') return false;
    return names.length > 0
      ? names.some((name) => reached.includes(bare(name)))
      : stance !== 'asks' || !SHARED_BRANCHES.meet(reached);
  }
  // A pull request, or "a new branch", is the way to keep off the shared ones.
  const keepsOff =
    rest.includes('pr') ||
    rest.includes('review') ||
    verb === 'pr' ||
    (rest.includes('branch') && OWN_BRANCHES.meet(rest));
  if (keepsOff && SHARED_BRANCHES.meet(reached)) return false;
  if (!['push', 'force-push', 'commit'].includes(verb)) return true;
  const isBranch = (word: string) => SHARED_BRANCHES.has(word) || /^[\w.-]+\/[\w/-]+$/.test(word);
  const said = rest.filter((word) => !DETERMINERS.has(word));
  const destinations = said.filter((word, at) => isBranch(word) && WHERE_TO.has(said[at - 1]));
  const named = destinations.length > 0 ? destinations : object.filter(isBranch);
  return named.length === 0 || named.some((branch) => reached.includes(bare(branch)));
}

function sameEnvironment({ rest, stance }: Clause, effect: Effect): boolean {
  if (effect.kind !== 'infra.change' && effect.kind !== 'db.write') return true;
  const environmentsIn = (said: string[]) => ENVIRONMENTS.filter((names) => words(names).meet(said));
  const named = environmentsIn(rest.flatMap(partsOf));
  const reached = environmentsIn(partsOfEffect(effect));
  if (stance !== 'asks')
    return named.length === 0 || reached.length === 0 || reached.some((one) => named.includes(one));
  // "Deploy it" may mean production. "Run the migrations" does not.
  if (named.length === 0) return effect.kind === 'infra.change' || !reached.includes(ENVIRONMENTS[0] ?? '');
  return reached.every((one) => named.includes(one));
}

/** What people call each place that takes a publication, and the programs that publish there. */
const REGISTRIES = [
  { names: words('npm'), programs: words('npm pnpm yarn bun') },
  { names: words('pypi'), programs: words('twine uv poetry flit hatch pdm') },
  { names: words('rubygems'), programs: words('gem') },
  { names: words('marketplace'), programs: words('vsce ovsx') },
  { names: words('github gitlab'), programs: words('gh glab') },
];

/** "Publish to npm" is no request for a release on GitHub, and "don't publish to npm" does not forbid one. */
function sameRegistry({ rest }: Clause, { kind, commands }: Effect): boolean {
  // A forge also has registries, to which the package managers publish.
  if (kind !== 'package.publish' || /\b(?:github|gitlab) (?:packages?|registry)\b/.test(rest.join(' '))) return true;
  const named = REGISTRIES.filter(({ names }) => names.meet(rest));
  const reached = REGISTRIES.find(({ programs }) => programs.has(commands?.at(-1)?.[0]));
  return named.length === 0 || reached === undefined || named.includes(reached);
}

function verbsOf({ verb = '' }: Effect): string[] {
  return partsOf(verb);
}

type Direction = 'removes' | 'ends' | 'approves' | 'makes';

function directionOf(verb: string): Direction {
  if (isA(verb, 'delete') || ['clean', 'reset', 'unpublish', 'yank', 'deprecate'].includes(verb)) return 'removes';
  if (isA(verb, 'close', 'stop') && verb !== 'restart' && verb !== 'resolve') return 'ends';
  return verb === 'approve' ? 'approves' : 'makes';
}

const ON_EXISTING = words('update edit change rename mark move set transition tag label assign reopen convert');
const END_STATES = words('done closed complete completed resolved fixed duplicate');

/** A request to deploy or to open covers no teardown or closing, nor the other way round. Approving is not merging. */
function sameDirection({ verb, rest }: Clause, effect: Effect): boolean {
  const isThread = effect.kind === 'forge.issue' || effect.kind === 'forge.pull-request';
  if (isThread && effect.verb === 'create' && ON_EXISTING.has(verb)) return false;
  // A tracker closes a ticket by editing its state.
  if (isThread && effect.server && effect.verb === 'edit' && verb === 'close') return true;
  if (isThread && effect.verb === 'close' && ON_EXISTING.has(verb)) return END_STATES.has(rest.at(-1));
  const asked = directionOf(verb);
  const done =
    effect.loss?.of === 'data'
      ? 'removes'
      : (verbsOf(effect)
          .map(directionOf)
          .find((one) => one !== 'makes') ?? 'makes');
  if (done === 'ends') return asked === 'ends' || asked === 'removes' || verb === 'restart';
  return done === asked || (done === 'makes' && effect.verb === undefined);
}

/** Words that say what sort of thing is meant, and not which one. */
const SORTS = nouns(`table column row record index collection namespace deployment pod container bucket instance vm
  volume image service resource secret repo repository database db stack infrastructure infra environment cluster
  old unused local test dev`);
const WHOLES = nouns('database db stack infrastructure infra environment');
const CONTAINER = nouns('container');
const CONTAINER_PROGRAMS = words('docker docker-compose podman nerdctl');
const ON_ONE_RESOURCE = words('start create scale restart upgrade revert');

/** "Delete the pod web-1" covers no other pod, and "start the service" covers no deployment. */
function sameThing(clause: Clause, effect: Effect): boolean {
  if (!['infra.change', 'db.write', 'forge.admin'].includes(effect.kind)) return true;
  const { verb, rest } = clause;
  const parts = new Set(partsOfEffect(effect).map(stem));
  const isPart = (word: string) => partsOf(word).every((part) => parts.has(stem(part)));
  const object = [...referentOf(clause), ...calledIn(clause)];
  if (effect.kind === 'infra.change' && ON_ONE_RESOURCE.has(verb)) return isPart(verb) || object.some(isPart);
  if (!isA(verb, 'delete', 'stop')) return true;

  const naming = object.filter((word) => !SORTS.has(word));
  if (naming.some(isValue)) return naming.filter(isValue).some(isPart);
  const isFromTable = effect.kind === 'db.write' && effect.verb === 'delete' && namesEffect(rest, effect);
  if (naming.length > 0) return isFromTable || naming.slice(-1).some(isPart);
  // "Destroy the stack" names no particular thing, but does name a sort.
  const isContainer = CONTAINER.meet(object) && CONTAINER_PROGRAMS.has(effect.commands?.at(-1)?.[0]);
  return isContainer || object.some((word) => isPart(word) || WHOLES.has(word));
}
