/** A git repository, read-only. Asking never changes it, and never runs its hooks, filters or fsmonitor. */
export interface Repository {
  /** The top of the work tree. */
  root: string;
  /** The branch's short name (none when detached) and the commit (none when unborn). */
  head(): Promise<{ branch?: string; commit?: string }>;
  /** The URL of each configured remote, by name. */
  remotes(): Promise<Map<string, string>>;
}
