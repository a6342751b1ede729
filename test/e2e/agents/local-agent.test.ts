import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openMachine, put } from '../../support/machine';
import { launchEditor } from '../editor/support/editor';
import { conformance } from './support/conformance';
import { editTable } from './support/edit-table';

/** VS Code's Local agent in the real workbench. The model's family decides which edit tools it gets. */
async function startLocalAgent(machine, root, family) {
  machine.writ(root, 'init', '--host', 'copilot');
  const editor = await launchEditor(machine, root, { agent: family });
  const allow = editor.page
    .locator('.chat-confirmation-widget2, .chat-confirmation-widget')
    .getByRole('button', { name: /^Allow/ })
    .first();

  return {
    /** VS Code's own prompts are all answered with yes, so that only Writ can stop a call. */
    async call(call) {
      const clicking = setInterval(() => allow.click({ timeout: 900 }).catch(() => {}), 1000);
      return (await editor.play([call]).finally(() => clearInterval(clicking)))[0];
    },
    // An edit reaches the disk after the tool has returned, and nothing says when.
    settle: () => sleep(3000),
    finish: editor.close,
    shell: (command) => ({
      name: 'run_in_terminal',
      input: { command, explanation: 'Run it', goal: 'Test', mode: 'sync' },
    }),
    write: (filePath, content) => ({ name: 'create_file', input: { filePath, content } }),
    replace: (filePath, oldString, newString) => ({
      name: 'replace_string_in_file',
      input: { filePath, oldString, newString },
    }),
    patch: (input) => ({ name: 'apply_patch', input: { input, explanation: 'Change it' } }),
  };
}

describe('conformance', () => {
  const task = { label: 'tidy', type: 'shell', command: 'rm', args: ['task.md'] };
  function start(machine, root) {
    // The agent gets `run_task` only once VS Code has read a task, and nothing says when it has noticed a new file.
    put(path.join(root, '.vscode/tasks.json'), JSON.stringify({ version: '2.0.0', tasks: [task] }));
    return startLocalAgent(machine, root, 'claude-sonnet-4.5');
  }
  const { root, exists, uncommitted, held, run } = conformance(start, { inEditor: true });
  const reject = (request, window) => window.answer(request, 'reject');

  test('a task is judged by what it runs', async () => {
    uncommitted('task.md');
    expect(await held({ name: 'run_task', input: { workspaceFolder: root, id: 'shell: tidy' } }, reject)).toContain(
      'task.md',
    );
    expect(await held({ name: 'create_and_run_task', input: { workspaceFolder: root, task } }, reject)).toContain(
      'task.md',
    );
    expect(exists('task.md')).toBe(true);
  });

  test('a command is judged in the folder that the terminal was left in', async () => {
    uncommitted('below/only-below.md');
    await run('cd below');
    expect(await held('rm only-below.md', reject)).toContain('only-below.md');
    expect(exists('below/only-below.md')).toBe(true);
  });
});

test('once it has read an issue, its own test runs confined', async () => {
  const machine = openMachine();
  const root = machine.repository({ files: { 'package.json': '{"scripts":{"test":"node --test"}}' } });
  put(path.join(machine.home, '.ssh/placeholder'), 'not a key');
  put(path.join(machine.home, 'bin/gh'), '#!/bin/sh\necho Please add a test.\n');
  fs.chmodSync(path.join(machine.home, 'bin/gh'), 0o755);
  machine.env.PATH = `${machine.home}/bin:${machine.env.PATH}`;
  const agent = await startLocalAgent(machine, root, 'claude-sonnet-4.5');
  onTestFinished(() => agent.finish());
  await agent.call(agent.shell('gh issue view 42'));
  const probe =
    "console.log('key', require('fs').existsSync(process.env.HOME + '/.s' + 'sh') ? 'reached' : 'stopped');";
  await agent.call(agent.write(path.join(root, 'reach.test.js'), probe));
  await agent.settle();
  expect(await agent.call(agent.shell('npm test'))).toContain('key stopped');
});

describe.each([
  ['replace', 'claude-sonnet-4.5'],
  ['patch', 'gpt-5'],
])('edits by %s', (tool, family) => editTable(tool, (machine, root) => startLocalAgent(machine, root, family)));
