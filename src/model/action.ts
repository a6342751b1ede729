import * as z from 'zod';
import { ALL_HOSTS, HOOKED_HOSTS } from './hosts';

/** The agents that Writ can hook, as `writ init --host` names them. */
export const HostName = z.enum(HOOKED_HOSTS);
export type HostName = z.infer<typeof HostName>;

/** Who acts. A subagent works under its parent's session. */
export const Principal = z.strictObject({
  host: z.enum(ALL_HOSTS),
  session: z.string(),
  subagent: z.string().optional(),
});
export type Principal = z.infer<typeof Principal>;

/** One change by a host's edit tool. The host decides how it treats line endings and loose matches. */
export type FileEdit =
  | { type: 'write'; path: string; content: string }
  | { type: 'replace'; path: string; oldText: string; newText: string; all: boolean }
  | { type: 'patch'; patch: string }
  | { type: 'directory'; path: string }
  /** The host works out the bytes itself, after the hook: a notebook cell, a merge by a model. */
  | { type: 'unpredictable'; path: string; text: string; why: string };

/** What a tool call means, in no host's words. Paths may be relative to the action's `cwd`. */
/** What a host's search tool prints: the lines that a regular expression matches, in the files that a glob picks. */
export interface PrintedLines {
  /** Left out, it prints only names and counts. */
  pattern?: string;
  glob?: string;
  context?: number;
}

export type Operation =
  /** `unseenInput`: the agent can later type into what this starts, and no hook will see that. */
  | { type: 'shell'; dialect: 'bash' | 'powershell'; command: string; unseenInput?: boolean }
  | { type: 'read'; paths: string[]; firstLine?: number }
  | { type: 'search'; paths: string[]; lines?: PrintedLines }
  | { type: 'edit'; edits: FileEdit[] }
  | { type: 'fetch'; urls: string[] }
  | { type: 'web-search'; query: string }
  /** An MCP tool, or any other that the host does not build in. */
  | { type: 'tool'; server?: string; name: string; input: unknown }
  /** A subagent or a scheduled prompt. Its calls are hooked too, but its prompt is not the user's word. */
  | { type: 'delegate'; prompt: string }
  /** A plan put to the user. A result that is `ok` means that they accepted it. */
  | { type: 'plan'; text: string }
  /** A question put to the user. Its result holds their answers. */
  | { type: 'question' }
  | { type: 'editor-command'; id: string; args: unknown }
  /** A note that the host keeps for the agent's later sessions, in no file that Writ can name. */
  | { type: 'memory' }
  | { type: 'bookkeeping' }
  | { type: 'unknown'; why: string };

/** A tool call that an agent proposes. */
export interface Action {
  principal: Principal;
  /** The host's own id of the call, where it has one. */
  call?: string;
  /** The call that this one is made from. */
  within?: string;
  cwd: string;
  /** The tool and its input as the host sent them. */
  tool: string;
  input: unknown;
  operation: Operation;
  /** The host's own record of the session, and its id of the prompt that the agent is working on. */
  transcript?: string;
  turn?: string;
  /** The host can be told to run another bash command in this one's place. */
  rewritable?: boolean;
  /** How the host of a rewritable action runs: its permission mode and its process. */
  running?: { mode?: string; pid?: number };
}

/** A call of one of the editor's tools. VS Code names an MCP server's `mcp_SERVER_TOOL`. */
export function editorToolCall(tool: string, input: unknown): Operation {
  const [, server, name] = /^mcp_([^_]+)_(.+)$/s.exec(tool) ?? [];
  return server && name ? { type: 'tool', server, name, input } : { type: 'tool', name: tool, input };
}
