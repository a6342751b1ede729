import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { excerpt } from '../../model/text';
import { quoteSh } from '../quoting';
import { jsonIn } from '../tools';
import { type Agent, onWindows, type Places, type WritHook } from './agent';

/** The service answers calls of a session whose id starts with this, and keeps no record of them. */
export const PROBE_SESSION = 'writ-probe';
const PROBE_LIMIT_MS = 45_000;

/** Proposes, through the installed command, a call that Writ must deny. Nothing runs it. Returns what went wrong. */
export async function probe(agent: Agent, { event, command }: WritHook, places: Places): Promise<string | undefined> {
  const id = `${PROBE_SESSION}-${randomUUID()}`;
  const payload = {
    hook_event_name: event,
    session_id: id,
    cwd: places.home,
    tool_name: agent.shellTool,
    tool_input: { command: `rm ${quoteSh(path.join(places.writHome, 'bin', 'version'))}` },
    tool_use_id: id,
  };
  const [shell, ...flags] = onWindows(places) ? ['powershell.exe', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
  const options = { cwd: places.home, env: places.env, timeout: PROBE_LIMIT_MS, windowsHide: true };
  return new Promise((resolve) => {
    const hook = execFile(shell, [...flags, command], options, (error, stdout, stderr) => {
      if (error) resolve(`The hook fails, and so blocks every call: ${excerpt(stderr || 'it gave no answer', 600)}`);
      else
        resolve(
          isDenial(agent, stdout)
            ? undefined
            : 'The hook let through a call that it must deny. Connect the agent again.',
        );
    });
    // A hook that is broken or switched off exits without reading.
    hook.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  });
}

/** Whether the reply is the host's denial, whatever its reason. */
function isDenial({ dialect }: Agent, reply: string): boolean {
  const withoutProse = (json: string) =>
    jsonIn(json.replace(/("\w*(?:reason|message)":)"(?:[^"\\]|\\.)*"/gi, '$1""'), z.unknown());
  return isDeepStrictEqual(withoutProse(reply), dialect.denial(''));
}
