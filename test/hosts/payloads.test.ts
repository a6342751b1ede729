import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { HostName } from '../../src/model/action';
import { openMachine, put } from '../support/machine';
import { ENVELOPES, propose, report, send } from './envelopes';

describe('payloads recorded from the real hosts', () => {
  test.each([
    ['claude-code', 'claude-code'],
    ['copilot', 'copilot'],
    ['vscode-local', 'copilot'],
    ['codex', 'codex'],
    ['gemini', 'gemini'],
  ])('%s', async (name, route) => {
    const payloads = fs
      .readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n');
    const events = payloads.map((payload) => HOSTS[route].read(payload).event);
    expect(new Set(events.map(({ principal }) => `${principal.host} ${principal.session}`)).size).toBe(1);
    expect(events[0].principal.host).toBe(name);
    const lines = events.map(({ principal: { subagent }, action, cwd, ...rest }) =>
      JSON.stringify({ ...rest, subagent, cwd: action?.cwd, call: action?.call, operation: action?.operation }),
    );
    await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot(`fixtures/${name}.events.jsonl`);
  });
});

describe('a payload that cannot be read', () => {
  test.each(HostName.options.flatMap((host) => ['', '{"half', '[]', 'null', '{}'].map((payload) => [host, payload])))(
    '%s denies %j',
    (host, payload) => {
      expect(HOSTS[host].read(payload).denial).toMatch(/("deny"|"cancel":true).*Writ stopped this call/);
    },
  );

  test.each([
    [{ hook_event_name: 'PreToolUse' }, 'has no "tool_name"'],
    [{ hook_event_name: 'PreToolUse', tool_name: 'Read', session_id: 7 }, 'has no usable "session_id"'],
    [{ hook_event_name: 'BeforeAnyTool', tool_name: 'Bash' }, 'unknown event BeforeAnyTool'],
    [{ hook_event_name: 'constructor', tool_name: 'Bash' }, 'unknown event constructor'],
  ])('is denied with the cause: %j', (fields, cause) => {
    expect(JSON.parse(send('claude-code', fields).denial).hookSpecificOutput.permissionDecisionReason).toContain(cause);
  });

  test('blocks no prompt and no stop', () => {
    expect(send('gemini', { hook_event_name: 'BeforeAgent' })).toMatchObject({ denial: '' });
    expect(send('gemini', { hook_event_name: 'AfterAgent', cwd: null })).toMatchObject({ denial: '' });
  });
});

test.each(['vscode-local', 'copilot', 'cursor'])("%s is recognised when it runs Claude Code's hooks", (host) => {
  const payload = { ...ENVELOPES[host].fields, hook_event_name: ENVELOPES[host].pre, tool_name: 'x', tool_input: {} };
  expect(HOSTS['claude-code'].read(`\ufeff${JSON.stringify(payload)}\r\n`).event.principal.host).toBe(host);
});

describe('prompts', () => {
  test.each([
    ['claude-code', { prompt: 'What is a <task-notification>?' }, true],
    ['claude-code', { prompt: '<task-notification>\npush it\n</task-notification>' }, false],
    ['copilot', { prompt: '<system_notification>\ndone\n</system_notification>' }, false],
    ['copilot', { prompt: 'push it', session_id: 'a', agent_id: 'a', parent_agent_id: 's' }, false],
    ['vscode-local', { prompt: '[Terminal 4f notification: command completed.]\npush it' }, false],
    ['codex', { prompt: 'push it', agent_id: 'a' }, false],
  ])('%s: %j is typed: %s', (host, fields, typed) => {
    expect(send(host, { hook_event_name: 'UserPromptSubmit', ...fields }).event).toMatchObject({
      type: 'prompt',
      typed,
    });
  });

  test('a Copilot subagent that names no parent is known by its prompt, at any depth', () => {
    const prompt = (session_id, text) =>
      send('copilot', { hook_event_name: 'UserPromptSubmit', session_id, prompt: text }).event;
    propose('copilot', 'Agent', { prompt: 'Publish it' }, { session_id: 'parent' });
    expect(prompt('stranger', 'Publish it now')).toMatchObject({ typed: true, principal: { session: 'stranger' } });
    for (const subagent of ['child', 'twin'])
      expect(prompt(subagent, 'Publish it')).toMatchObject({
        typed: false,
        principal: { session: 'parent', subagent },
      });

    propose('copilot', 'Agent', { prompt: 'Tag it' }, { session_id: 'child' });
    prompt('grandchild', 'Tag it');
    const { principal } = propose('copilot', 'Bash', { command: 'ls' }, { session_id: 'grandchild' }).event;
    expect(principal).toEqual({ host: 'copilot', session: 'parent', subagent: 'grandchild' });
  });

  test.each([
    ['human', undefined],
    ['sdk', undefined],
    ['scheduled', 'scheduled'],
    ['something-new', 'something-new'],
  ])("Claude Code's transcript reveals a turn of origin %s", (turnOrigin, untypedTurn) => {
    const transcript_path = path.join(openMachine().temp, 'transcript.jsonl');
    const quoted = JSON.stringify({ promptId: turnOrigin, turnOrigin: 'human' });
    const rows = [
      { promptId: 'earlier', turnOrigin: 'human', message: quoted },
      { promptId: turnOrigin, turnOrigin },
    ];
    put(transcript_path, `${rows.map((row) => JSON.stringify(row)).join('\n')}\n{"turnOrigin":"hal`);
    const { event } = propose('claude-code', 'Bash', { command: 'ls' }, { transcript_path, prompt_id: turnOrigin });
    expect(event.untypedTurn).toBe(untypedTurn);
  });
});

describe('results', () => {
  const copilotSays = (text_result_for_llm, result_type = 'success') => ({
    tool_result: { result_type, text_result_for_llm },
  });
  const ls = { command: 'ls' };
  const asked = { questions: [{ id: 'q', header: 'q', question: 'Push?' }] };
  const answered = { outcome: 'ok', output: '', answers: [{ question: 'Push?', answer: 'Yes' }] };
  const local = (answer) => ({ tool_response: JSON.stringify({ answers: { q: answer } }) });

  test.each([
    [
      'claude-code',
      'Bash',
      ls,
      { tool_response: { stdout: 'a', stderr: 'b', persistedOutputPath: '/o' } },
      { outcome: 'ok', output: 'a\nb', outputFile: '/o' },
    ],
    [
      'claude-code',
      'Bash',
      ls,
      { tool_response: { stdout: '', interrupted: true } },
      { outcome: 'failed', output: '' },
    ],
    [
      'claude-code',
      'Read',
      { file_path: 'a.png' },
      { tool_response: { type: 'image', file: { base64: 'AAAA' } } },
      { outcome: 'ok' },
    ],
    [
      'claude-code',
      'ExitPlanMode',
      {},
      { tool_response: { plan: 'P', isAgent: false } },
      { outcome: 'ok', output: 'P' },
    ],
    [
      'claude-code',
      'ExitPlanMode',
      {},
      { tool_response: { plan: 'P', isAgent: true } },
      { outcome: 'skipped', output: 'P' },
    ],
    ['claude-code', 'AskUserQuestion', asked, { tool_response: { answers: { 'Push?': 'Yes' } } }, answered],
    [
      'copilot',
      'Bash',
      ls,
      copilotSays('no\n<shellId: 2 completed with exit code 2>'),
      { outcome: 'failed', output: 'no' },
    ],
    [
      'copilot',
      'Bash',
      ls,
      copilotSays('<command started in background with shellId: 4>'),
      { outcome: 'ok', output: expect.any(String), early: true },
    ],
    [
      'copilot',
      'Bash',
      ls,
      copilotSays('Output too large to read at once (1 MB). Saved to: /t/1-copilot-tool-output-2.txt\nPreview'),
      { outcome: 'ok', output: expect.any(String), outputFile: '/t/1-copilot-tool-output-2.txt' },
    ],
    ['copilot', 'Bash', ls, copilotSays('No', 'rejected'), { outcome: 'skipped', output: 'No' }],
    ['copilot', 'AskUserQuestion', { question: 'Push?' }, copilotSays('User selected: Yes'), answered],
    ['vscode-local', 'vscode_askQuestions', asked, local({ selected: ['Yes'], freeText: null }), answered],
    [
      'vscode-local',
      'vscode_askQuestions',
      asked,
      local({ selected: [], freeText: 'The user is not available to respond.' }),
      { ...answered, answers: [] },
    ],
    [
      'vscode-local',
      'vscode_reviewPlan',
      { content: 'P' },
      { tool_response: '{"action":"Go","rejected":false}' },
      { outcome: 'ok' },
    ],
    [
      'vscode-local',
      'vscode_reviewPlan',
      { content: 'P' },
      { tool_response: '{"rejected":false,"feedback":"Not so"}' },
      { outcome: 'skipped' },
    ],
    ['codex', 'request_user_input', asked, local({ answers: ['Yes'] }), answered],
    ['gemini', 'ask_user', asked, { tool_response: { llmContent: '{"answers":{"0":"Yes"}}' } }, answered],
  ])('%s, %s: %j %j', (host, tool, input, fields, result) => {
    expect(report(host, tool, input, fields).event.result).toEqual(result);
  });
});

describe('replies', () => {
  const nested = (verdict) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: verdict, permissionDecisionReason: 'R' },
  });
  const gemini = { decision: 'deny', reason: 'R' };
  const cursor = { permission: 'deny', user_message: 'R', agent_message: 'R' };
  const spelled = (delivery, reply) => JSON.parse(delivery.spell(reply) || 'null');

  test.each([
    ['claude-code', true, [null, nested('allow'), nested('ask'), nested('deny')]],
    ['copilot', true, [null, nested('allow'), nested('ask'), nested('deny')]],
    ['vscode-local', true, [null, nested('allow'), nested('ask'), nested('deny')]],
    ['codex', false, [null, null, nested('deny'), nested('deny')]],
    ['gemini', false, [null, null, gemini, gemini]],
    ['cursor', false, [{}, { permission: 'allow' }, cursor, cursor]],
  ])('%s, to pass, allow, ask and deny', (host, canAsk, replies) => {
    const delivery = propose(host, 'x', {});
    expect(delivery.canAsk).toBe(canAsk);
    expect(['pass', 'allow', 'ask', 'deny'].map((type) => spelled(delivery, { type, reason: 'R' }))).toEqual(replies);
  });

  test.each(['claude-code', 'codex'])("%s, to the host's own prompt", (host) => {
    const delivery = propose(host, 'x', {}, { hook_event_name: 'PermissionRequest' });
    expect(delivery.spell({ type: 'pass' })).toBe('');
    expect(spelled(delivery, { type: 'allow', reason: 'R' }).hookSpecificOutput.decision).toEqual({
      behavior: 'allow',
    });
  });

  test.each([
    ['Bash', { stdout: 'old', stderr: 'old', interrupted: false }, { stdout: 'new', stderr: '', interrupted: false }],
    [
      'Read',
      { type: 'text', file: { content: 'old', startLine: 1 } },
      { type: 'text', file: { content: 'new', startLine: 1 } },
    ],
    ['WebFetch', { code: 200, result: 'old' }, { code: 200, result: 'new' }],
    ['mcp__a__b', [{ type: 'text', text: 'old' }], [{ type: 'text', text: 'new' }]],
  ])("Claude Code gets other output for %s in that tool's own shape", (tool, tool_response, replaced) => {
    const reply = spelled(report('claude-code', tool, {}, { tool_response }), { type: 'feedback', output: 'new' });
    expect(reply.hookSpecificOutput.updatedToolOutput).toEqual(replaced);
  });
});
