import * as z from 'zod';

/** Text that people other than the user can write. A session that has read any is exposed. */
const OUTSIDE_KINDS = ['issue', 'ci-log', 'web', 'mcp', 'download', 'pasted'] as const;

export const EvidenceKind = z.enum([...OUTSIDE_KINDS, 'file', 'dependency', 'command', 'agent', 'notification']);
export type EvidenceKind = z.infer<typeof EvidenceKind>;

export function isOutsideText(kind: EvidenceKind): boolean {
  return OUTSIDE_KINDS.some((outside) => outside === kind);
}

/** What a forge was asked about: a repository other than the project's, a number in it, or the thing with an id. */
const ForgeTopic = z.strictObject({
  repository: z.string().optional(),
  number: z.string().optional(),
  id: z.string().optional(),
});
export type ForgeTopic = z.infer<typeof ForgeTopic>;

/** Where some data comes from: a tool's output, a pipe's content, a file's bytes. */
export const Origin = z.strictObject({
  kind: EvidenceKind,
  /** For people: "issue 42", "the log of CI run 9001", "src/cart.js". */
  name: z.string(),
  path: z.string().optional(),
  url: z.string().optional(),
  /** The call of an MCP tool that gave it: the tool's bare name, its server, and the short values that it was asked about. */
  request: z.strictObject({ tool: z.string(), server: z.string().optional(), inputs: z.array(z.string()) }).optional(),
  /** It is about a pull request of this repository: the one with this number, or that of this branch. */
  pullRequest: z
    .strictObject({
      number: z.string().optional(),
      branch: z.string().optional(),
      /** It is a search, which also succeeds where there is none. */
      searched: z.literal(true).optional(),
    })
    .optional(),
  /** It is a forge's own answer. */
  forge: ForgeTopic.optional(),
  /** Other people's text stands in it unquoted, and so can pass for a record: anywhere, or only below the forge's header. */
  prose: z.literal([true, 'below-header']).optional(),
  /** A filter has picked ids from it, with none of other people's text. */
  idsOnly: z.literal(true).optional(),
  /** It is a list of paths, in which that of this secret file may stand. Such an origin has no name. */
  names: z.string().optional(),
  /** A credentials file, a token variable, the output of a program that prints one. */
  secret: z.literal(true).optional(),
});
export type Origin = z.infer<typeof Origin>;
