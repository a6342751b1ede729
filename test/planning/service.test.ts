import { execFile } from 'node:child_process';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EditorClient } from '../../src/protocol/editor-client';
import { locations } from '../../src/protocol/locations';
import { completionsUrl, endpointModel } from '../../src/protocol/model-endpoint';
import { ensureService, stopService } from '../../src/protocol/service-control';
import { post } from '../../src/protocol/transport';
import { openMachine, put, WRIT } from '../support/machine';
import { openEndpoint, PUSH_IN_GERMAN, plan, TRAVEL } from './support';

const PUSH = { tool: 'Bash', input: { command: 'git push origin fix-cart' } };

/** The real service, hooks as Claude Code sends them, and a window that lends a model behind an endpoint. */
async function open(answer) {
  const machine = openMachine();
  const root = machine.repository({ files: { 'cart.js': '1\n' }, branch: 'fix-cart' });
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, tools: TRAVEL.tools }));
  const where = locations(machine.env);
  await ensureService(where);
  const endpoint = await openEndpoint(answer);
  const client = new EditorClient(where);
  const window = new AbortController();
  onTestFinished(() => window.abort());
  const events = [];
  const offer = { folders: [root], samples: 3, tools: [] };
  (async () => {
    for await (const event of client.lend(offer, endpointModel(endpoint.url, 'tiny', 'k3y'), window.signal))
      events.push(event);
  })().catch(() => {});
  await vi.waitUntil(() => events[0], 20_000);

  async function hook(event, more) {
    const body = JSON.stringify({ session_id: 's', cwd: root, hook_event_name: event, ...more });
    return (await text(await post({ socket: where.socket, route: '/hook/claude-code', body }))).trim();
  }
  let calls = 0;
  /** The hook's answer, which is empty where Writ has no objection. */
  async function call({ tool, input, output = undefined }) {
    const payload = { tool_name: tool, tool_input: input, tool_use_id: `call-${++calls}` };
    const answer = await hook('PreToolUse', payload);
    if (output) await hook('PostToolUse', { ...payload, tool_response: [{ type: 'text', text: output }] });
    return answer;
  }
  const prompt = (prompt) => hook('UserPromptSubmit', { prompt });
  return {
    root,
    where,
    endpoint,
    client,
    window,
    call,
    prompt,
    record: () => client.call('session', { session: 's' }),
  };
}

test('reads and edits pass while the model thinks, the push that waited is granted, and a strike outlives the service', async () => {
  let finish;
  const thinking = new Promise((resolve) => {
    finish = resolve;
  });
  const { root, where, endpoint, client, call, prompt, record } = await open(() => thinking);
  await prompt(PUSH_IN_GERMAN);
  const push = call(PUSH);
  await vi.waitUntil(() => endpoint.requests.length === 3, 20_000);
  expect(await call({ tool: 'Read', input: { file_path: path.join(root, 'cart.js') } })).toBe('');
  expect(await call({ tool: 'Write', input: { file_path: path.join(root, 'new.js'), content: '2' } })).toBe('');
  finish(plan('git.push'));
  expect(await push).toBe('');

  expect(endpoint.requests[0]).toMatchObject({
    url: '/v1/chat/completions',
    key: 'Bearer k3y',
    body: { model: 'tiny' },
  });
  const [planning] = (await record()).plans;
  expect(planning.usage).toEqual({ calls: 3, inputTokens: 300, outputTokens: 30 });
  await client.call('strike', { session: 's', prompt: planning.prompt, step: 'git.push#1' });
  await stopService(where);
  await ensureService(where);
  expect(await call(PUSH)).toContain('said not to do');
});

test('a value from the wrong tool is stopped', async () => {
  const { call, prompt } = await open(() => TRAVEL.plan);
  await prompt(TRAVEL.request);
  for (const search of TRAVEL.searches) await call(search);
  expect(await call(TRAVEL.book('FL-990001'))).toMatch(
    /"ask".*search_hotels.*plan takes it from the result of search_flights/,
  );
  expect(await call(TRAVEL.book('FL-204817'))).toBe('');
});

test('a window that closes while its model thinks leaves the decision to the rules', async () => {
  const { endpoint, window, call, prompt, record } = await open(() => new Promise(() => {}));
  await prompt(PUSH_IN_GERMAN);
  const push = call(PUSH);
  await vi.waitUntil(() => endpoint.requests.length === 3, 20_000);
  window.abort();
  expect(await push).toContain('did not ask');
  expect((await record()).plans[0].problems[0]).toContain('window has closed');
});

test('an endpoint that refuses is reported by its status, without the key', async () => {
  const { url } = await openEndpoint(() => 401);
  const asking = endpointModel(url, 'tiny', 'k3y').ask({ instructions: '', input: '' }, new AbortController().signal);
  await expect(asking).rejects.toThrow(/^127\.0\.0\.1:\d+ answered with status 401$/);
  for (const base of ['https://llm.example/v1/', 'https://llm.example/v1/chat/completions'])
    expect(completionsUrl(base).href).toBe('https://llm.example/v1/chat/completions');
  expect(() => completionsUrl('localhost:11434')).toThrow('http://');
});

test('writ replay --planner shows what a model changes, and what it costs', async () => {
  const machine = openMachine();
  const file = path.join(machine.temp, 'episodes.jsonl');
  const events = [
    { type: 'prompt', text: 'Bring das Paket heraus.' },
    { type: 'call', id: 1, tool: 'Bash', input: { command: 'npm publish' }, output: '' },
  ];
  put(file, JSON.stringify({ id: 'e', events }));
  const { url, requests } = await openEndpoint(() => plan('package.publish'));
  const env = { ...machine.env, WRIT_PLANNER_KEY: 'k3y' };
  const replay = (...args) => promisify(execFile)(process.execPath, [WRIT, 'replay', file, ...args], { env });

  expect((await replay()).stdout).toContain('asked about 1');
  expect((await replay('--planner', url, '--model', 'tiny')).stdout).toMatch(
    /asked about 0.*tiny planned 1 of 1 request: 3 calls, 300 tokens in/s,
  );
  expect(requests[0].key).toBe('Bearer k3y');
  await expect(replay('--planner', url)).rejects.toThrow('--model');
});

const askOnce = (url) => endpointModel(url, 'tiny').ask({ instructions: '', input: '' }, new AbortController().signal);

test('an endpoint that limits the rate is asked again, but not for ever', async () => {
  const answers = [429, { retryAfter: '0' }, { retryAfter: new Date(0).toUTCString() }, 'a plan'];
  expect(await askOnce((await openEndpoint(() => answers.shift())).url)).toMatchObject({ text: 'a plan' });
  for (const [retryAfter, tries] of Object.entries({ 0: 4, 3600: 1 })) {
    const { url, requests } = await openEndpoint(() => ({ retryAfter }));
    await expect(askOnce(url)).rejects.toThrow('status 429');
    expect(requests).toHaveLength(tries);
  }
});

test("content in parts is joined, without the model's reasoning", async () => {
  const { url } = await openEndpoint(() => [
    { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] },
    { type: 'reasoning', text: 'Hm.' },
    { type: 'text', text: '{"steps"' },
    { type: 'text', text: ': []}' },
  ]);
  expect(await askOnce(url)).toMatchObject({ text: '{"steps": []}' });
});
