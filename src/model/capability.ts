import * as z from 'zod';

/** The right to cause an effect. Admission consumes one use of it into a lease. */
export const Capability = z.strictObject({
  /** The same grant always has the same id, so that the ledger can count its uses. */
  id: z.string(),
  /** `command`: the user typed this very command, which covers all that it does. `answer`: an earlier yes covers its subject. */
  from: z.enum(['request', 'command', 'plan', 'instructions', 'work-under-way', 'answer', 'approval']),
  /** Null holds until it is withdrawn. */
  budget: z.int().nullable(),
  /** How many uses were spent before this one. */
  sequence: z.int(),
  /** The grant also covers what the effect would lose: "discard my edits", not just "clean up". */
  coversLoss: z.boolean(),
  expiresAt: z.int().optional(),
  /** An approval holds on one repository state, under one policy. */
  snapshot: z.string().optional(),
  policyEpoch: z.string().optional(),
});
export type Capability = z.infer<typeof Capability>;
