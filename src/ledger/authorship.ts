import { sep } from 'node:path';
import type { Decision } from '../model/decision';
import type { Delta, FileChange } from '../model/delta';

/** An unbroken series of agents' changes to one file. */
interface Run {
  /** The content before it. Null where agents made the file. */
  from: string | null;
  first: string | null;
  blobs: Set<string | null>;
}

/** Stands for content whose blob was not computed. It is in no commit. */
const UNKNOWN_BLOB = 'unknown';

/** Which content is the agents' own, so that dropping it loses nothing of the user's. */
export class Authorship {
  private readonly runs = new Map<string, Run>();
  /** People's content that an agent removed or replaced. A file that starts with it was moved or copied, not made. */
  private readonly displaced = new Set<string | null>();
  /** Folders that agents made, too large to list. Nothing is known of later changes in them. */
  private readonly folders = new Set<string>();
  private readonly commits = new Set<string>();

  /** Predicted changes count too: a blob that never reached the disk is never asked about. */
  changed(changes: readonly FileChange[]): void {
    for (const { path, before, after } of changes) {
      if (!before && after?.mode === '040000') this.folders.add(path);
      const from = before && (before.blob ?? UNKNOWN_BLOB);
      let run = this.runs.get(path);
      if (!run || !(run.from === from || (before && run.blobs.has(before.blob)))) {
        run = { from, first: after?.blob ?? null, blobs: new Set() };
        this.runs.set(path, run);
      }
      if (before?.blob && this.startOf(run) !== null) this.displaced.add(before.blob);
      run.first ??= after?.blob ?? null;
      if (after) run.blobs.add(after.blob);
    }
  }

  /** Notes the commits that an action made. A stash is the agent's only if all that it put away was. */
  committed({ manifest, delta }: Decision, observed: Delta): void {
    const commits = manifest.effects.some(({ kind }) => kind === 'git.commit');
    const ownWork = observed.files.every(
      ({ path, before, after }) => !before?.blob || this.editedFrom(path, before.blob) === (after?.blob ?? null),
    );
    for (const { name, after } of observed.refs) {
      const predicted = delta.refs.find((ref) => ref.name === name)?.after;
      const isNew = predicted ? typeof predicted === 'object' : commits && !name.startsWith('refs/remotes/');
      if (typeof after === 'string' && isNew && (!/^(refs\/)?stash\b/.test(name) || ownWork)) this.commits.add(after);
    }
  }

  editedFrom(path: string, blob: string): string | null | undefined {
    const run = this.runs.get(path);
    return run?.blobs.has(blob) ? this.startOf(run) : undefined;
  }

  madeByAgent(path: string, blob?: string): boolean {
    const run = this.runs.get(path);
    if (!run) return [...this.folders].some((folder) => path.startsWith(folder + sep));
    return this.startOf(run) === null && (blob === undefined || run.blobs.has(blob));
  }

  committedByAgent(commit: string): boolean {
    return this.commits.has(commit);
  }

  private startOf({ from, first }: Run): string | null {
    return from === null && this.displaced.has(first) ? first : from;
  }
}
