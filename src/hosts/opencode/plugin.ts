// OpenCode's plugin. It is built on its own, and runs inside OpenCode, which calls everything that it exports.
import { askWrit, withFeedback } from '../setup/plugin-client';

interface OpenCode {
  directory: string;
  client: { session: { get(query: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } };
}

interface OpenCodeCall {
  tool: string;
  sessionID: string;
  callID: string;
}

interface MessagePart {
  type: string;
  text?: string;
  /** Added by OpenCode: an attached file, the report of background work. */
  synthetic?: boolean;
}

interface BusEvent {
  type: string;
  properties: { sessionID: string; part?: { callID?: string; state?: { status: string; error?: string } } };
}

/** A built-in tool returns `output`, and an MCP tool `content`. */
interface ToolOutput {
  output?: string;
  content?: object[];
  metadata?: { exit?: unknown; outputPath?: unknown; answers?: unknown };
}

const textIn = (parts: readonly MessagePart[]) => parts.flatMap(({ text }) => text ?? []).join('\n');

/** `opencode run` puts quotes around an argument with a space in it. */
const unquoted = (text: string) => process.argv.find((arg) => `"${arg.replaceAll('"', '\\"')}"` === text) ?? text;

export async function Writ({ directory, client }: OpenCode) {
  const owners = new Map<string, string>();
  /** The message of a slash command is its template, with the output of the shell snippets in it. */
  const typedCommands = new Map<string, string>();
  const lastWords = new Map<string, string>();
  /** A call that fails gets no hook afterwards, only an event without its input. */
  const running = new Map<string, object>();
  let settings = {};

  /** The user's own session, which a subagent's works for. */
  async function ownerOf(id: string): Promise<string> {
    const known = owners.get(id);
    if (known) return known;
    const { data } = await client.session.get({ path: { id } });
    if (!data) throw new Error(`Writ cannot tell whose session ${id} is.`);
    const owner = data.parentID ? await ownerOf(data.parentID) : id;
    owners.set(id, owner);
    return owner;
  }

  async function sessionOf(id: string) {
    const owner = await ownerOf(id);
    return { session_id: owner, agent_id: owner === id ? undefined : id, cwd: directory };
  }

  const callOf = async ({ tool, sessionID, callID }: OpenCodeCall, args: unknown) => ({
    ...(await sessionOf(sessionID)),
    ...settings,
    tool_name: tool,
    tool_use_id: callID,
    tool_input: args,
  });

  return {
    async config({ mcp = {}, shell = process.env.SHELL }: { mcp?: object; shell?: string }) {
      settings = { mcp_servers: Object.keys(mcp), shell };
    },

    async 'command.execute.before'(command: { sessionID: string; command: string; arguments: string }) {
      typedCommands.set(command.sessionID, `/${command.command} ${command.arguments}`);
    },

    async 'chat.message'({ sessionID }: { sessionID: string }, { parts }: { parts: MessagePart[] }) {
      const command = typedCommands.get(sessionID);
      typedCommands.delete(sessionID);
      const isTyped = ({ synthetic }: MessagePart) => !synthetic && !command;
      await askWrit('UserPromptSubmit', {
        ...(await sessionOf(sessionID)),
        prompt: command ?? unquoted(textIn(parts.filter(isTyped))),
        attached: textIn(parts.filter((part) => !isTyped(part))),
      });
    },

    async 'tool.execute.before'(call: OpenCodeCall, { args }: { args: Record<string, unknown> }) {
      const fields = await callOf(call, args);
      const reply = await askWrit('PreToolUse', fields);
      if (reply.type === 'deny' || reply.type === 'ask') throw new Error(reply.reason);
      if ('command' in reply) args.command = reply.command;
      running.set(call.callID, fields);
    },

    async 'tool.execute.after'(call: OpenCodeCall & { args: unknown }, result: ToolOutput = {}) {
      running.delete(call.callID);
      const { exit, outputPath, answers } = result.metadata ?? {};
      const content = result.content ?? [{ type: 'text', text: result.output ?? '' }];
      const fields = { ...(await callOf(call, call.args)), tool_response: { content, exit, outputPath, answers } };
      const shown = withFeedback(await askWrit('PostToolUse', fields), content);
      if (shown && result.content) result.content = shown;
      else if (shown) result.output = textIn(shown as MessagePart[]);
    },

    async 'experimental.text.complete'({ sessionID }: { sessionID: string }, { text }: { text: string }) {
      lastWords.set(sessionID, text);
    },

    async event({ event: { type, properties } }: { event: BusEvent }) {
      const { callID = '', state } = properties.part ?? {};
      const failed = state?.status === 'error' && running.get(callID);
      if (failed) {
        running.delete(callID);
        await askWrit('PostToolUseFailure', { ...failed, error: state.error });
      } else if (type === 'session.idle' && owners.has(properties.sessionID)) {
        const message = lastWords.get(properties.sessionID);
        lastWords.delete(properties.sessionID);
        await askWrit('Stop', { ...(await sessionOf(properties.sessionID)), last_assistant_message: message });
      }
    },
  };
}
