import type { Operation } from '../../model/action';
import {
  acting,
  always,
  BOOKKEEPING,
  delegate,
  edit,
  filePath,
  foreignTool,
  ignored,
  looking,
  lookUp,
  NO_DISK,
  QUESTION,
  read,
  systemShell,
  type Tools,
  text,
} from '../tools';

/** A namespace is joined to its tools' names with nothing between. */
const AGENT_NAMESPACE = /^(collaboration|multi_agent_v\d+)\.?/;

const message = looking({ message: text.nullish() }, (input) =>
  input.message ? delegate(input.message) : BOOKKEEPING,
);

const TOOLS: Tools = {
  Bash: acting({ command: text, description: ignored }, ({ command }, context) => ({
    ...systemShell(command, context),
    unseenInput: true,
  })),
  apply_patch: acting({ command: text, description: ignored }, ({ command }) =>
    edit({ type: 'patch', patch: command }),
  ),
  view_image: looking({ path: filePath }, ({ path }) => read(path)),

  spawn_agent: message,
  send_input: message,
  send_message: message,
  followup_task: message,
  request_user_input: () => QUESTION,

  ...always(
    BOOKKEEPING,
    'wait_agent',
    'close_agent',
    'resume_agent',
    'interrupt_agent',
    'list_agents',
    'list_agent_models',
  ),
  ...always(BOOKKEEPING, 'update_plan', 'get_goal', 'create_goal', 'update_goal', 'tool_search', 'wait', 'sleep'),
  // Codex itself asks the user for more permissions.
  ...always(BOOKKEEPING, 'request_permissions', 'list_mcp_resources', 'list_mcp_resource_templates'),
};

/** What a call means, given the tool's name and input as Codex's hooks show them. */
export function codexOperation(tool: string, input: unknown): Operation {
  return lookUp(TOOLS, tool.replace(AGENT_NAMESPACE, ''))?.(input, NO_DISK) ?? foreignTool(tool, input);
}
