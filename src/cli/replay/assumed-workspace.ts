import path from 'node:path';
import { isWithin } from '../../effects/paths/spelling';
import type { Delta } from '../../model/delta';
import { blobId } from '../../model/digest';
import type { IndexEntry } from '../../model/repository';
import type { DiskEntry, Workspace } from '../../model/workspace';
import { AssumedRepository } from './assumed-repository';

interface KnownFile {
  /** Absent where the episode shows only that the file exists. */
  bytes?: Uint8Array;
  blob: string;
}

/** The disk of a recorded session: only what the episode has shown of it. It never touches the real one. */
export class AssumedWorkspace implements Workspace {
  readonly temp = ['/tmp', '/var/tmp', '/private/tmp', '/var/folders', '/private/var/folders'];
  readonly platform = 'linux';
  readonly writHome: string;
  readonly git: AssumedRepository;
  private readonly workTrees: AssumedRepository[];
  private readonly files = new Map<string, KnownFile>();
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

  list(directory: string): string[] {
    return [...(this.folders.get(directory) ?? [])].sort();
  }

  async repository(directory: string) {
    return this.repositoryAt(directory);
  }

  repositoryAt(directory: string): AssumedRepository | undefined {
    return this.workTrees.findLast(({ root }) => isWithin(root, directory));
  }

  /** Links another work tree to the repository, with the files that git does it with. */
  addWorkTree(root: string): AssumedRepository {
    const known = this.workTrees.find((tree) => tree.root === root);
    if (known) return known;
    const link = path.join(this.git.gitFolder, 'worktrees', String(this.workTrees.length));
    this.addFile(path.join(link, 'gitdir'), path.join(root, '.git'));
    this.addFile(path.join(root, '.git'), `gitdir: ${link}`);
    const tree = new AssumedRepository(root, () => this.tracked(root), this.git);
    this.workTrees.push(tree);
    return tree;
  }

  addFolder(folder: string): void {
    if (this.folders.has(folder)) return;
    this.files.delete(folder);
    this.folders.set(folder, new Set());
    this.enlist(folder);
  }

  addFile(file: string, content?: string | Uint8Array): void {
    if (this.folders.has(file)) return;
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    this.files.set(file, { bytes, blob: blobId(bytes ?? Buffer.from(file)) });
    this.enlist(file);
  }

  remove(file: string): void {
    for (const name of this.list(file)) this.remove(path.join(file, name));
    this.files.delete(file);
    this.folders.delete(file);
    this.folders.get(path.dirname(file))?.delete(path.basename(file));
  }

  /** Makes the changes that an action was predicted to make. */
  apply({ files, refs }: Delta, contentOf: (blob: string) => Uint8Array | undefined): void {
    const moved = new Map(files.map((change) => [change.before?.blob, this.read(change.path)]));
    for (const { path: file, after } of files) {
      if (!after) this.remove(file);
      else if (after.mode === '040000') this.addFolder(file);
      else this.addFile(file, after.blob ? (contentOf(after.blob) ?? moved.get(after.blob)) : undefined);
    }
    for (const ref of refs) this.repositoryAt(ref.repository)?.moved(ref);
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
