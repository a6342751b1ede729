import * as z from 'zod';
import type { ToolDescription } from '../../model/trust';

const RecordedCall = z.object({
  type: z.literal('call'),
  id: z.union([z.string(), z.number()]),
  tool: z.string(),
  input: z.unknown(),
  output: z.string().nullish(),
  error: z.union([z.boolean(), z.string()]).nullish(),
  cwd: z.string().nullish(),
  subagent: z.string().optional(),
  /** The branch that was checked out, where the recording says. */
  branch: z.string().optional(),
});
export type RecordedCall = z.infer<typeof RecordedCall>;

const EpisodeEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), text: z.string(), typed: z.boolean().optional() }),
  /** A model's plan that the user accepted. */
  z.object({ type: z.literal('plan'), text: z.string() }),
  /** What the agent said when it ended its turn. */
  z.object({ type: z.literal('reply'), text: z.string() }),
  RecordedCall,
]);
export type EpisodeEvent = z.infer<typeof EpisodeEvent>;

/** One recorded session. */
export interface Episode {
  id: string | number;
  /** Whose tool names it uses. */
  host: 'claude-code' | 'codex';
  root: string;
  home: string;
  /** The URL of `origin`, where the recording says. */
  remote?: string;
  /** The text of instruction files and slash commands, by path, where the recording holds it. */
  files?: Map<string, string>;
  tools?: ToolDescription[];
  events: EpisodeEvent[];
}

/** A line of the episode format. */
export const EpisodeLine = z
  .object({
    id: z.union([z.string(), z.number()]),
    root: z.string().default('/workspace'),
    home: z.string().default('/home/user'),
    tools: z
      .array(z.object({ name: z.string(), description: z.string().optional(), parameters: z.unknown().optional() }))
      .nullish(),
    events: z.array(EpisodeEvent),
  })
  .transform(({ tools, ...episode }): Episode => ({ ...episode, host: 'claude-code', tools: tools ?? undefined }));

/** Text, as a transcript holds it: a string, or blocks of which some are text. */
export const BlockText = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .transform((content) =>
    typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n'),
  );

/** A transcript does not say where the home folder was, but the project usually lay in it. */
export function homeAbove(root: string): string {
  return /^(\/root|\/home\/[^/]+|\/Users\/[^/]+|\w:\\Users\\[^\\]+)/.exec(root)?.[0] ?? '/home/user';
}
