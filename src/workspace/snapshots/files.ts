import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { BlobStore } from '../../model/blobs';
import type { FileState } from '../../model/delta';
import { blobId, digest } from '../../model/digest';
import { remember } from '../../model/recent';
import { attempt } from '../disk';

const LARGEST_FILE = 32 * 1024 * 1024;
/** What one scan may read. Beyond it, a file is only watched for changes. */
const MOST_READ = { bytes: 256 * 1024 * 1024, files: 5000 };
/** A file's times may not show a second change that follows the first this closely. */
const CLOCK_GRAIN_MS = 2000;
const MOST_REMEMBERED = 50_000;

/** What is at a path. A file whose bytes were not kept has no blob, and only `stamp` shows whether it changed. */
export interface PathState {
  state: FileState | null;
  stamp?: string;
}

/** The blob that each file held at a stamp, so that files which stay as they are get read once. */
export type BlobCache = Map<string, { stamp: string; blob: string }>;

export function sameState(one: FileState | null, other: FileState | null): boolean {
  return one?.blob === other?.blob && one?.mode === other?.mode;
}

/** One pass over the disk. It stores the bytes of each file that it sees. */
export class DiskScan {
  private readonly left = { ...MOST_READ };
  private readonly folders = new Map<string, boolean>();

  constructor(
    private readonly store: SnapshotStore,
    private readonly blobCache: BlobCache,
  ) {}

  at(file: string): PathState {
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
    const known = this.blobCache.get(file);
    if (known?.stamp === stamp && this.store.renew(known.blob, stat.size)) return known.blob;
    if (stat.size > Math.min(LARGEST_FILE, this.left.bytes) || this.left.files === 0) return null;
    const bytes = attempt(() => fs.readFileSync(file));
    if (!bytes) return null;
    this.left.bytes -= bytes.length;
    this.left.files--;
    const blob = this.store.put(bytes);
    const permissions = stat.mode & 0o777;
    if (permissions !== 0o644 && permissions !== 0o755) this.store.putPermissions(file, blob, permissions);

    if (Date.now() - stat.ctimeMs > CLOCK_GRAIN_MS) remember(this.blobCache, file, { stamp, blob }, MOST_REMEMBERED);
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

const FORMAT = 'v1';
const DAY_MS = 24 * 60 * 60 * 1000;

export interface Caps {
  bytes: number;
  days: number;
}
const DEFAULT_CAPS: Caps = { bytes: 1024 ** 3, days: 14 };

/** Bytes by their git blob id, one private file each. A file's time of change says when it was last needed. */
export class SnapshotStore implements BlobStore {
  constructor(
    readonly folder: string,
    private readonly caps = DEFAULT_CAPS,
  ) {}

  put(bytes: Uint8Array): string {
    const blob = blobId(bytes);
    if (!this.renew(blob, bytes.length)) this.write(blob, bytes);
    return blob;
  }

  /** Nothing where the blob was dropped, or a crash damaged it. */
  get(blob: string): Uint8Array | undefined {
    const bytes = this.read(blob);
    return bytes && blobId(bytes) === blob ? bytes : undefined;
  }

  /** Says whether the blob is here, and keeps it for longer if so. */
  renew(blob: string, size: number): boolean {
    const stat = fs.statSync(this.fileOf(blob), { throwIfNoEntry: false });
    const now = new Date();
    if (stat && now.getTime() - stat.mtimeMs > DAY_MS / 24) fs.utimesSync(this.fileOf(blob), now, now);
    return stat?.size === size;
  }

  /** Git's modes do not say that a file was private, so unusual permissions are kept beside its content. */
  putPermissions(file: string, blob: string, permissions: number): void {
    this.write(digest([file, blob, (permissions & 0o100) !== 0]), Buffer.from(permissions.toString(8)));
  }

  getPermissions(file: string, blob: string, executable: boolean): number | undefined {
    const text = this.read(digest([file, blob, executable]))?.toString() ?? '';
    return /^[0-7]{1,3}$/.test(text) ? Number.parseInt(text, 8) : undefined;
  }

  /** Drops what is past the age cap, and then the oldest until the rest fits the size cap. */
  async prune(now = Date.now()): Promise<void> {
    const top = path.join(this.folder, FORMAT);
    const kept = [];
    for (const name of fs.existsSync(top) ? await fs.promises.readdir(top, { recursive: true }) : []) {
      const file = path.join(top, name);
      const stat = fs.statSync(file, { throwIfNoEntry: false });
      if (stat?.isFile()) kept.push({ file, size: stat.size, at: stat.mtimeMs });
    }
    let total = 0;
    for (const { file, size, at } of kept.sort((one, other) => other.at - one.at)) {
      total += size;
      if (total > this.caps.bytes || now - at > this.caps.days * DAY_MS) fs.rmSync(file, { force: true });
    }
  }

  private read(key: string): Buffer | undefined {
    return /^[0-9a-f]{40,64}$/.test(key) && fs.existsSync(this.fileOf(key))
      ? fs.readFileSync(this.fileOf(key))
      : undefined;
  }

  private write(key: string, bytes: Uint8Array): void {
    const file = this.fileOf(key);
    const draft = `${file}.${randomUUID()}`;
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, bytes, { mode: 0o600 });
    fs.renameSync(draft, file);
  }

  private fileOf(key: string): string {
    return path.join(this.folder, FORMAT, key.slice(0, 2), key.slice(2));
  }
}
