import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import type { Verification } from '../../model/decision';
import type { Delta, FileChange, RefChange } from '../../model/delta';
import type { TreeEntry } from '../../model/repository';
import { excerpt, messageOf } from '../../model/text';
import type { Places } from '../../model/workspace';
import { openRepository } from '../git';
import { realPath } from '../places';
import type { SnapshotStore } from './files';
import { type BlobCache, DiskScan, filesAt, type PathState, sameState, statOf } from './files';
import { isStash, type RefStates, refChanges, refStates } from './refs';
import { formerlyClean, keepCommitted, type Uncommitted, uncommittedWork } from './uncommitted';

/** A folder that a delta names as a whole is kept up to this many names. */
const MOST_IN_FOLDER = 5000;
const FOLDER = { blob: null, mode: '040000' } as const;

/** The state before an admitted action. */
export class Snapshot {
  private readonly files = new Map<string, PathState>();
  private readonly refs = new Map<string, RefStates>();
  /** Folders that were there, but whose files were not listed. */
  private readonly unlisted = new Set<string>();
  private watched: string[] = [];
  private work?: Uncommitted;

  constructor(
    private readonly delta: Delta,
    private readonly places: Places,
    private readonly store: SnapshotStore,
    private readonly blobCache: BlobCache,
  ) {}

  async take(watched: readonly string[]): Promise<this> {
    const { delta, places } = this;
    const repositories = new Set([...delta.refs.map((ref) => ref.repository), ...(delta.exact ? [] : [places.root])]);
    const keepRefs = async (root: string) => {
      const states = await refStates(root, places.home).catch(() => undefined);
      if (states) this.refs.set(root, states);
    };
    [this.work] = await Promise.all([
      delta.exact ? undefined : this.listUncommitted(),
      ...[...repositories].map(keepRefs),
    ]);
    // Both the link and what it leads to, for settings that live in a folder of dotfiles.
    if (!delta.exact) this.watched = watched.flatMap((file) => [inRealFolder(file), realPath(file)]);
    const { files, unlisted } = this.listed(this.work);
    const scan = new DiskScan(this.store, this.blobCache);
    for (const file of files) this.files.set(file, scan.at(file));
    for (const folder of unlisted) this.unlisted.add(folder);
    return this;
  }

  /**
   * Compares what happened with the delta that Writ committed to. What did not happen is no escape,
   * and nor is a change of an `excused` path. It can be called again, for a host that reports early.
   */
  async verify(excused: readonly string[] = []): Promise<Verification> {
    const gaps: string[] = [];
    const orGap = <Found>(finding: Promise<Found>) => finding.catch((error) => void gaps.push(messageOf(error)));
    const [work, refs = []] = await Promise.all([
      this.work && orGap(this.workSince(this.work)),
      orGap(this.refsSince()),
    ]);
    const files = this.filesSince(work?.now, work?.formerlyClean);
    const unknown = files.filter(({ before, after }) => before?.blob === null || after?.blob === null);
    gaps.push(...unknown.slice(0, 5).map((change) => `${this.shown(change.path)} is too large to compare`));
    const escapes = [
      ...files.filter((change) => !excused.includes(change.path)).flatMap((change) => this.escapeOfFile(change) ?? []),
      ...(await Promise.all(refs.map((change) => this.escapeOfRef(change)))).flatMap((sentence) => sentence ?? []),
    ];
    return {
      observed: { exact: gaps.length === 0, gaps, files, refs },
      escapes,
      notKept: files.filter(({ before }) => before?.blob === null).map((change) => change.path),
    };
  }

  /** Where git cannot read the repository, the workspace is kept as if it had none. */
  private async listUncommitted(): Promise<Uncommitted> {
    const repository = await openRepository(this.places.root, this.places.home);
    return uncommittedWork(this.places, repository).catch(() => uncommittedWork(this.places, undefined));
  }

  /** The delta's files come first, so that they are kept whatever else is not. */
  private listed(work: Uncommitted | undefined): { files: Set<string>; unlisted: string[] } {
    const files = new Set<string>();
    const unlisted = [...(work?.unlisted ?? [])];
    const folders = this.delta.files.filter(
      ({ before, after }) => before?.mode === FOLDER.mode || after?.mode === FOLDER.mode,
    );
    for (const { path: file } of this.delta.files) files.add(file);
    for (const top of [...this.watched, ...folders.map((change) => change.path)]) {
      const found = isToolOutput(path.basename(top)) && statOf(top) ? undefined : filesAt(top, MOST_IN_FOLDER);
      if (!found) unlisted.push(top);
      for (const file of found ?? []) files.add(file);
    }
    for (const file of work?.files ?? []) files.add(file);
    return { files, unlisted };
  }

  private async workSince(before: Uncommitted) {
    const repository = before.committed && (await openRepository(this.places.root, this.places.home));
    const now = await uncommittedWork(this.places, repository);
    const clean = new Map<string, PathState>();
    // With the repository gone, every file would seem to be new.
    if (before.committed && !repository) return { formerlyClean: clean };
    if (!repository) return { now, formerlyClean: clean };
    const committed = new Map<string, TreeEntry>();
    for (const [file, entry] of await formerlyClean(before, now, repository))
      if (!this.files.has(file) && entry) committed.set(file, entry);
      else if (!this.files.has(file)) now.files.push(file);
    for (const [file, state] of await keepCommitted(committed, repository, this.places, this.store))
      clean.set(file, { state });
    return { now, formerlyClean: clean };
  }

  private filesSince(work: Uncommitted | undefined, clean: ReadonlyMap<string, PathState> = new Map()): FileChange[] {
    const { files, unlisted } = this.listed(work);
    const scan = new DiskScan(this.store, this.blobCache);
    const changes: FileChange[] = [];
    for (const file of new Set([...this.files.keys(), ...clean.keys(), ...files])) {
      const before = this.files.get(file) ?? clean.get(file);
      // It may have been there all along.
      if (!before && this.wasUnlisted(file)) continue;
      const after = scan.at(file);
      const same =
        before?.state?.blob && after.state?.blob
          ? sameState(before.state, after.state)
          : !before?.state === !after.state && before?.stamp === after.stamp;
      if (!same) changes.push({ path: file, before: before?.state ?? null, after: after.state });
    }
    for (const folder of this.unlisted)
      if (!statOf(folder)) changes.push({ path: folder, before: FOLDER, after: null });
    for (const folder of new Set(unlisted))
      if (
        !this.wasUnlisted(folder) &&
        ![...this.files].some(([file, { state }]) => state && file.startsWith(folder + path.sep))
      )
        changes.push({ path: folder, before: null, after: FOLDER });
    return changes.sort((one, other) => (one.path < other.path ? -1 : 1));
  }

  private wasUnlisted(file: string): boolean {
    return this.unlisted.has(file) || (file !== path.dirname(file) && this.wasUnlisted(path.dirname(file)));
  }

  private async refsSince(): Promise<RefChange[]> {
    const changes: RefChange[] = [];
    for (const [root, before] of this.refs)
      changes.push(...refChanges(root, before, (await refStates(root, this.places.home)) ?? before));
    // An editor fetches in the background, which is not this action's doing.
    return changes.filter((change) => !change.name.startsWith('refs/remotes/') || this.promised(change));
  }

  private escapeOfFile({ path: file, after }: FileChange): string | undefined {
    const promised = this.delta.files.find((change) => change.path === file);
    if (promised && (after?.blob === null || sameState(promised.after, after))) return undefined;
    const what = `${this.shown(file)} was ${after ? 'changed' : 'deleted'}`;
    if (this.delta.exact) return `${what}, but not as Writ had admitted.`;
    const isWatched = this.watched.some((top) => file === top || file.startsWith(top + path.sep));
    return isWatched && !promised
      ? `${what}. It is a protected file, and Writ had admitted no change of it.`
      : undefined;
  }

  private async escapeOfRef(change: RefChange): Promise<string | undefined> {
    if (!this.delta.exact || isStash(change.name)) return undefined;
    const promised = this.promised(change)?.after;
    if (promised === change.after) return undefined;
    if (typeof promised === 'object' && promised && typeof change.after === 'string') {
      const repository = await openRepository(change.repository, this.places.home);
      if ((await repository?.resolve(`${change.after}^{tree}`)) === promised.tree) return undefined;
    }
    return `${excerpt(change.name)} was ${change.after ? 'moved' : 'deleted'}, but not as Writ had admitted.`;
  }

  private promised({ repository, name }: RefChange): RefChange | undefined {
    return this.delta.refs.find((ref) => ref.repository === repository && ref.name === name);
  }

  private shown(file: string): string {
    const inside = this.places.root + path.sep;
    return excerpt(file.startsWith(inside) ? file.slice(inside.length) : file);
  }
}

function inRealFolder(file: string): string {
  return path.join(realPath(path.dirname(file)), path.basename(file));
}
