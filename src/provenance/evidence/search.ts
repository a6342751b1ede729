import { addressOf } from '../../model/address';
import type { Evidence } from '../../model/evidence';
import type { Source } from '../../model/field';
import type { History } from '../../model/history';
import { occurrences, type Value } from '../values/tokens';
import { WordFilter, wordHashes } from './word-filter';

const MOST_AT_ONCE = 50;

/** One place where a value stands in the evidence. */
export interface Sighting {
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
  *sightings(value: Value, among: (evidence: Evidence) => boolean = () => true): Generator<Sighting> {
    const sought = { type: value.type, value: spelling(value) };
    for (const evidence of this.candidates(sought.value).filter(among)) {
      const text = this.history.text(evidence.blob) ?? '';
      for (const at of occurrences(text, sought))
        yield { evidence, text, at, quarantined: isQuarantined(evidence, at) };
    }
  }

  first(value: Value, among?: (evidence: Evidence) => boolean, fits = (_: Sighting) => true): Sighting | undefined {
    for (const sighting of this.sightings(value, among)) if (fits(sighting)) return sighting;
    return undefined;
  }

  private filterOf({ blob }: Evidence): WordFilter {
    const filter = this.filters.get(blob) ?? new WordFilter(this.history.text(blob) ?? '');
    this.filters.set(blob, filter);
    return filter;
  }
}

/** A text may give a URL without its scheme, and the agent may add a slash. */
function spelling({ type, value }: Value): string {
  return type === 'url' && addressOf(value) ? value.replace(/^[a-z+]+:\/\/|\/+$/gi, '') : value;
}

export function isQuarantined(evidence: Evidence, at: number): boolean {
  return evidence.quarantined.some(([start, end]) => start <= at && at < end);
}

export function sourceOf({ evidence, text, at }: Omit<Sighting, 'quarantined'>): Source {
  let line = evidence.firstLine;
  for (let next = text.indexOf('\n'); next !== -1 && next < at; next = text.indexOf('\n', next + 1)) line++;
  const { id, origin, session, call } = evidence;
  return { evidence: id, kind: origin.kind, name: origin.name, session, call, line };
}
