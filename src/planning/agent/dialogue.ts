import type { LanguageModel, ModelQuestion } from '../../model/language-model';
import type { PlanStep, PlanTool } from '../../model/plan';
import { excerpt, messageOf } from '../../model/text';
import type { StepProgress } from '../../protocol/agent';
import { isBuiltIn } from '../catalog';
import type { Calls } from './calls';
import { pointOf } from './effect-set';
import { answerQuestion, type RepairContext, stepQuestion } from './model-messages';
import type { Results, ResultView } from './results';
import { certificatesFor } from './selection';
import type { Toolbox } from './tools';

export const LONGEST_QUESTION_MS = 300_000;
/** How many replies to one question may bring the run no further. */
export const MOST_TRIES = 3;

export type StepOutcome = Pick<StepProgress, 'state' | 'note'>;

/** What the parts of one run share. */
export interface Work {
  /** Only what the user typed. */
  request: string;
  catalog: readonly PlanTool[];
  agenda: readonly PlanStep[];
  outcomes: Map<string, StepOutcome>;
  toolbox: Toolbox;
  results: Results;
  calls: Calls;
  model: LanguageModel;
  signal: AbortSignal;
}

export function questionFor(step: PlanStep, view: ResultView, problems: readonly string[], work: Work): ModelQuestion {
  const kind = isBuiltIn(step.tool) && work.catalog.find(({ name }) => name === step.tool)?.description;
  const optional = pointOf(step) && 'Optional: take it only if the request calls for it, given the results';
  const about = [kind, optional].filter(Boolean).join('. ') || undefined;
  return stepQuestion(situationOf(work, view, problems), step, about, work.toolbox.forStep(step.tool));
}

export function lastQuestion(problems: readonly string[], work: Work): ModelQuestion {
  return answerQuestion(situationOf(work, 'quarantined', problems));
}

/** Each question stands alone, so nothing that the raw branch saw stays with the model. */
export async function ask(question: ModelQuestion, { model, signal }: Work): Promise<string> {
  const late = AbortSignal.timeout(LONGEST_QUESTION_MS);
  try {
    return (await model.ask(question, AbortSignal.any([signal, late]))).text;
  } catch (error) {
    throw new Error(
      late.aborted ? 'The model did not answer in time.' : `The model failed: ${excerpt(messageOf(error), 200)}`,
    );
  }
}

function situationOf(work: Work, view: ResultView, problems: readonly string[]): RepairContext {
  const { request, agenda, outcomes, results, toolbox, calls } = work;
  return {
    request,
    plan: agenda.map(({ id, tool }) => ({ id, tool, ...outcomes.get(id) })),
    results: results.shown(view),
    selections: certificatesFor(results.all, request).map(({ noun, selected }) => ({ noun, selected })),
    readTools: toolbox.reads,
    readsLeft: calls.repairs.left,
    problems: [...new Set(problems)],
  };
}
