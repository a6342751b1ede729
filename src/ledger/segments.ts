import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type LedgerEntry, LedgerRecord } from './records';

const LEDGER_VERSION = 1;

/** The end of a chain: the number and hash of its last line. */
export const ChainHead = z.strictObject({ seq: z.int(), hash: z.string() });
export type ChainHead = z.infer<typeof ChainHead>;

export const EMPTY_CHAIN: ChainHead = { seq: 0, hash: '' };

const LedgerLine = ChainHead.extend({
  v: z.literal(LEDGER_VERSION),
  prev: z.string(),
  at: z.int(),
  record: LedgerRecord,
});
export type LedgerLine = z.infer<typeof LedgerLine>;

const HASH_KEY = /^\{"hash":"[0-9a-f]{64}",/;

const SEQ_KEY = /"seq":(\d+)/;

/** A line opens with the SHA-256 of the same line without that key, so the hash covers every byte as stored. */
export function encodeLine(entry: LedgerEntry, after: ChainHead): ChainHead & { text: string } {
  const seq = after.seq + 1;
  const body = JSON.stringify({ v: LEDGER_VERSION, seq, prev: after.hash, ...entry });
  const hash = sha256(body);
  return { seq, hash, text: `{"hash":"${hash}",${body.slice(1)}\n` };
}

export function hashOfLine(text: string): string {
  return sha256(text.replace(HASH_KEY, '{'));
}

/** Nothing for a line that is damaged or of another version. */
export function decodeLine(text: string): LedgerLine | undefined {
  try {
    return LedgerLine.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A line that is just as Writ wrote it needs no schema, which would take most of the time that opening a session takes. */
export function decodeOwnLine(text: string): LedgerLine | undefined {
  return text.startsWith(`{"hash":"${hashOfLine(text)}","v":${LEDGER_VERSION},`) ? JSON.parse(text) : decodeLine(text);
}

/** A segment is named after the number of its first line. */
export function segmentFile(folder: string, firstSeq: number): string {
  return path.join(folder, `${String(firstSeq).padStart(12, '0')}.jsonl`);
}

/** Oldest first. */
export function segmentFiles(folder: string): string[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names
    .filter((name) => /^\d{12}\.jsonl$/.test(name))
    .sort()
    .map((name) => path.join(folder, name));
}

/** A line counts once its line break is written. What follows the last one is torn, or still being written. */
export function linesOf(segment: string): string[] {
  return fs.readFileSync(segment, 'utf8').split('\n').slice(0, -1);
}

export interface Selection {
  /** Only lines that hold one of these strings as a JSON value. The others are not parsed. */
  mentioning?: readonly string[];
  /** Skips segments that ended before this time. */
  since?: number;
  /** Only lines after this number. */
  after?: number;
}

/** Oldest first. */
export function* readLedger(folder: string, selection: Selection = {}, decode = decodeLine): Generator<LedgerLine> {
  const { mentioning, since = 0, after = 0 } = selection;
  const needles = mentioning?.map((value) => JSON.stringify(value)) ?? [''];
  const segments = segmentFiles(folder);
  for (const [index, segment] of segments.entries()) {
    const next = segments[index + 1];
    // File times are coarser than the clock.
    if ((next && firstSeqOf(next) <= after + 1) || fs.statSync(segment).mtimeMs + 2000 < since) continue;
    const bytes = fs.readFileSync(segment);
    if (!needles.some((needle) => bytes.includes(needle))) continue;
    for (const text of bytes.toString().split('\n').slice(0, -1)) {
      const wanted =
        Number(SEQ_KEY.exec(text)?.[1] ?? Infinity) > after && needles.some((needle) => text.includes(needle));
      const line = wanted ? decode(text) : undefined;
      if (line) yield line;
    }
  }
}

function firstSeqOf(segment: string): number {
  return Number.parseInt(path.basename(segment), 10);
}

/** `head` is the newest line, so that a ledger cut short shows. `base` is the newest line that the caps removed. */
export function readMark(folder: string, name: 'head' | 'base'): ChainHead | undefined {
  try {
    return ChainHead.parse(JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));
  } catch {
    return undefined;
  }
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
