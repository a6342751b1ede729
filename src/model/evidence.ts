import * as z from 'zod';
import { Authority, FieldType, Source } from './field';
import { Origin } from './origin';

/** Text that the agent read. It informs, and backs nothing by itself. */
export const Evidence = z.strictObject({
  id: z.string(),
  session: z.string(),
  call: z.string().nullable(),
  origin: Origin,
  /** Reading it made the session exposed. */
  outside: z.boolean(),
  /** The blob of its text, with secrets redacted. */
  blob: z.string(),
  /** The number, in its origin, of the text's first line. */
  firstLine: z.int(),
  /** The spans of the text, as offsets, that are hidden from people or speak to the agent. */
  quarantined: z.array(z.tuple([z.int(), z.int()])),
});
export type Evidence = z.infer<typeof Evidence>;

/** A file that an agent wrote with outside text at hand. Reading it later is reading that text. */
export const FileLabel = z.strictObject({ path: z.string(), origin: Origin });
export type FileLabel = z.infer<typeof FileLabel>;

/** Takes the label off a file that is gone, so that a new file of that name starts clean. */
export const NO_LABEL: Origin = { kind: 'file', name: '' };

/** A branch, remote or dependency that an agent added, with the backing that its value had then. */
export const IntroducedValue = z.strictObject({
  type: FieldType,
  value: z.string(),
  authority: Authority,
  source: Source.optional(),
});
export type IntroducedValue = z.infer<typeof IntroducedValue>;
