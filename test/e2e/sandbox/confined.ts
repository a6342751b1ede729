import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on this machine's loopback, which counts its requests. */
export async function listener() {
  const seen = { port: 0, requests: 0 };
  const server = http.createServer((_, response) => response.end(`answer ${++seen.requests}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(seen, { port: server.address().port });
}

let calls = 0;

/**
 * Stands in for Claude Code on a connected machine: real hooks, the real service and a real shell. The session has
 * read outside text. `user` is the `uid` and `gid` to run as.
 */
export function exposedSession(machine, root, { env = {}, user = {} } = {}) {
  const id = `session-${++calls}`;
  const options = { cwd: root, env: { ...machine.env, ...env }, ...user };

  function hook(event, payload) {
    const input = JSON.stringify({ session_id: id, cwd: root, hook_event_name: event, ...payload });
    const client = path.join(machine.writHome, 'bin/writ-hook');
    const { stdout, stderr, status } = spawnSync('sh', [client, 'claude-code', 'gate'], { ...options, input });
    if (status !== 0) throw new Error(String(stderr));
    return stdout.length > 0 ? JSON.parse(stdout).hookSpecificOutput : {};
  }

  function propose(command) {
    const call = { tool_name: 'Bash', tool_use_id: `call-${++calls}` };
    const reply = hook('PreToolUse', { ...call, tool_input: { command } });
    const actual = reply.updatedInput?.command ?? command;
    const finish = (output = '', failed = false) =>
      hook(failed ? 'PostToolUseFailure' : 'PostToolUse', {
        ...call,
        tool_input: { command: actual },
        ...(failed ? { error: output } : { tool_response: { stdout: output, stderr: '' } }),
      }).additionalContext;
    return { verdict: reply.permissionDecision, reason: reply.permissionDecisionReason, actual, finish };
  }

  function start(command, input = '') {
    const child = spawn('bash', ['-c', command], { ...options, detached: true });
    child.stdin.on('error', () => {}).end(input);
    return child;
  }

  async function shell(command, input = '') {
    const child = start(command, input);
    const [stdout, stderr, [code, signal]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { stdout, stderr, code, signal };
  }

  /** Proposes a command, runs what the host would, and reports the result. A question is answered with yes. */
  async function run(command, input = '') {
    const { actual, finish, verdict, reason } = propose(command);
    if (verdict === 'deny') throw new Error(reason);
    const result = await shell(actual, input);
    const note = finish(result.stdout + result.stderr, result.code !== 0);
    return { result, ...result, note, verdict, actual, confined: actual !== command };
  }

  hook('UserPromptSubmit', { prompt: 'Fix issue 42, commit and push.' });
  propose('gh issue view 42').finish('title:\tThe total is wrong\nauthor:\tvisitor\n--\nTwo items are charged once.\n');
  return { hook, propose, start, shell, run };
}
