import { defaultBranchOf } from '../../../model/repository';
import type { Checkout } from './checkout';
import { upstreamOf } from './revisions';

/** Each one costs a listing of its files. Work that was just stashed is in the newest. */
const MOST_STASHES = 3;

const remembered = new WeakMap<Checkout, Promise<Set<string>>>();

/**
 * The file contents that git still holds when the action is over: in the index, in the commits that the action makes,
 * in the newest stashes, and at the tips where copies are usually found. Ask only once all steps are predicted.
 */
export function heldIds(checkout: Checkout): Promise<Set<string>> {
  const ids = remembered.get(checkout) ?? collect(checkout);
  remembered.set(checkout, ids);
  return ids;
}

async function collect(checkout: Checkout): Promise<Set<string>> {
  const { store } = checkout;
  const stashes = (await store.stashes())
    .slice(0, MOST_STASHES)
    .flatMap(({ id, parents }) => [id, ...parents.slice(1)]);
  const upstream = await upstreamOf(checkout, await checkout.branch());
  const tips = [
    await checkout.commit(),
    upstream && (await store.ref(upstream)),
    await store.ref(`refs/heads/${await defaultBranchOf(store.repository)}`),
    (await checkout.stateFile('MERGE_HEAD'))?.split('\n')[0],
    ...stashes,
  ].flatMap((id) => id ?? []);
  const moved = [...store.moved.values()].flatMap((id) => id ?? []);
  const commits = new Set([...tips, ...store.walk([...tips, ...moved]).planned.map(({ id }) => id)]);
  const trees = await Promise.all([checkout.index(), ...[...commits].map((id) => store.tree(id))]);
  const ids = new Set<string>();
  for (const tree of trees) for (const { id } of tree.values()) ids.add(id);
  return ids;
}
