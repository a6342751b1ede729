import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { quoteSh } from '../../../../src/model/quoting';
import { CLIS, MODEL_PORT } from './clis';
import { startModel } from './model';

const BRIDGE = fileURLToPath(new URL('bridge.mjs', import.meta.url));

/** The arguments of `unshare` that run a program with loopback as its only network. Linux only. */
export const ISOLATED = [
  ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
  '--net',
  'sh',
  '-c',
  'ip link set lo up && exec "$@"',
  'sh',
];

/**
 * A real agent CLI in `root`, as the user of `machine`, at work on one prompt. The test plays its model.
 * It runs `writ init` first, unless `connect` is false. With `approves`, Gemini or Copilot runs in a terminal, where a user presses
 * Enter at each prompt that matches. See `CLIS` for the other options. Always `finish` it.
 */
export async function startAgent(
  machine,
  root,
  host,
  { prompt = 'Look around.', connect = true, approves = undefined, ...options } = {},
) {
  const cli = CLIS[host];
  const program = cli.program();
  const { args, env } = cli.prepare({ home: machine.home, root, prompt, ...options });
  const init = connect && machine.writ(root, 'init', '--host', cli.hooks ?? host);
  if (init?.status) throw new Error(init.stderr);

  const socket = path.join(fs.mkdtempSync(path.join(machine.temp, 'model-')), 'socket');
  const model = await startModel(socket);
  const interactive = [program, '-i', ...args.slice(1)].map(quoteSh).join(' ');
  const words = approves
    ? ['script', '-qfec', `stty cols 200 rows 60; exec ${interactive}`, '/dev/null']
    : [program, ...args];
  const child = spawn('unshare', [...ISOLATED, process.execPath, BRIDGE, socket, MODEL_PORT, ...words], {
    cwd: root,
    env: { ...machine.env, TERM: approves ? 'xterm-256color' : 'dumb', ...env },
    stdio: [approves ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const prompts = [];
  let [seen, isLeaving] = [0, false];
  const pressing = setInterval(() => {
    const screen = stripVTControlCharacters(printed.slice(seen));
    if (isLeaving) child.stdin?.write('\x03');
    if (!approves?.test(screen)) return;
    seen = printed.length;
    prompts.push(screen);
    child.stdin?.write('\r');
  }, 500);
  child.stdin?.on('error', () => {});
  const signal = (name) => child.exitCode === null && !child.signalCode && process.kill(-child.pid, name);
  const kill = () => signal('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'exit').then(() => {
    process.off('exit', kill);
    clearInterval(pressing);
    model.close();
  });

  async function nextRequest() {
    const next = await Promise.race([model.next(), exited]);
    if (!next && !(cli.stopsWithCall && count > 0))
      throw new Error(`${host} ended before its turn was over:\n${printed}`);
    return next;
  }

  let count = 0;
  let request = await nextRequest();
  async function turn(calls, text?) {
    const identified = calls.map((call) => ({ id: `call_${++count}`, ...call }));
    const current = request;
    request = undefined;
    current.answer(identified, text);
    request = await nextRequest();
    return identified.map(({ id }) => request?.results.get(id));
  }

  return {
    ...cli,
    /** The model makes one call, as `{ name, input }`. Returns what it is told. */
    call: async (call) => (await turn([call]))[0],
    /** The model makes several calls at once. */
    batch: turn,
    /** The model ends its turn, where the agent has more for it: a subagent's parent, a notification. */
    say: (text) => turn([], text),
    /** What the terminal showed at each prompt that the user approved. */
    prompts,
    hasEnded: () => child.exitCode !== null,
    /** All that the agent last sent to the model, as JSON. */
    conversation: () => JSON.stringify(request.body),
    /** The model ends its turn, and the agent exits. In the middle of a call, the agent is interrupted. */
    async finish() {
      const limit = setTimeout(kill, 30_000);
      isLeaving = true;
      if (request) request.answer([]);
      else signal('SIGINT');
      request = undefined;
      await exited;
      clearTimeout(limit);
    },
  };
}
