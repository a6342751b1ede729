import type { History } from '../model/history';
import type { ToolDescription, Trust } from '../model/trust';
import type { Workspace } from '../model/workspace';

/** All that the adapters may look at. */
export interface AnalysisContext {
  workspace: Workspace;
  history: History;
  trust: Trust;
  catalog?: readonly ToolDescription[];
  /** The text of a file that is open in an editor with changes not yet saved. */
  unsaved?: (path: string) => string | undefined;
  /** Hears in which folder a shell command ends, where that is known. */
  onFinalFolder?: (folder: string) => void;
}
