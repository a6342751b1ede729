import path from 'node:path';
import type { RefChange } from '../../model/delta';
import { digest } from '../../model/digest';
import type { Commit, IndexEntry, Ref, Repository } from '../../model/repository';

const COMMIT: Commit = { id: digest('the commit of a replay').slice(0, 40), parents: [], subject: '' };
/** `HEAD~2`, `main^{commit}`: the history is not known, so every revision is the one commit. */
const REVISION_SUFFIX = /([~^]\d*|\^\{\w*\}|@\{\w+\})+$/;

/** A clean checkout in which every branch is at the same commit and `origin` has it too, so git has nothing to lose. */
export class AssumedRepository implements Repository {
  readonly gitFolder: string;
  readonly commonFolder: string;
  readonly urls: Map<string, string>;
  private readonly names: Set<string>;
  private branch: string | undefined = 'main';

  constructor(
    readonly root: string,
    private readonly tracked: () => ReadonlyMap<string, IndexEntry>,
    main?: AssumedRepository,
  ) {
    this.gitFolder = path.join(root, '.git');
    this.commonFolder = main?.gitFolder ?? this.gitFolder;
    this.urls = main?.urls ?? new Map();
    this.names = main?.names ?? new Set(['refs/heads/main', 'refs/remotes/origin/main']);
  }

  hasBranch(name: string): void {
    this.names.add(`refs/heads/${name}`).add(`refs/remotes/origin/${name}`);
  }

  isOn(branch: string): void {
    this.branch = branch;
    this.names.add(`refs/heads/${branch}`);
  }

  moved({ name, after }: RefChange): void {
    if (name === 'HEAD') this.branch = /^ref: refs\/heads\/(.+)/.exec(String(after))?.[1];
    else if (after === null) this.names.delete(name);
    else if (name !== 'refs/stash') this.names.add(name);
  }

  async head() {
    return { branch: this.branch, commit: COMMIT.id };
  }

  async remotes() {
    return new Map(this.urls);
  }

  async config() {
    const settings: [string, string][] = [
      ['user.name', 'User'],
      ['user.email', 'user@replay.invalid'],
    ];
    for (const [remote, url] of this.urls)
      settings.push(
        [`remote.${remote}.url`, url],
        [`remote.${remote}.fetch`, `+refs/heads/*:refs/remotes/${remote}/*`],
      );
    for (const name of this.names) {
      const branch = /^refs\/heads\/(.+)/.exec(name)?.[1];
      if (branch) settings.push([`branch.${branch}.remote`, 'origin'], [`branch.${branch}.merge`, name]);
    }
    return new Map(settings.map(([key, value]) => [key, [value]]));
  }

  async refs() {
    return new Map([...this.names].map((name): [string, Ref] => [name, { id: COMMIT.id, commit: COMMIT.id }]));
  }

  async resolve(revision: string) {
    const name = revision.replace(REVISION_SUFFIX, '');
    const isRef = ['', 'refs/heads/', 'refs/remotes/', 'refs/tags/'].some((prefix) => this.names.has(prefix + name));
    return isRef || /^(|@|\w*HEAD|[0-9a-f]{7,40})$/.test(name) ? COMMIT.id : undefined;
  }

  async index() {
    return this.tracked();
  }

  async tree() {
    return this.tracked();
  }

  async commits(from: readonly string[], without: readonly string[]) {
    return from.includes(COMMIT.id) && without.length === 0 ? [COMMIT] : [];
  }

  async mergeBases() {
    return [COMMIT.id];
  }

  async blob() {
    return undefined;
  }

  async stashes() {
    return [];
  }

  async status() {
    return [];
  }

  async changes() {
    return [];
  }

  async ignored() {
    return new Set<string>();
  }

  async conversions() {
    return new Map<string, never>();
  }
}
