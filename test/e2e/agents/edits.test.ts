import { describe } from 'vitest';
import { startAgent } from './support/agent';
import { editTable } from './support/edit-table';

describe.runIf(process.platform === 'linux').each([
  ['claude-code', 'replace'],
  ['copilot', 'replace'],
  ['copilot', 'patch', 'gpt-5.5'],
  ['vscode-copilot', 'replace'],
  ['codex', 'patch'],
  ['gemini', 'replace'],
  ['opencode', 'replace'],
  ['opencode', 'patch', 'gpt-5.5'],
  ['pi', 'replace'],
  ['qwen', 'replace'],
  ['cline', 'replace'],
  ['cline', 'patch', 'gpt-5.5'],
])('%s, %s', (host, tool, model?) => {
  editTable(tool, (machine, root) => startAgent(machine, root, host, { model }));
});
