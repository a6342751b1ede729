import fs from 'node:fs';
import path from 'node:path';
import type { FileState } from '../../model/delta';
import { remember } from '../../model/recent';
import { attempt } from '../disk';
import type { Store } from './store';

const LARGEST_FILE = 32 * 1024 * 1024;
/** What one look at the disk may read. ActivityLog it, a file is only watched for changes. */
const MOST_READ = { bytes: 256 * 1024 * 1024, files: 5000 };
/** A file's times may not show a second change that follows the first this closely. */
const CLOCK_GRAIN_MS = 2000;
const MOST_REMEMBERED = 50_000;

/** What is at a path. A file whose bytes were not kept has no blob, and only `stamp` shows whether it changed. */
export interface Sighting {
  state: FileState | null;
  stamp?: string;
}

/** The blob that each file held at a stamp, so that files which stay as they are get read once. */
export type Remembered = Map<string, { stamp: string; blob: string }>;

export function sameState(one: FileState | null, other: FileState | null): boolean {
  return one?.blob === other?.blob && one?.mode === other?.mode;
}

/** One look at the disk. It keeps the bytes of each file that it sees. */
export class Look {
  private readonly left = { ...MOST_READ };
  private readonly folders = new Map<string, boolean>();

  constructor(
    private readonly store: Store,
    private readonly remembered: Remembered,
  ) {}

  at(file: string): Sighting {
    const stat = this.isFolder(path.dirname(file)) ? statOf(file) : undefined;
    if (stat?.isSymbolicLink())
      return { state: { blob: this.store.put(fs.readlinkSync(file, 'buffer')), mode: '120000' } };
    if (!stat?.isFile()) return { state: null };
    const stamp = [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join();
    return { state: { blob: this.keep(file, stat, stamp), mode: stat.mode & 0o100 ? '100755' : '100644' }, stamp };
  }

  /** Whether this is a folder, reached through no link. */
  private isFolder(folder: string): boolean {
    const parent = path.dirname(folder);
    const is =
      this.folders.get(folder) ?? (parent === folder || (this.isFolder(parent) && !!statOf(folder)?.isDirectory()));
    this.folders.set(folder, is);
    return is;
  }

  private keep(file: string, stat: fs.Stats, stamp: string): string | null {
    const known = this.remembered.get(file);
    if (known?.stamp === stamp && this.store.renew(known.blob, stat.size)) return known.blob;
    if (stat.size > Math.min(LARGEST_FILE, this.left.bytes) || this.left.files === 0) return null;
    const bytes = attempt(() => fs.readFileSync(file));
    if (!bytes) return null;
    this.left.bytes -= bytes.length;
    this.left.files--;
    const blob = this.store.put(bytes);
    const permissions = stat.mode & 0o777;
    if (permissions !== 0o644 && permissions !== 0o755) this.store.putPermissions(file, blob, permissions);

    if (Date.now() - stat.ctimeMs > CLOCK_GRAIN_MS) remember(this.remembered, file, { stamp, blob }, MOST_REMEMBERED);
    return blob;
  }
}

export function statOf(file: string): fs.Stats | undefined {
  return attempt(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** The files and links at or below a path, or nothing if there are more than `most` names. */
export function filesAt(top: string, most: number): string[] | undefined {
  if (!statOf(top)?.isDirectory()) return [top];
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders)
    for (const entry of attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      (entry.isDirectory() ? folders : files).push(path.join(folder, entry.name));
      if (folders.length + files.length > most) return undefined;
    }
  return files;
}
