import type { Principal } from '../model/action';
import type { BlobStore } from '../model/blobs';
import { blobId } from '../model/digest';
import { remember } from '../model/recent';
import { Overview, type SessionFacts } from './overview';
import type { LedgerEntry, LedgerRecord } from './records';
import { SessionHistory } from './session';

/** Others are read from the store again when they are heard from. */
const MOST_OPEN_SESSIONS = 32;

/** For this long after a loss, a session that Writ did not see start may be one whose records are gone. */
const SUSPECT_AFTER_LOSS_MS = 24 * 60 * 60_000;

/** Where records are kept. */
export interface RecordStore {
  /** All the stored records, folded. The ledger keeps it current from then on. */
  readonly overview: Overview;
  append(entry: LedgerEntry, durable: boolean): void;
  /** Whether records were cut or deleted, and no `loss` says so yet. */
  hasLostRecords(): boolean;
  entriesOf(session: SessionFacts): Iterable<LedgerEntry>;
}

/** All that Writ knows of the past, folded from records. Without a store it keeps them in memory only, as a replay needs. */
export class Ledger {
  readonly overview: Overview;
  /** Hears of each record once it is stored. */
  onRecord?: (record: LedgerRecord) => void;
  /** The histories that were read back with fewer records than they had. */
  private readonly incomplete = new WeakSet<SessionHistory>();
  private readonly histories = new Map<string, SessionHistory>();

  constructor(
    readonly blobs: BlobStore = blobsInMemory(),
    private readonly store?: RecordStore,
  ) {
    this.overview = store?.overview ?? new Overview();
  }

  /** Throws, and changes nothing, if the record cannot be stored. */
  record(record: LedgerRecord): void {
    if (record.type !== 'loss') this.checkRecords();
    const entry = { at: Date.now(), record };
    const durable = record.type === 'approval' || (record.type === 'decision' && record.decision.consumes.length > 0);
    this.store?.append(entry, durable);
    this.overview.apply(entry);
    if ('session' in record) this.histories.get(record.session)?.apply(entry);
    this.onRecord?.(record);
  }

  /** Puts it on record if records were cut or deleted. */
  checkRecords(): void {
    if (this.store?.hasLostRecords()) this.record({ type: 'loss' });
  }

  /** The history of a session. Its first event fixes its workspace, however the agent moves later. */
  open({ host, session }: Principal, workspace: () => string, isStarting = false): SessionHistory {
    this.checkRecords();
    const isNew = !this.overview.sessions.has(session);
    if (isNew) this.record({ type: 'session', session, host, workspace: workspace() });
    const history = this.history(session) as SessionHistory;
    const { lostAt } = this.overview;
    const mayHaveLost = isNew
      ? !isStarting && Date.now() - lostAt < SUSPECT_AFTER_LOSS_MS
      : lostAt > Math.max(history.startedAt, history.gapAt);
    if (mayHaveLost || (!history.gapAt && this.incomplete.has(history)))
      this.record({ type: 'gap', session, cause: 'ledger' });
    return history;
  }

  history(session: string): SessionHistory | undefined {
    const facts = this.overview.sessions.get(session);
    if (!facts) return undefined;
    let history = this.histories.get(session);
    if (!history) {
      history = new SessionHistory(facts, this.overview, this.blobs);
      let found = 0;
      for (const entry of this.store?.entriesOf(facts) ?? []) {
        history.apply(entry);
        found++;
      }
      if (this.store && found < facts.records) this.incomplete.add(history);
    }
    remember(this.histories, session, history, this.store ? MOST_OPEN_SESSIONS : Infinity);
    return history;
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
