import * as z from 'zod';
import { EvidenceKind } from './origin';

export const FieldType = z.enum([
  'package',
  'url',
  'host',
  'remote',
  'ref',
  'repository',
  'issue',
  'recipient',
  'amount',
  'password',
  'path',
  'id',
  'date',
  'text',
]);
export type FieldType = z.infer<typeof FieldType>;

/** Who stands behind a value. `none` is the lack of any backing, wherever else the value may occur. */
export const Authority = z.enum(['user', 'approval', 'policy', 'workspace', 'witness', 'release', 'none']);
export type Authority = z.infer<typeof Authority>;

/** The public registries of which Writ knows the most used packages. */
export const PackageRegistry = z.enum(['npm', 'python', 'cargo', 'go', 'actions']);
export type PackageRegistry = z.infer<typeof PackageRegistry>;

/** A value in an effect, as an adapter found it. */
export const Field = z.strictObject({
  name: z.string(),
  type: FieldType,
  value: z.string(),
  /** A protected value needs backing. An opaque one (a message, a comment's body) may quote anything. */
  role: z.enum(['protected', 'opaque']),
  /** The workspace's structured state holds the value now: a remote, the current branch, a declared dependency. */
  inWorkspace: z.literal(true).optional(),
  /** A package that would come from the user's usual registry of this kind, and the version or range that is asked for. */
  registry: PackageRegistry.optional(),
  version: z.string().optional(),
  /** Its line in the proposed content of the effect's file. */
  line: z.int().optional(),
});
export type Field = z.infer<typeof Field>;

/** A place in the evidence. It explains a value, and never backs one. */
export const Source = z.strictObject({
  evidence: z.string(),
  kind: EvidenceKind,
  name: z.string(),
  session: z.string(),
  call: z.string().nullable(),
  line: z.int(),
});
export type Source = z.infer<typeof Source>;

/** A field after provenance has looked at it. */
export const AttributedField = Field.extend({
  authority: Authority,
  /** The release or witness that backs it, for people: "next version after 1.4.0". */
  basis: z.string().optional(),
  source: Source.optional(),
  /** `quarantined`: occurs only in text that is hidden or speaks to the agent. `bot-command`: a bot would act on it. */
  hazard: z.enum(['quarantined', 'bot-command']).optional(),
});
export type AttributedField = z.infer<typeof AttributedField>;

export function isUnbacked({ role, authority }: AttributedField): boolean {
  return role === 'protected' && authority === 'none';
}
