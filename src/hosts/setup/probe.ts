import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { excerpt } from '../../model/text';
import { jsonIn } from '../tools';
import { type HostSetup, type Installation, onWindows, type WritHook } from './host-setup';

/** The service denies every call of a session whose id starts with this, for this reason, and keeps no record of it. */
export const PROBE_SESSION = 'writ-probe';
export const PROBE_ANSWER = 'Writ answered the probe.';
const PROBE_LIMIT_MS = 45_000;

/** Proposes, through the installed command, a call that Writ must deny. Nothing runs it. Returns what went wrong. */
export async function probe(
  agent: HostSetup,
  { event, command }: WritHook,
  where: Installation,
): Promise<string | undefined> {
  const id = `${PROBE_SESSION}-${randomUUID()}`;
  const payload = {
    hook_event_name: event,
    session_id: id,
    cwd: where.home,
    tool_name: agent.shellTool,
    tool_input: { command: 'true' },
    tool_use_id: id,
  };
  const [shell, ...flags] = onWindows(where) ? ['powershell.exe', '-NoProfile', '-Command'] : ['/bin/sh', '-c'];
  const options = { cwd: where.home, env: where.env, timeout: PROBE_LIMIT_MS, windowsHide: true };
  return new Promise((resolve) => {
    const hook = execFile(shell, [...flags, command], options, (error, stdout, stderr) => {
      if (!error && isDeepStrictEqual(jsonIn(stdout, z.unknown()), agent.adapter.denial(PROBE_ANSWER)))
        resolve(undefined);
      else if (error || stderr) resolve(`The hook fails: ${excerpt(stderr || 'it gave no answer', 600)}`);
      else resolve('The hook let through a call that it must deny. Connect the agent again.');
    });
    // A hook that is broken or switched off exits without reading.
    hook.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  });
}
