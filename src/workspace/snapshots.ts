import fs from 'node:fs';
import path from 'node:path';
import type { Decision } from '../model/decision';
import {
  type Delta,
  type DeltaPart,
  isStaged,
  isStash,
  isUndoable,
  partsOf,
  type RefChange,
  STAGED,
} from '../model/delta';
import { blobId } from '../model/digest';
import { attempt, namesIn, readFile, statOf } from './disk';
import { runGit } from './git/run';
import { PassingVersions } from './snapshots/passing';
import { undoRefs } from './snapshots/refs';
import { DiskUndo } from './snapshots/restore';
import { Saves } from './snapshots/saves';
import type { Snapshot } from './snapshots/snapshot';
import { SnapshotStore, writeWhole } from './snapshots/store';

const OPEN_CALLS_VERSION = 1;
/** The ending of the file beside an open call's that lists its `PassingVersions`. */
const VERSIONS = '.versions';

/** What is known beforehand of an action's own writes, beyond its delta. */
export interface Expectations {
  /** How many times it writes each path. A further version of a file is someone else's. */
  writes: Record<string, number>;
  /** Files that take a program's output, and so grow bit by bit. */
  streams: string[];
  /** Paths that it gives to a program, and that are not there yet. */
  newPaths: string[];
  /** The blob that a rehearsal left in each file. */
  rehearsed: Record<string, string | null>;
  /** It starts something in the background. */
  runsOn: boolean;
}

/** A call that may still change the disk, with the state before it. */
export interface OpenCall {
  decision: Decision;
  snapshot: Snapshot;
  expects: Expectations;
  /** Its result is in, and it runs on. */
  inBackground?: true;
}

export type FollowedCall = OpenCall & { saves: Saves; passing: PassingVersions };

interface UndoOptions {
  dryRun?: boolean;
  /** When the first of the changes was proposed. */
  since?: number;
  /** Which parts to take back. By default all. */
  wants?(part: DeltaPart): boolean;
  isUnsaved?(file: string): boolean;
  /** Whether this is a person's content that an agent has removed from its file. */
  wasDisplaced?(blob: string): boolean;
}

export interface Undone {
  /** What was changed, or in a dry run would be. It can be undone in turn. */
  delta: Delta;
  /** The parts of the given deltas that are taken back. */
  taken: Set<DeltaPart>;
  /** Why each file or ref was left alone, as a clause after its name. */
  left: Map<string, string>;
}

export const openCallsFolder = (store: string) => path.join(store, 'open');

/** Keeps what actions overwrite, outside the repository, and puts it back. */
export class Snapshots extends SnapshotStore {
  private readonly openFolder = openCallsFolder(this.folder);
  /** By the id of their decision. Each is also a file, which the next service takes over. */
  private readonly open = new Map<string, FollowedCall>(
    namesIn(this.openFolder).flatMap((name) => {
      const file = path.join(this.openFolder, name);
      if (name.endsWith(VERSIONS) && statOf(this.fileOfCall(path.basename(name, VERSIONS)))) return [];
      const { version, ...call } = attempt(() => JSON.parse(fs.readFileSync(file, 'utf8'))) ?? {};
      if (version === OPEN_CALLS_VERSION && name.endsWith('.json'))
        return [
          [call.decision.id, { ...call, saves: new Saves(), passing: this.passingVersionsOf(call).resume() }] as const,
        ];
      fs.rmSync(file, { force: true });
      return [];
    }),
  );

  /** The secret files of an open call are not in the store, and its diff still has to show them. */
  override get(blob: string): Uint8Array | undefined {
    const held = () => this.openCalls().find(({ snapshot }) => Object.hasOwn(snapshot.secrets, blob));
    const stored = super.get(blob);
    const secret = stored ? undefined : held()?.snapshot.secrets[blob];
    return secret === undefined ? stored : Buffer.from(secret, 'base64');
  }

  get needsPruning(): boolean {
    return this.grownBy > this.caps.bytes / 4;
  }

  openCalls(): FollowedCall[] {
    return [...this.open.values()];
  }

  keepOpen({ decision, snapshot, expects, inBackground }: OpenCall, saves = new Saves()): void {
    const call = { decision, snapshot, expects, inBackground };
    this.forgetVersions(decision.id);
    this.open.set(decision.id, { ...call, saves, passing: this.passingVersionsOf(call) });
    this.write(decision.id);
  }

  /** Leaves an open call, as it is now, to the next service. */
  write(id: string): void {
    const { saves, passing, ...call } = this.open.get(id) ?? {};
    if (saves) writeWhole(this.fileOfCall(id), JSON.stringify({ version: OPEN_CALLS_VERSION, ...call }));
  }

  close(id: string): void {
    this.forgetVersions(id);
    if (this.open.delete(id)) fs.rmSync(this.fileOfCall(id), { force: true });
  }

  stopWatching(id: string): void {
    this.open.get(id)?.saves.close();
    this.open.get(id)?.passing.close();
  }

  /** Takes back these observed deltas, given oldest first, where nothing has changed since. */
  async undo(deltas: readonly Delta[], options: UndoOptions = {}): Promise<Undone> {
    const {
      dryRun = false,
      since = 0,
      wants = () => true,
      isUnsaved = () => false,
      wasDisplaced = () => false,
    } = options;
    const newestFirst = deltas.toReversed();
    const onDisk = newestFirst.map(({ files, folders = [] }) => ({
      files: files.filter(wants),
      folders: folders.filter(wants),
    }));
    const disk = await new DiskUndo(onDisk, this, { dryRun, since, isUnsaved }).run();
    const { left } = disk;
    const taken = new Set<DeltaPart>(disk.taken);
    const delta: Delta = { exact: true, gaps: [], ...disk.done, refs: [] };

    const all = newestFirst.flatMap(({ refs }) => refs);
    const undoAll = async (chosen: (ref: RefChange) => boolean) => {
      const refs = all.filter((ref) => chosen(ref) && wants(ref) && isUndoable(ref));
      for (const root of new Set(refs.map((ref) => workTreeFor(ref, all)))) {
        const here = new Set(refs.filter((ref) => workTreeFor(ref, all) === root));
        const actions = newestFirst.map((each) => each.refs.filter((ref) => here.has(ref)));
        const undone = await undoRefs(root, actions, dryRun);
        delta.refs.push(...undone.refs);
        for (const ref of undone.taken) taken.add(ref);
        for (const [name, why] of undone.left) left.set(name, why);
      }
    };
    const onlyStaged = new Set(newestFirst.flatMap((each) => lastCopiesIn(each, disk, wasDisplaced)).filter(wants));
    await undoAll((ref) => !isStash(ref.name) && !onlyStaged.has(ref));
    for (const { name } of onlyStaged) left.set(name, 'is the last copy of that version');
    // A stash is dropped last, and only once all that it put away is back.
    const stays = new Set<string>();
    for (const each of newestFirst)
      for (const ref of each.refs.filter(({ name, after }) => isStash(name) && after))
        if (wants(ref) && !(await isPutBack(ref, each, taken))) stays.add(ref.name);
    for (const name of stays) left.set(name, 'holds changes that are not back in place');
    await undoAll(({ name }) => isStash(name) && !stays.has(name));
    return { delta, taken, left };
  }

  private passingVersionsOf({ decision, snapshot, expects }: OpenCall): PassingVersions {
    return new PassingVersions(snapshot, Object.keys(expects.writes), this, this.fileOfCall(decision.id, VERSIONS));
  }

  private forgetVersions(id: string): void {
    this.stopWatching(id);
    if (this.open.get(id)?.passing.versions.size) fs.rmSync(this.fileOfCall(id, VERSIONS), { force: true });
  }

  private fileOfCall(id: string, ending = '.json'): string {
    return path.join(this.openFolder, id + ending);
  }
}

/** A branch that was moved from a work tree which is gone lives on in the others. */
function workTreeFor({ repository, name, after }: RefChange, all: readonly RefChange[]): string {
  const isShared = name.startsWith('refs/') && after !== null && !statOf(repository);
  return (isShared && all.find((other) => statOf(other.repository))?.repository) || repository;
}

/** The staged versions that their file no longer has. An agent may replace a file unasked while the index holds it. */
function lastCopiesIn({ refs }: Delta, disk: DiskUndo, wasDisplaced: (blob: string) => boolean): RefChange[] {
  // What a reset has staged is in the commit that undo brings back.
  if (refs.some(({ name }) => name === 'HEAD' || name.startsWith('refs/heads/'))) return [];
  return refs.filter(({ repository, name, after }) => {
    const blob = isStaged(name) && typeof after === 'string' && /^1\d+ (\w+)/.exec(after)?.[1];
    const file = path.join(repository, name.slice(STAGED.length));
    if (!blob || !(disk.left.has(file) || wasDisplaced(blob))) return false;
    const bytes = readFile(file);
    const taken = disk.taken.flatMap((part) => (part.path === file ? [part.before, part.after] : []));
    return (
      !(bytes && blobId(bytes) === blob) && !taken.some((state) => typeof state === 'object' && state?.blob === blob)
    );
  });
}

async function isPutBack(stash: RefChange, delta: Delta, taken: ReadonlySet<DeltaPart>): Promise<boolean> {
  const staged = delta.refs.filter(({ name }) => isStaged(name));
  if (!partsOf({ ...delta, refs: staged }).every((part) => taken.has(part))) return false;
  if (staged.length > 0) return true;
  // Records of release 0.1 do not say what was staged. A stash's second parent is the index as it was.
  const trees = ['^2', '^1', ''].map((parent) => `${stash.after}${parent}^{tree}`);
  const listing = await runGit({ root: stash.repository }, ['rev-parse', ...trees]).catch(() => '');
  const [index, ...others] = listing.toString().split('\n');
  return others.includes(index ?? '');
}
