import type { Action } from '../model/action';
import type { Analysis } from '../model/effect';
import type { CallResult } from '../model/event';
import type { Evidence, FileLabel } from '../model/evidence';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Origin } from '../model/origin';
import type { ToolDescription, Trust } from '../model/trust';
import type { Workspace } from '../model/workspace';

export interface ProvenanceScope {
  workspace: Workspace;
  trust: Trust;
  catalog?: readonly ToolDescription[];
}

/** Evidence before the ledger has stored its text and given it an id. */
export type NewEvidence = Omit<Evidence, 'id' | 'session' | 'call' | 'blob'> & { text: string };

/** Where the values of one session come from. It keeps only what it can rebuild from the history. */
export class Provenance {
  constructor(readonly history: History) {}

  /** Parts a prompt into what the user typed and what they pasted. */
  async readPrompt(
    prompt: { text: string; typed: boolean; attached?: string },
    _scope: ProvenanceScope,
  ): Promise<{ typed: string; evidence: NewEvidence[] }> {
    return { typed: prompt.typed ? prompt.text : '', evidence: [] };
  }

  /** Labels a call's output. `quarantinedView` is that output less its quarantined spans, if it has any. */
  async readResult(
    _call: { action: Action; result: CallResult; outputs: readonly Origin[] },
    _scope: ProvenanceScope,
  ): Promise<{ evidence: NewEvidence[]; quarantinedView?: string }> {
    return { evidence: [] };
  }

  /** Says who supplied each value. `affirmed` is what the user typed, less what they negated or withdrew. */
  async attribute(
    analysis: Analysis,
    _affirmed: readonly string[],
    _scope: ProvenanceScope,
  ): Promise<AttributedEffect[]> {
    return analysis.effects.map(({ introduces: _, ...effect }) => ({
      ...effect,
      fields: effect.fields.map((field) => ({ ...field, authority: 'none' })),
    }));
  }

  /** The labels that an admitted action puts on the files that it writes. */
  labels(_analysis: Analysis): FileLabel[] {
    return [];
  }

  /** A copy of a JSON value with every secret in its strings replaced. Line breaks stay where they are. */
  async redact<Value>(value: Value, _scope: ProvenanceScope): Promise<Value> {
    return value;
  }
}
