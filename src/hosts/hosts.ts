import * as z from 'zod';
import type { HostName } from '../model/action';
import { excerpt, messageOf } from '../model/text';
import { claudeCode } from './claude-code/dialect';
import { type Dialect, deliver } from './dialect';
import type { Host } from './host';
import { lookUp } from './tools';

const JsonObject = z.record(z.string(), z.unknown());

export const HOSTS: Partial<Record<HostName, Host>> = {
  'claude-code': host('Claude Code', claudeCode),
};

function host(label: string, dialect: Dialect): Host {
  return {
    label,
    read(payload) {
      const raw = parse(payload);
      if (!raw) return refusal(dialect, "the hook's input is not a JSON object");
      try {
        const delivery = deliver(dialect, raw);
        return 'event' in delivery ? delivery : refusal(dialect, delivery.unreadable, raw.hook_event_name);
      } catch (error) {
        return refusal(dialect, `reading the hook's input failed (${excerpt(messageOf(error))})`, raw.hook_event_name);
      }
    },
  };
}

function parse(payload: string): Record<string, unknown> | undefined {
  try {
    // On Windows some hosts send a byte order mark, which `trim` drops.
    return JsonObject.parse(JSON.parse(payload.trim()));
  } catch {
    return undefined;
  }
}

function refusal(dialect: Dialect, unreadable: string, eventName?: unknown) {
  // To deny a prompt would lock the user out, and to deny a stop would loop the agent.
  const type = (typeof eventName === 'string' && lookUp(dialect.events, eventName)) || 'proposal';
  const reason = `Writ stopped this call: ${unreadable}. If it happens again, ask the user to run \`writ doctor\`.`;
  return { unreadable, denial: type === 'proposal' ? JSON.stringify(dialect.denial(reason)) : '' };
}
