import * as z from 'zod';
import type { HostName } from '../model/action';
import { excerpt, messageOf } from '../model/text';
import { claudeCode } from './claude-code/dialect';
import { copilot } from './copilot/dialect';
import { cursor } from './cursor/dialect';
import { type Dialect, deliver } from './dialect';
import type { Host } from './host';
import type { Agent } from './setup/agent';
import { AGENTS } from './setup/agents';
import { jsonIn, lookUp } from './tools';
import { vscodeLocal } from './vscode-local/dialect';

const JsonObject = z.record(z.string(), z.unknown());

export const HOSTS: Record<HostName, Host> = {
  'claude-code': host(AGENTS['claude-code']),
  copilot: host(AGENTS.copilot),
  codex: host(AGENTS.codex),
  gemini: host(AGENTS.gemini),
  cursor: host(AGENTS.cursor),
};

function host({ label, dialect: registered }: Agent): Host {
  return {
    label,
    read(payload) {
      // On Windows some hosts send a byte order mark, which `trim` drops.
      const raw = jsonIn(payload.trim(), JsonObject);
      if (!raw) return refusal(registered, "the hook's input is not a JSON object");
      const dialect = sender(raw, registered);
      try {
        const delivery = deliver(dialect, raw);
        return 'event' in delivery ? delivery : refusal(dialect, delivery.unreadable, raw.hook_event_name);
      } catch (error) {
        return refusal(dialect, `reading the hook's input failed (${excerpt(messageOf(error))})`, raw.hook_event_name);
      }
    },
  };
}

/** Hosts run each other's hooks, so the payload says who is calling, not the file that registered the hook. */
function sender(raw: Record<string, unknown>, registered: Dialect): Dialect {
  if (registered !== claudeCode && registered !== copilot) return registered;
  if ('cursor_version' in raw) return cursor;
  if ('permission_mode' in raw || 'prompt_id' in raw || !('timestamp' in raw)) return registered;
  const local =
    /__vscode-/.test(String(raw.tool_use_id)) || /copilot-chat[\\/]transcripts/i.test(String(raw.transcript_path));
  return local ? vscodeLocal : copilot;
}

function refusal(dialect: Dialect, unreadable: string, eventName?: unknown) {
  // To deny a prompt would lock the user out, and to deny a stop would loop the agent.
  const type = (typeof eventName === 'string' && lookUp(dialect.events, eventName)) || 'proposal';
  const reason = `Writ stopped this call: ${unreadable}. If it happens again, ask the user to run \`writ doctor\`.`;
  return { unreadable, denial: type === 'proposal' ? JSON.stringify(dialect.denial(reason)) : '' };
}
