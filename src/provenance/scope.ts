import type { ToolDescription, Trust } from '../model/trust';
import type { Workspace } from '../model/workspace';

/** What provenance may look at besides the history. It lives for one event. */
export interface ProvenanceScope {
  workspace: Workspace;
  trust: Trust;
  catalog?: readonly ToolDescription[];
}

export function readText(workspace: Workspace, file: string): string | undefined {
  const bytes = workspace.read(file);
  return bytes && new TextDecoder().decode(bytes);
}
