import path from 'node:path';
import { decoded } from '../data';
import type { Prediction } from '../prediction';
import { leavesOf, readDocument, select } from './document';

/** Where a project registers hooks with its agents. */
const HOOK_SETTINGS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/hooks.json',
  '.cursor/hooks.json',
  '.gemini/settings.json',
];
const SCRIPT = /\.(sh|bash|[cm]?[jt]s|py|rb|ps1)$/;

/** Whether an agent's hook runs this file. Rewriting the script switches the hook off as surely as removing its entry. */
export function isHookScript(file: string, { context: { workspace } }: Prediction): boolean {
  if (!SCRIPT.test(file)) return false;
  return HOOK_SETTINGS.some((name) => {
    const text = decoded(workspace.read(path.join(workspace.root, name)));
    if (!text.includes(path.basename(file))) return false;
    return select(readDocument('json', text).root, 'hooks')
      .flatMap(leavesOf)
      .flatMap(({ text: command = '' }) => scriptIn(command) ?? [])
      .some((script) => path.resolve(workspace.root, script) === file);
  });
}

/** The first script that a command names. Later ones are what it works on. */
function scriptIn(command: string): string | undefined {
  return command
    .replace(/["']/g, '')
    .replace(/\$\{?\w+_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)/g, '.')
    .split(/\s+/)
    .find((word) => SCRIPT.test(word));
}
