import type { Decision } from '../../model/decision';
import { type Alignment, describeUsage, type PlanStep, type PromptPlanning, toolName } from '../../model/plan';
import { listed } from '../../model/text';
import type { MethodOutput } from '../../protocol/editor';
import type { GraphNode, GraphPage, GraphRow } from '../../protocol/graph';
import { graphNode, type NodeTargets } from './pages';

type Drawn = { graph: GraphPage; targets: NodeTargets };

const DEVIATIONS: Partial<Record<Alignment['standing'], string>> = {
  blocked: 'against the plan',
  struck: 'a step that you struck',
  'wrong-source': 'a value from the wrong source',
  extra: 'not in the plan',
  late: 'before the plan came',
};

/** Striking a step strikes every step with its tool. */
export function isStruck({ tool }: PlanStep, { plan, struck }: PromptPlanning): boolean {
  return plan?.steps.some((other) => other.tool === tool && struck.includes(other.id)) ?? false;
}

export function describeStep({ arguments: policies, replan }: PlanStep): string {
  const sources = policies.flatMap(({ name, from, tools }) =>
    from === 'open' ? [] : `${name} from ${from === 'user' ? 'you' : listed(tools.map(toolName))}`,
  );
  return [...sources, ...(replan.length > 0 ? [`may lead to ${listed(replan.map(toolName), 8)}`] : [])].join('; ');
}

function planNode({ prompt, plan, model, usage, problems }: PromptPlanning): GraphNode {
  return plan
    ? graphNode(`plan ${prompt}`, `Planned by ${model}`, describeUsage(usage))
    : graphNode(`plan ${prompt}`, 'No plan: the rules decide', problems[0] ?? '', 'warning');
}

function stepNode(step: PlanStep, planning: PromptPlanning, tries: Decision[]): GraphNode {
  const struck = isStruck(step, planning);
  const taken = tries.some(({ verdict }) => verdict === 'allow');
  const state = struck ? 'struck' : taken ? 'taken' : 'not taken';
  const title = [toolName(step.tool), describeStep(step)].filter(Boolean).join(': ');
  const votes = `${step.votes} of ${planning.samples} plans${step.recovered ? ', and your words' : ''}`;
  const tone = struck ? 'bad' : taken ? 'good' : 'plain';
  return graphNode(`plan ${planning.prompt} ${step.id}`, title, `${state}, ${votes}`, tone);
}

function withDeviation(node: GraphNode, decision: Decision | undefined): GraphNode {
  const deviation = decision?.manifest.effects.map(({ plan }) => plan && DEVIATIONS[plan.standing]).find(Boolean);
  if (!deviation) return node;
  return { ...node, note: `${node.note}, ${deviation}`, tone: node.tone === 'plain' ? 'warning' : node.tone };
}

/** Adds the plan of each request on the page, ties its steps to what happened, and marks what deviates. */
export function withPlans({ graph, targets }: Drawn, { actions, plans = [] }: MethodOutput<'session'>): Drawn {
  const decisions = actions.map(({ decision }) => decision);
  const session = decisions[0]?.manifest.principal.session;
  const stepOfAction = new Map<string, GraphNode>();
  const plansOfRequest = new Map<string, GraphNode[]>();

  for (const [index, planning] of plans.entries()) {
    const { prompt } = planning;
    // A "yes" is a prompt of its own, under which the plan goes on.
    const from = decisions.findIndex((decision) => decision.prompt === prompt);
    const until = decisions.findIndex((decision) => decision.prompt === plans[index + 1]?.prompt);
    const planned = decisions.slice(Math.max(from, 0), until < 0 ? undefined : until);
    const steps = (planning.plan?.steps ?? []).map((step) => {
      const tries = planned.filter(({ manifest }) => manifest.effects.some(({ plan }) => plan?.step === step.id));
      const node = stepNode(step, planning, tries);
      if (!isStruck(step, planning)) targets.set(node.id, ['writ.strikeStep', { session, prompt, step: step.id }]);
      for (const { id } of tries) stepOfAction.set(`action ${id}`, node);
      return node;
    });
    plansOfRequest.set(`request ${prompt}`, [planNode(planning), ...steps]);
  }

  function planned({ action, ...row }: GraphRow): GraphRow {
    if (!action) return row;
    const decision = decisions.find(({ id }) => action.id === `action ${id}`);
    return { ...row, plan: stepOfAction.get(action.id), action: withDeviation(action, decision) };
  }
  const sections = graph.sections.map(({ request, rows: unplanned }) => {
    const rows = unplanned.map(planned);
    const alone = (plansOfRequest.get(request.id) ?? []).filter((node) => !rows.some(({ plan }) => plan === node));
    return { request, rows: [...alone.map((plan) => ({ plan })), ...rows] };
  });
  return { graph: { ...graph, sections }, targets };
}
