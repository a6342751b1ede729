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
