import type { Decision } from '../model/decision';
import { isUnbacked } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import type { Rule } from '../model/rule';
import type { ReasonCode } from '../model/verdict';
import { slashed } from './matching';

/** An allow rule lifts every default. So none is offered for a question about a loss, a secret or the user's "no". */
const SETTLED_BY_RULE: readonly ReasonCode[] = [
  'not-requested',
  'request-used',
  'runs-later',
  'outside-workspace',
  'unbacked-value',
  'strict-profile',
  'unconfined',
  // These only say how the question ended.
  'nobody-to-ask',
  'not-enforced',
];

const MOST_RULES = 10;

/** The narrowest rules that allow what this decision asked about, in its workspace. None where no narrow rule can. */
export function narrowestRules({ manifest, reasons }: Decision): Rule[] {
  if (!reasons.every(({ code }) => SETTLED_BY_RULE.includes(code))) return [];
  const asked = manifest.effects.filter((_, index) => reasons.some(({ effect }) => effect === index));
  const rules = asked.flatMap((effect) => ruleFor(effect, manifest.workspace) ?? []);
  return rules.length === asked.length && rules.length <= MOST_RULES ? rules : [];
}

function ruleFor(effect: AttributedEffect, workspace: string): Rule | undefined {
  const { kind, path, target, verb, fields, parsed } = effect;
  const values = fields.filter(isUnbacked).map(({ value }) => value);
  const remote = kind.startsWith('git.') ? fields.find(({ type }) => type === 'remote')?.value : undefined;
  const subjects = [path, target, verb, remote, ...values].filter((subject) => subject !== undefined);
  // A wildcard would reach further, and a masked secret would match nothing.
  if (subjects.length === 0 || subjects.some((subject) => /\*|\[secret/.test(subject))) return undefined;
  // Nothing but its flags tells a push with a lease from one without.
  const flags = kind === 'git.force-push' ? parsed?.flags.map(([flag]) => flag) : undefined;
  return {
    effect: kind,
    command: flags && ['git push', ...new Set(flags)].join(' '),
    remote,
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
