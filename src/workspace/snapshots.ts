import type { Delta, RefChange } from '../model/delta';
import type { Places } from '../model/workspace';
import { type BlobCache, SnapshotStore, statOf } from './snapshots/files';
import { undoRefs } from './snapshots/refs';
import { undoFiles } from './snapshots/restore';
import { Snapshot } from './snapshots/snapshot';

export type { Snapshot };

/** Keeps what actions overwrite, outside the repository, and puts it back. */
export class Snapshots extends SnapshotStore {
  private readonly blobCache: BlobCache = new Map();

  /** Keeps what the delta would overwrite. If it is not exact, also all uncommitted work and the `watched` files. */
  take(delta: Delta, places: Places, watched: readonly string[]): Promise<Snapshot> {
    return new Snapshot(delta, places, this, this.blobCache).take(watched);
  }

  /**
   * Takes back these observed deltas, given oldest first, where nothing has changed since. `skipped` has a sentence for each
   * file or ref that it leaves. Its own delta can be undone in turn.
   */
  async undo(deltas: readonly Delta[]): Promise<{ delta: Delta; skipped: string[] }> {
    const newestFirst = deltas.toReversed();
    const { files, skipped } = undoFiles(
      newestFirst.flatMap((delta) => delta.files),
      this,
    );
    const delta: Delta = { exact: true, gaps: [], files, refs: [] };
    const refs = inLastingWorkTrees(newestFirst.flatMap((each) => each.refs));
    for (const root of new Set(refs.map((ref) => ref.repository))) {
      const undone = await undoRefs(
        root,
        refs.filter((ref) => ref.repository === root),
      );
      delta.refs.push(...undone.refs);
      skipped.push(...undone.skipped);
    }
    return { delta, skipped };
  }
}

/** A branch that was moved from a work tree which is gone lives on in the others. Undo moves it only if it is found there. */
function inLastingWorkTrees(changes: readonly RefChange[]): RefChange[] {
  const survivor = changes.find(({ repository }) => statOf(repository))?.repository;
  return changes.map((change) => {
    const isShared = survivor && change.name.startsWith('refs/') && change.after !== null && !statOf(change.repository);
    return isShared ? { ...change, repository: survivor } : change;
  });
}
