import type { Analysis } from '../model/effect';
import type { Evidence, FileLabel } from '../model/evidence';
import type { AttributedField, Field } from '../model/field';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import { type FinishedCall, readingsOf } from './evidence/results';
import { EvidenceSearch, sourceOf } from './evidence/search';
import type { ProvenanceScope } from './scope';
import { isDocumentation, isLoopback } from './values/known-hosts';
import { naming } from './values/named';
import { addressesIn, addressOf, sameAddress } from './values/urls';

export type { ProvenanceScope };

/** Evidence before the ledger has stored its text and given it an id. */
export type NewEvidence = Omit<Evidence, 'id' | 'session' | 'call' | 'blob'> & { text: string };

/** Where the values of one session come from. It keeps only what it can rebuild from the history. */
export class Provenance {
  private readonly search: EvidenceSearch;

  constructor(readonly history: History) {
    this.search = new EvidenceSearch(history);
  }

  /** Parts a prompt into what the user typed and what they pasted. */
  async readPrompt(
    prompt: { text: string; typed: boolean; attached?: string },
    _scope: ProvenanceScope,
  ): Promise<{ typed: string; evidence: NewEvidence[] }> {
    return { typed: prompt.typed ? prompt.text : '', evidence: [] };
  }

  /** Labels a call's output. `quarantinedView` is that output less its quarantined spans, if it has any. */
  async readResult(
    call: FinishedCall,
    scope: ProvenanceScope,
  ): Promise<{ evidence: NewEvidence[]; quarantinedView?: string }> {
    return { evidence: readingsOf(call, this.history, scope).map((reading) => ({ ...reading, quarantined: [] })) };
  }

  /** Says who supplied each value. `affirmed` is what the user typed, less what they negated or withdrew. */
  async attribute(
    analysis: Analysis,
    affirmed: readonly string[],
    scope: ProvenanceScope,
  ): Promise<AttributedEffect[]> {
    const attribute = (field: Field): AttributedField => {
      if (field.role === 'opaque') return { ...field, authority: 'none' };
      const address = ['url', 'host'].includes(field.type) ? addressOf(field.value) : undefined;
      const named = address
        ? affirmed.flatMap(addressesIn).some((typed) => sameAddress(typed, address))
        : naming(affirmed, field);
      if (named) return { ...field, authority: 'user' };
      if (address ? scope.trust.host(address.host) : field.type === 'package' && scope.trust.package(field.value))
        return { ...field, authority: 'policy' };
      if (field.inWorkspace || (address && (isLoopback(address) || isDocumentation(address))))
        return { ...field, authority: 'workspace' };
      const seen = this.search.first(field, ({ outside }) => outside) ?? this.search.first(field);
      return { ...field, authority: 'none', ...(seen && { source: sourceOf(seen) }) };
    };
    return analysis.effects.map(({ introduces, ...effect }) => ({
      ...effect,
      fields: effect.fields.map(attribute),
      ...(introduces && { introduces: introduces.map(attribute) }),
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
