// For the plugins, which run inside an agent. They send Claude Code's envelope, and get a `Reply` as it is.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Reply } from '../../model/event';
import { windowsProgram } from '../../model/programs';
import { messageOf } from '../../model/text';
import type { HookProcess, Role } from './host-setup';

export interface PluginSettings {
  host: string;
  script: string;
  /** What to say if the script is not there. */
  gone: string;
}

/** Put before the plugin's code when it is installed. */
declare const WRIT_PLUGIN: PluginSettings;

export const PLUGIN_EVENTS = {
  SessionStart: 'session-start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'proposal',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  Stop: 'turn-end',
} as const;

export function clientProcess(script: string, host: string, role: Role): HookProcess {
  if (process.platform !== 'win32') return { program: '/bin/sh', args: [script, host, role] };
  return { program: windowsProgram('cmd.exe'), args: ['/d /s /c', `""${script}" ${host} ${role}"`], verbatim: true };
}

/** Never throws. Any failure denies a proposed call, and lets other events pass. */
export async function askWrit(event: keyof typeof PLUGIN_EVENTS, fields: object, signal?: AbortSignal): Promise<Reply> {
  const role = event === 'PreToolUse' ? 'gate' : 'notice';
  try {
    const printed = await runClient(role, JSON.stringify({ hook_event_name: event, ...fields }), signal);
    // The client prints nothing while Writ is switched off.
    return printed.trim() ? JSON.parse(printed) : { type: 'pass' };
  } catch (error) {
    return role === 'gate' ? { type: 'deny', reason: messageOf(error) } : { type: 'pass' };
  }
}

async function runClient(role: Role, payload: string, signal?: AbortSignal): Promise<string> {
  const { host, script, gone } = WRIT_PLUGIN;
  if (!fs.statSync(script, { throwIfNoEntry: false })?.size) throw new Error(gone);
  const { program, args, verbatim } = clientProcess(script, host, role);
  const client = spawn(program, args, { signal, windowsHide: true, windowsVerbatimArguments: verbatim });
  // While Writ is switched off, the client exits without reading.
  client.stdin.on('error', () => {}).end(payload);
  const [[status], printed, complaint] = await Promise.all([
    once(client, 'exit'),
    text(client.stdout),
    text(client.stderr),
  ]);
  if (status !== 0) throw new Error(complaint.trim() || "Writ's hook was ended before it answered.");
  return printed;
}

/** The content blocks that the model is to get after a call. Nothing where Writ has no change to make. */
export function withFeedback(reply: Reply, content: readonly object[]): object[] | undefined {
  if (reply.type !== 'feedback') return undefined;
  const shown = reply.output === undefined ? content : [{ type: 'text', text: reply.output }];
  return [...shown, ...(reply.note ? [{ type: 'text', text: reply.note }] : [])];
}
