import * as z from 'zod';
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
  QUESTION,
  read,
  search,
  systemShell,
  type Tools,
  text,
} from '../tools';

const grep = looking({ dir_path: text.optional(), include_pattern: text.optional() }, (input) =>
  search([input.dir_path || '.'], input.include_pattern),
);

export const GEMINI_TOOLS: Tools = {
  run_shell_command: acting(
    {
      command: text,
      dir_path: text.optional(),
      description: ignored,
      is_background: ignored,
      delay_ms: ignored,
      additional_permissions: ignored,
      wait_for_previous: ignored,
    },
    ({ command }, context) => systemShell(command, context),
  ),

  read_file: looking({ file_path: filePath, start_line: z.number().optional() }, (input) =>
    read(input.file_path, input.start_line),
  ),
  read_many_files: looking({ include: z.array(text) }, ({ include }) => ({ type: 'search', paths: include })),
  grep_search: grep,
  search_file_content: grep,
  ...always(LISTING, 'list_directory', 'glob'),

  write_file: acting({ file_path: filePath, content: text, wait_for_previous: ignored }, ({ file_path, content }) =>
    edit({ type: 'write', path: file_path, content }),
  ),
  replace: acting(
    {
      file_path: filePath,
      old_string: text,
      new_string: text,
      allow_multiple: z.boolean().default(false),
      instruction: ignored,
      wait_for_previous: ignored,
    },
    (input) =>
      edit({
        type: 'replace',
        path: input.file_path,
        oldText: input.old_string,
        newText: input.new_string,
        all: input.allow_multiple,
      }),
  ),

  // Gemini fetches every word of the prompt that has "://" in it.
  web_fetch: looking({ prompt: text.default(''), url: text.default('') }, ({ prompt, url }) => ({
    type: 'fetch',
    urls: `${url} ${prompt}`.split(/\s+/).filter((word) => word.includes('://')),
  })),
  google_web_search: looking({ query: text }, ({ query }) => ({ type: 'web-search', query })),

  invoke_agent: looking({ prompt: text }, ({ prompt }) => delegate(prompt)),
  ask_user: () => QUESTION,

  // A plan counts for nothing here: Gemini words it the same whether a person or its own policy accepted it.
  ...always(BOOKKEEPING, 'enter_plan_mode', 'exit_plan_mode', 'update_topic', 'write_todos', 'complete_task'),
  ...always(BOOKKEEPING, 'activate_skill', 'get_internal_docs', 'list_mcp_resources'),
  ...always(BOOKKEEPING, 'list_background_processes', 'read_background_output'),
  ...always(BOOKKEEPING, 'tracker_create_task', 'tracker_update_task', 'tracker_get_task', 'tracker_list_tasks'),
  ...always(BOOKKEEPING, 'tracker_add_dependency', 'tracker_visualize'),
};
