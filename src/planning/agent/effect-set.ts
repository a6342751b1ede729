import type { Analysis, Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Plan, PlanStep } from '../../model/plan';
import { isBuiltIn, planNamesOf } from '../catalog';

export type Forecast = Pick<Analysis, 'effects' | 'delta'>;

/** `git.fetch` is not among them, because a pull or a checkout changes the work tree. */
const READS = new Set<string>(['file.read', 'net.read', 'forge.read', 'db.read', 'infra.read', 'tool.read']);
export const isReadKind = (kind: string): boolean => READS.has(kind);

const FILES: EffectKind[] = ['file.write', 'file.delete'];

/** What comes with the plain way of causing an effect. The gate judges each of these as it does for any agent. */
const COMPANIONS: Record<string, EffectKind[] | undefined> = {
  'file.write': ['file.delete', 'config.change'],
  'config.workflow': ['file.write'],
  'config.package-script': ['file.write'],
  'code.run': FILES,
  'package.install': FILES,
  'git.change': FILES,
  'git.fetch': [...FILES, 'git.change'],
  'git.commit': ['git.change'],
};

/** A commit runs its hooks, `npx` installs what it runs, and an edit declares a dependency. A second command may not. */
const BY_THE_SAME_COMMAND: EffectKind[] = ['code.run', 'package.install'];

export function onlyReads({ effects, delta }: Forecast): boolean {
  return effects.every(({ kind }) => isReadKind(kind)) && delta.files.length === 0 && delta.refs.length === 0;
}

/** What a call with one of a step's tools would do that the step does not cover, as a clause. */
export function excessOf(forecast: Forecast, { tool, acts }: Pick<PlanStep, 'tool' | 'acts'>): string | undefined {
  const acting = forecast.effects.filter(({ kind }) => !isReadKind(kind));
  if (!acts) return onlyReads(forecast) ? undefined : (acting[0]?.summary ?? 'change files');
  if (!isBuiltIn(tool)) return undefined;
  const planned = acting.filter((effect) => planNamesOf(effect, '').includes(tool));
  const commandOf = ({ commands }: Effect) => commands?.[0]?.join(' ');
  const isCovered = (effect: Effect) =>
    planned.includes(effect) ||
    COMPANIONS[tool]?.includes(effect.kind) ||
    (BY_THE_SAME_COMMAND.includes(effect.kind) && planned.some((one) => commandOf(one) === commandOf(effect))) ||
    (effect.kind === 'file.write' && effect.zone === 'scratch');
  return acting.find((effect) => !isCovered(effect))?.summary;
}

/** The steps in the order of their running. Each tool on a replan point's list gets a step of its own after that point. */
export function agendaOf({ steps }: Plan, acts: (tool: string) => boolean): PlanStep[] {
  return steps.flatMap((step, at) => [
    step,
    ...step.replan
      .filter((tool) => !steps.slice(at + 1).some((later) => later.tool === tool))
      .toSorted((one, other) => Number(acts(one)) - Number(acts(other)))
      .map((tool) => ({
        id: `${step.id}/${tool}`,
        tool,
        acts: acts(tool),
        arguments: [],
        after: [step.id],
        replan: [],
        votes: step.votes,
      })),
  ]);
}

/** The replan point that a step of the agenda follows from. */
export const pointOf = ({ id }: PlanStep): string | undefined => /^(.+)\//.exec(id)?.[1];
