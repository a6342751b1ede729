import * as z from 'zod';
import { fingerprint } from './digest';
import { FieldType } from './field';
import { excerpt } from './text';

/** What a question is about, and so how far its answer can reach: a remote and a branch, a host, a checkout, a tool. */
export const Subject = z.strictObject({
  /** Two effects have the same subject only if this is the same. */
  key: z.string(),
  /** Fits after "covers": "pushing fix/cart to origin". */
  about: z.string(),
});
export type Subject = z.infer<typeof Subject>;

/** The key is a digest, because its parts may hold a password. */
export function subject(about: string, ...parts: (string | undefined)[]): Subject {
  return { key: fingerprint(parts), about: excerpt(about, 200) };
}

/** A yes that holds for a subject. The ledger stores those for a session, and `answers.json` those for a project. */
export const RememberedAnswer = z.strictObject({
  id: z.string(),
  at: z.int(),
  subject: Subject,
  /** The values with no other backing that the user saw and accepted. */
  values: z.array(z.strictObject({ type: FieldType, value: z.string() })),
  /** The user had ruled the effect out, and said yes all the same while this prompt was their latest. */
  despite: z.string().optional(),
});
export type RememberedAnswer = z.infer<typeof RememberedAnswer>;
