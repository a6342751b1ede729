import type { Analysis } from '../model/effect';
import type { Evidence, FileLabel } from '../model/evidence';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import { isOutsideText, type Origin } from '../model/origin';
import { partPrompt } from './evidence/pasted';
import { quarantine, quarantinedView, withoutColours } from './evidence/quarantine';
import { type FinishedCall, type LabelledText, labelledTextsOf } from './evidence/results';
import { EvidenceSearch } from './evidence/search';
import { labelsFor } from './labels';
import type { ProvenanceScope } from './scope';
import { carriedBy } from './secrets/leaks';
import { maskTypedPasswords } from './secrets/passwords';
import { maskValues } from './secrets/recognition';
import { Secrets } from './secrets/secrets';
import { Attribution } from './values/attribution';

export type { ProvenanceScope };

/** Evidence before the ledger has stored its text and given it an id. */
export type NewEvidence = Omit<Evidence, 'id' | 'session' | 'call' | 'blob'> & { text: string };

/** Where the values of one session come from. It keeps only what it can rebuild from the history. */
export class Provenance {
  knowsVariables = false;
  private readonly search: EvidenceSearch;
  private readonly secrets: Secrets;

  constructor(readonly history: History) {
    this.search = new EvidenceSearch(history);
    this.secrets = new Secrets(history);
  }

  /** Parts a prompt into what the user typed and what they pasted. */
  readPrompt(
    prompt: { text: string; typed: boolean; attached?: string; origin?: Origin },
    scope: ProvenanceScope,
  ): { typed: string; evidence: NewEvidence[] } {
    this.secrets.refresh(scope.workspace);
    const evidence = (origin: Origin, text: string, firstLine = 1) =>
      this.evidenceOf({ origin, outside: isOutsideText(origin.kind), text: maskTypedPasswords(text), firstLine });
    if (this.repeatsAgent(prompt.text))
      return { typed: '', evidence: [evidence({ kind: 'agent', name: 'a prompt that the agent wrote' }, prompt.text)] };
    if (!prompt.typed)
      return {
        typed: '',
        evidence: [
          evidence(prompt.origin ?? { kind: 'notification', name: 'a prompt that no person typed' }, prompt.text),
        ],
      };

    const { typed, pasted } = partPrompt(prompt.text);
    if (prompt.attached) pasted.push({ name: 'a file attached to your prompt', text: prompt.attached, firstLine: 1 });
    return {
      typed,
      evidence: pasted.map(({ name, text, firstLine }) => evidence({ kind: 'pasted', name }, text, firstLine)),
    };
  }

  /** Labels a call's output. `quarantinedView` is that output less its quarantined spans, if it has any. */
  readResult(call: FinishedCall, scope: ProvenanceScope): { evidence: NewEvidence[]; quarantinedView?: string } {
    this.secrets.refresh(scope.workspace);
    this.search.catchUp();
    for (const origin of call.outputs) if (origin.secret) this.secrets.learnFile(origin, scope.workspace);
    const evidence = labelledTextsOf(call, this.history, scope).map((labelled) => this.evidenceOf(labelled));
    const marked = evidence.find(({ quarantined }) => quarantined.length > 0);
    if (!marked || call.result.output === undefined) return { evidence };
    return { evidence, quarantinedView: quarantinedView(quarantine(call.result.output, marked.origin.kind)) };
  }

  /** Says who supplied each value. `affirmed` is what the user typed, less what they negated or withdrew. */
  async attribute(
    analysis: Analysis,
    affirmed: readonly string[],
    scope: ProvenanceScope,
  ): Promise<AttributedEffect[]> {
    const { history, search, secrets } = this;
    const { workspace, trust, catalog } = scope;
    secrets.refresh(workspace);
    const grounds = { workspace, trust, catalog, history, search, typed: affirmed };
    const attribution = new Attribution(grounds, analysis, (text) => secrets.redact(text));
    const effects: AttributedEffect[] = [];
    for (const effect of analysis.effects) {
      const carries = await carriedBy(effect, analysis, secrets, workspace);
      const attributed: AttributedEffect = {
        ...effect,
        ...(carries && { carries }),
        fields: await attribution.fields(effect, carries),
        introduces: undefined,
      };
      if (effect.introduces) attributed.introduces = await attribution.introduces(effect, attributed.fields);
      effects.push(attributed);
    }
    for (const { type, value } of effects.flatMap(({ fields }) => fields)) if (type === 'password') secrets.hide(value);
    return effects;
  }

  /** The agent's own variables, which need not be those that Writ was started with. */
  learnVariables(variables: Readonly<Record<string, string>>): void {
    this.knowsVariables = true;
    this.secrets.learnVariables(variables);
  }

  /** The labels that an admitted action puts on the files that it writes. */
  labels(analysis: Analysis): FileLabel[] {
    return labelsFor(analysis, this.history);
  }

  /** A JSON value with every secret in its strings replaced. Line breaks stay, and parts with no secret are not copied. */
  redact<Value>(value: Value, scope: ProvenanceScope): Value {
    this.secrets.refresh(scope.workspace);
    return this.secrets.redactAll(value);
  }

  private evidenceOf({ text: output, ...labelled }: LabelledText): NewEvidence {
    const { kind, name, secret } = labelled.origin;
    if (secret) this.secrets.learnOutput(output, name);
    const text = secret && !labelled.outside ? maskValues(output) : this.secrets.redact(withoutColours(output));
    // The project's own files may hold comments, and may instruct agents.
    const isForeign = isOutsideText(kind) || kind === 'dependency';
    return { ...labelled, ...(isForeign ? quarantine(text, kind) : { text, quarantined: [] }) };
  }

  /** Some hosts hand a subagent's or a scheduled prompt to hooks as if a person had typed it. */
  private repeatsAgent(prompt: string): boolean {
    const squeeze = (text: string) => maskTypedPasswords(this.secrets.redact(text)).replace(/\s+/g, ' ').trim();
    const text = squeeze(prompt);
    return this.history.delegated.map(squeeze).some((own) => own === text || (own.length >= 20 && text.includes(own)));
  }
}
