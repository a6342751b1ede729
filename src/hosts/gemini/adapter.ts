import path from 'node:path';
import * as z from 'zod';
import type { Action } from '../../model/action';
import type { CallResult } from '../../model/event';
import type { HookAdapter } from '../adapter';
import { feedbackByBlocking, rewrittenInput } from '../replies';
import { jsonIn, lookUp, textOf } from '../tools';
import { GEMINI_TOOLS } from './tools';

const McpContext = z.object({ server_name: z.string(), tool_name: z.string() });
const ShellInput = z.object({ dir_path: z.string().optional(), is_background: z.boolean().optional() });
const Response = z.object({ llmContent: z.unknown().optional(), error: z.unknown().optional() });
const Questions = z.object({ questions: z.array(z.object({ question: z.string() })) });
const Answers = z.object({ answers: z.record(z.string(), z.string()) });

const ATTACHED = '--- Content from referenced files ---';
const WRAPPER = /^<untrusted_context>\n|\n<\/untrusted_context>$/g;
/** The lines that Gemini puts after a command's output. */
const SHELL_TRAILER = /(\nExit Code: -?\d+)?(\nSignal: .*)?(\nBackground PIDs: .*)?\nProcess Group PGID: \d+$/;

const denial = (reason: string) => ({ decision: 'deny', reason });

/** Gemini CLI. Its calls have no ids, and a subagent's look like its parent's. */
export const gemini: HookAdapter = {
  host: 'gemini',
  events: {
    SessionStart: 'session-start',
    BeforeAgent: 'prompt',
    BeforeTool: 'proposal',
    AfterTool: 'result',
    AfterAgent: 'turn-end',
  },
  // Its prompt leaves out the reason, and without a terminal it ends the turn.
  canAsk: false,
  rewrites: ['run_shell_command'],
  normalize: (raw) => ({ ...raw, last_assistant_message: raw.prompt_response }),
  interpret(name, { tool_input: input, mcp_context }, context) {
    const mcp = McpContext.safeParse(mcp_context).data;
    if (mcp) return { operation: { type: 'tool', server: mcp.server_name, name: mcp.tool_name, input } };
    const operation = lookUp(GEMINI_TOOLS, name)?.(input, context) ?? { type: 'tool', name, input };
    const folder = operation.type === 'shell' && ShellInput.safeParse(input).data?.dir_path;
    return { operation, ...(folder && { cwd: path.resolve(context.cwd, folder) }) };
  },
  result(action, payload) {
    const { llmContent, error } = Response.safeParse(payload.tool_response).data ?? {};
    const output = textOf(llmContent).replace(WRAPPER, '');
    return error ? { outcome: 'failed', output } : succeeded(action, output);
  },
  prompt(text) {
    const at = text.indexOf(ATTACHED);
    return at < 0
      ? { text, typed: true }
      : { text: text.slice(0, at).trimEnd(), typed: true, attached: text.slice(at) };
  },
  denial,
  spell(reply, event) {
    if (reply.type === 'feedback') return feedbackByBlocking('AfterTool', reply);
    if (event.type === 'proposal' && (reply.type === 'ask' || reply.type === 'deny')) return denial(reply.reason);
    // No reply skips Gemini's own prompt.
    const tool_input = rewrittenInput(reply, event);
    return tool_input && { hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input } };
  },
};

function succeeded({ operation, input }: Action, output: string): CallResult {
  if (operation.type === 'shell') {
    const [, exitCode, signal] = SHELL_TRAILER.exec(output) ?? [];
    return {
      outcome: exitCode || signal ? 'failed' : 'ok',
      output: output.replace(SHELL_TRAILER, '').replace(/^Output: (\(empty\)$)?/, ''),
      ...(ShellInput.safeParse(input).data?.is_background && { early: true }),
    };
  }
  if (operation.type !== 'question') return { outcome: 'ok', output };
  const given = jsonIn(output, Answers)?.answers ?? {};
  const answers = Questions.safeParse(input).data?.questions.flatMap(({ question }, index) => {
    const answer = given[index];
    return answer ? [{ question, answer }] : [];
  });
  return { outcome: 'ok', output: '', answers };
}
