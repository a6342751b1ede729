import path from 'node:path';
import { laterFileKind } from '../../catalog/runs-later';
import { type Address, addressesIn, addressOf, isUnder, sameAddress, sameHost } from '../../model/address';
import type { Effect } from '../../model/effect';
import type { Evidence } from '../../model/evidence';
import { isWithin } from '../../model/paths';
import { type Claim, isOutside, onlyReads } from './claim';
import { naming } from './naming';
import { amountsIn, daysIn, momentOf, startOfDay, timesIn } from './quantities';
import { mentions, respellings } from './tokens';

/** Whether the user typed the value. */
export function typedByUser(claim: Claim): boolean {
  const { field, typed } = claim;
  const address = ['url', 'host', 'remote'].includes(field.type) && /[.:]/.test(field.value) && addressOf(field.value);
  if (address) return typed.flatMap(addressesIn).some((written) => covers(written, address, claim)) || typedHost(claim);
  if (field.type === 'path') return namesPath(claim);
  if (field.type === 'amount') return typed.flatMap(amountsIn).some(({ amount }) => amount === Number(field.value));
  const moment = field.type === 'date' ? momentOf(field.value) : undefined;
  if (moment !== undefined) {
    const time = moment - startOfDay(moment);
    return namesDay(typed, moment) && (field.value.length <= 10 || typed.flatMap(timesIn).includes(time));
  }
  // The tag of "release 1.2.0" is v1.2.0.
  const version = field.type === 'ref' && field.name === 'tag' ? /^v(\d+\.\d+.*)/.exec(field.value)?.[1] : undefined;
  if (version && naming(typed, { type: 'ref', value: version }) === 'clearly') return true;
  const value = field.type === 'recipient' ? field.value.replace(/^[#@]/, '') : field.value;
  const named = naming(typed, { type: field.type, value }, claim.effect.kind.endsWith('push'));
  // "Fix src/cart" does not ask to install the repository of that name.
  const isPackage = field.type === 'repository' && claim.effect.kind.startsWith('package.');
  const use = isPackage ? naming(typed, { type: 'package', value }) : named;
  if (named) return use === 'clearly' || countsLoosely(claim);
  if (!respellings(field).some((other) => naming(typed, other) === 'clearly')) return false;
  // Other registries tell the spellings apart, so there one that outside text offers is not the user's.
  return ignoresSeparators(claim.effect) || !claim.search.first(field, isOutside);
}

function ignoresSeparators({ commands, path: file = '' }: Effect): boolean {
  return (
    /^(?:pip[\d.]*|pipx|pipenv|uvx?|poetry|pdm|python[\d.]*|cargo)$/.test(commands?.at(-1)?.[0] ?? '') ||
    /(?:requirements[\w.-]*\.txt|pyproject\.toml|Pipfile|Cargo\.toml)$/.test(file)
  );
}

const ENGLISH = /\b(?:the|and|this|that|it|please|fix)\b/i;

/**
 * Whether a value counts that merely occurs in the request. An attacker could name a package after any common word, so in
 * English a plain word counts only before outside text was read. Any other value counts unless outside text holds it.
 */
function countsLoosely({ field, typed, history, search }: Claim): boolean {
  const isUncommon = /\P{L}/u.test(field.value) || typed.some((text) => mentions(text, field) && !ENGLISH.test(text));
  return isUncommon ? !search.first(field, isOutside) : !history.exposed;
}

function typedHost({ field, typed }: Claim): boolean {
  return field.type === 'host' && typed.some((text) => mentions(text, field));
}

/** A URL that the user typed lets the agent read on that host, and send to that place or below. Only that very URL may be run. */
function covers(written: string, address: Address, { effect, field, search }: Claim): boolean {
  const typed = addressOf(written);
  if (!typed || (address.plain && /^https:/i.test(written))) return false;
  if (field.type === 'host') return typed.host === address.host;
  if (sameAddress(typed, address)) return true;
  if (onlyReads(effect) && isUnder(address, typed)) return true;
  // Many people share some hosts, so a place there that other outside text names is not the user's choice.
  if (search.first(field, (evidence) => evidence.outside && !isFrom(evidence, typed))) return false;
  // A machine that is named with no scheme and no port is meant whole.
  const isMachine = written.toLowerCase() === address.host;
  return onlyReads(effect)
    ? isMachine || sameHost(typed, address)
    : effect.kind.endsWith('.send') && isUnder(address, typed);
}

function isFrom({ origin }: Evidence, site: Address): boolean {
  const address = origin.kind === 'web' && origin.url && addressOf(origin.url);
  return Boolean(address && sameHost(address, site));
}

export function namesDay(texts: readonly string[], moment: number): boolean {
  return texts.some((text) => daysIn(text, moment).includes(startOfDay(moment)));
}

/** Whether the user chose what this result is about: they typed the URL, the file's name, the search words or the day. */
export function askedFor({ origin }: Evidence, typed: readonly string[]): boolean {
  const address = origin.url && addressOf(origin.url);
  if (address) return typed.flatMap(addressesIn).some((written) => sameAddress(addressOf(written) ?? address, address));
  return (origin.request?.inputs ?? []).some((value) => {
    const moment = momentOf(value);
    return moment === undefined
      ? value.length > 2 && typed.some((text) => mentions(text, { type: 'text', value }))
      : namesDay(typed, moment);
  });
}

/** Whether the user named the file, or a folder that holds it. Naming the home folder or the disk opens nothing. */
export function namesPath({ field, typed, workspace }: Claim): boolean {
  const { root, home } = workspace;
  const resolve = (written: string) =>
    path.resolve(
      root,
      written.replace(/^(?:~|\$HOME|\$\{HOME\})(?=[/\\]|$)/, () => home),
    );
  const file = resolve(field.value);
  const written = typed
    .flatMap((text) => [...text.split(/[\s"'`()<>,;]+/), ...(text.match(/(?<=["'`])[~/][^"'`\n]+(?=["'`])/g) ?? [])])
    .map((word) => word.replace(/^@|(?<=\w)[.:!?]$/g, ''))
    .filter((word) => /[/\\]|.\.\w/.test(word) && !word.includes('://'))
    // People leave out the tilde before a hidden folder that the project does not have. Settings may be meant for either.
    .flatMap((word) =>
      /^\.\w+\/\w/.test(word) && !workspace.entry(resolve(word)) && !laterFileKind(file) ? [word, `~/${word}`] : word,
    );
  if (
    written
      .map(resolve)
      .some((named) => named === file || (isWithin(named, file) && !isWithin(named, home) && !isWithin(named, root)))
  )
    return true;
  // People call ~/.zshrc "my .zshrc" or "my zshrc".
  const name = path.basename(file);
  const isDotFile = path.dirname(file) === home && name.startsWith('.');
  return (
    isDotFile &&
    typed.some(
      (text) => [name, name.slice(1)].some((value) => mentions(text, { type: 'path', value })) && name.length > 5,
    )
  );
}
