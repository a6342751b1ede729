import * as z from 'zod';

/** The user's word. Pasted logs and prompts that no person typed are evidence, and never get here. */
export const Prompt = z.strictObject({
  id: z.string(),
  /** `answer` replies to a question tool. A `plan` is a model's text that the user accepted. */
  kind: z.enum(['typed', 'answer', 'plan']),
  text: z.string(),
  turn: z.string().optional(),
  /** What the agent had just said or asked, which a "yes" refers to. */
  replyTo: z.string().optional(),
});
export type Prompt = z.infer<typeof Prompt>;
