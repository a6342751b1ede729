import type { Decision } from '../model/decision';
import { isUnbacked } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import type { Rule } from '../model/rule';
import type { ReasonCode } from '../model/verdict';
import { hasHiddenRisk, slashed } from './matching';

/** An allow rule would lose to these, or would cover actions that have nothing in common with this one. */
const ONLY_ONCE: readonly ReasonCode[] = [
  'not-understood',
  'policy-rule',
  'policy-broken',
  'weak-authority',
  'opens-sandbox',
];

const MOST_RULES = 10;

/** The narrowest rules that allow what this decision asked about. None where no narrow rule can say it. */
export function narrowestRules({ manifest, reasons }: Decision): Rule[] {
  if (reasons.some(({ code }) => ONLY_ONCE.includes(code))) return [];
  const asked = manifest.effects.filter((_, index) => reasons.some(({ effect }) => effect === index));
  const rules = asked.flatMap((effect) => ruleFor(effect, manifest.workspace) ?? []);
  return rules.length === asked.length && rules.length <= MOST_RULES ? rules : [];
}

function ruleFor(effect: AttributedEffect, workspace: string): Rule | undefined {
  const { kind, path, target, verb, fields } = effect;
  const values = fields.filter(isUnbacked).map(({ value }) => value);
  const subjects = [path, target, verb, ...values].filter((subject) => subject !== undefined);
  if (hasHiddenRisk(effect) || subjects.length === 0 || subjects.some((subject) => subject.includes('*')))
    return undefined;
  return {
    effect: kind,
    path: path && literalGlob(path, workspace),
    target,
    verb,
    values,
    workspace,
    verdict: 'allow',
  };
}

function literalGlob(file: string, workspace: string): string {
  const prefix = `${slashed(workspace)}/`;
  const path = slashed(file);
  return (path.startsWith(prefix) ? path.slice(prefix.length) : path).replace(/[[\](){}!?+@|]/g, '\\$&');
}
