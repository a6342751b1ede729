import { sep } from 'node:path';
import * as z from 'zod';
import type { Decision } from '../model/decision';
import { Delta, type DeltaPart, type FileChange, isStaged } from '../model/delta';
import { remember } from '../model/recent';

const Blob = z.string().nullable();

/** An unbroken series of agents' changes to one file. */
const EditSeries = z.strictObject({
  /** The content before it. Null where agents made the file. */
  from: Blob,
  first: Blob,
  blobs: z.array(Blob),
});
type EditSeries = z.infer<typeof EditSeries>;

/** What one call or undo was seen to do between two times. */
const SeenWork = z.strictObject({ id: z.string(), from: z.int(), to: z.int(), delta: Delta });
export type SeenWork = z.infer<typeof SeenWork>;

export const SavedAuthorship = z.strictObject({
  runs: z.array(z.tuple([z.string(), EditSeries])),
  displaced: z.array(Blob),
  folders: z.array(z.string()),
  commits: z.array(z.string()),
  recent: z.array(SeenWork).optional(),
  presumed: z.array(z.tuple([z.string(), z.string()])).optional(),
});
type SavedAuthorship = z.infer<typeof SavedAuthorship>;

/** What is forgotten counts as the user's, so Writ asks before it is lost. */
const MOST_FILES = 20_000;
const MOST_VERSIONS = 8;
const MOST_SAVED = 2000;
const MOST_RECENT = { calls: 200, parts: 5000 };

/** Stands for content whose blob was not computed. It is in no commit. */
const UNKNOWN_BLOB = 'unknown';

/** Which content is the agents' own, so that dropping it loses nothing of the user's. */
export class Authorship {
  private readonly runs: Map<string, EditSeries>;
  /** People's content that an agent removed or replaced. A file that starts with it was moved or copied, not made. */
  private readonly displaced: Set<string | null>;
  /** Folders that agents made, too large to list. That says nothing of any one file's content. */
  private readonly folders: Set<string>;
  private readonly commits: Set<string>;
  /** Content that counts as the agents' although a person may have had a hand in it, with the file that held it. */
  private readonly presumed: Map<string, string>;
  /** Oldest first. */
  private readonly recent: SeenWork[];

  constructor(saved?: SavedAuthorship) {
    this.runs = new Map(saved?.runs);
    this.displaced = new Set(saved?.displaced);
    this.folders = new Set(saved?.folders);
    this.commits = new Set(saved?.commits);
    this.presumed = new Map(saved?.presumed);
    this.recent = saved?.recent ?? [];
  }

  save(): SavedAuthorship {
    const newest = <Item>(items: Set<Item>) => [...items].slice(-MOST_SAVED);
    return {
      runs: [...this.runs].map(([path, run]) => [path, { ...run, from: this.startOf(run) }]),
      displaced: newest(this.displaced),
      folders: newest(this.folders),
      commits: newest(this.commits),
      recent: this.recent,
      presumed: [...this.presumed],
    };
  }

  /** Predicted changes count too: a blob that never reached the disk is never asked about. */
  changed(changes: readonly FileChange[]): void {
    // What appears unread while something else goes unread may be a person's work under a new name.
    const mayMove = changes.some(({ before, after }) => before?.blob === null && !after);
    for (const { path, before, after, presumed } of changes) {
      if (presumed && after?.blob) remember(this.presumed, after.blob, path, MOST_SAVED);
      if (mayMove && !before && after?.blob === null) continue;
      if (!before && after?.mode === '040000') this.folders.add(path);
      const from = before && (before.blob ?? UNKNOWN_BLOB);
      let run = this.runs.get(path);
      if (!run || !(run.from === from || (before && run.blobs.includes(before.blob)))) {
        run = { from, first: after?.blob ?? null, blobs: [] };
      }
      if (before?.blob && this.startOf(run) !== null) this.displaced.add(before.blob);
      run.first ??= after?.blob ?? null;
      if (after && run.blobs.at(-1) !== after.blob) run.blobs = [...run.blobs, after.blob].slice(-MOST_VERSIONS);
      remember(this.runs, path, run, MOST_FILES);
    }
  }

  /** Remembers work whose author is known, so that a call which ran at the same time is not credited with it. */
  saw({ delta: { files, refs }, ...work }: SeenWork): void {
    const { recent } = this;
    const isKnown = ({ writer }: DeltaPart) => !writer;
    const delta = { exact: true, gaps: [], files: files.filter(isKnown), refs: refs.filter(isKnown) };
    if (delta.files.length + delta.refs.length === 0) return;
    recent.push({ ...work, delta });
    const size = () => recent.reduce((sum, each) => sum + each.delta.files.length + each.delta.refs.length, 0);
    while (recent.length > MOST_RECENT.calls || (recent.length > 1 && size() > MOST_RECENT.parts)) recent.shift();
  }

  seenSince(time: number): SeenWork[] {
    return this.recent.filter(({ to }) => to >= time);
  }

  /** An archive of files that the same action removed holds their only copy, so it is the agent's only if they were. */
  packed({ manifest, delta }: Decision): void {
    const removed = delta.files
      .filter(({ path, after }) => !after && !this.madeByAgent(path))
      .map(({ path }) => path + sep);
    for (const { kind, path, carries = [] } of manifest.effects)
      if (
        kind === 'file.write' &&
        path &&
        // A file that was only moved is known by its content.
        !this.displaced.has(this.runs.get(path)?.first ?? null) &&
        carries.some((origin) => removed.some((file) => file.startsWith(`${origin.path}${sep}`)))
      )
        this.runs.delete(path);
  }

  /** Notes the commits that an action made. One of them, or a stash, is the agent's only if all that it put away was. */
  committed({ manifest, delta }: Decision, observed: Delta): void {
    // What a person saved while the command ran may be in the commit too.
    if (manifest.effects.some(({ adopts }) => adopts) || observed.files.some(({ writer }) => writer === 'unknown'))
      return;
    const commits = manifest.effects.some(({ kind }) => kind === 'git.commit');
    const ownWork = observed.files.every(
      ({ path, before, after }) => !before?.blob || this.editedFrom(path, before.blob) === (after?.blob ?? null),
    );
    for (const { name, after, writer } of observed.refs) {
      if (writer || isStaged(name)) continue;
      const predicted = delta.refs.find((ref) => ref.name === name)?.after;
      const isNew = predicted ? typeof predicted === 'object' : commits && !name.startsWith('refs/remotes/');
      if (typeof after === 'string' && isNew && (!/^(refs\/)?stash\b/.test(name) || ownWork)) this.commits.add(after);
    }
  }

  editedFrom(path: string, blob: string): string | null | undefined {
    const run = this.runs.get(path);
    return run?.blobs.includes(blob) ? this.startOf(run) : undefined;
  }

  madeByAgent(path: string, blob?: string): boolean {
    const run = this.runs.get(path);
    if (!run) return blob === undefined && [...this.folders].some((folder) => path.startsWith(folder + sep));
    return this.startOf(run) === null && (blob === undefined || run.blobs.includes(blob));
  }

  wasDisplaced(blob: string): boolean {
    return this.displaced.has(blob);
  }

  isPresumed(blob: string): boolean {
    return this.presumed.has(blob);
  }

  presumedIn(folder: string): { path: string; blob: string }[] {
    return [...this.presumed].flatMap(([blob, path]) => (path.startsWith(folder + sep) ? { path, blob } : []));
  }

  writtenWith(blob: string): string[] {
    return [...this.runs].flatMap(([path, { blobs }]) => (blobs.at(-1) === blob ? [path] : []));
  }

  displacedFrom(file: string, content: string): string[] {
    // It may have been changed since it came there.
    const blob = this.displaced.has(content) ? content : this.runs.get(file)?.first;
    if (!blob || !this.displaced.has(blob)) return [];
    return [...this.runs].flatMap(([path, { from, blobs }]) => (from === blob || blobs.includes(blob) ? [path] : []));
  }

  committedByAgent(commit: string): boolean {
    return this.commits.has(commit);
  }

  private startOf({ from, first }: EditSeries): string | null {
    return from === null && this.displaced.has(first) ? first : from;
  }
}
