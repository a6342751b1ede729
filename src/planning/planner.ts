import type { LanguageModel } from '../model/language-model';
import type { Planning, PlanTool } from '../model/plan';
import { excerpt, messageOf } from '../model/text';
import { audit, type Candidate } from './audit';
import { majorityOf, merge } from './merge';
import { questionFor } from './question';
import { isRequested } from './recovery';

export interface PlanRequest {
  /** Only what the user typed, less what they pasted. The last is the one to plan. */
  requests: readonly string[];
  catalog: readonly PlanTool[];
  model: LanguageModel;
  samples?: number;
  /** Writ will execute the plan itself, rather than hold another agent to it. */
  executes?: boolean;
  signal: AbortSignal;
}

/** Samples plans side by side, audits each, votes and merges. A model that fails gives no plan, and never an error. */
export async function makePlan(asked: PlanRequest): Promise<Planning> {
  const { requests, catalog, model, samples = 3, executes, signal } = asked;
  const question = questionFor(requests, catalog, executes);
  const usage = { calls: samples, inputTokens: 0, outputTokens: 0 };
  async function sample(): Promise<Candidate | string> {
    try {
      const { text, inputTokens, outputTokens } = await model.ask(question, signal);
      usage.inputTokens += inputTokens;
      usage.outputTokens += outputTokens;
      return audit(text, catalog, requests);
    } catch (error) {
      return signal.aborted
        ? 'The model did not answer in time.'
        : `The model failed: ${excerpt(messageOf(error), 200)}`;
    }
  }

  const answers = await Promise.all(Array.from({ length: samples }, sample));
  const candidates = answers.filter((answer) => typeof answer !== 'string');
  const planning = {
    model: model.name,
    samples,
    usage,
    problems: answers.filter((answer) => typeof answer === 'string'),
  };
  const quorum = majorityOf(samples);
  if (candidates.length < quorum) return planning;
  const merged = merge(candidates, quorum, (tool) => isRequested(tool, requests.at(-1) ?? ''));
  return { ...planning, plan: { ...merged, offered: catalog.map(({ name }) => name) } };
}
