import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type FileChange, type FileState, type FolderChange, sameContent } from '../../model/delta';
import { isWithin } from '../../model/paths';
import { messageOf } from '../../model/text';
import { listBelow, namesIn, statOf } from '../disk';
import { workTreeOf } from '../git';
import { encodeNames } from '../names';
import { realPath } from '../places';
import { DiskScan, stampOf } from './scan';
import { movedPath } from './snapshot';
import type { SnapshotStore } from './store';

/** A file's times lag behind the clock by up to this much. */
const CLOCK_TICK_MS = 10;

interface DiskChanges {
  files: FileChange[];
  folders: FolderChange[];
}

/** From what is at a path now to what is to be there, with the recorded changes that this takes back. */
type Restoration<Part> = Part & { takes: Part[]; stamp?: string };

/** Takes back changes of files and folders, where each still is as they left it. */
export class DiskUndo {
  /** What was changed, or in a dry run would be. */
  readonly done: DiskChanges = { files: [], folders: [] };
  /** Those of the given changes that are taken back. */
  readonly taken: (FileChange | FolderChange)[] = [];
  /** Why each path was left alone. */
  readonly left = new Map<string, string>();
  private readonly files = new Map<string, FileChange[]>();
  private readonly folders = new Map<string, FolderChange[]>();
  /** Renamed folders, newest first. They go back last, so everything else is done at the place that it has now. */
  private readonly moves: (FolderChange & { movedTo: string; recorded: FolderChange })[] = [];
  /** Content that could not be put back. A file that holds it may be its last copy. */
  private readonly notRestored = new Set<string | null | undefined>();
  private readonly scan: DiskScan;

  /** `actions` are newest first. */
  constructor(
    actions: readonly DiskChanges[],
    private readonly store: SnapshotStore,
    private readonly options: { dryRun: boolean; since: number; isUnsaved(file: string): boolean },
  ) {
    this.scan = new DiskScan(store);
    // Undo does not change git's list of work trees. One that was added stays, and one that came and went stays gone.
    const added = actions.flatMap(({ files }) => files.filter(addsWorkTree).map((each) => path.dirname(each.path)));
    for (const top of added.filter(statOf)) this.left.set(top, 'is a work tree, which git worktree remove takes away');
    const add = <Part extends FileChange | FolderChange>(groups: Map<string, Part[]>, change: Part) => {
      if (added.some((top) => isWithin(top, change.path) && (change.path === path.join(top, '.git') || !statOf(top))))
        return;
      const here = this.moves.reduceRight((file, move) => movedPath(file, move.path, move.movedTo), change.path);
      groups.set(here, [...(groups.get(here) ?? []), change]);
    };
    for (const { files, folders } of actions) {
      for (const recorded of folders)
        if (recorded.movedTo) this.moves.push({ ...recorded, movedTo: recorded.movedTo, recorded });
      for (const change of files.toReversed()) add(this.files, change);
      for (const change of folders) if (!change.movedTo) add(this.folders, change);
    }
  }

  async run(): Promise<this> {
    const files: Restoration<FileChange>[] = [];
    for (const [file, changes] of this.files) files.push(await this.planFile(file, changes));
    const folders = [...this.folders].map(([folder, changes]) => this.planFolder(folder, changes));
    folders.sort((one, other) => other.path.length - one.path.length);

    // Removals come first, since a file may have to take the place of a folder, or a folder that of a file.
    for (const step of files.filter(({ after }) => !after)) await this.applyToFile(step);
    for (const step of folders.filter(({ after }) => after === null)) await this.applyToFolder(step);
    for (const step of files.filter(({ after }) => after)) await this.applyToFile(step);
    for (const step of folders.filter(({ after }) => after !== null)) await this.applyToFolder(step);
    for (const { recorded, path: from, movedTo: to, before, after } of this.moves)
      await this.apply(to, [recorded], async () => {
        const movedEarlier = this.options.dryRun && this.moves.length > 1;
        if (!movedEarlier && !statOf(to)) throw new Error('is no longer there');
        if (!this.options.dryRun) moveBack(to, from);
        this.done.folders.push({ path: to, before: after, after: before, movedTo: from });
      });
    return this;
  }

  /** Follows the changes back from the file's present content, as far as they lead without a gap. */
  private async planFile(file: string, changes: FileChange[]): Promise<Restoration<FileChange>> {
    // Looking at the file also keeps it, for undoing the undo.
    const { state, stamp } = await this.scan.at(file, true);
    const plan: Restoration<FileChange> = { path: file, before: state, after: state, takes: [], stamp };
    const rest = new Set(changes);
    let whyNot = this.options.isUnsaved(file) ? 'has unsaved edits in the editor' : undefined;
    while (!whyNot && rest.size > 0) {
      const next = [...rest].find(({ after }) => after?.blob !== null && sameContent(after, plan.after));
      const change = next ?? [...rest].find(({ before }) => before?.blob !== null && sameContent(before, plan.after));
      if (change && change.before?.blob !== null) {
        if (next?.before?.blob && !(await this.store.holds(next.before.blob))) whyNot = 'is no longer kept';
        else {
          if (next) plan.after = next.before;
          plan.takes.push(change);
          rest.delete(change);
        }
      } else {
        const isUnknown = [...rest].some(({ before, after }) => before?.blob === null || after?.blob === null);
        whyNot = isUnknown ? 'was too large to keep' : 'has changed since';
      }
    }
    if (whyNot) this.left.set(file, whyNot);
    for (const { before } of rest) this.notRestored.add(before?.blob);
    return plan;
  }

  private planFolder(folder: string, changes: FolderChange[]): Restoration<FolderChange> {
    const now = this.scan.folderAt(folder)?.permissions ?? null;
    const [newest, oldest] = [changes[0], changes.at(-1)];
    // A folder that someone has made anew, or given other permissions, stays as they left it.
    return { path: folder, before: now, after: now === newest?.after ? (oldest?.before ?? null) : now, takes: changes };
  }

  private applyToFile({ takes, stamp, ...step }: Restoration<FileChange>): Promise<void> {
    const { path: file, before, after } = step;
    return this.apply(file, takes, async () => {
      if (sameContent(before, after) && before?.permissions === after?.permissions) return;
      if (!after && this.notRestored.has(before?.blob)) throw new Error('holds a file that could not be moved back');
      const secret = before?.blob && this.scan.secrets[before.blob];
      if (typeof secret === 'string') this.store.put(Buffer.from(secret, 'base64'));
      if (!this.options.dryRun) {
        const isUntouched = () => stampOf(statOf(file)) === stamp;
        if (after) await restore(file, after, this.store, isUntouched);
        else if (isUntouched()) remove(file, this.options.since);
        else throw new Error('has changed since');
      }
      this.done.files.push(step);
    });
  }

  private applyToFolder({ takes, ...step }: Restoration<FolderChange>): Promise<void> {
    const { path: folder, before, after } = step;
    return this.apply(folder, takes, async () => {
      if (before === after) return;
      if (!this.options.dryRun) {
        if (after !== null) fs.chmodSync(makeFolder(folder), after);
        // What is still in it is someone else's, or was left alone with a reason of its own.
        else if (namesIn(folder).length > 0) return;
        else if (statOf(folder)) fs.rmdirSync(encodeNames(folder));
      }
      this.done.folders.push(step);
    });
  }

  private apply(name: string, takes: (FileChange | FolderChange)[], change: () => Promise<void>): Promise<void> {
    return change().then(
      () => void this.taken.push(...takes),
      (error) => void this.left.set(name, 'code' in error ? `could not be changed (${error.code})` : messageOf(error)),
    );
  }
}

function addsWorkTree({ path: file, before, after }: FileChange): boolean {
  return path.basename(file) === '.git' && !before && after?.mode === '100644';
}

/** Inside a repository, the folders that this empties go too, if they were made `since` the work began. */
function remove(file: string, since: number): void {
  fs.unlinkSync(encodeNames(file));
  if (workTreeOf(path.dirname(file)) === undefined) return;
  const isNew = (folder: string) => (statOf(folder)?.birthtimeMs || Infinity) >= since - CLOCK_TICK_MS;
  for (let folder = path.dirname(file); namesIn(folder).length === 0 && isNew(folder); folder = path.dirname(folder))
    fs.rmdirSync(encodeNames(folder));
}

async function restore(file: string, state: FileState, store: SnapshotStore, isUntouched: () => boolean) {
  const { mode, permissions } = state;
  const blob = state.blob ?? '';
  const folder = path.dirname(file);
  makeFolder(folder);
  if (statOf(file)?.isDirectory()) {
    const { files, whole } = listBelow(file, 100);
    if (files.length > 0 || !whole) throw new Error('has become a folder');
    fs.rmSync(encodeNames(file), { recursive: true });
  }
  const draft = path.join(folder, `.writ-${randomUUID()}`);
  try {
    if (mode === '120000') fs.symlinkSync(Buffer.from(store.get(blob) ?? []), encodeNames(draft));
    else {
      const executable = mode === '100755';
      await store.copyOut(blob, draft);
      const usual = executable ? 0o755 : 0o644;
      fs.chmodSync(encodeNames(draft), permissions ?? store.storedPermissions(file, blob, executable) ?? usual);
    }
    if (!isUntouched()) throw new Error('has changed since');
    fs.renameSync(encodeNames(draft), encodeNames(file));
  } finally {
    fs.rmSync(encodeNames(draft), { force: true });
  }
}

function moveBack(folder: string, place: string): void {
  if (statOf(place)) throw new Error('cannot go back, since its old name is taken');
  makeFolder(path.dirname(place));
  fs.renameSync(encodeNames(folder), encodeNames(place));
}

function makeFolder(folder: string): string | Buffer {
  if (realPath(folder) !== folder) throw new Error('lies in a folder that has become a link');
  fs.mkdirSync(encodeNames(folder), { recursive: true });
  return encodeNames(folder);
}
