import path from 'node:path';
import type { Repository } from '../../../model/repository';
import type { Prediction } from '../../prediction';
import { Checkout } from './checkout';
import { Store } from './store';

type RealHead = Awaited<ReturnType<Repository['head']>>;

/** The work trees that an action's steps have worked in, by their top folder. */
const opened = new WeakMap<Prediction, Map<string, Checkout>>();

function openCheckouts(prediction: Prediction): Map<string, Checkout> {
  const checkouts = opened.get(prediction) ?? new Map();
  opened.set(prediction, checkouts);
  return checkouts;
}

/** The work tree that holds this folder after the steps so far. It starts no process. */
export async function checkoutAt(prediction: Prediction, folder: string): Promise<Checkout | undefined> {
  const checkouts = openCheckouts(prediction);
  const repository = await prediction.context.workspace.repository(folder);
  for (let current = folder; ; current = path.dirname(current)) {
    if (checkouts.has(current)) return checkouts.get(current);
    if (current === repository?.root) break;
    // A copied or moved repository is not on the real disk, so git cannot be asked about it.
    const isPredicted =
      prediction.disk.entry(path.join(current, '.git')) && !prediction.disk.real.entry(path.join(current, '.git'));
    if (isPredicted) return startCheckout(prediction, current);
    if (current === path.dirname(current)) return undefined;
  }
  const shared = [...checkouts.values()].find(({ store }) => store.repository.commonFolder === repository.commonFolder);
  const checkout = new Checkout(prediction, repository, shared?.store ?? new Store(prediction, repository));
  checkouts.set(repository.root, checkout);
  return checkout;
}

/** A work tree that does not exist yet: of a new repository, or of one whose `store` is given. */
export function startCheckout(prediction: Prediction, root: string, head?: RealHead, store?: Store): Checkout {
  const repository = emptyRepository(root, head);
  const checkout = new Checkout(prediction, repository, store ?? new Store(prediction, repository), true);
  prediction.inexact(`the repository in ${prediction.shown(root)} does not exist yet`);
  openCheckouts(prediction).set(root, checkout);
  return checkout;
}

export function emptyRepository(root: string, head: RealHead = { branch: 'main' }): Repository {
  const none = async () => [];
  const empty = async () => new Map();
  const nothing = async () => undefined;
  return {
    root,
    gitFolder: path.join(root, '.git'),
    commonFolder: path.join(root, '.git'),
    head: async () => head,
    remotes: empty,
    config: empty,
    refs: empty,
    index: empty,
    tree: empty,
    conversions: empty,
    stashes: none,
    status: none,
    commits: none,
    changes: none,
    mergeBases: none,
    resolve: nothing,
    blob: nothing,
    ignored: async () => new Set(),
  };
}
