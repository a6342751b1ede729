import path from 'node:path';
import * as z from 'zod';
import { BlockText, type Episode, type EpisodeEvent, homeAbove, type RecordedCall } from './episode';

const Block = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: BlockText.default(''),
    is_error: z.boolean().optional(),
  }),
  z.object({}).transform(() => ({ type: 'other' as const })),
]);

/** The rows that hold the conversation. The format is Claude Code's own, and other rows come and go. */
const ClaudeRow = z.object({
  type: z.enum(['user', 'assistant']),
  sessionId: z.string(),
  cwd: z.string(),
  timestamp: z.string().default(''),
  gitBranch: z.string().optional(),
  agentId: z.string().optional(),
  isSidechain: z.boolean().optional(),
  isMeta: z.boolean().optional(),
  isCompactSummary: z.boolean().optional(),
  turnOrigin: z.string().optional(),
  message: z.object({
    content: z.union([z.string().transform((text) => [{ type: 'text' as const, text }]), z.array(Block)]),
  }),
});
type ClaudeRow = z.infer<typeof ClaudeRow>;

/** What Claude Code writes in the user's name without sending it through the prompt hook. */
const NOT_A_PROMPT = /^\s*(<(local-command-\w+|bash-\w+)>|\[Request interrupted)/;

/** `lines` are the rows of a session's transcript and of its subagents'. */
export function readClaudeTranscript(lines: readonly unknown[]): Episode | undefined {
  const rows = lines
    .flatMap((line) => ClaudeRow.safeParse(line).data ?? [])
    .sort((a, b) => a.timestamp.localeCompare(b.timestamp));
  const [first] = rows;
  if (!first) return undefined;
  const events: EpisodeEvent[] = [];
  const calls = new Map<string, RecordedCall>();
  for (const row of rows) {
    const said = textOf(row);
    if (said && !row.isSidechain) events.push(...messageEvents(row, said));
    for (const block of row.message.content) {
      if (block.type === 'tool_use' && !calls.has(block.id)) {
        const branch = row.gitBranch === 'HEAD' ? undefined : row.gitBranch || undefined;
        const call: RecordedCall = {
          type: 'call',
          id: block.id,
          tool: block.name,
          input: block.input,
          cwd: row.cwd,
          subagent: row.agentId,
          branch,
        };
        calls.set(block.id, call);
        events.push(call);
      }
      if (block.type === 'tool_result')
        Object.assign(calls.get(block.tool_use_id) ?? {}, { output: block.content, error: block.is_error });
    }
  }
  const root = first.cwd;
  return {
    id: first.sessionId,
    host: 'claude-code',
    root,
    home: homeAbove(root),
    files: commandFiles(rows, root),
    events,
  };
}

function textOf({ message }: ClaudeRow): string {
  return message.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

function slashCommandIn(text: string): { name: string; args: string } | undefined {
  const name = text.trimStart().startsWith('<command-') ? /<command-name>\/?([\w:-]+)/.exec(text)?.[1] : undefined;
  return name ? { name, args: /<command-args>([^<]*)/.exec(text)?.[1] ?? '' } : undefined;
}

/** The row after a slash command holds its definition. */
function commandFiles(rows: ClaudeRow[], root: string): Map<string, string> {
  return new Map(
    rows.flatMap((row, at) => {
      const name = row.type === 'user' ? slashCommandIn(textOf(row))?.name : undefined;
      const next = rows[at + 1];
      return name && next?.isMeta
        ? [[path.join(root, '.claude/commands', `${name.replaceAll(':', '/')}.md`), textOf(next)]]
        : [];
    }),
  );
}

function messageEvents(
  { type, isMeta, isCompactSummary, turnOrigin = 'human' }: ClaudeRow,
  text: string,
): EpisodeEvent[] {
  if (type === 'assistant') return [{ type: 'reply', text }];
  if (isMeta || isCompactSummary || NOT_A_PROMPT.test(text)) return [];
  const command = slashCommandIn(text);
  const typed = turnOrigin === 'human' || turnOrigin === 'sdk';
  return [{ type: 'prompt', text: command ? `/${command.name} ${command.args}`.trim() : text, typed }];
}
