import * as z from 'zod';
import type { FileEdit, Operation } from '../../model/action';
import { editorToolCall } from '../../model/action';
import {
  acting,
  always,
  BOOKKEEPING,
  delegate,
  edit,
  filePath,
  ignored,
  LISTING,
  looking,
  lookUp,
  pathOf,
  QUESTION,
  read,
  search,
  systemShell,
  type ToolContext,
  type Tools,
  text,
  unknown,
} from '../tools';
import { EditorTask, savedTask, taskOperation } from './tasks';

const replacement = { filePath, oldString: text, newString: text, explanation: ignored };

function replace(change: { filePath: string; oldString: string; newString: string }): FileEdit {
  return { type: 'replace', path: change.filePath, oldText: change.oldString, newText: change.newString, all: false };
}

const unpredictable = (path: string, newText: string, why: string) =>
  edit({ type: 'unpredictable', path, text: newText, why });
const command = (id: string, args: unknown = []): Operation => ({ type: 'editor-command', id, args });
const subagent = looking({ query: text }, ({ query }) => delegate(query));

const TOOLS: Tools = {
  run_in_terminal: acting(
    {
      command: text,
      explanation: ignored,
      goal: ignored,
      mode: ignored,
      isBackground: ignored,
      timeout: ignored,
      requestUnsandboxedExecution: ignored,
      requestUnsandboxedExecutionReason: ignored,
      requestAllowNetwork: ignored,
      requestAllowNetworkReason: ignored,
      requestFileValidationCheck: ignored,
      requestFileValidationCheckReason: ignored,
    },
    (input, context) => systemShell(input.command, context),
  ),
  send_to_terminal: acting(
    { command: text, id: ignored, terminalId: ignored, waitForOutput: ignored },
    (input, context) => (input.command.trim() ? systemShell(input.command, context) : BOOKKEEPING),
  ),
  run_task: acting({ workspaceFolder: filePath, id: text }, ({ workspaceFolder, id }, context) =>
    savedTask(workspaceFolder, id, context),
  ),
  create_and_run_task: acting(
    {
      workspaceFolder: filePath,
      task: EditorTask.pick({ label: true, type: true, command: true, args: true })
        .extend({ isBackground: ignored, problemMatcher: ignored, group: ignored })
        .strict(),
    },
    ({ workspaceFolder, task }) => taskOperation(workspaceFolder, { ...task, dependsOn: [] }, task.label ?? ''),
  ),

  create_file: acting({ filePath, content: text.default('') }, (input) =>
    input.filePath.endsWith('.ipynb')
      ? unpredictable(input.filePath, input.content, 'VS Code converts the text into a notebook')
      : edit({ type: 'write', path: input.filePath, content: input.content }),
  ),
  create_directory: acting({ dirPath: filePath }, ({ dirPath }) => edit({ type: 'directory', path: dirPath })),
  replace_string_in_file: acting(replacement, (input) => edit(replace(input))),
  multi_replace_string_in_file: acting(
    { replacements: z.array(z.strictObject(replacement)), explanation: ignored },
    ({ replacements }) => edit(...replacements.map(replace)),
  ),
  apply_patch: acting({ input: text, explanation: ignored }, ({ input }) => edit({ type: 'patch', patch: input })),
  insert_edit_into_file: acting({ filePath, code: text, explanation: ignored }, (input) =>
    unpredictable(input.filePath, input.code, 'a second model merges the edit into the file'),
  ),
  edit_notebook_file: acting(
    {
      filePath,
      newCode: z.union([text, z.array(text)]).default(''),
      cellId: ignored,
      editType: ignored,
      language: ignored,
      explanation: ignored,
    },
    (input) =>
      unpredictable(input.filePath, [input.newCode].flat().join('\n'), 'VS Code rewrites the notebook around the cell'),
  ),
  vscode_renameSymbol: acting(
    { newName: text, filePath: text.optional(), uri: text.optional(), symbol: ignored, lineContent: ignored },
    (input) =>
      unpredictable(
        input.filePath ?? pathOf(input.uri ?? '.'),
        input.newName,
        'the language server renames the symbol in every file that uses it',
      ),
  ),

  run_vscode_command: acting(
    { commandId: text, args: ignored, name: ignored, skipCheck: ignored },
    ({ commandId, args }) => command(commandId, args),
  ),
  install_extension: acting({ id: text, name: ignored }, ({ id }) =>
    command('workbench.extensions.installExtension', [id]),
  ),
  runTests: () => command('testing.runAll'),
  run_notebook_cell: () => command('notebook.cell.execute'),

  read_file: looking({ filePath, startLine: z.number().optional(), offset: z.number().optional() }, (input) =>
    read(input.filePath, input.startLine ?? input.offset),
  ),
  view_image: looking({ filePath }, (input) => read(input.filePath)),
  read_notebook_cell_output: looking({ filePath }, (input) => read(input.filePath)),
  grep_search: looking({ includePattern: text.optional() }, ({ includePattern }) => search(['.'], includePattern)),
  ...always(search(['.']), 'semantic_search', 'get_changed_files', 'search_workspace_symbols', 'vscode_listCodeUsages'),
  ...always(LISTING, 'list_dir', 'file_search', 'test_search', 'read_project_structure', 'copilot_getNotebookSummary'),

  fetch_webpage: looking({ urls: z.array(text) }, ({ urls }) => ({ type: 'fetch', urls })),
  open_browser_page: looking({ url: text.optional() }, ({ url }) =>
    url ? { type: 'fetch', urls: [url] } : BOOKKEEPING,
  ),
  github_repo: looking({ query: text }, ({ query }) => ({ type: 'web-search', query })),
  github_text_search: looking({ query: text }, ({ query }) => ({ type: 'web-search', query })),

  runSubagent: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  search_subagent: subagent,
  explore_subagent: subagent,
  execution_subagent: subagent,
  vscode_reviewPlan: looking({ content: text }, ({ content }) => ({ type: 'plan', text: content })),
  vscode_askQuestions: () => QUESTION,

  // The notes lie in a virtual folder. Those below /memories/session end with the session.
  memory: looking({ command: text.optional(), path: text.optional() }, ({ command, path }) =>
    command === 'view' || (command !== 'rename' && /^\/memories\/session\/(?!.*\.\.)/.test(path ?? ''))
      ? BOOKKEEPING
      : { type: 'memory' },
  ),
  ...always(BOOKKEEPING, 'resolve_memory_file_uri', 'manage_todo_list', 'session_store_sql', 'skill'),
  ...always(
    BOOKKEEPING,
    'get_terminal_output',
    'get_task_output',
    'kill_terminal',
    'terminal_selection',
    'terminal_last_command',
  ),
  ...always(BOOKKEEPING, 'get_errors', 'testFailure', 'get_vscode_api', 'tool_search', 'switch_agent', 'task_complete'),
  // These two only return instructions.
  ...always(BOOKKEEPING, 'create_new_workspace', 'create_new_jupyter_notebook'),
};

export function localOperation(name: string, input: unknown, context: ToolContext): Operation {
  const known = lookUp(TOOLS, name)?.(input, context);
  if (known) return known;
  // An input that looks like a URI reaches the hook as a bare string, while the tool gets all of it.
  if (typeof input !== 'object') return unknown('VS Code did not show the hook its whole input');
  return editorToolCall(name, input);
}
