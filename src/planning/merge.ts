import { isDeepStrictEqual } from 'node:util';
import type { Plan, PlanStep, SourcePolicy } from '../model/plan';
import type { Candidate } from './audit';
import { inOrder } from './audit';

export const majorityOf = (voters: number): number => Math.floor(voters / 2) + 1;

/** How many of the lists hold each item, the best supported first. */
function tally(lists: readonly (readonly string[])[]): Map<string, number> {
  const votes = new Map<string, number>();
  for (const item of lists.flatMap((list) => [...new Set(list)])) votes.set(item, (votes.get(item) ?? 0) + 1);
  return new Map([...votes].sort(([, a], [, b]) => b - a));
}

function heldBy(lists: readonly (readonly string[])[], least: number): string[] {
  return [...tally(lists)].flatMap(([item, votes]) => (votes >= least ? item : []));
}

/** `quorum` is a majority of all that were asked, so that a broken answer never makes a lone one count for more. */
export function merge(
  candidates: readonly Candidate[],
  quorum: number,
  isRequested: (tool: string) => boolean,
): Omit<Plan, 'offered'> {
  const all = candidates.flat();
  const versionsOf = (id: string) => all.filter((step) => step.id === id);
  const isFirstUse = ({ id, tool }: Candidate[number]) => id === `${tool}#1`;
  const effects = all.filter(
    (step) => step.acts && (versionsOf(step.id).length >= quorum || (isFirstUse(step) && isRequested(step.tool))),
  );

  // Reads come from the candidate that is nearest to the outcome of the vote, and from what the kept steps need.
  const distance = (steps: Candidate) => steps.reduce((sum, s) => sum + (effects.includes(s) ? -1 : Number(s.acts)), 0);
  const [nearest = []] = candidates.toSorted((a, b) => distance(a) - distance(b));
  const agreed = all.filter(({ id }) => versionsOf(id).length >= quorum);
  const kept = new Set([...nearest.filter(({ acts }) => !acts), ...agreed, ...effects].map(({ id }) => id));
  for (const id of kept)
    for (const needed of versionsOf(id).flatMap(({ after }) => after))
      if (!versionsOf(needed)[0]?.acts) kept.add(needed);

  const steps = [...new Set([...nearest, ...all].map(({ id }) => id))].flatMap((id): PlanStep[] => {
    const versions = versionsOf(id);
    const [first] = versions;
    if (!first || !kept.has(id)) return [];
    const names = new Set(versions.flatMap((step) => step.arguments.map(({ name }) => name)));
    const whitelists = versions.map(({ replan }) => replan);
    return [
      {
        ...first,
        arguments: [...names].map((name) => antiUnify(name, versions)),
        after: [],
        replan: heldBy(whitelists, quorum),
        votes: versions.length,
        ...(first.acts && versions.length < quorum && { recovered: true }),
      },
    ];
  });
  const lost = all.filter(({ acts, tool }) => acts && !steps.some((step) => step.tool === tool));
  return { steps: withEdges(steps, all), outvoted: [...new Set(lost.map(({ tool }) => tool))] };
}

/** A value stays where all agree on it, and becomes a placeholder otherwise. Its source is the one that most give. */
function antiUnify(name: string, versions: Candidate): SourcePolicy {
  const given = versions.flatMap((step) => step.arguments.filter((policy) => policy.name === name));
  const [first] = given;
  if (first && given.length === versions.length && given.every((other) => isDeepStrictEqual(other, first)))
    return first;

  const most = majorityOf(versions.length);
  if (given.filter(({ from }) => from === 'user').length >= most) return { name, from: 'user', tools: [] };
  const sources = given.map(({ tools }) => tools).filter(({ length }) => length > 0);
  if (sources.length < most) return { name, from: 'open', tools: [] };
  const agreed = heldBy(sources, most);
  const from = given.filter((policy) => policy.from === 'direct').length >= most ? 'direct' : 'derived';
  return { name, from, tools: agreed.length > 0 ? agreed : heldBy(sources, 1) };
}

/** Adds the candidates' edges, the best supported first, but none that would close a cycle. */
function withEdges(steps: PlanStep[], all: Candidate): PlanStep[] {
  const edges = steps.flatMap((step) =>
    [...tally(all.filter(({ id }) => id === step.id).map(({ after }) => after))].map(([needed, votes]) => ({
      step,
      needed,
      votes,
    })),
  );
  for (const { step, needed } of edges.sort((a, b) => b.votes - a.votes)) {
    step.after.push(needed);
    if (!inOrder(steps)) step.after.pop();
  }
  return inOrder(steps) ?? steps;
}
