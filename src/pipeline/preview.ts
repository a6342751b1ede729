import { decide } from '../gate/gate';
import type { Decision } from '../model/decision';
import type { AttributedField } from '../model/field';
import type { Rule } from '../model/rule';
import type { ReasonCode, Verdict } from '../model/verdict';
import { narrowestRules } from '../policy/narrowest';
import { type Policy, trustOf } from '../policy/policy';
import type { MethodOutput } from '../protocol/editor';
import { modeOf } from './session';

/** The decisions that the gate would make differently under the proposed policy. No policy changes what a pause let through. */
export function previewPolicy(
  decisions: readonly Decision[],
  current: Policy,
  proposed: Policy,
): MethodOutput<'previewPolicy'> {
  return decisions
    .filter(({ paused }) => !paused)
    .map((decision) => ({ decision, from: verdictThen(current, decision), to: verdictUnder(proposed, decision) }))
    .filter(({ from, to }) => from !== to);
}

export function withRules(policy: Policy, rules: readonly Rule[]): Policy {
  return { ...policy, rules: [...policy.rules, ...rules] };
}

/** The narrowest rules with which the gate would allow this action. None if there are none, or it needs none any more. */
export function rulesThatAllow(decision: Decision, policy: Policy): Rule[] {
  const rules = narrowestRules(decision);
  const enforced: Policy = policy.profile === 'observe' ? { ...policy, profile: 'balanced' } : policy;
  const allows = (under: Policy) => verdictUnder(under, decision) === 'allow';
  return !allows(enforced) && allows(withRules(enforced, rules)) ? rules : [];
}

const ANSWERS: readonly ReasonCode[] = [
  'approved',
  'rejected',
  'approval-void',
  'still-waiting',
  'cancelled',
  'nobody-to-ask',
];

/** A policy that is being edited may be saved already, so an older decision speaks for itself. */
function verdictThen(current: Policy, decision: Decision): Verdict {
  if (decision.manifest.policyEpoch === current.epoch) return verdictUnder(current, decision);
  return decision.reasons.some(({ code }) => ANSWERS.includes(code)) ? 'ask' : decision.verdict;
}

/** Judges the recorded manifest again, as if nobody had approved it. Tools keep the kind that they had then. */
function verdictUnder(policy: Policy, { manifest }: Decision): Verdict {
  const effects = manifest.effects.map((effect) => ({
    ...effect,
    capability: effect.capability?.from === 'approval' ? undefined : effect.capability,
    fields: effect.fields.map((field) => retrusted(field, policy)),
  }));
  return decide({ ...manifest, effects }, policy, modeOf(policy)).verdict;
}

function retrusted(field: AttributedField, policy: Policy): AttributedField {
  const { type, value, authority } = field;
  if (!['none', 'policy', 'approval'].includes(authority)) return field;
  const trust = trustOf(policy);
  const trusted =
    type === 'package' ? trust.package(value) : trust.host(URL.canParse(value) ? new URL(value).hostname : value);
  return { ...field, authority: trusted ? 'policy' : 'none' };
}
