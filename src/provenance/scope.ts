import type { Analysis } from '../model/effect';
import type { ToolDescription, Trust } from '../model/trust';
import { readText, type Workspace } from '../model/workspace';

/** What provenance may look at besides the history. It lives for one event. */
export interface ProvenanceScope {
  workspace: Workspace;
  trust: Trust;
  catalog?: readonly ToolDescription[];
}

/** A file's text once the action has run, as far as that is known. */
export function textAfter({ delta, contents }: Analysis, workspace: Workspace, file: string): string | undefined {
  const blob = delta.files.find(({ path }) => path === file)?.after?.blob;
  const bytes = blob ? contents.get(blob) : undefined;
  return bytes ? new TextDecoder().decode(bytes) : readText(workspace, file);
}
