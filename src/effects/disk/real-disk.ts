import path from 'node:path';
import type { DiskEntry, Workspace } from '../../model/workspace';
import { isDevice } from '../paths/spelling';
import type { Content, Entry } from './entry';

/** The disk before the action. It is asked about each path once, so that one analysis sees one state. */
export class RealDisk {
  private readonly entries = new Map<string, DiskEntry | undefined>();
  private readonly lists = new Map<string, string[]>();
  private readonly writable = new Map<string, boolean>();
  private readonly bytes = new Map<string, Uint8Array | undefined>();

  constructor(private readonly workspace: Workspace) {}

  entry(file: string): Entry | undefined {
    const found = this.stat(file);
    if (found?.type !== 'file') return found;
    return { type: 'file', executable: found.executable, content: { from: 'disk', path: file }, origins: [] };
  }

  size(file: string): number {
    const found = this.stat(file);
    return found?.type === 'file' ? found.size : 0;
  }

  /** Why changing this path may not go as predicted, if there is a reason. */
  doubtAbout(file: string): string | undefined {
    const found = this.stat(file);
    if (found?.type === 'file' && found.hardLinked) return 'has a second name';
    let folder = path.dirname(file);
    while (!this.stat(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
    const refuses = (each: string) => !remembered(this.writable, each, () => this.workspace.writable?.(each) ?? true);
    return refuses(folder) || (found?.type === 'file' && refuses(file)) ? 'may not be writable' : undefined;
  }

  list(directory: string): string[] {
    return remembered(this.lists, directory, () => this.workspace.list(directory));
  }

  read(file: string): Uint8Array | undefined {
    return remembered(this.bytes, file, () => this.workspace.read(file));
  }

  async load(content: Content): Promise<Uint8Array | undefined> {
    if (content.from === 'bytes') return content.bytes;
    if (content.from === 'disk') return this.read(content.path);
    return content.from === 'git' ? content.load() : undefined;
  }

  private stat(file: string): DiskEntry | undefined {
    // `/dev/stdout` on this disk leads to the service's own output, not to the command's.
    return remembered(this.entries, file, () => (isDevice(file) ? { type: 'special' } : this.workspace.entry(file)));
  }
}

function remembered<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  if (!known.has(key)) known.set(key, find());
  return known.get(key) as Value;
}
