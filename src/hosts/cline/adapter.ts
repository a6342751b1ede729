import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import type { HookAdapter } from '../adapter';
import { textOfFile } from '../files';
import { editorShell } from '../shells';
import { jsonIn, textOf, unknown } from '../tools';
import { clineOperation } from './tools';

const text = z.string();

/** The CLI sends a call as it is. The extension sends no id, and each value of the input as text. */
const CliCall = z.object({ id: text, name: text, input: z.unknown(), output: z.unknown().optional() });
const ExtensionCall = z.object({
  toolName: text,
  parameters: z.record(text, text).default({}),
  result: text.optional(),
  success: z.boolean().optional(),
});
const ClinePayload = z.object({
  hookName: text,
  taskId: text,
  sessionContext: z.object({ rootSessionId: text }).optional(),
  workspaceRoots: z.array(text).default([]),
  agent_id: text.optional(),
  parent_agent_id: text.nullish(),
  tool_call: CliCall.optional(),
  tool_result: CliCall.optional(),
  preToolUse: ExtensionCall.optional(),
  postToolUse: ExtensionCall.optional(),
  userPromptSubmit: z.object({ prompt: text }).optional(),
  turn: z.object({ outputText: text }).optional(),
  taskComplete: z.object({ taskMetadata: z.object({ result: text.optional() }) }).optional(),
});
const SessionFile = z.object({ cwd: text, interactive: z.boolean(), prompt: text.optional() });
const Reports = z.array(z.object({ result: z.unknown(), error: text.optional(), success: z.boolean() }));

const TYPED = /^\s*(?:<mode_notice>.*?<\/mode_notice>\s*)?<user_input mode="\w+">(.*)<\/user_input>/s;
/** Where the files and pages that the user mentioned begin. */
const MENTIONED = /^<[a-z]+_[a-z_]+[ >]/m;
const LISTS = new Set(['commands', 'files', 'requests']);

const denial = (errorMessage: string) => ({ cancel: true, errorMessage });

/** Cline's extension and its CLI. Their only way to stop a call also ends the turn. */
export const cline: HookAdapter = {
  host: 'cline',
  // Each event has one name in the extension, which is also that of its hook's file, and another in the CLI.
  events: {
    PreToolUse: 'proposal',
    tool_call: 'proposal',
    PostToolUse: 'result',
    tool_result: 'result',
    TaskStart: 'session-start',
    agent_start: 'session-start',
    UserPromptSubmit: 'prompt',
    prompt_submit: 'prompt',
    TaskComplete: 'turn-end',
    agent_end: 'turn-end',
  },
  canAsk: false,
  ignoresFailure: true,
  normalize,
  windowsShell: ({ tool_use_id: call }, context) => (call ? 'powershell' : editorShell(context)),
  interpret(name, { tool_input: input, folder_unknown: lost }, context) {
    const operation = clineOperation(name, input, context);
    if (lost && operation.type === 'shell')
      return { operation: unknown("Writ cannot find Cline's session file, which says where the command runs") };
    return { operation };
  },
  result(_action, { tool_response: response, succeeded }) {
    const reports = Reports.safeParse(response).data;
    const failed = succeeded === false || reports?.some(({ success }) => !success);
    const output = reports?.map(({ result, error }) => textOf(result) || error).join('\n') ?? textOf(response);
    // The extension turns a list of results into "[object Object]".
    return { outcome: failed ? 'failed' : 'ok', output: output.startsWith('[object Object]') ? undefined : output };
  },
  prompt(whole) {
    const at = whole.search(MENTIONED);
    return at < 0 ? { text: whole, typed: true } : { text: whole.slice(0, at), typed: true, attached: whole.slice(at) };
  },
  denial,
  spell(reply, event) {
    if (reply.type === 'feedback') return { cancel: false, contextModification: reply.note };
    return event.type === 'proposal' && (reply.type === 'ask' || reply.type === 'deny')
      ? denial(reply.reason)
      : { cancel: false };
  },
};

function normalize(raw: Record<string, unknown>): Record<string, unknown> {
  const payload = ClinePayload.safeParse(raw).data;
  if (!payload) return { hook_event_name: raw.hookName };
  const { hookName, sessionContext, parent_agent_id: parent } = payload;
  const cliCall = payload.tool_call ?? payload.tool_result;
  const call = payload.preToolUse ?? payload.postToolUse;
  const saved = sessionContext && savedSession(sessionContext.rootSessionId);
  // The CLI hooks only its own reminders as prompts. A run of one prompt has that in its session file.
  const prompt =
    hookName === 'agent_start' && !parent && saved?.interactive === false
      ? saved.prompt
      : TYPED.exec(payload.userPromptSubmit?.prompt ?? '')?.[1];
  const isReminder = payload.userPromptSubmit && prompt === undefined;
  return {
    hook_event_name: isReminder ? 'Reminder' : prompt ? 'UserPromptSubmit' : hookName,
    session_id: sessionContext?.rootSessionId ?? payload.taskId,
    agent_id: parent && payload.agent_id,
    cwd: saved?.cwd ?? payload.workspaceRoots[0] ?? os.homedir(),
    folder_unknown: cliCall && !saved,
    prompt,
    tool_name: cliCall?.name ?? call?.toolName,
    tool_use_id: cliCall?.id,
    tool_input: cliCall ? cliCall.input : call && withLists(call.parameters),
    tool_response: cliCall ? cliCall.output : call?.result,
    succeeded: call?.success,
    last_assistant_message: payload.turn?.outputText ?? payload.taskComplete?.taskMetadata.result,
  };
}

/** The CLI's payloads name the top of the repository, and not the folder that it works in. */
function savedSession(id: string) {
  const { CLINE_DIR, CLINE_DATA_DIR } = process.env;
  const data = CLINE_DATA_DIR || path.join(CLINE_DIR || path.join(os.homedir(), '.cline'), 'data');
  return jsonIn(textOfFile(path.join(data, 'sessions', id, `${id}.json`)), SessionFile);
}

function withLists(parameters: Record<string, string>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(parameters).map(([key, value]) => [
      key,
      (LISTS.has(key) && jsonIn(value, z.array(z.unknown()))) || value,
    ]),
  );
}
