import fs from 'node:fs';
import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isWithin } from '../../model/paths';
import { attempt, listBelow, readFile, statOf } from '../disk';
import { onEveryEvent, watchFolder } from '../watch/events';
import { DiskScan } from './scan';
import type { Snapshot } from './snapshot';
import type { SnapshotStore } from './store';

/** Most calls have ended by then, and so never pay for a watch. */
const START_MS = 300;
/** A file is copied once it has been left alone for this long. Nobody saves and answers a prompt sooner. */
const SETTLE_MS = 200;
/** More files than this at once are a program's. */
const MOST_AT_ONCE = 200;
const MOST_FOLDERS = 2000;
const MOST_FILES = 10_000;
const LARGEST_SMALL = 2 * 1024 * 1024;

/** What a file held for a time. The blob is null where there was no room for it. */
export interface PassingVersion {
  blob: string | null;
  size: number;
  from: number;
  /** When the file was next written or removed. */
  to?: number;
  /** A person saved it in the editor. */
  byPerson?: true;
}

type Write = Pick<PassingVersion, 'from' | 'byPerson'>;

/**
 * Copies each version that a file rests at while a call is open, whoever wrote it and whatever its size. A snapshot
 * has only what was there before, and the call may destroy what a person has saved since.
 */
export class PassingVersions {
  /** Oldest first. */
  readonly versions = new Map<string, PassingVersion[]>();
  /** Each path that had an event. An editor's drafts are among them. */
  readonly touched = new Set<string>();
  private readonly unsettled = new Map<string, Write>();
  private readonly watched = new Set<string>();
  private readonly stops: (() => void)[] = [];
  /** Each has room of its own, so that a busy database leaves some for a person's text. */
  private readonly scans: Record<'small' | 'large', DiskScan>;
  private readonly named: ReadonlySet<string>;
  private copying: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;

  /** `written`: the files that the call writes, if only with the bytes that they have. `log` outlives the service. */
  constructor(
    private readonly snapshot: Snapshot,
    written: readonly string[],
    private readonly store: SnapshotStore,
    private readonly log: string,
  ) {
    this.scans = { small: new DiskScan(store, false), large: new DiskScan(store, false) };
    this.named = new Set([...snapshot.coverage.paths, ...written]);
    const start = setTimeout(() => this.start(), START_MS).unref();
    this.stops.push(
      () => clearTimeout(start),
      onEveryEvent((file) => this.touch(file)),
    );
  }

  /** Takes over what an earlier service had copied. */
  resume(): this {
    for (const line of readFile(this.log)?.toString().split('\n') ?? []) {
      const { file, ...version } = attempt(() => JSON.parse(line)) ?? {};
      if (file) this.versions.set(file, [...(this.versions.get(file) ?? []), { ...version, to: Date.now() }]);
    }
    return this;
  }

  noteEditorSave(file: string): void {
    this.touch(file, true);
    this.copySettled();
  }

  /** Resolves once the copies that are under way have been made. */
  async copied(): Promise<void> {
    await this.copying;
  }

  /** Writes a version to a private file that a person can open. Nothing if another call has done so. */
  async rescue(file: string, blob: string): Promise<string | undefined> {
    const secret = this.scans.small.secrets[blob] ?? this.scans.large.secrets[blob];
    if (secret !== undefined) this.store.put(Buffer.from(secret, 'base64'));
    return this.store.rescue(blob, path.basename(file));
  }

  close(): void {
    clearTimeout(this.timer);
    for (const stop of this.stops.splice(0)) stop();
  }

  /** On Linux the folders that git looks into are watched already, and the others that hold work are added here. */
  private start(): void {
    const { coverage, files, folders, at } = this.snapshot;
    const { root } = coverage.places;
    const stop = process.platform !== 'linux' && watchFolder(root, () => {}, { recursive: true });
    if (stop) this.stops.push(stop);
    const parents = [...this.named].map((file) => path.dirname(file));
    const inside = Object.keys(folders).filter((folder) => folders[folder] && this.covers(folder));
    for (const folder of [...parents, ...(this.covers(root) ? [root] : []), ...inside]) this.watch(folder);
    for (const file of Object.keys(files).slice(0, MOST_AT_ONCE))
      if ((statOf(file)?.ctimeMs ?? 0) > at) this.touch(file);
  }

  private watch(folder: string): void {
    // On Windows a folder cannot be moved while one inside it is watched, which would break the command.
    if (process.platform !== 'linux' || this.watched.has(folder) || this.watched.size >= MOST_FOLDERS) return;
    this.watched.add(folder);
    const stop = watchFolder(folder, () => {});
    if (stop) this.stops.push(stop);
  }

  private covers(file: string): boolean {
    const { places, trees, uncommitted, repositories } = this.snapshot.coverage;
    if (this.named.has(file)) return true;
    const top = [...(uncommitted || repositories.length > 0 ? [places.root] : []), ...trees].find((each) =>
      isWithin(each, file),
    );
    const name = top === undefined ? undefined : file.slice(top.length);
    return (
      name !== undefined && !/[/\\]\.git([/\\]|$)/.test(name) && !isToolOutput(name) && !isWithin(places.writHome, file)
    );
  }

  private touch(file: string, byPerson?: true): void {
    if (!this.covers(file) || (this.touched.size >= MOST_FILES && !this.touched.has(file) && !byPerson)) return;
    this.touched.add(file);
    this.unsettled.set(file, { from: Date.now(), byPerson });
    const last = this.versions.get(file)?.at(-1);
    if (last) last.to ??= Date.now();
    this.timer ??= setTimeout(() => this.copySettled(), SETTLE_MS).unref();
  }

  private copySettled(): void {
    clearTimeout(this.timer);
    const due = [...this.unsettled].filter(([, { from, byPerson }]) => byPerson || Date.now() - from >= SETTLE_MS);
    for (const [file] of due) this.unsettled.delete(file);
    this.timer = this.unsettled.size > 0 ? setTimeout(() => this.copySettled(), SETTLE_MS / 4).unref() : undefined;
    for (const [file, version] of due)
      if (due.length <= MOST_AT_ONCE || version.byPerson)
        this.copying = this.copying.then(() => this.copy(file, version)).catch(console.error);
  }

  private async copy(file: string, version: Write): Promise<void> {
    const stat = statOf(file);
    if (this.stops.length === 0) return;
    if (stat?.isDirectory() && !this.snapshot.folders[file] && !this.watched.has(file)) {
      const { files, folders } = listBelow(file, MOST_AT_ONCE);
      for (const folder of folders) this.watch(folder);
      for (const inner of files) if ((statOf(inner)?.ctimeMs ?? 0) > this.snapshot.at) this.touch(inner);
    }
    if (!stat?.isFile() || stat.size === 0) return;
    const { state } = await this.scans[stat.size > LARGEST_SMALL ? 'large' : 'small'].at(file, this.named.has(file));
    const versions = this.versions.get(file) ?? [];
    const last = versions.at(-1);
    if (last && last.blob === state?.blob)
      Object.assign(last, { to: undefined, byPerson: last.byPerson ?? version.byPerson });
    else if (state) {
      // A large file may have been written again while it was copied.
      const to = this.unsettled.get(file)?.from;
      this.versions.set(file, [...versions, { ...version, blob: state.blob, size: stat.size, to }]);
      if (this.stops.length > 0)
        fs.appendFileSync(this.log, `${JSON.stringify({ file, ...version, blob: state.blob, size: stat.size })}\n`, {
          mode: 0o600,
        });
    }
  }
}
