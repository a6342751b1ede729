/** How a host's edit tools treat the details, as observed on the real hosts. */
export interface EditDialect {
  /** Replacing text with nothing also removes the line break after it. */
  deletionTakesLineBreak: 'always' | 'whole-line' | 'never';
  /** A write over an existing file. */
  overwrite: 'keeps-bom' | 'keeps-line-endings' | 'refused' | 'as-given';
  createsFolders: boolean;
  /** A replacement in a missing file creates it with the new text. */
  replaceCreates?: true;
  /** Edits apply to the editor's unsaved text, and a new file loses a first line that names its path. */
  inEditor?: true;
  /** Patches take an exact match over an earlier loose one, end every file with a line break, and may overwrite. */
  codexPatches?: true;
}

const PLAIN: EditDialect = { deletionTakesLineBreak: 'never', overwrite: 'as-given', createsFolders: true };

/** How a host behaves, where that matters beyond its payloads. Those are read in its folder under `hosts/`. */
interface HostTraits {
  label: string;
  edits: EditDialect;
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
    edits: { ...PLAIN, deletionTakesLineBreak: 'always', overwrite: 'keeps-bom' },
    revealsTypistLate: true,
  },
  copilot: {
    label: 'GitHub Copilot',
    edits: { deletionTakesLineBreak: 'whole-line', overwrite: 'refused', createsFolders: false },
    batchesCalls: true,
  },
  codex: { label: 'Codex', edits: { ...PLAIN, codexPatches: true } },
  gemini: { label: 'Gemini CLI', edits: { ...PLAIN, overwrite: 'keeps-line-endings' }, batchesCalls: true },
  cursor: { label: 'Cursor', edits: PLAIN },
  opencode: { label: 'OpenCode', edits: { ...PLAIN, overwrite: 'keeps-bom', codexPatches: true }, batchesCalls: true },
  pi: { label: 'Pi', edits: PLAIN, batchesCalls: true },
  qwen: { label: 'Qwen Code', edits: { ...PLAIN, deletionTakesLineBreak: 'always', overwrite: 'keeps-line-endings' } },
  cline: {
    label: 'Cline',
    edits: { ...PLAIN, overwrite: 'refused', replaceCreates: true },
    batchesCalls: true,
    hookSeconds: 30,
  },
} satisfies Record<string, HostTraits>;

const OTHERS = {
  'vscode-local': {
    label: "VS Code's agent",
    edits: { ...PLAIN, overwrite: 'refused', inEditor: true },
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
