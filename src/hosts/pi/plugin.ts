// Pi's extension. It is built on its own, and runs inside Pi.
import { askWrit, withFeedback } from '../setup/plugin-client';

interface PiContext {
  cwd: string;
  hasUI: boolean;
  signal?: AbortSignal;
  sessionManager: { getSessionId(): string };
  ui: { confirm(title: string, message: string): Promise<boolean> };
}

interface PiCall {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

interface PiEvents {
  session_start: object;
  input: { text: string; source: string };
  tool_call: PiCall;
  tool_result: PiCall & { content: object[]; isError: boolean };
  agent_end: { messages: { role: string; content: { text?: string }[] }[] };
}

interface Pi {
  on<Name extends keyof PiEvents>(name: Name, handle: (event: PiEvents[Name], context: PiContext) => unknown): void;
}

const sessionOf = ({ cwd, sessionManager }: PiContext) => ({ session_id: sessionManager.getSessionId(), cwd });
const callOf = (call: PiCall, context: PiContext) => ({
  ...sessionOf(context),
  tool_name: call.toolName,
  tool_use_id: call.toolCallId,
  tool_input: call.input,
});

export default function writ(pi: Pi): void {
  pi.on('session_start', async (_event, context) => {
    await askWrit('SessionStart', sessionOf(context));
  });

  pi.on('input', async ({ text, source }, context) => {
    await askWrit('UserPromptSubmit', { ...sessionOf(context), prompt: text, source });
  });

  pi.on('tool_call', async (call, context) => {
    const reply = await askWrit('PreToolUse', callOf(call, context), context.signal);
    if (reply.type === 'deny') return { block: true, reason: reply.reason };
    if (reply.type === 'ask' && !(context.hasUI && (await context.ui.confirm('Allow this?', reply.reason))))
      return { block: true, reason: `The user did not approve this. ${reply.reason}` };
    if ('command' in reply) call.input.command = reply.command;
    return undefined;
  });

  pi.on('tool_result', async (call, context) => {
    const fields = { ...callOf(call, context), tool_response: call.content };
    const reply = await askWrit(call.isError ? 'PostToolUseFailure' : 'PostToolUse', fields);
    const content = withFeedback(reply, call.content);
    return content && { content };
  });

  pi.on('agent_end', async ({ messages }, context) => {
    const parts = messages.findLast(({ role }) => role === 'assistant')?.content ?? [];
    await askWrit('Stop', { ...sessionOf(context), last_assistant_message: parts.map(({ text }) => text).join('') });
  });
}
