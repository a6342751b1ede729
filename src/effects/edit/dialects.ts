import type { Principal } from '../../model/action';

/** How a host's edit tools treat the details, as observed on the real hosts. */
export interface EditDialect {
  /** Replacing text with nothing also removes the line break after it. */
  deletionTakesLineBreak: 'always' | 'whole-line' | 'never';
  /** A write over an existing file. */
  overwrite: 'keeps-bom' | 'keeps-line-endings' | 'refused' | 'as-given';
  createsFolders: boolean;
  /** Edits apply to the editor's unsaved text, and a new file loses a first line that names its path. */
  inEditor?: true;
  /** Patches take an exact match over an earlier loose one, end every file with a line break, and may overwrite. */
  codexPatches?: true;
}

const PLAIN: EditDialect = { deletionTakesLineBreak: 'never', overwrite: 'as-given', createsFolders: true };

export const EDIT_DIALECTS: Record<Principal['host'], EditDialect> = {
  'claude-code': { ...PLAIN, deletionTakesLineBreak: 'always', overwrite: 'keeps-bom' },
  copilot: { deletionTakesLineBreak: 'whole-line', overwrite: 'refused', createsFolders: false },
  'vscode-local': { ...PLAIN, overwrite: 'refused', inEditor: true },
  codex: { ...PLAIN, codexPatches: true },
  gemini: { ...PLAIN, overwrite: 'keeps-line-endings' },
  cursor: PLAIN,
  extension: PLAIN,
  writ: PLAIN,
};
