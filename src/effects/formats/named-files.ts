// Ordinary files that run or instruct later because another file names them.
import path from 'node:path';
import { LATER_FILES } from '../../catalog/runs-later';
import type { Workspace } from '../../model/workspace';
import { decoded } from '../data';
import type { Prediction } from '../prediction';
import { foldersUp } from './declared';
import { leavesOf, readDocument, select } from './document';
import { code, type Format, prose } from './format';

const HOOK_SCRIPT: Format = { ...LATER_FILES.agentHook, read: code };
const IMPORTED_INSTRUCTIONS: Format = { ...LATER_FILES.agentInstructions, read: prose };

export function formatByUse(file: string, prediction: Prediction): Format | undefined {
  if (isHookScript(file, prediction)) return HOOK_SCRIPT;
  return isImported(file, prediction) ? IMPORTED_INSTRUCTIONS : undefined;
}

const INSTRUCTIONS = ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md', 'AGENTS.md', 'GEMINI.md'];
const INSTRUCTIONS_AT_HOME = ['.claude/CLAUDE.md', '.gemini/GEMINI.md'];
/** Instructions may import code too, but that is data to the agent. */
const TEXT = /\.(mdx?|mdc|markdown|txt|rst|adoc)$|[/\\][^./\\]+$/i;
const MOST_FILES = 100;

/** Whether an agent loads the file with its instructions, through a chain of `@path` imports. */
function isImported(file: string, prediction: Prediction): boolean {
  if (!TEXT.test(file)) return false;
  const { workspace } = prediction.context;
  const folders = new Set([workspace.root, ...foldersUp(prediction, path.dirname(file))]);
  const loaded = new Set([
    ...[...folders].flatMap((folder) => INSTRUCTIONS.map((name) => path.join(folder, name))),
    ...INSTRUCTIONS_AT_HOME.map((name) => path.join(workspace.home, name)),
  ]);
  const most = loaded.size + MOST_FILES;
  for (const one of loaded)
    for (const name of loaded.size < most && TEXT.test(one) ? importsOf(one, workspace) : [])
      loaded.add(prediction.toolPath(path.dirname(one), name));
  return loaded.has(file);
}

/** Agents do not follow an `@` in code, nor in the middle of a word. */
function importsOf(file: string, workspace: Workspace): string[] {
  const text = decoded(workspace.read(file)).replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
  return [...text.matchAll(/(?<=^|[\s(])@((?:\\ |[^\s#),;]){0,300}\w)/g)].map(([, name = '']) =>
    name.replaceAll('\\ ', ' '),
  );
}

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
function isHookScript(file: string, { context: { workspace } }: Prediction): boolean {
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
