import type { Principal } from '../model/action';
import type { BlobStore } from '../model/blobs';
import { blobId } from '../model/digest';
import type { Entry, LedgerRecord } from './records';
import { SessionHistory, SharedFacts } from './session';

/** Where records go before they count. */
export interface RecordSink {
  append(entry: Entry, durable: boolean): void;
}

/** All that Writ knows of the past, folded from records. Without a sink it stores nothing, as a replay needs. */
export class Ledger {
  readonly sessions = new Map<string, SessionHistory>();
  pausedUntil = 0;
  private readonly shared: SharedFacts;

  constructor(
    readonly blobs: BlobStore = blobsInMemory(),
    past: Iterable<Entry> = [],
    private readonly sink?: RecordSink,
  ) {
    this.shared = new SharedFacts(blobs);
    for (const entry of past) this.apply(entry);
  }

  /** Throws, and changes nothing, if the record cannot be stored. */
  record(record: LedgerRecord, at = Date.now()): void {
    const durable = record.type === 'approval' || (record.type === 'decision' && record.decision.consumes.length > 0);
    this.sink?.append({ at, record }, durable);
    this.apply({ at, record });
  }

  /** The history of a session. Its first event fixes its workspace, however the agent moves later. */
  open({ host, session }: Principal, workspace: () => string): SessionHistory {
    if (!this.sessions.has(session)) this.record({ type: 'session', session, host, workspace: workspace() });
    return this.sessions.get(session) as SessionHistory;
  }

  private apply({ at, record }: Entry): void {
    if (record.type === 'session') this.sessions.set(record.session, new SessionHistory(record, at, this.shared));
    else if (record.type === 'pause') this.pausedUntil = record.until;
    else if ('session' in record) this.sessions.get(record.session)?.apply(record, at);
  }
}

function blobsInMemory(): BlobStore {
  const blobs = new Map<string, Uint8Array>();
  return {
    get: (blob) => blobs.get(blob),
    put(bytes) {
      const blob = blobId(bytes);
      blobs.set(blob, bytes);
      return blob;
    },
  };
}
