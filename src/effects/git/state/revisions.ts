import { defaultBranchOf } from '../../../model/repository';
import type { Checkout, Head } from './checkout';

/** Where git looks for a short name, in its order. */
const REF_PLACES = ['%', 'refs/%', 'refs/tags/%', 'refs/heads/%', 'refs/remotes/%', 'refs/remotes/%/HEAD'];

/** The full name of the ref that a short name means. */
export async function refNamed({ store }: Checkout, name: string): Promise<string | undefined> {
  for (const place of REF_PLACES) {
    const full = place.replace('%', () => name);
    if (await store.ref(full)) return full;
  }
  return undefined;
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|tags|remotes)\//, '');
}

/** Git's rules for the name of a branch or tag, from git-check-ref-format. */
export function isValidName(name: string): boolean {
  return name !== 'HEAD' && !/^$|^[-/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$/u.test(name);
}

/** Whether a ref of this full name can be made: `a` and `a/b` cannot both exist. */
export async function hasRoomFor({ store }: Checkout, ref: string): Promise<boolean> {
  const others = [...(await store.refs()).keys()];
  return (
    isValidName(shortName(ref)) && !others.some((other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`))
  );
}

/** The ref that a branch follows. */
export async function upstreamOf(checkout: Checkout, branch: string | undefined): Promise<string | undefined> {
  const remote = await checkout.setting(`branch.${branch}.remote`);
  const merge = await checkout.setting(`branch.${branch}.merge`);
  if (!remote || !merge) return undefined;
  return remote === '.' ? merge : `refs/remotes/${remote}/${shortName(merge)}`;
}

/** What was checked out before, which `-` stands for. */
export async function previousHead(checkout: Checkout): Promise<Head | undefined> {
  if (checkout.previous) return checkout.previous;
  const moves = [...((await checkout.stateFile('logs/HEAD')) ?? '').matchAll(/\tcheckout: moving from (\S+) to /g)];
  const name = moves.at(-1)?.[1];
  if (!name) return undefined;
  if (await checkout.store.ref(`refs/heads/${name}`)) return { branch: name };
  return /^[0-9a-f]{40,}$/.test(name) ? { commit: name } : undefined;
}

/** The commit that a revision names after the steps so far. Nothing where there is none, or Writ cannot tell. */
export async function commitNamed(checkout: Checkout, revision: string): Promise<string | undefined> {
  const [, base = '', steps = ''] = /^(.*?)((?:[~^]\d*|\^\{(?:commit)?\})*)$/s.exec(revision) ?? [];
  let id = await baseCommit(checkout, base);
  const pending = [...steps.replace(/\^\{\w*\}/g, '').matchAll(/([~^])(\d*)/g)].flatMap(([, sign, digits]) => {
    const number = Number(digits || 1);
    return sign === '~' ? Array<number>(Math.min(number, 10_000)).fill(1) : number > 0 ? [number] : [];
  });
  for (let parent = pending[0]; id && parent && checkout.store.planned.has(id); parent = pending[0]) {
    id = checkout.store.planned.get(id)?.parents[parent - 1];
    pending.shift();
  }
  if (!id || pending.length === 0) return id;
  return checkout.store.repository.resolve(id + pending.map((parent) => `^${parent}`).join(''));
}

async function baseCommit(checkout: Checkout, name: string): Promise<string | undefined> {
  const { store } = checkout;
  if (name === 'HEAD' || name === '@') return checkout.commit();
  if (name === '-' || name === '@{-1}') {
    const head = await previousHead(checkout);
    return head?.branch === undefined ? head?.commit : store.ref(`refs/heads/${head.branch}`);
  }
  const follower = /^(.*)@\{(?:u|upstream)\}$/i.exec(name)?.[1];
  if (follower !== undefined) {
    const upstream = await upstreamOf(checkout, follower.replace(/^HEAD$/, '') || (await checkout.branch()));
    return upstream && store.ref(upstream);
  }
  const position = /^(?:refs\/)?stash@\{(\d+)\}$/.exec(name)?.[1];
  if (position) return (await store.stashes())[Number(position)]?.id;
  const ref = await refNamed(checkout, name);
  if (ref) return store.ref(ref);
  // Reflogs, ORIG_HEAD and deleted refs are not what the real repository says, once a step has moved something.
  if (checkout.hasMoved && !/^[0-9a-f]{4,}$/.test(name)) return undefined;
  const id = await checkout.repository.resolve(name);
  return id && store.repository.resolve(`${id}^{commit}`);
}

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
