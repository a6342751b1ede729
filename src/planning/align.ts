import type { Capability } from '../model/capability';
import { traitsOf } from '../model/effect-kind';
import type { AttributedField } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import type { Alignment, Doubt, Plan, PlanStep } from '../model/plan';
import { excerpt, listed } from '../model/text';
import { planNamesOf } from './catalog';

/** A plan, and what has happened under it. */
export interface PlanProgress {
  prompt: string;
  plan: Plan;
  struck: readonly string[];
  /** The agent has read outside text, and the user has said nothing that the planner did not see. */
  isStrict: boolean;
  uses(capability: string): number;
  /** The names under which the plan can have this effect of the call at hand. */
  namesOf(effect: AttributedEffect): string[];
  /** Whether the tool has given a result since the request. */
  hasRun(tool: string): boolean;
  /** Whether a result of one of these tools holds the value, or is what Writ released it from. */
  supplies(tools: readonly string[], field: AttributedField): boolean;
}

const needsRequest = ({ kind, stakes }: AttributedEffect) =>
  stakes !== 'ordinary' && traitsOf(kind).stakes !== 'ordinary' && !traitsOf(kind).needsApproval;
const isReleased = ({ authority, source }: AttributedField) => authority === 'release' && source !== undefined;

/** Marks the effects that a plan which is still on its way could change. */
export function markLate(effects: readonly AttributedEffect[], calledAs: string): AttributedEffect[] {
  return effects.map((effect) => {
    const isOpen = !effect.forbiddenByUser && (!effect.capability || effect.fields.some(isReleased));
    const waits = isOpen && needsRequest(effect) && planNamesOf(effect, calledAs).length > 0;
    return waits ? { ...effect, plan: { standing: 'late' } } : effect;
  });
}

/** Holds the effects of one call to the plan. It touches no field's authority, and only ever adds a plain capability. */
export function align(effects: readonly AttributedEffect[], run: PlanProgress): AttributedEffect[] {
  const taken: string[] = [];
  return effects.map((effect) => {
    const uses = (id: string) => run.uses(id) + taken.filter((other) => other === id).length;
    const aligned = alignOne(effect, run.namesOf(effect), run, uses);
    if (aligned.capability) taken.push(aligned.capability.id);
    return aligned;
  });
}

/** Marks the values whose backing is too weak for the doubts about them. The gate asks about those. */
export function withDoubts(effect: AttributedEffect, all: readonly Doubt[]): AttributedEffect {
  const doubts = effect.fields.flatMap(({ value, authority }, field) => {
    const isOpen = (doubt: Doubt) => authority === 'release' || (authority === 'witness' && !doubt.settledByWitness);
    const why = all.find((doubt) => doubt.value === value && isOpen(doubt))?.why;
    return why === undefined ? [] : { field, why };
  });
  return doubts.length > 0 ? { ...effect, plan: { standing: 'planned', ...effect.plan, doubts } } : effect;
}

function alignOne(
  effect: AttributedEffect,
  names: string[],
  run: PlanProgress,
  uses: PlanProgress['uses'],
): AttributedEffect {
  const { plan, prompt } = run;
  const steps = plan.steps.filter(({ tool }) => names.includes(tool));
  const points = plan.steps.filter(({ replan }) => replan.some((tool) => names.includes(tool)));

  // Two steps with one tool cannot be told apart for sure, so striking one strikes both.
  const struck = steps.find(({ id }) => run.struck.includes(id));
  if (struck) {
    const { capability: _, ...bare } = effect;
    return { ...bare, forbiddenByUser: true, plan: { standing: 'struck', step: struck.id } };
  }
  if (!needsRequest(effect)) return steps[0] ? { ...effect, plan: { standing: 'planned', step: steps[0].id } } : effect;

  const isOnce = traitsOf(effect.kind).once === true;
  const idOf = (step: PlanStep) => `${prompt}/plan/${step.id}`;
  const granting = (step: PlanStep, alignment: Alignment): AttributedEffect => {
    const id = idOf(step);
    const grant: Capability = {
      id,
      from: 'plan',
      budget: isOnce ? 1 : null,
      sequence: run.uses(id),
      coversLoss: false,
    };
    // Where the rules have read the request, their reading stands: also a refusal, and a grant that is used up.
    const isUnread = !effect.capability && !effect.forbiddenByUser;
    return { ...effect, ...(isUnread && { capability: grant }), plan: { ...alignment, step: step.id } };
  };

  const isSpent = (step: PlanStep) => Number(isOnce && uses(idOf(step)) > 0);
  const [best] = steps
    .map((step) => ({ step, strays: straysOf(effect, step, run) }))
    .sort((a, b) => isSpent(a.step) - isSpent(b.step) || a.strays.length - b.strays.length);
  if (best?.strays.length) return granting(best.step, { standing: 'wrong-source', strays: best.strays });
  if (best) return granting(best.step, { standing: 'planned' });

  // Outside text chooses within a whitelist, so nothing that is good for one use only is granted by one.
  const point = points.find(({ id, tool }) => !isOnce && !run.struck.includes(id) && run.hasRun(tool));
  if (point) return granting(point, { standing: 'replanned' });

  const wasLeftOut = points.length === 0 && names.some((name) => plan.offered.includes(name));
  const isBlocked = wasLeftOut && run.isStrict && !effect.capability && !effect.forbiddenByUser;
  return { ...effect, plan: { standing: isBlocked ? 'blocked' : 'extra' } };
}

/** The plan chooses among releases. Stronger backing counts as it is, and the gate asks about a value with none. */
function straysOf({ fields }: AttributedEffect, step: PlanStep, run: PlanProgress): NonNullable<Alignment['strays']> {
  return fields.flatMap((field, index) => {
    const named = (wanted: string) => step.arguments.find(({ name }) => name === wanted);
    // A forge's tools have many names for the number that Writ calls `issue`.
    const number =
      field.type === 'issue' ? step.arguments.find(({ name }) => /(?:number|iid)$/i.test(name)) : undefined;
    const policy = named(field.name) ?? named(field.type) ?? number;
    if (!policy || policy.from === 'open' || !isReleased(field) || run.supplies(policy.tools, field)) return [];
    const tools = listed(policy.tools.map((tool) => excerpt(tool, 60)));
    return { field: index, expected: policy.from === 'user' ? "the user's words" : `the result of ${tools}` };
  });
}
