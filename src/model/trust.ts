import * as z from 'zod';

/** What the policy says about one MCP tool. */
export const ToolRule = z.strictObject({
  kind: z
    .enum(['read', 'effect'])
    .describe('"read" passes without a request. "effect" needs one, whatever the name of the tool suggests.'),
  fields: z
    .record(z.string(), z.enum(['protected', 'opaque']))
    .optional()
    .describe('By input name: "protected" values need backing, and "opaque" ones may quote anything.'),
});
export type ToolRule = z.infer<typeof ToolRule>;

/** The part of the accepted policy that adapters and provenance need. */
export interface Trust {
  host(name: string): boolean;
  package(name: string): boolean;
  tool(name: string): ToolRule | undefined;
}

/** A tool as its server describes it, where the catalog is known. */
export interface ToolDescription {
  name: string;
  description?: string;
  parameters?: unknown;
}
