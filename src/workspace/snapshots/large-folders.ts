// A folder that is too large to keep is listed instead, so that the user hears at once of what a command destroys in it.
// The listings are blobs: one for the files of each folder, and one that names those.
import path from 'node:path';
import type { FileChange } from '../../model/delta';
import { remember } from '../../model/recent';
import { giveWay } from '../../model/turns';
import { namesIn, statOf } from '../disk';
import { settledStamp } from '../stamps';
import { awaitEvents, watchReliably } from '../watch/events';
import type { SnapshotStore } from './store';
import type { IsRebuildable } from './uncommitted';

const MOST_NAMES = 500_000;
/** With no watch, this many files are looked at each time. Beyond them, only folders whose own time has changed are. */
const MOST_UNWATCHED = 20_000;
const MOST_REMEMBERED = 32;
const MOST_REPORTED = 2000;
const UNKEPT = { blob: null, mode: '100644' } as const;

interface ListedFolder {
  /** Holds a stamp for each of its files, by name. */
  blob: string;
  names: number;
  inner: string[];
  stamp?: string;
  isStale: boolean;
  stopWatching?: () => void;
}

const known = new Map<string, LargeFolder>();

/** The blob that lists all below `top` but other repositories and what a tool would make again. */
export function listLargeFolder(top: string, store: SnapshotStore, isRebuildable: IsRebuildable): Promise<string> {
  const key = `${store.folder}\0${top}`;
  const folder = known.get(key) ?? new LargeFolder(top, store);
  if (!known.has(key) && known.size === MOST_REMEMBERED) known.values().next().value?.close();
  remember(known, key, folder, MOST_REMEMBERED);
  return folder.list(isRebuildable);
}

/** The files of one listing of `top` that a later one has in another state, or nowhere. */
export function changesBetween(top: string, before: string, after: string, store: SnapshotStore): FileChange[] {
  if (before === after) return [];
  const read = (blob: string): Map<string, string> =>
    new Map(JSON.parse(new TextDecoder().decode(store.get(blob)) || '[]'));
  const filesOnlyIn = (one: Map<string, string>, other: Map<string, string>) =>
    new Map(
      [...one]
        .filter(([folder, blob]) => other.get(folder) !== blob)
        .flatMap(([folder, blob]) => [...read(blob)].map(([name, stamp]) => [path.join(top, folder, name), stamp])),
    );
  const [old, now] = [read(before), read(after)];
  const present = filesOnlyIn(now, old);
  // A file that was only renamed has its stamp still.
  const stamps = new Set(present.values());
  return [...filesOnlyIn(old, now)]
    .filter(([, stamp]) => !stamps.has(stamp))
    .slice(0, MOST_REPORTED)
    .map(([file]) => ({ path: file, before: UNKEPT, after: present.has(file) ? UNKEPT : null }));
}

class LargeFolder {
  /** By their path from the top. */
  private folders = new Map<string, ListedFolder>();
  private blob?: string;
  private losses?: number;
  private listing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly top: string,
    private readonly store: SnapshotStore,
  ) {}

  list(isRebuildable: IsRebuildable): Promise<string> {
    const result = this.listing.then(() => this.listAnew(isRebuildable));
    this.listing = result.catch(() => this.close());
    return result;
  }

  close(): void {
    for (const { stopWatching } of this.folders.values()) stopWatching?.();
    this.folders = new Map();
  }

  private async listAnew(isRebuildable: IsRebuildable): Promise<string> {
    const losses = await awaitEvents(path.dirname(this.store.folder));
    if (losses !== this.losses) this.close();
    this.losses = losses;
    const reached = new Map<string, ListedFolder>();
    // A watch follows its folder, so it says nothing of a path that may have been given to another.
    const queue = [{ folder: '', mayBeOther: true }];
    let names = 0;
    for (const { folder, mayBeOther } of queue) {
      const old = this.folders.get(folder);
      const hasSameStamp = () =>
        old?.stamp !== undefined && old.stamp === settledStamp(statOf(path.join(this.top, folder)));
      const isCurrent = old?.stopWatching
        ? !old.isStale && (!mayBeOther || hasSameStamp())
        : names > MOST_UNWATCHED && hasSameStamp();
      const listed = old && isCurrent ? old : await this.read(folder, isRebuildable);
      if (listed.blob !== old?.blob) this.blob = undefined;
      reached.set(folder, listed);
      names += listed.names;
      if (names > MOST_NAMES) break;
      for (const inner of listed.inner) queue.push({ folder: inner, mayBeOther: listed !== old });
    }
    for (const [folder, { stopWatching }] of this.folders) if (!reached.has(folder)) stopWatching?.();
    if (reached.size !== this.folders.size) this.blob = undefined;
    this.folders = reached;
    this.blob ??= this.stored([...reached].map(([folder, { blob }]) => [folder, blob]));
    return this.blob;
  }

  private async read(folder: string, isRebuildable: IsRebuildable): Promise<ListedFolder> {
    const place = path.join(this.top, folder);
    const listed: ListedFolder = { blob: '', names: 0, inner: [], stamp: settledStamp(statOf(place)), isStale: false };
    listed.stopWatching = watchReliably(place, () => (listed.isStale = true));
    this.folders.get(folder)?.stopWatching?.();
    this.folders.set(folder, listed);
    const files: [name: string, stamp: string][] = [];
    const names = namesIn(place);
    // Another checkout has its own sessions, and git has most of its files.
    for (const name of names.includes('.git') ? [] : names) {
      await giveWay();
      listed.names++;
      const file = path.join(place, name);
      const stat = statOf(file);
      if (stat?.isFile()) files.push([name, `${stat.ino}:${stat.size}:${stat.mtimeMs}`]);
      else if (stat?.isDirectory() && !isRebuildable(file, true)) listed.inner.push(path.join(folder, name));
    }
    listed.blob = this.stored(files);
    return listed;
  }

  private stored(entries: readonly (readonly [string, string])[]): string {
    return this.store.put(Buffer.from(JSON.stringify(entries)));
  }
}
