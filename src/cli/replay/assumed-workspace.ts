import path from 'node:path';
import type { Delta, FileChange, RefChange } from '../../model/delta';
import { blobId, digest } from '../../model/digest';
import { isWithin } from '../../model/paths';
import type { Commit, IndexEntry, Ref, Repository } from '../../model/repository';
import type { DiskEntry, Workspace } from '../../model/workspace';

interface KnownFile {
  /** Absent where the episode shows only that the file exists. */
  bytes?: Uint8Array;
  blob: string;
  /** The bytes are pieces of it, laid end to end. */
  isPartial?: boolean;
}

/** The disk of a recorded session: only what the episode has shown of it. It never touches the real one. */
export class AssumedWorkspace implements Workspace {
  readonly temp = ['/tmp', '/var/tmp', '/private/tmp', '/var/folders', '/private/var/folders'];
  readonly platform = 'linux';
  readonly writHome: string;
  readonly git: AssumedRepository;
  private readonly workTrees: AssumedRepository[];
  private readonly files = new Map<string, KnownFile>();
  /** The files that a call wrote with content that the episode has not shown whole, and the blobs assumed for them. */
  private readonly unshown = new Map<string, string | null>();
  private readonly written = new Set<string>();
  private readonly folders = new Map<string, Set<string>>();

  constructor(
    readonly root: string,
    readonly home: string,
  ) {
    this.writHome = path.join(home, '.writ');
    this.git = new AssumedRepository(root, () => this.tracked(root));
    this.workTrees = [this.git];
    for (const folder of [this.git.gitFolder, home, ...this.temp]) this.addFolder(folder);
  }

  entry(file: string): DiskEntry | undefined {
    if (this.folders.has(file)) return { type: 'directory' };
    const known = this.files.get(file);
    return known && { type: 'file', size: known.bytes?.length ?? 1, executable: false };
  }

  read(file: string): Uint8Array | undefined {
    return this.files.get(file)?.bytes;
  }

  text(file: string): string | undefined {
    const bytes = this.read(file);
    return bytes && new TextDecoder().decode(bytes);
  }

  /** Whether the episode has shown all of the file, or that it is a folder. */
  isSeen(file: string): boolean {
    const known = this.files.get(file);
    return this.folders.has(file) || (known?.bytes !== undefined && !known.isPartial);
  }

  /** The path that a name in a call stands for. */
  locate(cwd: string, name: string): string {
    return path.resolve(cwd, name.replace(/^(~|\$HOME)(?=\/|$)/, this.home));
  }

  list(directory: string): string[] {
    return [...(this.folders.get(directory) ?? [])].sort();
  }

  async repository(directory: string) {
    return this.repositoryAt(directory);
  }

  repositoryAt(directory: string): AssumedRepository | undefined {
    return this.workTrees.findLast(({ root }) => isWithin(root, directory));
  }

  /** A checkout of some other repository. */
  addCheckout(root: string): AssumedRepository {
    const checkout = new AssumedRepository(root, () => this.tracked(root));
    this.addFolder(checkout.gitFolder);
    this.workTrees.push(checkout);
    return checkout;
  }

  /** Links another work tree to a repository, with the files that git does it with. */
  addWorkTree(root: string, main = this.git): AssumedRepository {
    const known = this.workTrees.find((tree) => tree.root === root);
    if (known) return known;
    const link = path.join(main.commonFolder, 'worktrees', String(this.workTrees.length));
    this.addFile(path.join(link, 'gitdir'), path.join(root, '.git'));
    this.addFile(path.join(root, '.git'), `gitdir: ${link}`);
    const tree = new AssumedRepository(root, () => this.tracked(root), main);
    this.workTrees.push(tree);
    return tree;
  }

  addFolder(folder: string): void {
    if (this.folders.has(folder)) return;
    this.files.delete(folder);
    this.folders.set(folder, new Set());
    this.enlist(folder);
  }

  addFile(file: string, content?: string | Uint8Array, isPartial = false): void {
    if (this.folders.has(file)) return;
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    this.files.set(file, { bytes, blob: blobId(bytes ?? Buffer.from(file)), isPartial });
    this.enlist(file);
  }

  /** A line that a search found in a file that no call has written, and so is as it was committed. */
  addCommittedLine(file: string, line: string): void {
    if (!this.entry(file)) this.addFile(file);
    const blob = this.files.get(file)?.blob;
    if (blob !== undefined && !this.written.has(file))
      this.git.lines.set(blob, `${this.git.lines.get(blob) ?? ''}${line}\n`);
  }

  remove(file: string): void {
    for (const name of this.list(file)) this.remove(path.join(file, name));
    this.files.delete(file);
    this.folders.delete(file);
    this.folders.get(path.dirname(file))?.delete(path.basename(file));
  }

  /** Makes the changes that an action was predicted to make. Unless it `replaces` a file, a part stays a part. */
  apply({ files, refs }: Delta, contentOf: (blob: string) => Uint8Array | undefined, replaces: boolean): void {
    const partial = new Set([...this.files.values()].flatMap(({ isPartial, blob }) => (isPartial ? blob : [])));
    const moved = new Map(files.map((change) => [change.before?.blob, this.read(change.path)]));
    for (const { path: file, after } of files) {
      this.written.add(file);
      if (after && !replaces && (after.blob === null || partial.has(after.blob) || this.unshown.has(file)))
        this.unshown.set(file, after.blob);
      else this.unshown.delete(file);
      if (!after) this.remove(file);
      else if (after.mode === '040000') this.addFolder(file);
      else
        this.addFile(
          file,
          after.blob ? (contentOf(after.blob) ?? moved.get(after.blob)) : undefined,
          !replaces && this.files.get(file)?.isPartial,
        );
    }
    for (const ref of refs) this.repositoryAt(ref.repository)?.moved(ref);
  }

  /** What the episode has since shown of such files. A live session saw that content being written. */
  takeRevealed(): FileChange[] {
    return [...this.unshown].flatMap(([file, assumed]): FileChange[] => {
      const { bytes, blob = null } = this.files.get(file) ?? {};
      if (!bytes || blob === assumed) return [];
      this.unshown.set(file, blob);
      return [{ path: file, before: { mode: '100644', blob: assumed }, after: { mode: '100644', blob } }];
    });
  }

  private enlist(file: string): void {
    const parent = path.dirname(file);
    if (parent === file) return;
    this.addFolder(parent);
    this.folders.get(parent)?.add(path.basename(file));
  }

  private tracked(root: string): Map<string, IndexEntry> {
    const inside = [...this.files].filter(([file]) => isWithin(root, file));
    return new Map(inside.map(([file, { blob }]) => [path.relative(root, file), { id: blob, mode: '100644' }]));
  }
}

const COMMIT: Commit = { id: digest('the commit of a replay').slice(0, 40), parents: [], subject: '' };
/** `HEAD~2`, `main^{commit}`: the history is not known, so every revision is the one commit. */
const REVISION_SUFFIX = /([~^]\d*|\^\{\w*\}|@\{\w+\})+$/;

/** A clean checkout in which every branch is at the same commit and `origin` has it too, so git has nothing to lose. */
export class AssumedRepository implements Repository {
  readonly gitFolder: string;
  readonly commonFolder: string;
  readonly urls: Map<string, string>;
  /** What is known of some blobs. */
  readonly lines = new Map<string, string>();
  private readonly names: Set<string>;
  private pushUrl: string | undefined;
  private branch: string | undefined = 'main';

  constructor(
    readonly root: string,
    private readonly tracked: () => ReadonlyMap<string, IndexEntry>,
    main?: AssumedRepository,
  ) {
    this.gitFolder = path.join(root, '.git');
    this.commonFolder = main?.commonFolder ?? this.gitFolder;
    this.urls = main?.urls ?? new Map();
    this.names = main?.names ?? new Set(['refs/heads/main', 'refs/remotes/origin/main']);
  }

  hasOrigin(url: string, pushUrl = url): void {
    this.urls.set('origin', url);
    this.pushUrl = pushUrl === url ? undefined : pushUrl;
  }

  hasBranch(name: string): void {
    this.names.add(`refs/heads/${name}`).add(`refs/remotes/origin/${name}`);
  }

  hasPublished(name: string): void {
    this.names.add(`refs/remotes/origin/${name}`);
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
    if (this.pushUrl) settings.push(['remote.origin.pushurl', this.pushUrl]);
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

  async folders() {
    return new Map<string, string>();
  }

  async commits(from: readonly string[], without: readonly string[]) {
    return from.includes(COMMIT.id) && without.length === 0 ? [COMMIT] : [];
  }

  async mergeBases() {
    return [COMMIT.id];
  }

  async blob(id: string) {
    const lines = this.lines.get(id);
    return lines === undefined ? undefined : Buffer.from(lines);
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
