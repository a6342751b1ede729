import path from 'node:path';
import {
  type Delta,
  type FileChange,
  type FileState,
  type FolderChange,
  isStash,
  type RefChange,
  sameContent,
} from '../../model/delta';
import { isWithin } from '../../model/paths';
import type { Repository, TreeEntry } from '../../model/repository';
import { messageOf } from '../../model/text';
import { mapInTurns } from '../../model/turns';
import type { Places } from '../../model/workspace';
import { listBelowInTurns, MOST_KEPT, statOf } from '../disk';
import { openRepository } from '../git';
import { changesBetween, listLargeFolder } from './large-folders';
import { branchesElsewhere, branchOf, refChanges, refStates } from './refs';
import { DiskScan, type FolderState, inodeIn, type PathState, stampOf } from './scan';
import type { SnapshotStore } from './store';
import {
  formerlyClean,
  type IsRebuildable,
  innerWork,
  isEverKept,
  keepCommitted,
  type Uncommitted,
  uncommittedWork,
} from './uncommitted';

const FOLDER = { blob: null, mode: '040000' } as const;
/** Of a folder that the action names and that a tool would make again. */
const MOST_IN_REBUILDABLE = 2000;

/** What a snapshot covers. */
export interface Coverage {
  places: Places;
  /** Files that the action names, and folders that it names but does not look into. */
  paths: string[];
  /** Files and folders that are kept with all that is below them. */
  trees: string[];
  /** Files that are compared although the action does not name them. */
  watched: string[];
  /** More files that are kept as far as there is room, since git could not bring them back. */
  kept?: string[];
  /** Those of `trees` whose deletion the decision calls a loss. Of one that is too large, it says that there is no undo. */
  givenUp?: string[];
  /** The work trees whose refs and index are compared. */
  repositories: string[];
  /** All uncommitted work in `places.root` as well. */
  uncommitted: boolean;
}

/** The state before an admitted action. It is plain data, so that it can wait on the disk for the action's result. */
export interface Snapshot {
  coverage: Coverage;
  at: number;
  files: Record<string, PathState>;
  folders: Record<string, FolderState | null>;
  /** Folders that are too large to keep. Where a loss inside one matters, it has the blob of its listing. */
  unlisted: Record<string, string | null>;
  refs: Record<string, { states: Record<string, string>; elsewhere: string[] }>;
  /** Missing unless git listed the uncommitted work. */
  git?: Pick<Uncommitted, 'commit' | 'moment'>;
  /** See `DiskScan`. */
  secrets: Record<string, string>;
}

/** All that has changed since a snapshot, whoever changed it. Only what other work trees did to the refs is left out. */
export interface Comparison extends Required<Delta> {
  /** Files and folders whose old content is now gone for good. */
  notKept: string[];
  /** The branches that were checked out, before or after. */
  branches: string[];
  status: NonNullable<Uncommitted['status']>;
}

/**
 * Of a folder that is given up and too large, it still keeps what there is room for. Nobody was promised that, and it is
 * slow, so `postpone` may have it done later. It then adds to the snapshot.
 */
export async function takeSnapshot(
  coverage: Coverage,
  store: SnapshotStore,
  isRebuildable: IsRebuildable,
  postpone = (keepRest: () => Promise<void>): unknown => keepRest(),
): Promise<Snapshot> {
  const { places, repositories, uncommitted, givenUp } = coverage;
  const snapshot: Snapshot = { coverage, at: Date.now(), files: {}, folders: {}, unlisted: {}, refs: {}, secrets: {} };
  const keepRefs = async (root: string) => {
    const repository = await openRepository(root, places.home);
    const states = repository && (await refStates(repository).catch(() => undefined));
    if (states) snapshot.refs[root] = { states: Object.fromEntries(states), elsewhere: branchesElsewhere(repository) };
  };
  const listWork = async () =>
    uncommittedWork(places, await openRepository(places.root, places.home), isRebuildable, { givenUp })
      // Where git cannot read the repository, the workspace is kept as if it had none.
      .catch(() => uncommittedWork(places, undefined, isRebuildable));
  const [work] = await Promise.all([uncommitted ? listWork() : undefined, ...repositories.map(keepRefs)]);
  if (work?.status) work.files.push(...(await innerWork(places, work)));
  const { files, folders, unlisted } = await listCovered(coverage, work, isRebuildable);
  const scan = new DiskScan(store);
  for (const [file, named] of files) snapshot.files[file] = await scan.at(file, named);
  await mapInTurns([...folders, ...unlisted.keys()], (folder) => scan.folderAt(folder));
  for (const [folder, matters] of unlisted)
    snapshot.unlisted[folder] = matters ? await listLargeFolder(folder, store, isRebuildable).catch(() => null) : null;
  snapshot.folders = Object.fromEntries(scan.folders);
  snapshot.git = work?.status && { commit: work.commit, moment: work.moment };
  snapshot.secrets = scan.secrets;
  if (work?.surplus.length) await postpone(() => keepWhatFits(work.surplus, snapshot, scan));
  return snapshot;
}

/** The others need no entry, since the loss of their folder stands for them. */
async function keepWhatFits(names: readonly string[], snapshot: Snapshot, scan: DiskScan): Promise<void> {
  const { places } = snapshot.coverage;
  for (const name of names) {
    const file = path.join(places.root, name);
    const found = !snapshot.files[file] && isEverKept(file, places) ? await scan.at(file, false) : undefined;
    if (found?.state?.blob) snapshot.files[file] = found;
  }
}

/** Each file with whether the action names it. Those come first, so that they are kept whatever else is not. */
async function listCovered(coverage: Coverage, work: Uncommitted | undefined, isRebuildable: IsRebuildable) {
  const { paths, trees, watched, kept = [] } = coverage;
  const files = new Map(paths.map((file) => [file, true]));
  const folders = [...paths, ...trees, ...(work?.folders ?? [])];
  const unlisted = new Map(work?.unlisted);
  for (const top of trees) {
    const isOutput = statOf(top)?.isDirectory() && isRebuildable(top, true);
    const found = await listBelowInTurns(top, isOutput ? MOST_IN_REBUILDABLE : MOST_KEPT.names);
    if (!found.whole) unlisted.set(top, unlisted.get(top) ?? false);
    else {
      unlisted.delete(top);
      for (const file of [top, ...found.files]) files.set(file, true);
      folders.push(...found.folders);
    }
  }
  await mapInTurns(watched.concat(work?.files ?? [], kept), (file) => files.has(file) || files.set(file, false));
  return { files, folders, unlisted };
}

/** It can be called again, for a host that reports early. */
export async function compareWith(
  snapshot: Snapshot,
  store: SnapshotStore,
  isRebuildable: IsRebuildable,
): Promise<Comparison> {
  const gaps: string[] = [];
  const orGap = <Found>(finding: Promise<Found>) => finding.catch((error) => void gaps.push(messageOf(error)));
  const [work, { refs = [], branches = [] } = {}] = await Promise.all([
    snapshot.coverage.uncommitted ? orGap(workSince(snapshot, store, isRebuildable)) : undefined,
    orGap(refsSince(snapshot)),
  ]);
  const now = await listCovered(snapshot.coverage, work?.now, isRebuildable);
  const disk = new DiskComparison(snapshot, store, now, isRebuildable);
  const files = await disk.files(work?.clean ?? new Map());
  const notKept = files.filter(
    // Git still has a clean file that Writ could not copy.
    ({ path: file, before }) => before?.blob === null && !work?.clean.has(file) && !isRebuildable(file, true),
  );
  return {
    exact: gaps.length === 0 && files.every(({ before, after }) => before?.blob !== null && after?.blob !== null),
    gaps,
    files,
    folders: disk.folders(),
    refs,
    branches,
    notKept: notKept.map((change) => change.path),
    status: work?.now?.status ?? new Map(),
  };
}

/** The uncommitted work as it is now, and the old state of the files that were clean. */
async function workSince({ coverage, git, files }: Snapshot, store: SnapshotStore, isRebuildable: IsRebuildable) {
  const { places } = coverage;
  const repository = git && (await openRepository(places.root, places.home));
  const clean = new Map<string, PathState>();
  // With the repository gone, every file would seem to be new.
  if (git && !repository) return { clean };
  const now = await uncommittedWork(places, repository, isRebuildable, { exactSince: git?.moment ?? null });
  if (!repository) return { now, clean };
  const committed = new Map<string, TreeEntry>();
  for (const [file, entry] of await formerlyClean(git.commit, now, repository))
    if (!files[file] && entry) committed.set(file, entry);
    else if (!files[file]) now.files.push(file);
  for (const [file, state] of await keepCommitted(committed, repository, places, store)) clean.set(file, { state });
  return { now, clean };
}

async function refsSince({ refs: taken, coverage }: Snapshot): Promise<{ refs?: RefChange[]; branches?: string[] }> {
  const refs: RefChange[] = [];
  const branches: string[] = [];
  for (const [root, { states, elsewhere }] of Object.entries(taken)) {
    const repository = await openRepository(root, coverage.places.home);
    if (!repository) continue;
    const [before, after] = [new Map(Object.entries(states)), await refStates(repository)];
    const own = [branchOf(before), branchOf(after)];
    const others = [...elsewhere, ...branchesElsewhere(repository)].filter((name) => !own.includes(name));
    branches.push(...own);
    for (const change of refChanges(root, before, after)) {
      // A branch that is new and checked out elsewhere may come from this action's `git worktree add`.
      const branch = isStash(change.name) ? await branchOfStash(change, repository) : change.before && change.name;
      if (!others.includes(branch ?? '')) refs.push(change);
    }
  }
  return { refs, branches };
}

/** All work trees share the stashes. Git notes in each new one on which branch it was made. */
async function branchOfStash({ after }: RefChange, repository: Repository): Promise<string | undefined> {
  const subject = after && (await repository.stashes()).find(({ id }) => id === after)?.subject;
  return subject?.replace(/^(?:WIP on|On) ([^:]+):.*/, 'refs/heads/$1');
}

/** The files and folders of a snapshot against those on the disk now. */
class DiskComparison {
  private readonly scan: DiskScan;
  /** Large folders and files that were renamed, by their old path. They are compared, and recorded, under that path. */
  private readonly moves = new Map<string, string>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly store: SnapshotStore,
    private readonly now: Awaited<ReturnType<typeof listCovered>>,
    private readonly isRebuildable: IsRebuildable,
  ) {
    this.scan = new DiskScan(store, false);
    const { coverage, files, folders } = snapshot;
    const isUnkept = (file: string) => files[file]?.state?.blob === null;
    const fresh = coverage.trees.filter((top) => !folders[top] && this.scan.folderAt(top));
    for (const from of coverage.trees.filter((top) => folders[top] && !statOf(top))) {
      const to = fresh.find((top) => this.scan.folderAt(top)?.inode === folders[from]?.inode);
      // The files of a small folder are all in the delta, and go back one by one if they were kept.
      const named = coverage.paths.filter((file) => isWithin(from, file));
      if (to && (named.length === 0 || named.some(isUnkept))) this.moves.set(from, to);
    }
    for (const from of coverage.paths.filter((file) => isUnkept(file) && !statOf(this.presentPath(file)))) {
      const isSameFile = (file: string) => inodeIn(stampOf(statOf(file))) === inodeIn(files[from]?.stamp);
      const to = coverage.paths.find((file) => !files[file]?.state && isSameFile(file));
      if (to) this.moves.set(from, to);
    }
  }

  async files(clean: ReadonlyMap<string, PathState>): Promise<FileChange[]> {
    const { snapshot, now } = this;
    const changes: FileChange[] = [];
    const all = [...Object.keys(snapshot.files), ...clean.keys(), ...now.files.keys()];
    for (const file of new Set(await mapInTurns(all, (each) => this.formerPath(each)))) {
      const old = snapshot.files[file] ?? clean.get(file);
      // It may have been there all along.
      if (!old && this.wasUnlisted(file)) continue;
      const here = this.presentPath(file);
      // A rename changes a file's stamp.
      if (this.moves.has(file) && old?.state) continue;
      const { state: after, stamp } = await this.scan.at(here, now.files.get(here) ?? false);
      // Git does not know who may read a committed file, so that is taken to be unchanged.
      const before = old?.state && clean.has(file) ? withPermissionsOf(after, old.state) : (old?.state ?? null);
      const same =
        before?.blob && after?.blob
          ? sameContent(before, after) && before.permissions === after.permissions
          : !before === !after && old?.stamp === stamp;
      if (!same) changes.push({ path: file, before, after });
    }
    for (const { before, after } of changes) for (const state of [before, after]) this.storeIfSecret(state?.blob);
    return [...changes, ...(await this.inUnlistedFolders())].sort((one, other) => (one.path < other.path ? -1 : 1));
  }

  folders(): FolderChange[] {
    const { folders, coverage } = this.snapshot;
    const made = this.now.folders
      .map((folder) => this.formerPath(folder))
      .filter((folder) => !(folder in folders) && coverage.trees.some((top) => isWithin(top, folder)))
      .filter((folder) => !this.wasUnlisted(folder));
    return [...new Set([...Object.keys(folders), ...made])].sort().flatMap((folder): FolderChange | [] => {
      const before = folders[folder]?.permissions ?? null;
      const after = this.scan.folderAt(this.presentPath(folder))?.permissions ?? null;
      const movedTo = this.moves.get(folder);
      if (movedTo) return { path: folder, before, after, movedTo };
      if (before === after || folder !== this.formerPath(folder) || (after === null && this.wasUnlisted(folder)))
        return [];
      return { path: folder, before, after };
    });
  }

  /** Of these, only which files have changed or gone, or that a whole folder is new, can be told. */
  private async inUnlistedFolders(): Promise<FileChange[]> {
    const { snapshot, now, store } = this;
    const changes: FileChange[] = [];
    for (const [folder, before] of Object.entries(snapshot.unlisted)) {
      const here = this.presentPath(folder);
      if (!statOf(here)) changes.push({ path: folder, before: FOLDER, after: null });
      else if (before) {
        const after = await listLargeFolder(here, store, this.isRebuildable).catch(() => before);
        // A listing has an end, so a file that it lacks may still be there.
        for (const change of changesBetween(folder, before, after, store))
          if (!snapshot.files[change.path] && (change.after || !statOf(this.presentPath(change.path))))
            changes.push(change);
      }
    }
    for (const folder of now.unlisted.keys())
      if (folder === this.formerPath(folder) && !snapshot.folders[folder] && !this.wasUnlisted(folder))
        changes.push({ path: folder, before: null, after: FOLDER });
    return changes;
  }

  private storeIfSecret(blob: string | null | undefined): void {
    const bytes = blob && (this.snapshot.secrets[blob] ?? this.scan.secrets[blob]);
    if (typeof bytes === 'string') this.store.put(Buffer.from(bytes, 'base64'));
  }

  private wasUnlisted(file: string): boolean {
    return file in this.snapshot.unlisted || (file !== path.dirname(file) && this.wasUnlisted(path.dirname(file)));
  }

  private presentPath(file: string): string {
    return [...this.moves].reduce((moved, [from, to]) => movedPath(moved, from, to), file);
  }

  private formerPath(file: string): string {
    return [...this.moves].reduce((moved, [from, to]) => movedPath(moved, to, from), file);
  }
}

/** Where a file is after the folder `from` has been renamed. */
export function movedPath(file: string, from: string, to: string): string {
  return isWithin(from, file) ? to + file.slice(from.length) : file;
}

function withPermissionsOf(model: FileState | null, state: FileState): FileState {
  return model?.permissions && model.mode === state.mode ? { ...state, permissions: model.permissions } : state;
}
