import path from 'node:path';
import type { Workspace } from '../../model/workspace';
import type { Content, Entry } from './entry';

/** The disk as it would be after the steps so far: the real one, under the changes that they would make. */
export class PredictedDisk {
  /** Null marks a removal. Nothing of the real disk shows through below any path in here. */
  private readonly changed = new Map<string, Entry | null>();

  constructor(private readonly workspace: Workspace) {}

  /** The absolute path that a command in `cwd` means, with links resolved: in the last part only if `follow`. */
  resolve(cwd: string, name: string, follow = true): string {
    const parts = (path.isAbsolute(name) ? name : `${cwd}/${name}`).split('/').reverse();
    let current = '/';
    let links = 0;
    for (let part = parts.pop(); part !== undefined; part = parts.pop()) {
      const next = path.join(current, part);
      const entry = follow || parts.length > 0 ? this.entry(next) : undefined;
      if (entry?.type === 'symlink' && links++ < 40) {
        parts.push(...entry.target.split('/').reverse());
        if (path.isAbsolute(entry.target)) current = '/';
      } else current = next;
    }
    return current;
  }

  entry(file: string): Entry | undefined {
    if (this.covered(file)) return this.changed.get(file) ?? undefined;
    const real = this.workspace.entry(file);
    if (real?.type !== 'file') return real;
    return { type: 'file', executable: real.executable, content: { from: 'disk', path: file }, origins: [] };
  }

  list(directory: string): string[] {
    const real = this.covered(directory) ? [] : this.workspace.list(directory);
    const added = [...this.changed.keys()].filter((file) => path.dirname(file) === directory);
    const names = new Set([...real, ...added.map((file) => path.basename(file))]);
    return [...names].filter((name) => this.changed.get(path.join(directory, name)) !== null).sort();
  }

  /** Nothing where the file is missing or its bytes cannot be known. */
  async read(file: string): Promise<Uint8Array | undefined> {
    const entry = this.entry(file);
    return entry?.type === 'file' ? this.load(entry.content) : undefined;
  }

  async readText(file: string): Promise<string | undefined> {
    const bytes = await this.read(file);
    return bytes && new TextDecoder().decode(bytes);
  }

  async load(content: Content): Promise<Uint8Array | undefined> {
    if (content.from === 'bytes') return content.bytes;
    if (content.from === 'disk') return this.workspace.read(content.path);
    return content.from === 'git' ? content.load() : undefined;
  }

  /** Puts an entry at a resolved path, in place of whatever is there, and makes missing parent folders. */
  put(file: string, entry: Entry): void {
    const parent = path.dirname(file);
    if (parent !== file && this.entry(parent)?.type !== 'directory') this.put(parent, { type: 'directory' });
    if (entry.type === 'directory' && this.entry(file)?.type === 'directory') return;
    this.remove(file);
    this.changed.set(file, entry);
  }

  /** Removes a resolved path, with all that is below it. */
  remove(file: string): void {
    if (this.entry(file)?.type === 'directory')
      for (const other of this.changed.keys()) if (other.startsWith(`${file}/`)) this.changed.delete(other);
    this.changed.set(file, null);
  }

  /** The paths that the steps so far have put or removed. */
  touched(): string[] {
    return [...this.changed.keys()];
  }

  private covered(file: string): boolean {
    if (this.changed.size === 0) return false;
    for (let current = file; !this.changed.has(current); current = path.dirname(current))
      if (current === path.dirname(current)) return false;
    return true;
  }
}
