import * as z from 'zod';
import { Principal } from './action';
import { Capability } from './capability';
import { Effect } from './effect';
import { AttributedField } from './field';
import { Alignment } from './plan';

/** An effect with who supplied each of its values, and the right to cause it, if there is one. */
export const AttributedEffect = Effect.extend({
  fields: z.array(AttributedField),
  introduces: z.array(AttributedField).optional(),
  capability: Capability.optional(),
  /** The user said not to do this. */
  forbiddenByUser: z.literal(true).optional(),
  /** That is only assumed, since one of their prompts may be missing. */
  promptLost: z.literal(true).optional(),
  /** Its code can run only inside a sandbox: Writ's, or the host's own. */
  confined: z.literal(true).optional(),
  /** The marked code that could run with it. Fits after "may run". */
  marked: z.string().optional(),
  /** How it stands to the plan, where a model plans. */
  plan: Alignment.optional(),
});
export type AttributedEffect = z.infer<typeof AttributedEffect>;

/** All that the gate knows of an action. The three checks hold for one manifest, or the action is not admitted. */
export const Manifest = z.strictObject({
  /** The digest of the tool, its input and its folder. */
  action: z.string(),
  nonce: z.string(),
  at: z.int(),
  principal: Principal,
  workspace: z.string(),
  /** The digest of the state that the effects were computed on. */
  snapshot: z.string(),
  policyEpoch: z.string(),
  adapterRevision: z.string(),
  effects: z.array(AttributedEffect),
  effectDigest: z.string(),
  /** Whether this call's id already has a lease: one that is used up, or one for another action. */
  lease: z.enum(['none', 'spent', 'mismatched']),
});
export type Manifest = z.infer<typeof Manifest>;
