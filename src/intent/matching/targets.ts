// What an effect acts on, in the words that an order may use for it.

import type { Effect } from '../../model/effect';
import { wordsOf } from '../../model/words';
import { ENVIRONMENTS, PLATFORMS, REGISTRIES } from '../vocabulary/acts';
import { lowerCase, type Words, words } from '../vocabulary/words';

const PLACES = new Map([
  ['infra.change', ENVIRONMENTS.map((names) => words(names))],
  ['db.write', ENVIRONMENTS.map((names) => words(names))],
  ['package.publish', REGISTRIES.map((names) => words(names))],
]);

const PLATFORM_NAMES = PLATFORMS.map((names) => words(names));

/** Whether the word is the effect's target, one of its protected values, or the host or the number in one. */
export function isNameOf(word: string, { target, fields }: Effect): boolean {
  const values = fields.filter(({ role }) => role === 'protected').map(({ value }) => value);
  const remote = fields.find(({ type }) => type === 'remote')?.value;
  const repository = fields
    .find(({ type }) => type === 'repository')
    ?.value.split('/')
    .at(-1);
  const names = [target ?? [], values, repository ?? [], remote ? `${remote}/${target}` : []].flat().map(lowerCase);
  const said = [word, numberIn(word), word.replace(/^@/, ''), hostOf(word)];
  return names.some((name) => said.includes(name) || said.includes(hostOf(name) ?? name));
}

/** The number of a pull request, an issue or a run. */
export function numberIn(word: string): string | undefined {
  const [, bare, linked] =
    /^(?:pr|[\w/.-]*[#!])?(\d+)$|\/(?:pull|issues|discussions|merge_requests|runs)\/(\d+)/.exec(word) ?? [];
  return bare ?? linked;
}

/** A command that publishes seldom says which version, and then any is taken for the one in the manifest. */
export function isVersionOf(word: string, { target = '' }: Effect): boolean {
  const versionIn = (text: string) => /^v?(\d+\.\d[\w.-]*)$/.exec(text)?.[1];
  return versionIn(word) !== undefined && versionIn(word) === (versionIn(target) ?? versionIn(word));
}

function hostOf(word: string): string | undefined {
  const url = word.includes('://') ? word : `https://${word}`;
  return /[.:]/.test(word) && URL.canParse(url) ? new URL(url).hostname : undefined;
}

/** The words of the effect's command, whole and in parts. They name its pod, its table or its program. */
export function commandWordsOf({ commands = [], target = '' }: Effect): string[] {
  const whole = [...commands.flat(), target].flatMap((word) => word.split(/\s+/));
  return whole.flatMap((word) => [lowerCase(word).replace(/^\.\//, ''), ...wordsOf(word)]);
}

/** The environment or the registry that the effect's command shows. */
export function shownPlaceOf(effect: Effect): Words | undefined {
  // `npm run release` may publish anywhere.
  const commands = effect.kind === 'package.publish' ? effect.commands?.slice(-1) : effect.commands;
  return PLACES.get(effect.kind)?.find((names) => names.meet(commandWordsOf({ ...effect, commands })));
}

/** Whether the word, if it is an environment, a platform or a registry, is where the effect goes. */
export function isPlaceOf(word: string, effect: Effect): boolean | undefined {
  const platform = effect.kind === 'infra.change' ? PLATFORM_NAMES.find((names) => names.has(word)) : undefined;
  if (platform) return platform.meet(commandWordsOf(effect));
  // A registry is also called by its site's name.
  const named = PLACES.get(effect.kind)?.find((names) => names.has(word.replace(/(js)?\.(io|org|com)$/, '')));
  // Where a command shows none, a deployment goes to production and a database is the developer's.
  return named && (shownPlaceOf(effect) ?? (named.has(effect.kind === 'db.write' ? 'dev' : 'prod') && named)) === named;
}
