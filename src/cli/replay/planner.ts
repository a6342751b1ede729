import { describeUsage, type Planning, sumOf } from '../../model/plan';
import { count } from '../../model/text';
import type { Planner } from '../../pipeline/plans';
import { endpointModel } from '../../protocol/model-endpoint';
import { Samples } from '../../protocol/planning';

export interface PlannerOptions {
  planner?: string;
  model?: string;
  samples?: string;
}

/** The planner that the options name, with a summary of what it has done. */
export function plannerOf({
  planner,
  model,
  samples,
}: PlannerOptions): (Planner & { summary(): string[] }) | undefined {
  if (planner === undefined && model === undefined && samples === undefined) return undefined;
  if (!planner || !model) throw new Error('To plan, give both --planner URL and --model NAME.');
  const asked = Samples.safeParse(Number(samples ?? 3)).data;
  if (!asked) throw new Error('--samples must be a whole number from 1 to 9.');
  const plannings: Planning[] = [];
  return {
    model: endpointModel(planner, model, process.env.WRIT_PLANNER_KEY?.trim()),
    samples: asked,
    onPlanned: (planning) => plannings.push(planning),
    summary() {
      const failed = plannings.filter(({ plan }) => !plan);
      const usage = describeUsage(sumOf(plannings.map(({ usage }) => usage)));
      const planned = `${model} planned ${plannings.length - failed.length} of ${count(plannings.length, 'request')}: ${usage}.`;
      const causes = [...new Set(failed.flatMap(({ problems }) => problems))].slice(0, 5);
      return [planned, ...causes.map((cause) => `  ${cause}`)];
    },
  };
}
