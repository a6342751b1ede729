// A work tree's `git status`, kept current between calls: git is asked only about the paths that have had an event.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { isAtOrBelow, parentOf, withoutSlash } from '../../model/git-names';
import { isWithin } from '../../model/paths';
import { isOn, type Repository, type StatusEntry } from '../../model/repository';
import type { Places, Workspace } from '../../model/workspace';
import { readFile, statOf } from '../disk';
import { openRepository, scopeOf } from '../git';
import { parseStatus, STATUS_FORMAT } from '../git/listings';
import { runGit, withoutFilters } from '../git/run';
import { decodeNames } from '../names';
import { stampOfFiles } from '../stamps';
import { awaitEvents, lossesSoFar, watchFolder } from './events';
import { WatchedFolders } from './folders';

const MINUTE_MS = 60_000;
/** After this long with no question and no event, git catches up, so that the next hook finds little left to do. */
const QUIET_MS = 1000;
/** A write through a memory map or an outside hard link has no event, so git catches up on everything this often. */
const WHOLE_SCAN_EVERY_MS = MINUTE_MS;
const KEPT_UNUSED_MS = 30 * MINUTE_MS;
const MOST_TOUCHED = 500;
/** A change of one of these can change the status of any file. */
const RULES = ['.gitignore', '.gitattributes', '.gitmodules'];
/** Git's own order, which is also that in which the files deserve to be kept. */
const ORDER = { changed: 0, untracked: 1, ignored: 2 };

export interface WorkTreeStatus {
  /** As git would list them, but for those of the `touched` files. Submodules are left out. */
  entries: readonly StatusEntry[];
  /** Files that have been written or removed since git last looked at them. */
  touched: readonly string[];
  /** The same for as long as nothing is written. Missing where the work tree is not watched. */
  moment?: string;
}

const watched = new Map<string, WatchedStatus>();

/**
 * No file counts as `touched` if anything was written after the `exactSince` of an earlier answer. With null that is so
 * in any case. Where events cannot be relied on, git scans the whole work tree.
 */
export async function workTreeStatus(
  places: Places,
  repository: Repository,
  exactSince?: string | null,
): Promise<WorkTreeStatus> {
  const { root } = repository;
  const status = watched.get(root) ?? new WatchedStatus({ ...places, root });
  watched.set(root, status);
  return status.current(repository, exactSince);
}

/**
 * The same workspace, in which the stamp of a watched folder costs no look at the disk. It is as current as the events that
 * have been read, so call `awaitPoll` first.
 */
export function withWatchedStamps(workspace: Workspace): Workspace {
  const { root, stamp } = workspace;
  const folders = watched.get(root)?.intactFolders();
  if (!folders) return workspace;
  const byWatch = (file: string) => (isWithin(root, file) ? folders.stampOf(file.slice(root.length + 1)) : undefined);
  return { ...workspace, stamp: (file) => byWatch(file)?.toString() ?? stamp?.(file) };
}

/** The folders of the submodules that are checked out, from the top of the work tree. */
export function submodulesOf(root: string): string[] {
  const modules = readFile(path.join(root, '.gitmodules'))?.toString() ?? '';
  return [...modules.matchAll(/^\s*path\s*=\s*"?(.*?)\/?"?\s*$/gm)]
    .map(([, name = '']) => name)
    .filter((name) => path.join(root, name) !== root && holdsGit(root, name));
}

interface StatusListing {
  entries: readonly StatusEntry[];
  /** What the entries rest on besides the work tree. */
  basis: string;
  /** Submodules and clones. */
  repositories: string[];
  /** Those and the ignored folders. Git does not look into them, and they are not watched. */
  skipped: ReadonlySet<string>;
  scannedAt: number;
}

class WatchedStatus {
  private readonly folders: WatchedFolders;
  private readonly id = randomUUID();
  private events = 0;
  /** Each path with the number of its last event, and whether it may be a folder. The empty one stands for everything. */
  private readonly touched = new Map<string, { event: number; mayBeFolder: boolean }>();
  private listing?: StatusListing;
  /** Which root folder is watched, and since which loss of events. */
  private epoch?: string;
  private isWatching: boolean;
  /** All folders are getting their watches, which no hook waits for. */
  private isSettingUp = false;
  /** The last question to git, and the watches that its answer calls for. The next one waits for both. */
  private asking: Promise<unknown> = Promise.resolve();
  private following?: Promise<void>;
  private stopWatchingGit?: () => void;
  private readonly quiet = setTimeout(() => this.catchUp(), QUIET_MS).unref();
  private readonly unused = setTimeout(() => this.close(), KEPT_UNUSED_MS).unref();

  constructor(private readonly places: Places) {
    this.folders = new WatchedFolders(places.root, (file, wasFolder) => this.touch(file, wasFolder));
    // Writ's own writes would keep it busy.
    this.isWatching = process.platform === 'linux' && !isWithin(places.root, places.writHome);
  }

  async current(repository: Repository, exactSince?: string | null): Promise<WorkTreeStatus> {
    // Where case is ignored, an event may spell a name otherwise than git does.
    if (isOn((await repository.config()).get('core.ignorecase')?.at(-1))) this.stopWatching();
    if (!this.isWatching || this.isSettingUp) return { entries: await gitStatus(this.places, repository), touched: [] };
    this.unused.refresh();
    this.quiet.refresh();
    const basis = await this.synchronise(repository);
    const moment = `${this.id} ${this.events}`;
    const touched = [...this.touched.keys()];
    const mayBeUnsure = exactSince === undefined || exactSince === moment;
    if (this.listing?.basis === basis && touched.every((file) => mayBeUnsure && this.standsAlone(file)))
      return { entries: this.listing.entries, touched, moment };
    const entries = await this.inTurn(() => this.askGit(repository));
    return { entries, touched: [], moment };
  }

  /** Nothing where a watch may have missed an event, or be on another folder than its name says. */
  intactFolders(): WatchedFolders | undefined {
    return this.epoch === this.epochAt(lossesSoFar()) ? this.folders : undefined;
  }

  private epochAt(losses: number): string {
    const stat = statOf(this.places.root);
    return [losses, stat?.dev, stat?.ino, stat?.birthtimeMs].join();
  }

  /** Brings `touched` up to date, and returns the basis that a listing must have. */
  private async synchronise(repository: Repository): Promise<string> {
    const { root, writHome } = this.places;
    const [losses, basis] = await Promise.all([awaitEvents(writHome), basisOf(repository, this.places)]);
    const epoch = this.epochAt(losses);
    if (epoch !== this.epoch) {
      this.epoch = epoch;
      this.folders.drop();
      this.touch('', true);
    }
    for (const name of this.listing?.repositories ?? []) if (!holdsGit(root, name)) this.touch(name, true);
    return basis;
  }

  private async askGit(repository: Repository, whole = false): Promise<readonly StatusEntry[]> {
    const basis = await this.synchronise(repository);
    const { listing: old, events: asOf } = this;
    const touched = [...this.touched.keys()];
    const paths = new Set(touched.map((file) => this.scopeFor(file)));
    const outermost = [...paths].filter((file) => file === '' || !isAtOrBelow(paths, parentOf(file)));
    const isCurrent = old?.basis === basis && !whole;
    if (isCurrent && outermost.length === 0) return old.entries;

    const isWhole = !isCurrent || scopeOf(outermost).length === 0;
    const scopes = new Set(isWhole ? [''] : outermost);
    const isAsked = ({ path: file }: StatusEntry) => isWhole || isAtOrBelow(scopes, withoutSlash(file));
    const found = await gitStatus(this.places, repository, [...scopes]);
    // Git answered for a folder above, whose other files would have to go.
    if (!found.every(isAsked)) return this.askGit(repository, true);
    const entries = [...(old?.entries.filter((entry) => !isAsked(entry)) ?? []), ...found];
    entries.sort((one, other) => ORDER[one.state] - ORDER[other.state]);
    const listing = { entries, basis, scannedAt: isWhole ? Date.now() : old.scannedAt };
    this.following = this.follow(repository, listing, touched, asOf).catch(() => this.stopWatching());
    return entries;
  }

  /** Makes a new listing the current one, once each folder that git looked into has its watch. */
  private async follow(
    { root, gitFolder }: Repository,
    listing: Pick<StatusListing, 'entries' | 'basis' | 'scannedAt'>,
    touched: readonly string[],
    asOf: number,
  ): Promise<void> {
    if (!this.isWatching) return;
    const foldersThatAre = (wanted: StatusEntry['state']) =>
      listing.entries.flatMap(({ state, path: file }) =>
        state === wanted && file.endsWith('/') ? file.slice(0, -1) : [],
      );
    const repositories = [...foldersThatAre('untracked'), ...submodulesOf(root)];
    this.stopWatchingGit ??= watchFolder(gitFolder, () => this.quiet.refresh());
    const skipped = new Set([...foldersThatAre('ignored'), ...repositories]);
    const before = this.listing?.skipped ?? new Set<string>();
    const nowOtherwise = [...before, ...skipped].filter((folder) => before.has(folder) !== skipped.has(folder));
    this.isSettingUp = touched.includes('');
    await this.folders.cover(this.isSettingUp ? [''] : [...touched, ...nowOtherwise], skipped);
    this.isSettingUp = false;
    await awaitEvents(this.places.writHome);
    for (const [file, touch] of this.touched)
      if (touch.event <= asOf) this.touched.delete(file);
      // Git may have seen a folder there that was gone before it had a watch.
      else touch.mayBeFolder = true;
    if (this.isWatching) this.listing = { ...listing, repositories, skipped };
  }

  private inTurn<Result>(ask: () => Promise<Result>): Promise<Result> {
    const result = this.asking.then(() => this.following).then(ask);
    this.asking = result.catch(() => {});
    return result;
  }

  /** A fault here is left for the next question to meet and report. */
  private catchUp(): void {
    this.inTurn(async () => {
      const repository = this.isWatching && (await openRepository(this.places.root, this.places.home));
      const isDue = Date.now() - (this.listing?.scannedAt ?? 0) > WHOLE_SCAN_EVERY_MS;
      return repository && this.askGit(repository, isDue);
    }).catch(() => {});
  }

  private touch(file: string, wasFolder: boolean): void {
    const earlier = this.touched.get(file);
    const isTooMany = !earlier && this.touched.size >= MOST_TOUCHED;
    const mayBeFolder = wasFolder || earlier?.mayBeFolder === true;
    this.touched.set(isTooMany ? '' : file, { event: ++this.events, mayBeFolder });
    this.quiet.refresh();
  }

  /** Whether the events on this path can have changed the status of no other. */
  private standsAlone(file: string): boolean {
    const wasFolder = this.touched.get(file)?.mayBeFolder || this.listing?.skipped.has(file);
    return !wasFolder && !statOf(path.join(this.places.root, file))?.isDirectory() && this.scopeFor(file) === file;
  }

  /** What git has to look at after an event on this path. */
  private scopeFor(file: string): string {
    if (RULES.includes(path.basename(file))) return '';
    let scope = path.basename(file) === '.git' ? parentOf(file) : file;
    // Git says nothing of a path inside another repository.
    for (let folder = parentOf(scope); folder !== ''; folder = parentOf(folder))
      if (holdsGit(this.places.root, folder)) scope = folder;
    return scope;
  }

  /** It is tried anew once `unused` has run out. */
  private stopWatching(): void {
    this.isWatching = false;
    this.listing = undefined;
    this.folders.drop();
    this.stopWatchingGit?.();
  }

  private close(): void {
    watched.delete(this.places.root);
    this.stopWatching();
  }
}

async function gitStatus(places: Places, repository: Repository, paths?: readonly string[]): Promise<StatusEntry[]> {
  const settings = withoutFilters(await repository.config());
  const args = ['status', ...STATUS_FORMAT, '--ignore-submodules=all', '--', ...scopeOf(paths)];
  return parseStatus(decodeNames(await runGit(places, args, { settings })));
}

/** HEAD, the index, the settings, and the rules that lie outside the work tree. */
async function basisOf(repository: Repository, { home }: Places): Promise<string> {
  const { root, gitFolder, commonFolder } = repository;
  const [{ commit }, config] = await Promise.all([repository.head(), repository.config()]);
  const usersOwn = (key: string, name: string) =>
    path.resolve(
      root,
      config.get(key)?.at(-1)?.replace(/^~/, home) ??
        path.join(process.env.XDG_CONFIG_HOME ?? path.join(home, '.config'), 'git', name),
    );
  const files = [
    path.join(gitFolder, 'index'),
    ...['exclude', 'attributes'].map((name) => path.join(commonFolder, 'info', name)),
    usersOwn('core.excludesfile', 'ignore'),
    usersOwn('core.attributesfile', 'attributes'),
  ];
  return JSON.stringify([commit, stampOfFiles(files), [...config]]);
}

function holdsGit(root: string, folder: string): boolean {
  return statOf(path.join(root, folder, '.git')) !== undefined;
}
