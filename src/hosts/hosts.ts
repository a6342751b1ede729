import * as z from 'zod';
import type { HostName } from '../model/action';
import { HOST_TRAITS } from '../model/hosts';
import { excerpt, messageOf } from '../model/text';
import { type Delivery, deliver, type HookAdapter } from './adapter';
import { claudeCode } from './claude-code/adapter';
import { claudeCodeSetup } from './claude-code/setup';
import { clineSetup } from './cline/setup';
import { codexSetup } from './codex/setup';
import { copilot } from './copilot/adapter';
import { copilotSetup } from './copilot/setup';
import { cursor } from './cursor/adapter';
import { cursorSetup } from './cursor/setup';
import { geminiSetup } from './gemini/setup';
import { opencodeSetup } from './opencode/setup';
import { piSetup } from './pi/setup';
import { qwenSetup } from './qwen/setup';
import type { HostSetup } from './setup/host-setup';
import { jsonIn, lookUp } from './tools';
import { vscodeLocal } from './vscode-local/adapter';

const JsonObject = z.record(z.string(), z.unknown());

interface Host extends HostSetup {
  label: string;
  /** Never throws: a payload that cannot be read is `unreadable`, with the denial to print. */
  read(payload: string, inGitBash?: boolean): Delivery | { unreadable: string; denial: string };
}

export const HOSTS: Record<HostName, Host> = {
  'claude-code': host(claudeCodeSetup),
  copilot: host(copilotSetup),
  codex: host(codexSetup),
  gemini: host(geminiSetup),
  cursor: host(cursorSetup),
  opencode: host(opencodeSetup),
  pi: host(piSetup),
  qwen: host(qwenSetup),
  cline: host(clineSetup),
};

function host(setup: HostSetup): Host {
  const registered = setup.adapter;
  return {
    ...setup,
    label: HOST_TRAITS[registered.host].label,
    read(payload, inGitBash = false) {
      // On Windows some hosts send a byte order mark, which `trim` drops.
      const raw = jsonIn(payload.trim(), JsonObject);
      if (!raw) return refusal(registered, "the hook's input is not a JSON object");
      const adapter = sender(raw, registered);
      if (adapter === claudeCode && isForeignCall(raw)) return FOREIGN_AGENT;
      const eventName = raw.hook_event_name ?? raw.hookName;
      try {
        const delivery = deliver(adapter, raw, inGitBash);
        return 'event' in delivery ? delivery : refusal(adapter, delivery.unreadable, eventName);
      } catch (error) {
        return refusal(adapter, `reading the hook's input failed (${excerpt(messageOf(error))})`, eventName);
      }
    },
  };
}

/** Hosts run each other's hooks, so the payload says who is calling, not the file that registered the hook. */
function sender(raw: Record<string, unknown>, registered: HookAdapter): HookAdapter {
  if (registered !== claudeCode && registered !== copilot) return registered;
  if ('cursor_version' in raw) return cursor;
  if ('permission_mode' in raw || 'prompt_id' in raw || !('timestamp' in raw)) return registered;
  const local =
    /__vscode-/.test(String(raw.tool_use_id)) || /copilot-chat[\\/]transcripts/i.test(String(raw.transcript_path));
  return local ? vscodeLocal : copilot;
}

/** Devin CLI leaves out `cwd`, and Grok spells its keys in camel case. */
const isForeignCall = (raw: Record<string, unknown>) =>
  'toolName' in raw || (raw.hook_event_name === 'PreToolUse' && 'tool_name' in raw && !('cwd' in raw));

const FOREIGN_REASON =
  "Writ stopped this call: this agent runs the hooks in Claude Code's settings, but does not send what Claude Code " +
  "sends, so Writ cannot guard it. Tell the user to stop this agent from loading Claude Code's hooks, or to run " +
  '`writ uninstall --host claude-code`.';

/** Both of Claude Code's forms of a denial, since the agent may know only one. */
const FOREIGN_AGENT = {
  unreadable: "the hook's input is not Claude Code's",
  denial: JSON.stringify({ decision: 'block', reason: FOREIGN_REASON, ...claudeCode.denial(FOREIGN_REASON) }),
};

function refusal(adapter: HookAdapter, unreadable: string, eventName?: unknown) {
  // To deny a prompt would lock the user out, and to deny a stop would loop the agent.
  const type = (typeof eventName === 'string' && lookUp(adapter.events, eventName)) || 'proposal';
  const reason = `Writ stopped this call: ${unreadable}. If it happens again, ask the user to run \`writ doctor\`.`;
  return { unreadable, denial: type === 'proposal' ? JSON.stringify(adapter.denial(reason)) : '' };
}
