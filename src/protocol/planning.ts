import * as z from 'zod';
import { ModelAnswer, ModelQuestion } from '../model/language-model';
import { Planning } from '../model/plan';

export const Samples = z.int().min(1).max(9);

/** A window lends its model: `POST /editor/lend`. The answer is one `PlannerEvent` a line, until either side ends. */
export const ModelOffer = z.strictObject({
  folders: z.array(z.string()),
  model: z.string(),
  samples: Samples,
  /** The editor's MCP tools. */
  tools: z.array(z.strictObject({ name: z.string(), description: z.string(), parameters: z.unknown().optional() })),
});
export type ModelOffer = z.infer<typeof ModelOffer>;

export const PlannerEvent = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('accepted') }),
  /** To be answered through the method `modelReply`. */
  z.strictObject({ type: z.literal('question'), id: z.string(), question: ModelQuestion }),
  z.strictObject({ type: z.literal('cancel'), id: z.string() }),
  z.strictObject({ type: z.literal('planned'), planning: Planning }),
]);
export type PlannerEvent = z.infer<typeof PlannerEvent>;

export const ModelReply = z.strictObject({
  id: z.string(),
  reply: z.union([ModelAnswer, z.strictObject({ error: z.string() })]),
});
export type ModelReply = z.infer<typeof ModelReply>;

export const ToolReply = z.strictObject({
  id: z.string(),
  reply: z.strictObject({ outcome: z.enum(['ok', 'failed']), output: z.string() }),
});
export type ToolReply = z.infer<typeof ToolReply>;
