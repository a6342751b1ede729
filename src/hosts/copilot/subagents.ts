import * as z from 'zod';
import { remember } from '../../model/recent';

const MOST_REMEMBERED = 500;
const Delegation = z.object({ prompt: z.string() });

/** By prompt, the session that has started a subagent with it. */
const starting = new Map<string, string>();
/** By session, the user's own session that it works for. That can be itself. */
const owners = new Map<string, string>();

const note = (map: Map<string, string>, key: string, value: string) => remember(map, key, value, MOST_REMEMBERED);

/**
 * Files a subagent's payload under the user's session. A subagent has a session id of its own, and the runtime in
 * VS Code 1.139 names no parent, so its prompt would pass for the user's. It is known by the prompt that started it.
 */
export function underParent(raw: Record<string, unknown>): Record<string, unknown> {
  const { session_id: session, parent_agent_id: parent, hook_event_name: event } = raw;
  if (typeof session !== 'string') return raw;

  const starter = event === 'UserPromptSubmit' && starting.get(String(raw.prompt).trim());
  if (event === 'SessionStart' && !parent) note(owners, session, session);
  else if (typeof parent === 'string') note(owners, session, owners.get(parent) ?? parent);
  else if (starter && !owners.has(session)) note(owners, session, starter);

  const owner = owners.get(session) ?? session;
  const delegation = event === 'PreToolUse' && raw.tool_name === 'Agent' && Delegation.safeParse(raw.tool_input).data;
  if (delegation) note(starting, delegation.prompt.trim(), owner);
  return owner === session ? raw : { ...raw, session_id: owner, agent_id: raw.agent_id ?? session };
}
