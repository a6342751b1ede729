import * as z from 'zod';
import { EvidenceKind } from '../model/origin';

const path = z.string().min(1);

/** Public: what another extension can propose. Paths may be relative to the session's folder. */
export const ProposedAction = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('shell'),
    command: z.string(),
    dialect: z.enum(['bash', 'powershell']).default('bash'),
  }),
  z.strictObject({ type: z.literal('read'), paths: z.array(path) }),
  z.strictObject({ type: z.literal('write'), path, content: z.string() }),
  z.strictObject({
    type: z.literal('replace'),
    path,
    oldText: z.string(),
    newText: z.string(),
    all: z.boolean().default(false),
  }),
  z.strictObject({ type: z.literal('fetch'), urls: z.array(z.string()) }),
  z.strictObject({ type: z.literal('tool'), name: z.string(), server: z.string().optional(), input: z.json() }),
]);

/** Public: how a call ended, and the output that the model gets. */
export const ActionResult = z.strictObject({
  outcome: z.enum(['ok', 'failed', 'skipped']),
  output: z.string().optional(),
});

/** Public: text that the model read without a call. */
export const ReadText = z.strictObject({ kind: EvidenceKind, name: z.string(), text: z.string() });

export const Report = z.strictObject({
  session: z.uuid(),
  folder: path,
  step: z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('request'), text: z.string() }),
    z.strictObject({ type: z.literal('evidence'), evidence: ReadText }),
    z.strictObject({ type: z.literal('proposal'), call: z.string(), action: ProposedAction }),
    z.strictObject({ type: z.literal('result'), call: z.string(), action: ProposedAction, result: ActionResult }),
  ]),
});
export type Report = z.infer<typeof Report>;

export const ReportAnswer = z.strictObject({
  allowed: z.boolean(),
  /** For the model: why a proposal was stopped, or how a result differs from what was admitted. */
  message: z.string().optional(),
  /** Output to give the model in place of the real one. */
  output: z.string().optional(),
});
export type ReportAnswer = z.infer<typeof ReportAnswer>;
