import { foldersOf } from '../../../model/git-names';
import type { Commit, Repository, Tree, TreeEntry } from '../../../model/repository';
import type { Content } from '../../disk/entry';
import type { Prediction } from '../../prediction';
import { differing, EMPTY_TREE, treeId } from './trees';

/** From here on it is quicker to ask git for the ids of the unchanged folders than to work them out. */
const MANY_FILES = 1000;

/** A commit, stash or annotated tag that the steps so far would make. */
export interface PlannedCommit extends Commit {
  tree: Tree;
  /** The commit that it amends or rebases, whose work it carries on. */
  replaces?: string;
  /** An annotated tag: it stands for its parent. */
  isTag?: true;
  /** The conditions that it is made under. */
  scope: readonly number[];
  /** A stash that a step may or may not have popped. */
  mayBeGone?: true;
}

/** What all work trees of a repository share, as it would be after the steps so far: refs, commits, stashes, settings. */
export class Store {
  readonly planned = new Map<string, PlannedCommit>();
  /** The bytes behind ids that the real repository does not hold yet. */
  readonly contents = new Map<string, Content>();
  /** Null marks a deletion. */
  readonly moved = new Map<string, string | null>();
  readonly settings = new Map<string, readonly string[]>();
  /** How many commands so far may have changed something. */
  commands = 0;
  /** The branches that earlier steps fetch, which may have moved from where they are seen now. `*` is any. */
  readonly fetched = new Set<string>();
  private stack?: readonly Commit[];

  constructor(
    private readonly prediction: Prediction,
    readonly repository: Repository,
  ) {}

  async config(): Promise<ReadonlyMap<string, readonly string[]>> {
    return new Map([...(await this.repository.config()), ...this.settings]);
  }

  /** The commit of each ref, by full name. */
  async refs(): Promise<Map<string, string>> {
    const refs = new Map<string, string>();
    for (const [name, ref] of await this.repository.refs()) if (!ref.target) refs.set(name, ref.commit);
    for (const [name, id] of this.moved) {
      if (id === null) refs.delete(name);
      else refs.set(name, this.peeled(id));
    }
    return refs;
  }

  async ref(name: string): Promise<string | undefined> {
    const real = (await this.repository.refs()).get(name);
    if (real?.target) return this.ref(real.target);
    const id = this.moved.has(name) ? this.moved.get(name) : real?.commit;
    return id ? this.peeled(id) : undefined;
  }

  async move(name: string, id: string | null): Promise<void> {
    const refs = await this.repository.refs();
    this.moved.set(name, id);
    const followers = [...refs].filter(([, ref]) => ref.target === name).map(([follower]) => follower);
    for (const moved of [name, ...followers])
      this.prediction.moveRef({
        repository: this.repository.root,
        name: moved,
        before: refs.get(moved)?.id ?? null,
        after: id && (await this.inDelta(id)),
      });
  }

  /** A commit as a delta names it. */
  async inDelta(id: string): Promise<string | { tree: string }> {
    const tree = this.planned.get(id)?.tree;
    if (!tree) return id;
    const [base] = this.walk([id]).real;
    if (!base || tree.size < MANY_FILES) return { tree: await treeId(tree) };
    const [known, before] = await Promise.all([this.repository.folders(base), this.tree(base)]);
    for (const folder of differing(before, tree).flatMap(foldersOf)) known.delete(folder);
    return { tree: await treeId(tree, known) };
  }

  plan(commit: Omit<PlannedCommit, 'id' | 'scope'>): string {
    const id = `planned-${this.planned.size}`;
    this.planned.set(id, { ...commit, id, scope: this.prediction.scope });
    return id;
  }

  async stashes(): Promise<readonly Commit[]> {
    return this.stack ?? this.repository.stashes();
  }

  async setStashes(stack: readonly Commit[]): Promise<void> {
    this.stack = stack;
    await this.move('refs/stash', stack[0]?.id ?? null);
  }

  contentOf(blob: string): Content {
    return this.contents.get(blob) ?? { from: 'git', blob, load: () => this.repository.blob(blob) };
  }

  async tree(commit: string | undefined): Promise<Tree> {
    return commit === undefined ? EMPTY_TREE : (this.planned.get(commit)?.tree ?? this.repository.tree(commit));
  }

  async commit(id: string): Promise<Commit | undefined> {
    return this.planned.get(id) ?? (await this.repository.commits([id], [], 1))[0];
  }

  /** Splits these commits and their planned ancestors into planned commits, and the real ones that those rest on. */
  walk(tips: readonly string[], { throughRewrites = false } = {}): { planned: PlannedCommit[]; real: string[] } {
    const seen = new Set(tips);
    for (const id of seen) {
      const commit = this.planned.get(id);
      for (const parent of commit?.parents ?? []) seen.add(parent);
      if (throughRewrites && commit?.replaces) seen.add(commit.replaces);
    }
    return {
      planned: [...seen].flatMap((id) => this.planned.get(id) ?? []),
      real: [...seen].filter((id) => !this.planned.has(id)),
    };
  }

  /** The newest `most` commits that `from` reach and `without` do not. */
  async between(from: readonly string[], without: readonly string[], most: number): Promise<Commit[]> {
    const [included, excluded] = [this.walk(from), this.walk(without)];
    const real = included.real.filter((id) => !excluded.real.includes(id));
    const planned = included.planned.filter((commit) => !excluded.planned.includes(commit));
    return [...planned, ...(await this.repository.commits(real, excluded.real, most))];
  }

  async reaches(tip: string, commit: string): Promise<boolean> {
    return (await this.between([commit], [tip], 1)).length === 0;
  }

  async mergeBases(one: string, other: string): Promise<string[]> {
    if (await this.reaches(one, other)) return [other];
    if (await this.reaches(other, one)) return [one];
    const [ours, theirs] = [this.walk([one]), this.walk([other])];
    const shared = ours.planned.find((commit) => theirs.planned.includes(commit));
    if (ours.real.length > 1 || theirs.real.length > 1) this.prediction.inexact('it builds on a merge yet to be made');
    if (shared) return [shared.id];
    return ours.real[0] && theirs.real[0] ? this.repository.mergeBases(ours.real[0], theirs.real[0]) : [];
  }

  /** Each version of a file that these commits bring in, newest first. */
  async changes(commits: readonly Commit[]): Promise<{ path: string; entry: TreeEntry | null }[]> {
    let changes: { path: string; entry: TreeEntry | null }[] = [];
    for (const { parents, tree } of commits.flatMap(({ id }) => this.planned.get(id) ?? [])) {
      const names = differing(await this.tree(parents[0]), tree);
      changes = changes.concat(names.map((path) => ({ path, entry: tree.get(path) ?? null })));
    }
    return changes.concat(
      await this.repository.changes(commits.map(({ id }) => id).filter((id) => !this.planned.has(id))),
    );
  }

  private peeled(id: string): string {
    const planned = this.planned.get(id);
    return (planned?.isTag && planned.parents[0]) || id;
  }
}
