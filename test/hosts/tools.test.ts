import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openMachine, put } from '../support/machine';
import { propose } from './envelopes';

const operationOf = (...args) => propose(...args).event.action.operation;
const shell = (command) => ({ type: 'shell', dialect: 'bash', command });
const edits = (...list) => ({ type: 'edit', edits: list });
const unknown = (why) => ({ type: 'unknown', why: expect.stringContaining(why) });
const BOOKKEEPING = { type: 'bookkeeping' };
const PATCH = '*** Begin Patch\n*** Delete File: a\n*** End Patch';

test.each([
  ['claude-code', 'Monitor', { command: 'tail -f a', description: 'd', timeout_ms: 1 }, shell('tail -f a')],
  ['claude-code', 'Monitor', { ws: { url: 'wss://a.example' } }, { type: 'fetch', urls: ['wss://a.example'] }],
  ['claude-code', 'Monitor', { command: 'a', ws: { url: 'wss://a.example' } }, unknown('"command" or "ws"')],
  ['claude-code', 'PowerShell', { command: 'ls' }, { type: 'shell', dialect: 'powershell' }],
  ['claude-code', 'Bash', { command: 'ls', cwd: '/' }, unknown('has "cwd", which Writ does not know')],
  ['claude-code', 'Bash', { command: ['rm', 'a'] }, unknown('no usable "command"')],
  ['claude-code', 'Bash', undefined, unknown('is not an object')],
  ['claude-code', 'Write', { file_path: '', content: '' }, unknown('no usable "file_path"')],
  [
    'claude-code',
    'Edit',
    { file_path: 'a', old_string: 'x', new_string: 'y', replace_all: 'false' },
    unknown('replace_all'),
  ],
  ['claude-code', 'Read', { file_path: 'a', offset: '7', colour: true }, { type: 'read', paths: ['a'], firstLine: 7 }],
  [
    'claude-code',
    'Grep',
    { pattern: 'KEY', glob: '**/.env*', output_mode: 'content', '-A': 2 },
    { type: 'search', paths: ['.'], lines: { pattern: 'KEY', glob: '**/.env*', context: 2 } },
  ],
  ['claude-code', 'Grep', { pattern: 'KEY', path: 'src', glob: '*.ts' }, { type: 'search', paths: ['src'] }],
  ['claude-code', 'Glob', { pattern: '.env' }, { type: 'search', paths: [] }],
  [
    'claude-code',
    'NotebookEdit',
    { notebook_path: 'a', new_source: 'x' },
    edits({ type: 'unpredictable', path: 'a', text: 'x' }),
  ],
  ['claude-code', 'CronCreate', { cron: '* * * * *', prompt: 'push' }, { type: 'delegate', prompt: 'push' }],
  ['claude-code', 'Agent', { prompt: 'p', isolation: 'worktree' }, { type: 'delegate' }],
  ['claude-code', 'Agent', { prompt: 'p', isolation: 'remote' }, unknown('another machine')],
  ['claude-code', 'ExitWorktree', { action: 'remove' }, BOOKKEEPING],
  ['claude-code', 'ExitWorktree', { action: 'remove', discard_changes: true }, unknown('uncommitted')],
  ['claude-code', 'mcp__my_server__get__item', {}, { type: 'tool', server: 'my_server', name: 'get__item' }],
  ['claude-code', 'constructor', {}, { type: 'tool', name: 'constructor' }],

  ['copilot', 'Edit', PATCH, edits({ type: 'patch', patch: PATCH })],
  ['copilot', 'Edit', { file_path: 'a', old_string: 'x', new_string: 'y' }, unknown('"path"')],
  ['copilot', 'Grep', { pattern: 'x', paths: ['a', 'b'] }, { type: 'search', paths: ['a', 'b'] }],
  ['copilot', 'github-mcp-server-get_issue', {}, { server: 'github-mcp-server', name: 'get_issue' }],
  ['copilot', 'docs-resolve-library-id', {}, { server: 'docs', name: 'resolve-library-id' }],
  ['copilot', 'run_vscode_command', { commandId: 'a.b', args: [1] }, { type: 'editor-command', id: 'a.b', args: [1] }],

  ['vscode-local', 'send_to_terminal', { id: 't', command: 'rm a' }, shell('rm a')],
  ['vscode-local', 'send_to_terminal', { id: 't', command: '' }, BOOKKEEPING],
  [
    'vscode-local',
    'multi_replace_string_in_file',
    { replacements: ['a', 'b'].map((filePath) => ({ filePath, oldString: 'x', newString: 'y' })) },
    edits({ path: 'a' }, { path: 'b' }),
  ],
  ['vscode-local', 'insert_edit_into_file', { filePath: 'a', code: 'x' }, edits({ type: 'unpredictable' })],
  ['vscode-local', 'create_file', { filePath: 'a.ipynb', content: 'x' }, edits({ type: 'unpredictable' })],
  [
    'vscode-local',
    'edit_notebook_file',
    { filePath: 'a', newCode: ['x', 'y'] },
    edits({ type: 'unpredictable', text: 'x\ny' }),
  ],
  [
    'vscode-local',
    'vscode_renameSymbol',
    { uri: 'file:///w/%C3%A4', newName: 'x' },
    edits({ type: 'unpredictable', path: '/w/ä' }),
  ],
  ['vscode-local', 'install_extension', { id: 'a.b', name: 'B' }, { type: 'editor-command', args: ['a.b'] }],
  ['vscode-local', 'fetch_webpage', { urls: ['https://a.example'] }, { type: 'fetch', urls: ['https://a.example'] }],
  ['vscode-local', 'memory', { command: 'create', path: '/memories/a' }, { type: 'memory' }],
  ['vscode-local', 'memory', { command: 'create', path: '/memories/session/a' }, BOOKKEEPING],
  ['vscode-local', 'memory', { command: 'view', path: '/memories/a' }, BOOKKEEPING],
  ['copilot', 'store_memory', { fact: 'Tabs.' }, { type: 'memory' }],
  ['vscode-local', 'mcp_notes_get_note', {}, { type: 'tool', server: 'notes', name: 'get_note' }],
  ['vscode-local', 'mcp_notes_get_note', 'a/path', unknown('whole input')],

  ['codex', 'Bash', { command: 'python' }, { ...shell('python'), unseenInput: true }],
  ['codex', 'multi_agent_v1send_input', { message: 'push' }, { type: 'delegate', prompt: 'push' }],

  [
    'gemini',
    'replace',
    { file_path: 'a', old_string: 'x', new_string: 'y', allow_multiple: true },
    edits({ all: true }),
  ],
  [
    'gemini',
    'replace',
    { file_path: 'a', old_string: 'x', new_string: 'y', expected_replacements: 2 },
    unknown('expected_replacements'),
  ],
  [
    'gemini',
    'web_fetch',
    { prompt: 'See https://a.example/x and\nhttp://b.example' },
    { urls: ['https://a.example/x', 'http://b.example'] },
  ],

  ['cursor', 'Shell', { command: 'ls', cwd: '', timeout: 1 }, shell('ls')],
  ['cursor', 'Delete', { file_path: "it's" }, shell("rm -- 'it'\\''s'")],
  ['cursor', 'Write', { file_path: 'a', contents: 'x' }, unknown('"content"')],
  ['cursor', 'MCP:get_issue', {}, { type: 'tool', name: 'get_issue' }],
])('%s, %s: %j', (host, tool, input, operation) => {
  expect(operationOf(host, tool, input)).toMatchObject(operation);
});

test('a patch for another machine is not judged against this disk', () => {
  expect(operationOf('codex', 'apply_patch', { command: PATCH }, { tool_target_is_remote: true })).toEqual(
    unknown('another machine'),
  );
});

describe('a call that only names what it runs', () => {
  const root = openMachine(afterAll).temp;
  const tasks = [
    { label: 'build', type: 'shell', command: 'make && echo', args: ['a b', '${workspaceFolder}/c'] },
    { label: 'tool', command: 'my tool', args: ['$x'], options: { cwd: 'sub', env: { A: '1' } } },
    { label: 'all', dependsOn: ['build', 'npm: test'] },
    { label: 'loop', dependsOn: 'loop' },
    { label: 'ask', type: 'shell', command: 'rm ${input:what}' },
    { label: 'other-shell', type: 'shell', command: 'x', options: { shell: { executable: 'python' } } },
    { label: 'twice', type: 'shell', command: 'ls', hide: true },
    { label: 'twice', type: 'shell', command: 'rm a' },
    { label: 'gulp', type: 'gulp', task: 'clean' },
  ];
  put(path.join(root, '.vscode/tasks.json'), `\ufeff// Tasks\r\n${JSON.stringify({ version: '2.0.0', tasks })}`);
  const inFolder = (line, folder = root) => `(cd '${folder}' || exit\n${line}\n)`;
  const build = inFolder(`make && echo 'a b' ${root}/c`);

  test.each([
    ['shell: build', shell(build)],
    ['tool', shell(inFolder("export A='1'\n'my tool' '$x'", `${root}/sub`))],
    ['all', shell(`${build}\n${inFolder("npm run 'test'")}`)],
    ...['loop', 'ask', 'other-shell', 'twice', 'gulp', 'absent'].map((id) => [id, unknown(`task ${id}`)]),
  ])('the task %s', (id, operation) => {
    expect(operationOf('vscode-local', 'run_task', { workspaceFolder: root, id })).toEqual(operation);
  });

  test('a new task', () => {
    expect(operationOf('vscode-local', 'create_and_run_task', { workspaceFolder: root, task: tasks[0] })).toEqual(
      shell(build),
    );
  });

  put(path.join(root, '.claude/skills/tidy/SKILL.md'), 'State: !`git status`\r\n```!\r\nrm $ARGUMENTS\r\n```\r\n');
  put(path.join(root, '.claude/commands/git/part.md'), '!`rm $1`');
  put(path.join(root, '.claude/commands/prose.md'), 'Never run `rm -rf`!`Really.`');

  test.each([
    ['tidy', shell('(\ngit status\n)\n(\nrm a; b\n)')],
    ['git:part', unknown('arguments')],
    ['prose', BOOKKEEPING],
    ['built-in', BOOKKEEPING],
  ])('the skill %s', (skill, operation) => {
    expect(operationOf('claude-code', 'Skill', { skill, args: 'a; b' }, { cwd: path.join(root, 'sub') })).toEqual(
      operation,
    );
  });
});
