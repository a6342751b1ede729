import type { Capability } from '../model/capability';
import type { AttributedEffect, Manifest } from '../model/manifest';
import type { Rule } from '../model/rule';
import { excerpt } from '../model/text';
import { type Mode, type Reason, type Ruling, strictest } from '../model/verdict';
import { floorMatches, ruleMatches } from '../policy/matching';
import { describeRule, type Policy } from '../policy/policy';
import {
  ask,
  checkEffect,
  checkFields,
  checkForbidden,
  checkInvocation,
  checkLease,
  checkMinimumAuthority,
  deny,
  isValid,
  type Objection,
} from './checks';

/** Admits an action only if its fields, its effects and its invocation all hold. No I/O, clock or model. */
export function decide(manifest: Manifest, policy: Policy, mode: Mode): Ruling {
  const consumes: string[] = [];
  const objections = checkLease(manifest);
  for (const [index, effect] of manifest.effects.entries()) {
    const capability = take(effect.capability, manifest, consumes);
    objections.push(...objectionsTo(effect, capability, policy).map((objection) => ({ ...objection, effect: index })));
  }
  if (policy.unattended && objections.length > 0 && !objections.some(isDenial))
    objections.push(deny('nobody-to-ask', 'This needs a person, and the job runs unattended.'));
  const verdict = strictest(objections.map((objection) => objection.verdict));
  const reasons = objections
    .filter((objection) => !repeats(objection, objections, manifest))
    .toSorted((a, b) => Number(isDenial(b)) - Number(isDenial(a)))
    .map(({ verdict: _, ...reason }) => reason);
  if (verdict === 'allow') return { verdict, reasons: approvalIn(manifest), consumes };
  // An agent must not be able to turn a pause, or a time of observing, into the end of Writ.
  if (mode === 'enforcing' || (mode !== 'replaying' && reasons.some(({ code }) => code === 'guard-tamper')))
    return { verdict, reasons, consumes: [] };
  const would = verdict === 'ask' ? 'asked about' : 'denied';
  const message = `Writ ${mode === 'paused' ? 'is paused' : 'only observes'}, or it would have ${would} this.`;
  return {
    verdict: 'allow',
    reasons: [{ code: 'not-enforced', message }, ...reasons],
    consumes: [],
    unenforced: verdict,
  };
}

/** Whether code may run with no sandbox is one question, however many steps would run it. */
function repeats(objection: Objection, all: readonly Objection[], { effects }: Manifest): boolean {
  const subjectOf = ({ code, effect = -1 }: Objection) => code === 'unconfined' && effects[effect]?.subject?.key;
  const subject = subjectOf(objection);
  return Boolean(subject) && all.find((other) => subjectOf(other) === subject) !== objection;
}

function approvalIn({ effects }: Manifest): Reason[] {
  const approved = effects.some(({ capability }) => capability?.from === 'approval');
  return approved ? [{ code: 'approved', message: 'The user approved this in Writ.' }] : [];
}

/** An approval or a typed command covers the whole action with one use. A request needs one for each effect. */
function take(capability: Capability | undefined, manifest: Manifest, consumes: string[]): Capability | undefined {
  if (!capability) return undefined;
  const taken = consumes.filter((id) => id === capability.id).length;
  const coversAll = capability.from === 'approval' || capability.from === 'command' || capability.budget === null;
  if (taken > 0 && coversAll) return capability;
  if (!isValid(capability, manifest, taken)) return undefined;
  consumes.push(capability.id);
  return capability;
}

function objectionsTo(effect: AttributedEffect, capability: Capability | undefined, policy: Policy): Objection[] {
  const forbidden = checkForbidden(effect);
  if (forbidden.length > 0) return forbidden;

  const objections = [
    ...(policy.rules.some((rule) => ruleMatches(rule, effect, policy)) ? [] : byDefault(effect, capability, policy)),
    ...policy.floors.filter((rule) => floorMatches(rule, effect, policy)).map((rule) => byRule(rule, effect)),
    ...checkMinimumAuthority(effect, policy),
    ...checkPolicy(effect, policy),
  ];
  return capability?.from === 'approval' ? objections.filter(isDenial) : objections;
}

function byDefault(effect: AttributedEffect, capability: Capability | undefined, { profile }: Policy): Objection[] {
  const requested = capability !== undefined;
  const objections = [
    ...checkEffect(effect, profile, requested),
    ...checkFields(effect),
    ...checkInvocation(effect, requested),
  ];
  return capability?.from === 'command' ? objections.filter(isDenial) : objections;
}

function byRule(rule: Rule, { summary }: AttributedEffect): Objection {
  const why = excerpt(rule.reason ?? describeRule(rule), 200).replace(/\.$/, '');
  return rule.verdict === 'deny'
    ? deny('policy-rule', `This would ${summary}, which the policy forbids: ${why}.`)
    : ask('policy-rule', `This would ${summary}, and the policy asks first: ${why}.`);
}

/** Nobody knows what a broken policy meant to forbid, so only reading goes on unasked. */
function checkPolicy({ kind }: AttributedEffect, { problems: [problem] }: Policy): Objection[] {
  if (!problem || kind === 'file.read') return [];
  const { file, line, message } = problem;
  return [
    ask(
      'policy-broken',
      `The policy ${file} is broken at line ${line}: ${message}. Writ asks until the user mends it.`,
    ),
  ];
}

function isDenial({ verdict }: Objection): boolean {
  return verdict === 'deny';
}
