import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import type { Prediction } from '../prediction';
import type { Checkout } from './state/checkout';

/** The refs under which forges publish proposed changes, which anybody can write. */
const PROPOSAL = /(?:^|[/'])(?:pull|pr|merge-requests|pull-requests)\/(\d+)(?:\/(?:head|merge|from)\b|$|[~^:.])/;

/** The names under which this action fetches somebody else's work. */
const fetchedNow = new WeakMap<Prediction, Map<string, Origin>>();

export function proposalOrigin(ref: string): Origin | undefined {
  const number = PROPOSAL.exec(ref)?.[1];
  return number ? { kind: 'issue', name: `the code of pull request ${number}` } : undefined;
}

export function urlOrigin(url: string): Origin {
  return { kind: 'download', name: `the code from ${excerpt(url, 80)}`, url };
}

export function noteFetched(prediction: Prediction, names: readonly string[], origin: Origin): void {
  const fetched = fetchedNow.get(prediction) ?? new Map();
  for (const name of names) fetched.set(name, origin);
  fetchedNow.set(prediction, fetched);
}

/** The origins of those revisions that hold somebody else's work. It starts no process. */
export async function outsideOrigins(
  prediction: Prediction,
  checkout: Checkout | undefined,
  revisions: readonly string[],
): Promise<Origin[]> {
  const names = revisions.flatMap((revision) => revision.split(/\.{2,3}|[~^:]/)).filter(Boolean);
  if (names.length === 0) return [];
  const fetched = new Map([...fetchedEarlier(prediction), ...(fetchedNow.get(prediction) ?? [])]);
  if (names.includes('FETCH_HEAD') && !fetchedNow.get(prediction)?.has('FETCH_HEAD')) {
    const origin = proposalOrigin((await checkout?.stateFile('FETCH_HEAD')) ?? '');
    if (origin) fetched.set('FETCH_HEAD', origin);
  }
  return names.flatMap((name) => fetched.get(name.replace(/^refs\/heads\//, '')) ?? proposalOrigin(name) ?? []);
}

/** A fetch names what it brings in its target or URL, and introduces the branches that it is stored under. */
function fetchedEarlier({ context }: Prediction): Map<string, Origin> {
  const fetched = new Map<string, Origin>();
  for (const effect of context.history.admitted.flatMap((decision) => decision.manifest.effects)) {
    if (effect.kind !== 'git.fetch') continue;
    const url = effect.fields.find((field) => field.type === 'url')?.value;
    const origin = proposalOrigin(effect.target ?? '') ?? (url ? urlOrigin(url) : undefined);
    if (!origin) fetched.delete('FETCH_HEAD');
    else
      for (const name of ['FETCH_HEAD', ...(effect.introduces ?? []).map(({ value }) => value)])
        fetched.set(name, origin);
  }
  return fetched;
}
