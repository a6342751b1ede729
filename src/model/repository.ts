/** A file as git stores it. Mode `160000` is a submodule, whose id is a commit. */
export interface TreeEntry {
  id: string;
  mode: '100644' | '100755' | '120000' | '160000';
}

/** All files of a commit, by their path from the top of the work tree, with forward slashes. */
export type Tree = ReadonlyMap<string, TreeEntry>;

export interface IndexEntry extends TreeEntry {
  /** With the last two, git does not look at the file. */
  flag?: 'conflicted' | 'assume-unchanged' | 'skip-worktree';
}

/** A path that is not the same in HEAD, the index and the work tree. */
export interface StatusEntry {
  /** An ignored folder and a nested repository are one entry each, whose path ends in a slash. */
  path: string;
  state: 'changed' | 'untracked' | 'ignored';
  /** What HEAD holds of a changed path. */
  committed?: TreeEntry;
  /** The work tree differs from the index. */
  unstaged: boolean;
  /** Announced with `git add -N`: the index holds its name and no content. */
  intended?: true;
}

export interface Ref {
  id: string;
  /** What an annotated tag points at. Otherwise the same as `id`. */
  commit: string;
  /** The full name that a symbolic ref stands for, as `refs/remotes/origin/HEAD` does. */
  target?: string;
}

export interface Commit {
  id: string;
  parents: readonly string[];
  subject: string;
  /** The author's email. A commit that is yet to be made has none. */
  author?: string;
}

/** What git does to a file's bytes: drops carriage returns on the way in, or anything in both directions. */
export type Conversion = 'on-add' | 'always';

/**
 * A git repository, read-only. Asking never changes it, and never runs its hooks, filters or fsmonitor.
 * Paths are relative to `root`. A question that git cannot answer throws: it is never taken for "nothing".
 */
export interface Repository {
  /** The top of the work tree. */
  root: string;
  /** The folder that holds this work tree's HEAD and index, and the one that all work trees share. */
  gitFolder: string;
  commonFolder: string;
  /** The branch's short name (none when detached) and the commit (none when unborn). */
  head(): Promise<{ branch?: string; commit?: string }>;
  /** The URL of each configured remote, by name. */
  remotes(): Promise<Map<string, string>>;
  /** All values of each key, the deciding one last. Section and variable names are in lower case. */
  config(): Promise<ReadonlyMap<string, readonly string[]>>;
  /** By full name. */
  refs(): Promise<ReadonlyMap<string, Ref>>;
  /** Newest first. */
  stashes(): Promise<readonly Commit[]>;
  /** Both cover at least these files and folders, or everything. */
  index(paths?: readonly string[]): Promise<ReadonlyMap<string, IndexEntry>>;
  status(paths?: readonly string[]): Promise<readonly StatusEntry[]>;
  /** The id of the object that a revision names, if there is one. */
  resolve(revision: string): Promise<string | undefined>;
  tree(commit: string): Promise<Tree>;
  /** The id of each folder below the top. */
  folders(commit: string): Promise<Map<string, string>>;
  /** Nothing where it is too large, or not fetched yet. */
  blob(id: string): Promise<Uint8Array | undefined>;
  /** The newest `most` commits that `from` reach and `without` do not. */
  commits(from: readonly string[], without: readonly string[], most: number): Promise<Commit[]>;
  /** Each version of a file that these commits bring in. Null is a deletion. */
  changes(commits: readonly string[]): Promise<{ path: string; entry: TreeEntry | null }[]>;
  mergeBases(one: string, other: string): Promise<string[]>;
  /** Those of the paths that an ignore rule covers. They need not exist, and a folder's ends in a slash. */
  ignored(paths: readonly string[]): Promise<Set<string>>;
  /** Those of the paths whose bytes attributes or `core.autocrlf` convert. */
  conversions(paths: readonly string[]): Promise<Map<string, Conversion>>;
}

/** The branch that the project's work lands on: the one that a remote's HEAD names, or else a customary one. */
export async function defaultBranchOf(repository: Repository): Promise<string | undefined> {
  const refs = await repository.refs();
  for (const remote of ['origin', ...(await repository.remotes()).keys()]) {
    const target = refs.get(`refs/remotes/${remote}/HEAD`)?.target;
    if (target) return target.slice(`refs/remotes/${remote}/`.length);
  }
  return ['main', 'master', 'trunk'].find((name) => refs.has(`refs/heads/${name}`));
}

/** Reads a setting as git reads a boolean. */
export function isOn(value: string | undefined): boolean {
  return value !== undefined && !/^(false|no|off|0|)$/i.test(value);
}
