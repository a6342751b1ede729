import path from 'node:path';
import type { IndexEntry, Repository, Tree } from '../../../model/repository';
import type { Prediction } from '../../prediction';
import { Store } from './store';
import { WorkTree } from './work-tree';

const BUSY_SIGNS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', 'index.lock'];

/** HEAD names a branch, which may have no commit yet, or else a commit. */
export type Head = { branch: string } | { branch?: undefined; commit: string };

/** One work tree as it would be after the steps so far: its HEAD, its index and its files. */
export class Checkout {
  readonly files: WorkTree;
  /** Where `-` leads, once a step has moved HEAD. */
  previous?: Head;
  /** The branch that HEAD is still on if the last switch, made under these conditions, found no such branch. */
  mayStayOn?: { branch: string; scope: readonly number[] };
  private head?: Head;
  private staged?: ReadonlyMap<string, IndexEntry>;

  constructor(
    private readonly prediction: Prediction,
    readonly repository: Repository,
    readonly store: Store,
    isNew = false,
  ) {
    this.files = new WorkTree(prediction, repository, store, isNew);
  }

  async branch(): Promise<string | undefined> {
    return (this.head ?? (await this.repository.head())).branch;
  }

  async commit(): Promise<string | undefined> {
    if (this.head)
      return this.head.branch === undefined ? this.head.commit : this.store.ref(`refs/heads/${this.head.branch}`);
    const { branch, commit } = await this.repository.head();
    return this.store.moved.has(`refs/heads/${branch}`) ? this.store.ref(`refs/heads/${branch}`) : commit;
  }

  async headTree(): Promise<Tree> {
    return this.store.tree(await this.commit());
  }

  async index(): Promise<ReadonlyMap<string, IndexEntry>> {
    return this.staged ?? this.repository.index();
  }

  setIndex(index: Tree): void {
    this.staged = index;
  }

  /** Whether git is in the middle of a merge, a rebase or the like. */
  get isBusy(): boolean {
    return BUSY_SIGNS.some((sign) => this.prediction.disk.entry(path.join(this.repository.gitFolder, sign)));
  }

  get hasStaged(): boolean {
    return this.staged !== undefined;
  }

  get hasMoved(): boolean {
    return this.head !== undefined || this.store.moved.size > 0;
  }

  /** Points HEAD elsewhere. The index and the files stay. */
  async setHead(head: Head): Promise<void> {
    const [branch, commit] = [await this.branch(), await this.commit()];
    this.mayStayOn = undefined;
    this.previous = branch === undefined ? { commit: commit ?? '' } : { branch };
    await this.pointHeadAt(head);
  }

  /** Moves the current branch, or a detached HEAD. */
  async advance(commit: string): Promise<void> {
    const branch = await this.branch();
    await (branch === undefined ? this.pointHeadAt({ commit }) : this.store.move(`refs/heads/${branch}`, commit));
  }

  async setting(key: string): Promise<string | undefined> {
    return (await this.store.config()).get(key)?.at(-1);
  }

  /** The text of one of git's own files for this work tree, such as `MERGE_HEAD`. */
  async stateFile(name: string): Promise<string | undefined> {
    return (await this.prediction.disk.readText(path.join(this.repository.gitFolder, name)))?.trim();
  }

  /** The folder and the HEAD file's text of each other work tree of the repository. */
  async siblings(): Promise<{ root: string; head: string }[]> {
    const { disk } = this.prediction;
    const { commonFolder, gitFolder } = this.repository;
    const linked = disk
      .list(path.join(commonFolder, 'worktrees'))
      .map((name) => path.join(commonFolder, 'worktrees', name));
    const siblings = [];
    for (const folder of [commonFolder, ...linked].filter((other) => other !== gitFolder)) {
      const dotGit = path.resolve(folder, (await disk.readText(path.join(folder, 'gitdir')))?.trim() ?? '.');
      const head = (await disk.readText(path.join(folder, 'HEAD')))?.trim();
      if (head && disk.entry(dotGit)) siblings.push({ root: path.dirname(dotGit), head });
    }
    return siblings;
  }

  /** Git checks a branch out in one work tree only. */
  async isCheckedOutElsewhere(branch: string): Promise<boolean> {
    return (await this.siblings()).some(({ head }) => head === `ref: refs/heads/${branch}`);
  }

  /** Forgets the commits and stashes made under a condition that this step does not share: they may not exist. */
  async forgetDoubtfulSaves(): Promise<void> {
    const isDoubtful = (id: string) => {
      const commit = this.store.planned.get(id);
      return commit?.mayBeGone ?? commit?.scope.some((condition, depth) => this.prediction.scope[depth] !== condition);
    };
    const stashes = this.store.planned.size > 0 ? await this.store.stashes() : [];
    if (stashes.some(({ id }) => isDoubtful(id)))
      await this.store.setStashes(stashes.filter(({ id }) => !isDoubtful(id)));
    for (let id = await this.commit(); id && isDoubtful(id); ) {
      const commit = this.store.planned.get(id);
      id = commit?.replaces ?? commit?.parents[0];
      if (id) await this.advance(id);
      this.staged = undefined;
    }
  }

  private async pointHeadAt(head: Head): Promise<void> {
    this.head = head;
    const real = await this.repository.head();
    this.prediction.moveRef({
      repository: this.repository.root,
      name: 'HEAD',
      before: real.branch === undefined ? (real.commit ?? null) : `ref: refs/heads/${real.branch}`,
      after: head.branch === undefined ? await this.store.inDelta(head.commit) : `ref: refs/heads/${head.branch}`,
    });
  }
}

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
    folders: empty,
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
