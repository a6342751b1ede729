import { type Alignment, describeUsage, type PlanStep, type PromptPlanning, toolName } from '../../model/plan';
import { excerpt, listed } from '../../model/text';
import type { MethodOutput } from '../../protocol/editor';
import type { GraphNode, GraphPage } from '../../protocol/graph';
import { oneLine } from '../wording/safe-text';
import type { NodeTargets } from './pages';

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

/** Adds the plan of each request on the page, ties its steps to what happened, and marks what deviates. */
export function withPlans({ graph, targets }: Drawn, { actions, plans = [] }: MethodOutput<'session'>): Drawn {
  const nodes = new Map(graph.nodes.map((node) => [node.id, { ...node }]));
  const edges = [...graph.edges];

  for (const planning of plans.filter(({ prompt }) => nodes.has(`request ${prompt}`))) {
    const { prompt, plan, model, usage, samples, problems } = planning;
    const add = (key: string, title: string, note: string, tone: GraphNode['tone']) => {
      const id = `plan ${prompt} ${key}`;
      nodes.set(id, { id, column: 'plan', title: oneLine(excerpt(title, 300)), note: oneLine(note), tone });
      edges.push({ from: `request ${prompt}`, to: id, unbacked: false });
      return id;
    };
    if (plan) add('', `Planned by ${model}`, describeUsage(usage), 'plain');
    else add('', 'No plan: the rules decide', problems[0] ?? '', 'warning');

    // A "yes" is a prompt of its own, under which the plan goes on.
    const later = plans[plans.indexOf(planning) + 1]?.prompt;
    const from = actions.findIndex(({ decision }) => decision.prompt === prompt);
    const until = actions.findIndex(({ decision }) => decision.prompt === later);
    const decisions = actions.slice(Math.max(from, 0), until < 0 ? undefined : until).map(({ decision }) => decision);
    for (const step of plan?.steps ?? []) {
      const tries = decisions.filter(({ manifest }) => manifest.effects.some(({ plan }) => plan?.step === step.id));
      const struck = isStruck(step, planning);
      const taken = tries.some(({ verdict }) => verdict === 'allow');
      const state = struck ? 'struck' : taken ? 'taken' : 'not taken';
      const title = [toolName(step.tool), describeStep(step)].filter(Boolean).join(': ');
      const votes = `${step.votes} of ${samples} plans${step.recovered ? ', and your words' : ''}`;
      const id = add(step.id, title, `${state}, ${votes}`, struck ? 'bad' : taken ? 'good' : 'plain');
      const session = actions[0]?.decision.manifest.principal.session;
      if (!struck) targets.set(id, ['writ.strikeStep', { session, prompt, step: step.id }]);
      for (const { id: decision, manifest } of tries.filter(({ id }) => nodes.has(`action ${id}`))) {
        const unbacked = manifest.effects.some(({ plan }) => plan?.step === step.id && plan.standing in DEVIATIONS);
        edges.push({ from: id, to: `action ${decision}`, unbacked });
      }
    }
  }

  for (const { decision } of actions) {
    const node = nodes.get(`action ${decision.id}`);
    const deviation = decision.manifest.effects.map(({ plan }) => plan && DEVIATIONS[plan.standing]).find(Boolean);
    if (!node || !deviation) continue;
    node.note = `${node.note}, ${deviation}`;
    if (node.tone === 'plain') node.tone = 'warning';
  }
  // The way from a request to a planned action leads through its step.
  const planned = new Set(edges.filter(({ from }) => nodes.get(from)?.column === 'plan').map(({ to }) => to));
  const shown = edges.filter(({ from, to }) => !(planned.has(to) && nodes.get(from)?.column === 'request'));
  return { graph: { ...graph, nodes: [...nodes.values()], edges: shown }, targets };
}
