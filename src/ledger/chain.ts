import fs from 'node:fs';
import path from 'node:path';
import type { LedgerEntry } from './records';
import {
  type ChainHead,
  decodeLine,
  decodeOwnLine,
  EMPTY_CHAIN,
  encodeLine,
  hashOfLine,
  linesOf,
  readMark,
  segmentFile,
  segmentFiles,
} from './segments';

const MIB = 1024 * 1024;
const DAY = 86_400_000;

export const LEDGER_LIMITS = { segmentBytes: 2 * MIB, segmentAge: DAY, totalBytes: 256 * MIB, totalAge: 90 * DAY };

/** Appends to the hash-chained ledger. Only the service, holding its lock, opens one. */
export class Chain {
  /** Its newest records were missing when it was opened. */
  readonly wasCut: boolean;
  private head: ChainHead;
  private readonly headFile: number;
  private segment: { name: string; inode: number; file: number; size: number; since: number };

  constructor(
    private readonly folder: string,
    private readonly limits = LEDGER_LIMITS,
    known?: ChainHead,
  ) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const segments = segmentFiles(folder);
    const newest = segments.at(-1);
    // A torn last line was never answered, so it can go.
    if (newest) fs.truncateSync(newest, fs.readFileSync(newest).lastIndexOf('\n') + 1);
    const last = lastLineOf(segments);
    const marked = known ?? readMark(folder, 'head') ?? EMPTY_CHAIN;
    this.wasCut = (last ?? readMark(folder, 'base') ?? EMPTY_CHAIN).seq < marked.seq;
    // Going on from a mark that is ahead keeps the gap visible to `writ verify`.
    this.head = last && last.seq > marked.seq ? last : marked;
    this.headFile = fs.openSync(path.join(folder, 'head'), fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
    this.segment = openSegment(newest ?? segmentFile(folder, this.head.seq + 1));
  }

  /** The number of the newest record. */
  get seq(): number {
    return this.head.seq;
  }

  /** When this returns, the entry survives the death of the process. A `durable` one is also synced to the disk. */
  append(entry: LedgerEntry, durable: boolean): void {
    const { size, since } = this.segment;
    if (size > this.limits.segmentBytes || (size > 0 && entry.at - since > this.limits.segmentAge)) this.rotate();
    const { text, ...head } = encodeLine(entry, this.head);
    const { segment } = this;
    try {
      fs.appendFileSync(segment.file, text);
      if (durable) fs.fdatasyncSync(segment.file);
    } catch (error) {
      // Half a line, left by a full disk, would spoil the next one.
      fs.ftruncateSync(segment.file, segment.size);
      throw error;
    }
    segment.size += Buffer.byteLength(text);
    this.head = head;
    fs.writeSync(this.headFile, JSON.stringify(head).padEnd(120), 0);
  }

  /** Whether the file that it appends to is still in its place, and has lost nothing. */
  isIntact(): boolean {
    const stat = fs.statSync(this.segment.name, { throwIfNoEntry: false });
    return stat?.ino === this.segment.inode && stat.size >= this.segment.size;
  }

  /** Goes on after its own last record, in whatever the folder holds now. */
  reopened(): Chain {
    const chain = new Chain(this.folder, this.limits, this.head);
    this.close();
    return chain;
  }

  close(): void {
    fs.closeSync(this.segment.file);
    fs.closeSync(this.headFile);
  }

  private rotate(): void {
    const next = openSegment(segmentFile(this.folder, this.head.seq + 1));
    fs.closeSync(this.segment.file);
    this.segment = next;
    this.dropOldSegments();
  }

  private dropOldSegments(): void {
    const closed = segmentFiles(this.folder)
      .slice(0, -1)
      .map((file) => ({ file, stat: fs.statSync(file) }));
    let total = closed.reduce((sum, { stat }) => sum + stat.size, 0);
    for (const { file, stat } of closed) {
      if (total <= this.limits.totalBytes && Date.now() - stat.mtimeMs <= this.limits.totalAge) return;
      const base = lastLineOf([file]);
      if (base) fs.writeFileSync(path.join(this.folder, 'base'), JSON.stringify(base), { mode: 0o600 });
      fs.rmSync(file);
      total -= stat.size;
    }
  }
}

function openSegment(name: string) {
  const file = fs.openSync(name, 'a', 0o600);
  const bytes = fs.readFileSync(name);
  const first = decodeOwnLine(bytes.toString('utf8', 0, Math.max(0, bytes.indexOf('\n'))));
  return { name, inode: fs.fstatSync(file).ino, file, size: bytes.length, since: first?.at ?? Date.now() };
}

function lastLineOf(segments: readonly string[]): ChainHead | undefined {
  const newest = segments.findLast((segment) => fs.statSync(segment).size > 0);
  const bytes = newest && fs.readFileSync(newest);
  const line = bytes
    ? decodeOwnLine(bytes.toString('utf8', bytes.lastIndexOf('\n', -2) + 1, bytes.length - 1))
    : undefined;
  return line && { seq: line.seq, hash: line.hash };
}

export interface LedgerReport {
  records: number;
  faults: string[];
}

/** Finds lines that were changed, removed, added or reordered. It can run beside the service. */
export function verifyLedger(folder: string): LedgerReport {
  const head = readMark(folder, 'head');
  const base = readMark(folder, 'base') ?? EMPTY_CHAIN;
  const faults: string[] = [];
  let previous: typeof base | undefined = base;
  let newest = base.seq;
  let records = 0;
  for (const segment of segmentFiles(folder)) {
    for (const [index, text] of linesOf(segment).entries()) {
      const fault = (what: string) => faults.push(`${segment}, line ${index + 1}: ${what}`);
      const line = decodeLine(text);
      if (!line) fault('the record cannot be read');
      else if (line.hash !== hashOfLine(text) || (line.seq === head?.seq && line.hash !== head.hash))
        fault('the record was changed');
      // A segment at or below the base is one whose removal was interrupted.
      else if (previous && line.seq > base.seq && (line.prev !== previous.hash || line.seq !== previous.seq + 1))
        fault(`the record does not follow number ${previous.seq}; records were removed, added or moved`);
      previous = line;
      newest = line?.seq ?? newest + 1;
      records++;
    }
  }
  if (head && newest < head.seq) faults.push(`${folder}: the ledger ends at record ${newest}, but had ${head.seq}`);
  if (!head && records > 1) faults.push(`${folder}: the mark of its newest record is missing`);
  return { records, faults };
}
