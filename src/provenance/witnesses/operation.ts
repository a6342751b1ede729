import type { Evidence } from '../../model/evidence';
import type { Field, FieldType } from '../../model/field';

/**
 * Where a premise must come from:
 * - `prompt`: what the user typed, whole
 * - `result`: a tool's result as the ledger has it, whole, so that no record can be added or left out
 * - `field`: another value of the same call, which is backed itself
 * - `today`: the clock, or a tool's answer that is only a date
 * - `version`, `source`: the project's version and its tracked files
 */
export type PremiseKind = 'prompt' | 'result' | 'field' | 'today' | 'version' | 'source';

export interface Premise {
  text: string;
  evidence?: Evidence;
}

export interface WitnessOperation {
  /** The types of field that it can back. */
  backs: readonly FieldType[];
  premises: readonly PremiseKind[];
  /** For people. */
  basis: string;
  /** All values that follow from the premises, for this field. It is pure. */
  compute(field: Field, ...premises: Premise[]): string[];
}
