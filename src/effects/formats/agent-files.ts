import { type Dependency, fromUrl, npmArgument, pythonRequirement } from './dependency';
import { type DocumentNode, keyOf, select, textAt } from './document';
import { code, type FileMeaning, type FileSetting, prose, settingOf, structured } from './format';

const SERVER_LISTS = /^(mcpServers|mcp_servers|servers|mcp)$/;
/** How the agent looks and which model it uses. Any other key may widen what it can do. */
const PREFERENCES =
  /^(\$schema|version|theme|ui|tui|model|model_reasoning_\w+|model_verbosity|effortLevel|language|verbose|editorMode|spinner\w+|attribution|includeCoAuthoredBy|alwaysThinkingEnabled|cleanupPeriodDays|preferredNotifChannel|numStartups)$/;

/** The outside code that an MCP server is. */
function sourcesOf(server: DocumentNode): Dependency[] {
  const [url] = select(server, 'url|httpUrl|serverUrl');
  if (url?.text) return [fromUrl(url.text, url.line)];
  const runner = textAt(server, 'command') ?? '';
  const tool = select(server, 'args.*').find(({ text = '' }) => !/^(-|(run|dlx)$)/.test(text));
  if (!tool?.text) return [];
  if (/\b(npx|bunx|pnpx)\b/.test(runner)) return npmArgument(tool.text, tool.line);
  return /\b(uvx|pipx)\b/.test(runner) ? pythonRequirement(tool.text, tool.line) : [];
}

function agentSettings(root: DocumentNode): FileMeaning {
  const settings = select(root, '*').flatMap((node): FileSetting[] => {
    const key = keyOf(node);
    if (PREFERENCES.test(key)) return [];
    if (SERVER_LISTS.test(key))
      return select(node, '*').map((server) => settingOf(server, 'MCP server', { sources: sourcesOf(server) }));
    if (key === 'hooks') return select(node, '*').map((event) => settingOf(event, 'agent hook', { restrains: true }));
    if (key !== 'permissions') return [settingOf(node, 'setting', { restrains: true })];
    return select(node, '*').flatMap((list) => {
      if (list.text !== undefined) return settingOf(list, 'permission setting', { restrains: true });
      const restrains = /^(deny|ask)$/.test(keyOf(list));
      return select(list, '*').map((rule) =>
        settingOf(rule, `"${keyOf(list)}" rule`, { target: rule.text ?? keyOf(rule), restrains }),
      );
    });
  });
  return { settings };
}

export const AGENT_READERS = {
  agentInstructions: prose,
  agentRules: prose,
  agentMemory: prose,
  agentSettings: structured('json', agentSettings),
  codexSettings: structured('toml', agentSettings),
  agentHook: code,
};
