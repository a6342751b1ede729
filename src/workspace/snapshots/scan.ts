import fs from 'node:fs';
import path from 'node:path';
import { isSecretPath } from '../../catalog/secrets';
import type { FileState } from '../../model/delta';
import { blobId } from '../../model/digest';
import { remember } from '../../model/recent';
import { giveWay } from '../../model/turns';
import { MOST_KEPT, readFile, roomIn, statOf } from '../disk';
import { encodeNames } from '../names';
import { settledStamp } from '../stamps';
import type { SnapshotStore } from './store';

const MIB = 1024 * 1024;
/** Larger files are streamed. */
const LARGEST_READ = 8 * MIB;
/** Of the files that an action does not name, one scan reads this much anew, and keeps `inAll` with what it had. */
const MOST_UNNAMED = { bytes: 256 * MIB, files: 10_000, inAll: 512 * MIB };
const MOST_REMEMBERED = 50_000;

/** What is at a path. A file whose bytes were not kept has no blob, and only `stamp` shows whether it changed. */
export interface PathState {
  state: FileState | null;
  stamp?: string;
}

export interface FolderState {
  permissions: number;
  inode: string;
}

/** The blob that a file held at each stamp, so that files which stay as they are get read once. */
const blobsByStamp = new Map<string, string>();

export function stampOf(stat: fs.Stats | undefined): string | undefined {
  return stat?.isFile() ? [stat.dev, stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join() : undefined;
}

export function inodeIn(stamp: string | undefined): string | undefined {
  return stamp?.split(',', 2).join();
}

/** One pass over the disk. It stores the bytes of each file that it sees, as far as there is room. */
export class DiskScan {
  /** Each folder that it passed through. Null where there is none. */
  readonly folders = new Map<string, FolderState | null>();
  /** Secret files by their blob, in base64. They enter the store only if they turn out to have changed. */
  readonly secrets: Record<string, string> = {};
  private readonly left = { named: MOST_KEPT.bytes, ...MOST_UNNAMED };
  private room?: number;

  /** If it `precedesChange`, it throws where a named file is within the limits and still cannot be stored. */
  constructor(
    private readonly store: SnapshotStore,
    private readonly precedesChange = true,
  ) {}

  async at(file: string, named: boolean): Promise<PathState> {
    await giveWay();
    const stat = this.folderAt(path.dirname(file)) ? statOf(file) : undefined;
    if (stat?.isSymbolicLink())
      return { state: { blob: this.store.put(fs.readlinkSync(encodeNames(file), 'buffer')), mode: '120000' } };
    if (!stat?.isFile()) return { state: null };
    const blob = await this.keep(file, stat, named).catch((error) =>
      named && this.precedesChange ? Promise.reject(error) : null,
    );
    const permissions = stat.mode & 0o7777;
    const isUsual = permissions === 0o644 || permissions === 0o755;
    const mode = permissions & 0o100 ? '100755' : '100644';
    return { state: { blob, mode, ...(!isUsual && { permissions }) }, stamp: stampOf(stat) };
  }

  /** Null unless this is a folder that is reached through no link. */
  folderAt(folder: string): FolderState | null {
    let state = this.folders.get(folder);
    if (state === undefined) {
      const parent = path.dirname(folder);
      const stat = parent === folder || this.folderAt(parent) ? statOf(folder) : undefined;
      state = stat?.isDirectory() ? { permissions: stat.mode & 0o7777, inode: `${stat.dev}:${stat.ino}` } : null;
      this.folders.set(folder, state);
    }
    return state;
  }

  private async keep(file: string, stat: fs.Stats, named: boolean): Promise<string | null> {
    const stamp = stampOf(stat) ?? '';
    const known = blobsByStamp.get(stamp);
    if (known && this.store.renew(known, stat.size)) {
      if (!named) this.left.inAll -= stat.size;
      return known;
    }
    if (!this.takeRoom(stat.size, named)) return null;
    const bytes = readFile(file, LARGEST_READ);
    if (!bytes && stat.size <= LARGEST_READ) return null;
    if (isSecretPath(file, () => bytes?.toString())) {
      if (bytes) this.secrets[blobId(bytes)] = bytes.toString('base64');
      if (bytes || !named) return bytes ? blobId(bytes) : null;
    }
    const blob = bytes ? this.store.put(bytes) : await this.store.putFile(file);
    if (settledStamp(stat)) remember(blobsByStamp, stamp, blob, MOST_REMEMBERED);
    return blob;
  }

  private takeRoom(size: number, named: boolean): boolean {
    const { left } = this;
    if (named && size <= MOST_KEPT.always) return true;
    this.room ??= roomIn(this.store.folder);
    const most = named ? left.named : left.files > 0 ? Math.min(left.bytes, left.inAll) : -1;
    if (size > Math.min(most, this.room)) return false;
    this.room -= size;
    if (named) left.named -= size;
    else Object.assign(left, { bytes: left.bytes - size, inAll: left.inAll - size, files: left.files - 1 });
    return true;
  }
}
