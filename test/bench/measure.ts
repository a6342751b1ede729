import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { post } from '../../src/protocol/transport';
import { put } from '../support/machine';

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
export const median = (values) => percentile(values, 0.5);

/** A row of the benchmark's output. A figure that misses its target is marked, and fails nothing. */
export function report(name, value, unit, target?) {
  const aim = target === undefined ? '' : `  (at most ${target}${value > target ? ': MISSED' : ''})`;
  process.stdout.write(`${name.padEnd(58)}${value.toFixed(2).padStart(8)} ${unit}${aim}\n`);
}

/** Milliseconds for a whole process, started as a host starts a hook. */
export function timeCommand(machine, command, { input = '', cwd = machine.home } = {}) {
  const start = performance.now();
  const run = spawnSync('sh', ['-c', command], { input, cwd, env: machine.env, encoding: 'utf8' });
  const ms = performance.now() - start;
  expect(run.status, run.stderr).toBe(0);
  return { ms, stdout: run.stdout };
}

export const nodeStart = (machine) => timeCommand(machine, `'${process.execPath}' -e 0`).ms;

export function largeRepository(machine, size) {
  const files = Object.fromEntries(
    Array.from({ length: size }, (_, n) => [`src/d${n % 200}/f${n}.js`, `export const v = ${n};\n`]),
  );
  return machine.repository({ files: { ...files, 'package.json': '{"scripts":{"test":"node --test"}}' } });
}

export const ciLog = (run) =>
  Array.from({ length: 400 }, (_, line) => `step ${run} line ${line}: compiled src/d${line}/f${run * line}.js`).join(
    '\n',
  );

/** The kinds of ordinary call that are measured. */
export const CALLS = {
  read: (_, n) => ({ tool: 'Bash', input: { command: `git status --short && grep -rn v${n} src | head` } }),
  edit: (root, n) => ({
    tool: 'Edit',
    input: { file_path: `${root}/src/d${n % 200}/f${n}.js`, old_string: 'const', new_string: 'let' },
  }),
  'test run': () => ({ tool: 'Bash', input: { command: 'npm test' } }),
};

/** One of Claude Code's events, straight to the service's socket. */
export async function sendHook({ socket }, event, { session, id = session, cwd, tool, input, stdout = '' }) {
  const body = JSON.stringify({
    session_id: session,
    cwd,
    hook_event_name: event,
    tool_name: tool,
    tool_input: input,
    tool_use_id: id,
    ...(event === 'PostToolUse' && { tool_response: { stdout, stderr: '' } }),
  });
  const start = performance.now();
  const reply = await text(await post({ socket, route: '/hook/claude-code', body }));
  return { ms: performance.now() - start, reply: reply.trim() };
}

let calls = 0;

/** A Claude Code session through the installed hook command, or through another guard's. */
export function hookedSession(machine, root, { session = `bench-${++calls}`, other = '' } = {}) {
  if (!other) machine.writ(root, 'init', '--host', 'claude-code');
  const hooks = other
    ? {}
    : JSON.parse(fs.readFileSync(path.join(machine.home, '.claude/settings.json'), 'utf8')).hooks;
  const fire = (event, payload) =>
    timeCommand(machine, other || hooks[event][0].hooks[0].command, {
      cwd: root,
      input: JSON.stringify({ session_id: session, cwd: root, hook_event_name: event, ...payload }),
    });

  return {
    prompt: (prompt) => fire('UserPromptSubmit', { prompt }),
    /** The time of the hook before the call, and of the one after it. */
    call({ tool, input }, stdout = '', meanwhile = () => {}) {
      const payload = { tool_name: tool, tool_input: input, tool_use_id: `call-${++calls}` };
      const before = fire('PreToolUse', payload);
      expect(before.stdout).not.toMatch(/"(ask|deny)"/);
      if (other) return { before: before.ms, after: 0 };
      if (tool === 'Edit')
        put(input.file_path, fs.readFileSync(input.file_path, 'utf8').replace(input.old_string, input.new_string));
      meanwhile();
      const ran = JSON.parse(before.stdout || '{}').hookSpecificOutput?.updatedInput ?? input;
      return {
        before: before.ms,
        after: fire('PostToolUse', { ...payload, tool_input: ran, tool_response: { stdout, stderr: '' } }).ms,
      };
    },
  };
}
