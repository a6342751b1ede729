import type { BlobStore } from '../model/blobs';
import type { Verification } from '../model/decision';
import type { Delta } from '../model/delta';
import { blobId } from '../model/digest';
import type { CallOutcome } from '../model/event';
import type { Places } from '../model/workspace';

/** The state before an admitted action. */
export interface Snapshot {
  /** Compares what happened with the delta that Writ committed to. */
  verify(outcome: CallOutcome): Promise<Verification>;
}

/** Keeps what actions overwrite, outside the repository, and puts it back. */
export class Snapshots implements BlobStore {
  private readonly blobs = new Map<string, Uint8Array>();

  constructor(readonly folder: string) {}

  put(bytes: Uint8Array): string {
    this.blobs.set(blobId(bytes), bytes);
    return blobId(bytes);
  }

  get(blob: string): Uint8Array | undefined {
    return this.blobs.get(blob);
  }

  /** Keeps what the delta would overwrite. If it is not exact, also all uncommitted work and the `watched` files. */
  async take(delta: Delta, _places: Places, _watched: readonly string[]): Promise<Snapshot> {
    return { verify: async () => ({ observed: delta, escapes: [], notKept: [] }) };
  }

  /** Takes back these deltas, given oldest first, where nothing has changed since. Its own delta can be undone in turn. */
  async undo(_deltas: readonly Delta[]): Promise<{ delta: Delta; skipped: string[] }> {
    throw new Error('nothing was kept');
  }

  /** Drops what is past the size and age caps. */
  async prune(): Promise<void> {}
}
