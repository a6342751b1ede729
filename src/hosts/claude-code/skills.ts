import os from 'node:os';
import path from 'node:path';
import type { Operation } from '../../model/action';
import { BOOKKEEPING, bash, type ToolContext, unknown } from '../tools';

/** A fenced block that opens with "```!", or "!`command`" in running text. */
const SNIPPET = /```!\s*\n?([\s\S]*?)\n?```|(?<=^|\s)!`([^`]+)`/g;

/** Claude Code runs a skill's shell snippets as it loads the skill, and tells no hook. So they are judged here. */
export function skillOperation(name: string, args: string, { cwd, readText }: ToolContext): Operation {
  const relative = name.replace(/^\//, '').replaceAll(':', '/');
  const folders = [process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'), ...projectFolders(cwd)];
  const files = new Set(
    folders.flatMap((folder) => [
      path.join(folder, 'skills', relative, 'SKILL.md'),
      path.join(folder, 'commands', `${relative}.md`),
    ]),
  );
  const snippets = [...files].flatMap((file) =>
    [...readText(file).replaceAll('\r\n', '\n').matchAll(SNIPPET)].map(([, block, inline]) =>
      (block ?? inline ?? '').replaceAll('${CLAUDE_SKILL_DIR}', () => path.dirname(file)),
    ),
  );
  if (snippets.length === 0) return BOOKKEEPING;
  const script = snippets.map((snippet) => `(\n${snippet}\n)`).join('\n');
  if (args && /\$ARGUMENTS\[|\$\d/.test(script))
    return unknown('the skill puts parts of its arguments into a shell command');
  return bash(script.replaceAll('$ARGUMENTS', () => args));
}

function projectFolders(folder: string): string[] {
  const parent = path.dirname(folder);
  return [path.join(folder, '.claude'), ...(parent === folder ? [] : projectFolders(parent))];
}
