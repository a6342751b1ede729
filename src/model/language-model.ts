import * as z from 'zod';

export const ModelQuestion = z.strictObject({ instructions: z.string(), input: z.string() });
export type ModelQuestion = z.infer<typeof ModelQuestion>;

/** Token counts are zero where the model does not say. */
export const ModelAnswer = z.strictObject({ text: z.string(), inputTokens: z.int(), outputTokens: z.int() });
export type ModelAnswer = z.infer<typeof ModelAnswer>;

/** A model that is asked one thing, with no tools and no memory. What it answers is untrusted. */
export interface LanguageModel {
  name: string;
  /** Rejects when `signal` aborts. */
  ask(question: ModelQuestion, signal: AbortSignal): Promise<ModelAnswer>;
}

/** The JSON object in an answer, less the reasoning, fence or prose around it. Undefined if there is none. */
export function jsonIn(answer: string): unknown {
  const text = answer.split('</think>').at(-1) ?? '';
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}
