import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { Chain } from './chain';
import type { RecordStore } from './ledger';
import { Overview, SavedOverview, type SessionFacts } from './overview';
import type { LedgerEntry } from './records';
import { decodeOwnLine, readLedger, readMark, segmentFiles } from './segments';

const RECORDS_BETWEEN_SAVES = 1000;

/** Only a short cut. One that is missing, damaged or of another version is rebuilt from the records. */
const Checkpoint = z.strictObject({ version: z.literal(1), seq: z.int(), overview: SavedOverview });

/** The ledger's folder: the chain of records, and a checkpoint of their overview. */
export class LedgerStore implements RecordStore {
  readonly overview: Overview;
  private chain: Chain;
  private readonly checkpointFile: string;
  private savedSeq: number;
  private hasLost: boolean;

  /** `existed`: something outside the folder shows that there was a ledger. */
  constructor(
    private readonly folder: string,
    existed = false,
  ) {
    const wasDeleted = existed && segmentFiles(folder).length === 0;
    this.chain = new Chain(folder);
    this.checkpointFile = path.join(folder, 'checkpoint.json');
    const checkpoint = this.readCheckpoint();
    this.savedSeq = checkpoint?.seq ?? 0;
    this.overview = new Overview(checkpoint?.overview);
    const after = Math.max(this.savedSeq, readMark(folder, 'base')?.seq ?? 0);
    let missing = this.chain.seq - after;
    if (missing > 0)
      for (const entry of readLedger(folder, { after }, decodeOwnLine)) {
        this.overview.apply(entry);
        missing--;
      }
    this.hasLost = wasDeleted || this.chain.wasCut || missing > 0;
  }

  /** The number of the newest record. */
  get seq(): number {
    return this.chain.seq;
  }

  hasLostRecords(): boolean {
    if (!this.chain.isIntact()) {
      this.chain = this.chain.reopened();
      this.hasLost = true;
    }
    return this.hasLost;
  }

  append(entry: LedgerEntry, durable: boolean): void {
    // Before the append, when the overview holds exactly the records so far.
    if (this.chain.seq - this.savedSeq >= RECORDS_BETWEEN_SAVES) this.saveCheckpoint();
    this.chain.append(entry, durable);
    if (entry.record.type !== 'loss') return;
    this.hasLost = false;
    // The overview may know what the records no longer say, so it is saved at the next chance.
    this.savedSeq = -Infinity;
  }

  *entriesOf({ session, startedAt }: SessionFacts): Iterable<LedgerEntry> {
    for (const entry of readLedger(this.folder, { mentioning: [session], since: startedAt }, decodeOwnLine))
      if ('session' in entry.record && entry.record.session === session) yield entry;
  }

  close(): void {
    this.chain.close();
    try {
      if (this.chain.seq > this.savedSeq) this.saveCheckpoint();
    } catch {
      // On a full disk the service must still stop. The next start reads more records.
    }
  }

  private saveCheckpoint(): void {
    const { checkpointFile: file, chain } = this;
    fs.writeFileSync(`${file}.new`, JSON.stringify({ version: 1, seq: chain.seq, overview: this.overview.save() }), {
      mode: 0o600,
    });
    fs.renameSync(`${file}.new`, file);
    this.savedSeq = chain.seq;
  }

  private readCheckpoint(): z.infer<typeof Checkpoint> | undefined {
    try {
      const checkpoint = Checkpoint.parse(JSON.parse(fs.readFileSync(this.checkpointFile, 'utf8')));
      return checkpoint.seq <= this.chain.seq ? checkpoint : undefined;
    } catch {
      return undefined;
    }
  }
}
