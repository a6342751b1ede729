// File events that can be relied on. Only Linux has them: Node does not say when macOS or Windows has dropped some, and
// a network drive reports only what this machine did.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { attempt } from '../disk';
import { decodeNames, encodeNames } from '../names';

/** By `statfs`: ext2 to ext4, btrfs, XFS, F2FS, ZFS, bcachefs, tmpfs and overlayfs. */
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x9123683e, 0x58465342, 0xf2f52010, 0x2fc12fc1, 0xca451a4e, 0x01021994, 0x794c7630,
]);
const LONGEST_WAIT_MS = 1000;

const limitOf = (name: string) => Number(attempt(() => fs.readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8')) ?? 0);
const QUEUE_LENGTH = limitOf('max_queued_events');
/** All of a user's programs share the limit, and the editor needs its part. */
const MOST_WATCHES = Math.min(limitOf('max_user_watches') / 4, 50_000);

const everyEvent = new Set<(file: string) => void>();
const unannounced = new Set<string>();
let watches = 0;
let eventsThisTurn = 0;
let overflows = 0;

/** `name` is the folder's own where the event is about the folder itself. */
type FolderListener = (name: string, event: fs.WatchEventType) => void;

/**
 * Reports what happens directly in a folder, or with `recursive` anywhere below it, until the returned function is called.
 * Every watch of the process must come from here, since all share one queue.
 */
export function watchFolder(
  folder: string,
  listener: FolderListener,
  { recursive = false } = {},
): (() => void) | undefined {
  const watcher = attempt(() =>
    fs.watch(encodeNames(folder), { persistent: false, recursive, encoding: 'buffer' }, (event, name) => {
      countEvent();
      if (!name) return;
      listener(decodeNames(name), event);
      if (everyEvent.size > 0) announce(path.join(folder, decodeNames(name)));
    }),
  );
  if (!watcher) return undefined;
  watches++;
  watcher.on('error', () => overflows++).once('close', () => watches--);
  return () => watcher.close();
}

/** Reports the events of all watched folders, whoever watches them, until the returned function is called. */
export function onEveryEvent(listener: (file: string) => void): () => void {
  everyEvent.add(listener);
  return () => everyEvent.delete(listener);
}

/** Many may watch one folder and many may listen, so a path is announced once in a turn. */
function announce(file: string): void {
  if (unannounced.size === 0)
    setImmediate(() => {
      const files = [...unannounced];
      unannounced.clear();
      for (const hear of everyEvent) for (const each of files) hear(each);
    });
  unannounced.add(file);
}

/** Like `watchFolder`, but only where every change has an event, and while there is room. */
export function watchReliably(folder: string, listener: FolderListener): (() => void) | undefined {
  const type = watches < MOST_WATCHES && attempt(() => fs.statfsSync(encodeNames(folder)).type);
  return type && LOCAL_FILE_SYSTEMS.has(type) ? watchFolder(folder, listener) : undefined;
}

/**
 * Waits until each change that was made before the call has been reported: it makes a file in `scratch`, whose event
 * comes after theirs. The number that it returns stays the same for as long as no event was lost.
 */
export async function awaitEvents(scratch: string): Promise<number> {
  if (watches === 0 || MOST_WATCHES === 0) return overflows;
  const marker = randomUUID();
  let stop: (() => void) | undefined;
  let timer: NodeJS.Timeout | undefined;
  const hasArrived = await new Promise<boolean>((resolve) => {
    stop = watchFolder(scratch, (name) => name === marker && resolve(true));
    // A busy process runs its timers before it reads the events that wait.
    timer = setTimeout(() => setImmediate(resolve, false), LONGEST_WAIT_MS);
    const isMade = stop && attempt(() => fs.writeFileSync(path.join(scratch, marker), '') ?? true);
    if (isMade) fs.rmSync(path.join(scratch, marker), { force: true });
    else resolve(false);
  });
  clearTimeout(timer);
  stop?.();
  return hasArrived ? overflows : ++overflows;
}

/** Waits until the events that are queued have been read. The first turn may have read its events already. */
export async function awaitPoll(): Promise<void> {
  if (watches > 0) await nextTurn().then(() => nextTurn());
}

/** What `awaitEvents` would return, as far as is known now. */
export function lossesSoFar(): number {
  return overflows;
}

/** Node drops the kernel's notice of an overflow. But it reads the queue to its end in one turn, so a full one shows. */
function countEvent(): void {
  if (eventsThisTurn++ === 0) setImmediate(() => (eventsThisTurn = 0));
  // Events of a watch that has just been closed take room too, and are not delivered.
  if (eventsThisTurn === Math.ceil(QUEUE_LENGTH / 2)) overflows++;
}
