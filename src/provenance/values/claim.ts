import type { Effect } from '../../model/effect';
import type { Evidence } from '../../model/evidence';
import type { AttributedField, Field } from '../../model/field';
import type { History } from '../../model/history';
import type { EvidenceMatch, EvidenceSearch } from '../evidence/search';
import type { ProvenanceScope } from '../scope';
import { mentions, type TypedValue } from './tokens';

/** One protected value of a proposal, with all that may back it. */
export interface Claim extends ProvenanceScope {
  field: Field;
  effect: Effect;
  /** The effect's fields that are backed already. */
  backed: readonly AttributedField[];
  /** What the user typed and has not taken back. */
  typed: readonly string[];
  history: History;
  search: EvidenceSearch;
}

/** What is the same for all claims of one action. */
export type ClaimContext = Omit<Claim, 'field' | 'effect' | 'backed'>;

export type Backing = Pick<AttributedField, 'authority' | 'basis' | 'source'>;

/** Why a value from the evidence may stand in one field, and where it was read. */
export interface Released {
  basis: string;
  seen?: Omit<EvidenceMatch, 'quarantined'>;
}

const READS = new Set<Effect['kind']>(['net.read', 'forge.read', 'tool.read']);

export function onlyReads({ kind }: Effect): boolean {
  return READS.has(kind);
}

/** Whether the first outside text with a value, if any, only repeats what the agent used in the call which fetched it, or before. */
export function onlyRepeats(first: Evidence | undefined, value: TypedValue, { admitted }: History): boolean {
  const upTo = first?.call ? admitted.findIndex(({ call }) => call === first.call) + 1 : 0;
  return !first || admitted.slice(0, upTo).some(({ command = '' }) => mentions(command, value));
}

export const isOutside = ({ outside }: Evidence): boolean => outside;
