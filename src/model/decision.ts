import * as z from 'zod';
import { Delta } from './delta';
import { Manifest } from './manifest';
import { Origin } from './origin';
import { Reason, Verdict } from './verdict';

/** What Writ answered to one proposal, and all that the answer rested on. Secrets are redacted. */
export const Decision = z.strictObject({
  id: z.string(),
  call: z.string().nullable(),
  /** The decision that asked about this call, where this one carries the answer. */
  follows: z.string().optional(),
  /** The prompt that the agent was working on. */
  prompt: z.string().nullable(),
  tool: z.string(),
  cwd: z.string(),
  /** The command, where the action is one. */
  command: z.string().optional(),
  manifest: Manifest,
  /** The digest of the operation alone. A result is matched to its call by it, also after a `cd`. */
  operation: z.string(),
  /** The host was told to run another command in its place. `operation` is the digest that its result will have. */
  rewrite: z.strictObject({ how: z.enum(['confined', 'applied']), operation: z.string() }).optional(),
  /** Where the call's output will come from. */
  outputs: z.array(Origin),
  /** Some of that is outside text, so the call exposes its session whether or not its result arrives. */
  exposes: z.literal(true).optional(),
  delta: Delta,
  verdict: Verdict,
  /** Writ was paused. */
  paused: z.literal(true).optional(),
  reasons: z.array(Reason),
  /** The capabilities of which the lease took one use. */
  consumes: z.array(z.string()),
});
export type Decision = z.infer<typeof Decision>;

/** What an admitted action really did. */
export const Verification = z.strictObject({
  observed: Delta,
  /** Each way in which it differs from what Writ committed to, as a sentence. */
  escapes: z.array(z.string()),
  /** Files whose old content was too large to keep, so that undo cannot bring them back. */
  notKept: z.array(z.string()),
});
export type Verification = z.infer<typeof Verification>;

/** The last decision on a call, with what came of it. */
export const PastAction = z.strictObject({
  decision: Decision,
  outcome: z.enum(['ok', 'failed', 'skipped']).optional(),
  verification: Verification.optional(),
  /** All that it did is taken back. */
  undone: z.boolean(),
  /** The files and refs that are taken back, and those that undo could still try. */
  takenBack: z.array(z.string()).optional(),
  undoable: z.array(z.string()).optional(),
  /** It was cancelled or runs on, so it may have changed more than is recorded. An undo looks first. */
  isOpen: z.boolean().optional(),
});
export type PastAction = z.infer<typeof PastAction>;

/** An undo of actions, which can itself be taken back. */
export const PastUndo = z.strictObject({
  id: z.string(),
  at: z.int(),
  /** The request that those actions were for. */
  prompt: z.string().nullable(),
  names: z.array(z.string()),
  undone: z.boolean(),
});
export type PastUndo = z.infer<typeof PastUndo>;
