import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { programPaths, windowsPowerShell } from '../../model/programs';
import { excerpt } from '../../model/text';
import type { HookAdapter } from '../adapter';
import { jsonIn } from '../tools';
import { hookScript } from './client-scripts';
import { type HookCaller, type HookProcess, type Installation, onWindows, variable } from './host-setup';
import { clientProcess } from './plugin-client';

/** The service denies every call of a session whose id starts with this, for this reason, and keeps no record of it. */
export const PROBE_SESSION = 'writ-probe';
export const PROBE_ANSWER = 'Writ answered the probe.';
const PROBE_LIMIT_MS = 45_000;

/** Proposes, through the installed hook, a call that Writ must deny. Nothing runs it. Returns what went wrong. */
export async function probe(caller: HookCaller, gate: string, where: Installation): Promise<string | undefined> {
  const session = `${PROBE_SESSION}-${randomUUID()}`;
  const text = JSON.stringify(caller.payload(session, where.home));
  const file = path.join(os.tmpdir(), `${session}.json`);
  const saved = () => {
    fs.writeFileSync(file, text, { mode: 0o600 });
    return file;
  };
  const { program, args, verbatim, noInput } = caller.start(gate, where, { text, saved });
  const options = { cwd: where.home, env: where.env, timeout: PROBE_LIMIT_MS, windowsHide: true };
  return new Promise<string | undefined>((resolve) => {
    const hook = execFile(
      program,
      args,
      { ...options, windowsVerbatimArguments: verbatim },
      (error, stdout, stderr) => {
        const reply = jsonIn(stdout.trim(), z.unknown());
        if (!error && isDeepStrictEqual(reply, caller.adapter.denial(PROBE_ANSWER))) resolve(undefined);
        else if (error || stderr) resolve(`The hook fails: ${excerpt(stderr || 'it gave no answer', 600)}`);
        else if (reply) resolve(`The hook gives a wrong answer: ${excerpt(stdout, 600)}`);
        else resolve('The hook let through a call that it must deny. Connect the agent again.');
      },
    );
    // A hook that is broken or switched off exits without reading.
    hook.stdin?.on('error', () => {}).end(noInput ? '' : text);
  }).finally(() => fs.rmSync(file, { force: true }));
}

/** PowerShell 7 where it is installed, as the hosts prefer. */
export function inPowerShell(where: Installation, ...args: string[]): HookProcess {
  const program = programPaths('pwsh.exe', where.env).find(fs.existsSync) ?? windowsPowerShell();
  return { program, args: ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', ...args] };
}

/** The user's own shell, where it is one that hosts use. */
export const userShell = (where: Installation) =>
  /^\/.*\/(ba|z)sh$/.exec(variable(where, 'SHELL') ?? '')?.[0] ?? '/bin/sh';

function envelope({ events }: HookAdapter, tool: string): HookCaller['payload'] {
  return (session, cwd) => ({
    hook_event_name: Object.keys(events).find((event) => events[event] === 'proposal'),
    session_id: session,
    cwd,
    tool_name: tool,
    tool_input: { command: 'true' },
    tool_use_id: session,
  });
}

/** A host that gives its hook's command to `shell`, or on Windows to PowerShell, with the payload on stdin. */
export function shellCaller(adapter: HookAdapter, tool: string, shell: string): HookCaller {
  return {
    adapter,
    payload: envelope(adapter, tool),
    start: (command, where) =>
      onWindows(where) ? inPowerShell(where, '-Command', command) : { program: shell, args: ['-c', command] },
  };
}

export function pluginCaller(adapter: HookAdapter): HookCaller {
  return {
    adapter,
    payload: envelope(adapter, 'bash'),
    start: (_plugin, where) => clientProcess(hookScript(where), adapter.host, 'gate'),
  };
}
