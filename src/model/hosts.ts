/** How a host's edit tools treat the details, as observed on the real hosts. */
export interface EditDialect {
  /** Replacing text with nothing also removes the line break after it. */
  deletionTakesLineBreak: 'always' | 'whole-line' | 'never';
  /** A write over an existing file. */
  overwrite: 'keeps-bom' | 'keeps-line-endings' | 'keeps-both' | 'refused' | 'as-given';
  createsFolders: boolean;
  /** A replacement in a missing file creates it with the new text. */
  replaceCreates?: true;
  /** Edits apply to the editor's unsaved text, and a new file loses a first line that names its path. */
  inEditor?: true;
  /** Patches take an exact match over an earlier loose one, end every file with a line break, and may overwrite. */
  codexPatches?: true;
  /** A file that a patch adds ends without a line break. */
  addsWithoutFinalBreak?: true;
  /** Patches treat carriage returns and a byte order mark in a way that Writ does not follow. */
  patchesOnlyPlainText?: true;
}

const PLAIN: EditDialect = { deletionTakesLineBreak: 'never', overwrite: 'as-given', createsFolders: true };

/** How a host behaves, where that matters beyond its payloads. Those are read in its folder under `hosts/`. */
interface HostTraits {
  label: string;
  edits: EditDialect;
  /** The files that hold Writ's hooks or can turn them off, from the home folder and from the top of a project. */
  userFiles?: string[];
  projectFiles?: string[];
  /** It runs the hooks of all parallel calls first, and then the calls. */
  batchesCalls?: true;
  /** Its terminal keeps a `cd`, while each payload names the workspace's folder. */
  hidesFolder?: true;
  /** Only a turn's first call reveals whether a person typed its prompt. */
  revealsTypistLate?: true;
  /** A subagent's prompt arrives like the user's. */
  hidesSubagents?: true;
  /** It waits only this long for a hook, whatever Writ asks for, and then runs the call. */
  hookSeconds?: number;
  /** It is offered the editor's tools. */
  hasEditorTools?: true;
  /** The agent whose hook settings it reads, having none of its own. */
  hookedAs?: string;
}

/** The agents that Writ can hook, as `writ init --host` names them. */
const HOOKED = {
  'claude-code': {
    label: 'Claude Code',
    userFiles: ['.claude/settings.json'],
    projectFiles: ['.claude/settings.json', '.claude/settings.local.json'],
    edits: { ...PLAIN, deletionTakesLineBreak: 'always', overwrite: 'keeps-bom' },
    revealsTypistLate: true,
  },
  copilot: {
    label: 'GitHub Copilot',
    userFiles: ['.copilot/hooks/writ.json', '.copilot/settings.json'],
    projectFiles: ['.github/copilot/settings.json', '.github/copilot/settings.local.json'],
    edits: { deletionTakesLineBreak: 'whole-line', overwrite: 'refused', createsFolders: false },
    batchesCalls: true,
  },
  codex: {
    label: 'Codex',
    userFiles: ['.codex/hooks.json', '.codex/config.toml'],
    projectFiles: ['.codex/config.toml'],
    edits: { ...PLAIN, codexPatches: true },
  },
  gemini: {
    label: 'Gemini CLI',
    userFiles: ['.gemini/settings.json'],
    projectFiles: ['.gemini/settings.json'],
    edits: { ...PLAIN, overwrite: 'keeps-line-endings' },
    batchesCalls: true,
  },
  cursor: {
    label: 'Cursor',
    userFiles: ['.cursor/hooks.json'],
    edits: PLAIN,
  },
  opencode: {
    label: 'OpenCode',
    userFiles: ['.config/opencode/plugins/writ.js'],
    edits: { ...PLAIN, overwrite: 'keeps-bom', codexPatches: true, patchesOnlyPlainText: true },
    batchesCalls: true,
  },
  pi: {
    label: 'Pi',
    userFiles: ['.pi/agent/extensions/writ.js', '.pi/agent/settings.json'],
    projectFiles: ['.pi/settings.json'],
    edits: PLAIN,
    batchesCalls: true,
  },
  qwen: {
    label: 'Qwen Code',
    userFiles: ['.qwen/settings.json'],
    projectFiles: ['.qwen/settings.json'],
    edits: { ...PLAIN, deletionTakesLineBreak: 'always', overwrite: 'keeps-both' },
  },
  cline: {
    label: 'Cline',
    userFiles: ['Documents/Cline/Hooks/PreToolUse'],
    edits: { ...PLAIN, overwrite: 'refused', replaceCreates: true, addsWithoutFinalBreak: true },
    batchesCalls: true,
    hookSeconds: 30,
  },
} satisfies Record<string, HostTraits>;

const OTHERS = {
  'vscode-local': {
    label: "VS Code's agent",
    projectFiles: ['.vscode/settings.json'],
    edits: { ...PLAIN, overwrite: 'refused', inEditor: true, addsWithoutFinalBreak: true },
    hidesFolder: true,
    hidesSubagents: true,
    hasEditorTools: true,
    hookedAs: 'copilot',
  },
  extension: { label: 'An extension', edits: PLAIN },
  writ: { label: 'Writ', edits: PLAIN },
} satisfies Record<string, HostTraits>;

export const HOOKED_HOSTS = Object.keys(HOOKED) as (keyof typeof HOOKED)[];
export const HOST_TRAITS: Record<keyof typeof HOOKED | keyof typeof OTHERS, HostTraits> = { ...HOOKED, ...OTHERS };
export const ALL_HOSTS = Object.keys(HOST_TRAITS) as (keyof typeof HOST_TRAITS)[];

/** Whether a list of Pi's extensions excludes Writ's, by name or with a pattern. */
export const leavesOutWrit = (entries: unknown) =>
  [entries].flat().some((entry) => /^[-!].*(writ|\*(\.js)?$)/.test(String(entry)));
