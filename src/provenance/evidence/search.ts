import { addressOf } from '../../model/address';
import type { Evidence } from '../../model/evidence';
import type { Source } from '../../model/field';
import type { History } from '../../model/history';
import { occurrences, type TypedValue } from '../values/tokens';

const MOST_AT_ONCE = 50;

/** One place where a value stands in the evidence. */
export interface EvidenceMatch {
  evidence: Evidence;
  text: string;
  at: number;
  quarantined: boolean;
}

/** Finds values in a session's evidence. It keeps a small filter of each text, and loads only the texts that may match. */
export class EvidenceSearch {
  private readonly filters = new Map<string, WordFilter>();
  private indexed = 0;

  constructor(readonly history: History) {}

  /** Indexes some of what is new, so that no single look-up pays for the whole session, nor one call after a restart. */
  catchUp(): void {
    const next = this.history.evidence.slice(this.indexed, this.indexed + MOST_AT_ONCE);
    for (const evidence of next) this.filterOf(evidence);
    this.indexed += next.length;
  }

  /** The evidence that may hold all the words of this text, oldest first. */
  candidates(text: string): Evidence[] {
    const words = wordHashes(text);
    return this.history.evidence.filter((evidence) => this.filterOf(evidence).mayHold(words));
  }

  /** Oldest first, and only as far as the caller reads. */
  *matches(value: TypedValue, among: (evidence: Evidence) => boolean = () => true): Generator<EvidenceMatch> {
    const sought = { type: value.type, value: spelling(value) };
    for (const evidence of this.candidates(sought.value).filter(among)) {
      const text = this.history.text(evidence.blob) ?? '';
      for (const at of occurrences(text, sought))
        yield { evidence, text, at, quarantined: isQuarantined(evidence, at) };
    }
  }

  first(
    value: TypedValue,
    among?: (evidence: Evidence) => boolean,
    fits = (_: EvidenceMatch) => true,
  ): EvidenceMatch | undefined {
    for (const match of this.matches(value, among)) if (fits(match)) return match;
    return undefined;
  }

  private filterOf({ blob }: Evidence): WordFilter {
    const filter = this.filters.get(blob) ?? new WordFilter(this.history.text(blob) ?? '');
    this.filters.set(blob, filter);
    return filter;
  }
}

/** A text may give a URL without its scheme, and the agent may add a slash. */
function spelling({ type, value }: TypedValue): string {
  return type === 'url' && addressOf(value) ? value.replace(/^[a-z+]+:\/\/|\/+$/gi, '') : value;
}

export function isQuarantined(evidence: Evidence, at: number): boolean {
  return evidence.quarantined.some(([start, end]) => start <= at && at < end);
}

export function sourceOf({ evidence, text, at }: Omit<EvidenceMatch, 'quarantined'>): Source {
  let line = evidence.firstLine;
  for (let next = text.indexOf('\n'); next !== -1 && next < at; next = text.indexOf('\n', next + 1)) line++;
  const { id, origin, session, call } = evidence;
  return { evidence: id, kind: origin.kind, name: origin.name, session, call, line };
}

/** A hash of each run of ASCII letters and digits, whatever its case. */
export function wordHashes(text: string): number[] {
  const hashes: number[] = [];
  eachWord(text, (hash) => hashes.push(hash));
  return hashes;
}

/** A Bloom filter of a text's words, an eighth of its size. It never misses a word, and seldom claims one. */
export class WordFilter {
  private readonly bits: Uint32Array;

  constructor(text: string) {
    this.bits = new Uint32Array(8 + (text.length >>> 5));
    const add = (hash: number) => {
      const slot = hash % this.bits.length;
      this.bits[slot] = (this.bits[slot] ?? 0) | maskOf(hash);
    };
    eachWord(text, add);
    // In a JSON string, `\nword` holds "word" as well as "nword".
    if (text.includes('\\')) eachWord(text.replace(/\\[nrt]/g, ' '), add);
  }

  mayHold(hashes: readonly number[]): boolean {
    return hashes.every((hash) => (~(this.bits[hash % this.bits.length] ?? 0) & maskOf(hash)) === 0);
  }
}

function maskOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}

function eachWord(text: string, visit: (hash: number) => void): void {
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    const lower = code | 0x20;
    if ((lower >= 0x61 && lower <= 0x7a) || (code >= 0x30 && code <= 0x39))
      hash = Math.imul(hash ^ lower, 0x01000193) || 1;
    else if (hash !== 0) {
      visit(hash >>> 2);
      hash = 0;
    }
  }
}
