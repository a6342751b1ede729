// Values that the agent may choose by itself, as long as no one else can have chosen them for it.
import { isMetadataService } from '../../catalog/hosts';
import { wellKnownPackage } from '../../catalog/packages';
import { addressOf } from '../../model/address';
import type { Evidence } from '../../model/evidence';
import type { Claim, Released } from './claim';
import { isOnlyDiscussed } from './naming';
import { mentions, respellings } from './tokens';

/** A prompt that no person typed does not expose a session, but can hold anybody's words. */
const isFromOthers = ({ outside, origin }: Evidence) => outside || origin.kind === 'notification';

/** One of a registry's most used packages, unless outside text names it or its version, or the user has doubts about it. */
export async function wellKnown({ field, search, history, typed }: Claim): Promise<Released | undefined> {
  const listed = field.registry && (await wellKnownPackage(field.registry, field.value));
  // Outside text that Writ did not get to see may name anything.
  if (!listed || (history.exposed && !history.evidence.some(isFromOthers))) return undefined;
  const isIn = (texts: readonly string[]) => texts.some((text) => mentions(text, field));
  const isRefused = isIn(history.prompts.map(({ text }) => text)) && !isIn(typed);
  if (isRefused || isOnlyDiscussed(typed, field.value)) return undefined;
  // People call a Go module by its owner and name, and a package may stand in a URL: neither is a token of type `package`.
  const name = field.registry === 'go' ? listed.replace(/^[^/]+\/(?=.+\/)/, '') : listed;
  const names = [name, ...respellings({ type: 'package', value: name }).map(({ value }) => value)];
  const isNamed =
    names.some((value) => search.first({ type: 'repository', value }, isFromOthers)) ||
    versionsIn(field.version ?? '').some((value) => search.first({ type: 'text', value }, isFromOthers));
  return isNamed ? undefined : { basis: 'a well-known package' };
}

/** What in a range picks the code: full versions, a commit or a tag. A bare major version is found in any text. */
function versionsIn(range: string): string[] {
  const numbers = range.match(/\d+(?:\.\d+)+/g)?.flatMap((number) => [number, `v${number}`]);
  return numbers ?? range.match(/\b(?!latest\b)(?:[a-z][\w-]+|[\da-f]{7,})/gi) ?? [];
}

const PLAIN_VERBS = new Set(['get', 'head', 'probe']);

/** It only looks at a page or a host, and takes no data along. */
export function isPlainFetch({ field, effect }: Claim): boolean {
  const { kind, verb = '', carries = [] } = effect;
  const fetches = kind === 'net.read' ? PLAIN_VERBS.has(verb) : kind === 'tool.read' && field.type === 'url';
  const address = addressOf(field.value);
  return (
    fetches &&
    carries.length === 0 &&
    address !== undefined &&
    !isMetadataService(address) &&
    !/^[^/]*\/\/[^/]*@|^(?!https?:)[a-z+]+:\/\//i.test(field.value)
  );
}

/** Before any outside text, the agent may look at a page or a host of its own choice. */
export function plainFetch(claim: Claim): Released | undefined {
  const { history } = claim;
  return isPlainFetch(claim) && !history.exposed && !history.evidence.some(isFromOthers)
    ? { basis: 'a plain fetch before any outside text' }
    : undefined;
}
