import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { failureMark } from '../../src/hosts/setup/client-scripts';
import { TranscriptReader } from '../../src/hosts/transcript';
import { segmentFiles } from '../../src/ledger/segments';
import { EditorClient } from '../../src/protocol/editor-client';
import { locations } from '../../src/protocol/locations';
import { serviceInfo } from '../../src/protocol/service-control';
import { openMachine, put } from '../support/machine';
import { openSession } from '../support/session';

const FORBIDDING = 'Fix the bug. Do not touch cart.js.';

/** Claude Code with its transcript, through the installed hook and the real service. */
function open() {
  const machine = openMachine();
  const root = machine.repository({ files: { 'cart.js': 'let total;\n' } });
  const where = locations(machine.env);
  machine.writ(root, 'init', '--host', 'claude-code');
  let ids = 0;

  function start(id) {
    const context = { session_id: id, cwd: root, transcript_path: path.join(machine.temp, `${id}.jsonl`) };
    const hook = (event, fields) => {
      const input = JSON.stringify({ ...context, hook_event_name: event, ...fields });
      const words = [path.join(where.bin, 'writ-hook'), 'claude-code', event === 'PreToolUse' ? 'gate' : 'notice'];
      const { stdout } = spawnSync('sh', words, { env: machine.env, input, encoding: 'utf8' });
      return stdout ? JSON.parse(stdout).hookSpecificOutput.permissionDecision : 'pass';
    };
    const propose = (tool_name, tool_input) => hook('PreToolUse', { tool_name, tool_input, tool_use_id: `c${++ids}` });
    hook('SessionStart', { source: 'startup' });
    return {
      hook,
      propose,
      edit: (name) => propose('Write', { file_path: path.join(root, name), content: 'let total;\nlet tax;\n' }),
      prompt(content, { lost = false } = {}) {
        context.prompt_id = `p${++ids}`;
        if (!lost) hook('UserPromptSubmit', { prompt: content });
        const row = { type: 'user', promptId: context.prompt_id, turnOrigin: 'human', message: { content } };
        fs.appendFileSync(context.transcript_path, `${JSON.stringify(row)}\n`);
      },
      async isExposed() {
        const sessions = await new EditorClient(where).call('sessions', { folders: [root] });
        return sessions.find(({ session }) => session === id).exposed;
      },
    };
  }

  async function kill() {
    process.kill((await serviceInfo(where)).pid, 'SIGKILL');
    await vi.waitUntil(async () => !(await serviceInfo(where)), 20_000);
  }
  return { where, start, kill, agent: start('first'), writ: (...args) => machine.writ(root, ...args) };
}

test('a session that is whole has no gap, also after a kill', async () => {
  const { agent, kill, writ } = open();
  agent.prompt(FORBIDDING);
  agent.prompt('<command-name>/model</command-name>', { lost: true });
  await kill();
  expect([agent.edit('cart.js'), agent.edit('tax.js'), await agent.isExposed()]).toEqual(['ask', 'pass', false]);
  expect(writ('doctor')).toMatchObject({ status: 0, stdout: expect.not.stringContaining('only part') });
});

test('a lost prompt is read from the transcript, where it forbids and grants nothing', async () => {
  const { agent, writ } = open();
  agent.prompt('Look at the project.');
  agent.prompt(`${FORBIDDING} Publish the package.`, { lost: true });
  agent.prompt('Go on.');
  expect([agent.edit('cart.js'), agent.edit('tax.js')]).toEqual(['ask', 'pass']);
  expect(agent.propose('Bash', { command: 'npm publish' })).toBe('ask');
  expect(await agent.isExposed()).toBe(true);
  expect(writ('doctor').stdout).toContain('only part of session first, since its transcript has a prompt');

  agent.prompt('Publish the package.');
  expect(agent.propose('Bash', { command: 'npm publish' })).toBe('pass');
});

test('a lost prompt ends what the one before it granted', () => {
  const { agent } = open();
  agent.prompt('Publish the package.');
  agent.prompt('Wait, do not publish anything.', { lost: true });
  expect(agent.propose('Bash', { command: 'npm publish' })).toBe('ask');
});

test('a result that is too large leaves a gap in its own session alone, and costs no question', async () => {
  const { agent, start, writ } = open();
  const other = start('other');
  agent.hook('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'ls' }, tool_response: 'a '.repeat(17e6) });
  expect([agent.edit('tax.js'), other.edit('tax.js')]).toEqual(['pass', 'pass']);
  expect([await agent.isExposed(), await other.isExposed()]).toEqual([true, false]);
  expect(writ('doctor').stdout).toContain('the result of a call could not be recorded');
});

test('with no transcript, a lost prompt forbids everything until the user has been told and has spoken', async () => {
  const { agent, start, where, kill } = open();
  const prompt = (text) => agent.hook('UserPromptSubmit', { prompt: text });
  const losePrompt = () => put(failureMark(where, 'claude-code'), '');
  prompt('Publish the package.');
  losePrompt();
  prompt('Go on.');
  expect(agent.propose('Read', { file_path: 'cart.js' })).toBe('pass');
  expect([agent.edit('cart.js'), agent.propose('Bash', { command: 'npm publish' })]).toEqual(['ask', 'ask']);
  await kill();
  expect([agent.edit('tax.js'), start('later').edit('tax.js')]).toEqual(['ask', 'pass']);
  prompt(FORBIDDING);
  expect([agent.edit('cart.js'), agent.edit('tax.js')]).toEqual(['ask', 'pass']);
  losePrompt();
  expect(agent.edit('other.js')).toBe('ask');
});

const cutAt = (text) => (folder) => {
  const [segment] = segmentFiles(folder);
  const lines = fs.readFileSync(segment, 'utf8');
  fs.truncateSync(segment, lines.lastIndexOf('\n', lines.indexOf(text)) + 1);
};
const dropLine = (text) => (folder) => {
  const [segment] = segmentFiles(folder);
  put(segment, fs.readFileSync(segment, 'utf8').replace(new RegExp(`.*${text}.*\n`), ''));
};
const remove = (folder) => fs.rmSync(folder, { recursive: true });

test.for([
  ['cut', 'killed', cutAt('Do not touch')],
  ['cut', 'running', cutAt('Do not touch')],
  ['missing a line', 'killed', dropLine('Do not touch')],
  ['deleted', 'killed', remove],
  ['deleted', 'running', remove],
])('a ledger that is %s while the service is %s forgets nothing', async ([, state, damage]) => {
  const { agent, where, kill, start, writ } = open();
  agent.prompt(FORBIDDING);
  agent.edit('early.js');
  if (state === 'killed') await kill();
  damage(where.ledger);
  expect(writ('doctor')).toMatchObject({ status: 1, stdout: expect.stringContaining('cut from the ledger') });
  expect([agent.edit('cart.js'), agent.edit('tax.js'), await agent.isExposed()]).toEqual(['ask', 'pass', true]);
  expect(writ('log').stdout).toContain('tax.js');

  const later = start('later');
  later.edit('cart.js');
  expect(await later.isExposed()).toBe(false);
});

test('a session whose records are damaged behind the checkpoint has a gap', async () => {
  const { agent, where, writ } = open();
  agent.prompt(FORBIDDING);
  agent.edit('early.js');
  writ('service', 'stop');
  dropLine('Do not touch')(where.ledger);
  expect([agent.edit('cart.js'), await agent.isExposed()]).toEqual(['ask', true]);
});

test.each([
  ['gh issue view 42', true],
  ['cat notes.md', false],
])('after %s is admitted, and before its result, exposed is %s', async (command, exposed) => {
  const machine = openMachine();
  const session = openSession(machine, machine.repository());
  await session.prompt('Fix issue 42.');
  expect(await session.propose(command)).toMatchObject({ verdict: 'allow' });
  expect(session.history().exposed).toBe(exposed);
});

test("a transcript's prompts are read as they are added, and nothing else is", async () => {
  const file = path.join(openMachine().temp, 'transcript.jsonl');
  const message = (role, text) => ({ type: 'response_item', payload: { type: 'message', role, content: [{ text }] } });
  const rows = [
    message('user', '<environment_context>\n</environment_context>'),
    message('user', 'Größe ändern'),
    message('assistant', 'As the "user" said'),
    { type: 'user', promptId: 'p', turnOrigin: 'scheduled', message: { content: 'Push it' } },
    { type: 'user', content: [{ text: 'x'.repeat(200_000) }] },
    { type: 'user.message', data: { content: 'Last' } },
  ];
  const text = rows.map((row) => `${JSON.stringify(row)}\r\n`).join('');
  const reader = new TranscriptReader(file);
  expect(await reader.prompts()).toEqual([]);
  put(file, text.slice(0, -20));
  expect(await reader.prompts()).toHaveLength(2);
  fs.appendFileSync(file, text.slice(-20));
  expect((await reader.prompts()).map((prompt) => prompt.text.slice(0, 12))).toEqual([
    'Größe ändern',
    'x'.repeat(12),
    'Last',
  ]);
});

test('an unattended job is exposed with no prompt, and takes only its request for the word of the user', async () => {
  const machine = openMachine();
  const unattended = { request: 'Merge PR 17.' };
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, unattended }));
  const job = openSession(machine, machine.repository());
  await job.call({ tool: 'ExitPlanMode', input: { plan: 'Publish the package.' } });
  expect(job.history().exposed).toBe(true);
  await job.prompt('Publish the package.');
  expect(job.history().prompts).toMatchObject([{ text: unattended.request }]);
  expect((await job.propose('npm publish')).codes).toEqual(['nobody-to-ask', 'not-requested']);
  expect((await job.propose('gh pr merge 17')).verdict).toBe('allow');
});
