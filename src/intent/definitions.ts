import path from 'node:path';
import type { History } from '../model/history';
import type { Workspace } from '../model/workspace';
import { STEPS } from './vocabulary/words';

const INSTRUCTIONS = {
  root: [
    'AGENTS.md',
    'CLAUDE.md',
    'CLAUDE.local.md',
    '.claude/CLAUDE.md',
    'GEMINI.md',
    '.github/copilot-instructions.md',
  ],
  home: ['.claude/CLAUDE.md', '.codex/AGENTS.md', '.gemini/GEMINI.md', '.copilot/copilot-instructions.md'],
};

/** Where hosts keep the definition of `/NAME`, in the project or the home folder. */
const COMMAND_FILES = [
  '.claude/commands/NAME.md',
  '.claude/skills/NAME/SKILL.md',
  '.agents/skills/NAME/SKILL.md',
  '.github/prompts/NAME.prompt.md',
  '.codex/prompts/NAME.md',
  '.cursor/commands/NAME.md',
  '.gemini/commands/NAME.toml',
];

export interface SlashCommand {
  name: string;
  args: string;
}

export function slashCommandOf(text: string): SlashCommand | undefined {
  const [, name, args = ''] = /^\s*\/([\w-]+(?::[\w-]+)*)(?:\s+([\s\S]*))?$/.exec(text) ?? [];
  return name === undefined ? undefined : { name, args: args.trim() };
}

/** A command's name, read as words: `/commit-push-pr` is three requests, and `/release-notes` is none. */
export function spokenName({ name, args }: SlashCommand): string {
  if (name === 'init') return 'write the agent instructions';
  const words = (name.split(':').at(-1) ?? '').split(/[-_]/);
  return `${words.join(words.every(STEPS.has) ? ', ' : ' ')} ${args}`;
}

export function definitionOf({ name, args }: SlashCommand, workspace: Workspace, history: History): string | undefined {
  const file = name.replace(/^prompts:/, '').replaceAll(':', '/');
  const candidates = [workspace.root, workspace.home].flatMap((folder) =>
    COMMAND_FILES.map((pattern) => path.join(folder, pattern.replace('NAME', file))),
  );
  const [text] = predating(candidates, workspace, history);
  const positional = args.split(/\s+/);
  return text
    ?.replace(/^---\r?\n[\s\S]*?\n---/, '')
    .replace(/\$ARGUMENTS|\{\{args\}\}|\$([1-9])/g, (_, digit) =>
      digit ? (positional[Number(digit) - 1] ?? '') : args,
    );
}

export function instructionsOf(workspace: Workspace, history: History): string[] {
  const files = (['home', 'root'] as const).flatMap((place) =>
    INSTRUCTIONS[place].map((file) => path.join(workspace[place], file)),
  );
  return predating(files, workspace, history);
}

/** The text of those files that no agent has changed in this session, or ever with outside text at hand. */
function predating(files: string[], workspace: Workspace, history: History): string[] {
  return files.flatMap((file) => {
    // A link could lead to a file that an agent is free to write.
    if (workspace.entry(file)?.type !== 'file' || history.changedSinceStart(file) || history.label(file)) return [];
    return new TextDecoder().decode(workspace.read(file)).replace(/<!--[\s\S]*?-->/g, '');
  });
}
