import path from 'node:path';
import { bindingOf, type CallKey } from '../ledger/leases';
import type { Action } from '../model/action';
import { digest } from '../model/digest';
import { HOST_TRAITS } from '../model/hosts';
import type { Manifest } from '../model/manifest';
import type { DiskEntry, Workspace } from '../model/workspace';
import type { Facts, Session } from './session';

/** The disk with the files that earlier calls of the batch will write, so that "write a script, run it" is seen whole. */
export function afterBatch(workspace: Workspace, { principal, operation }: CallKey, session: Session): Workspace {
  if (!HOST_TRAITS[principal.host].batchesCalls) return workspace;
  const written = new Map<string, { entry: DiskEntry; bytes: Uint8Array }>();
  for (const lease of session.history.leases.batch()) {
    // What follows came after this very call, which is now delivered again.
    if (lease.operation === operation) break;
    if (lease.manifest.principal.subagent !== principal.subagent) continue;
    for (const { path: file, after } of lease.delta.files) {
      const bytes = after?.blob && after.mode.startsWith('100') && session.surroundings.ledger.blobs.get(after.blob);
      if (bytes)
        written.set(file, { entry: { type: 'file', size: bytes.length, executable: after.mode === '100755' }, bytes });
    }
  }
  if (written.size === 0) return workspace;

  const namesIn = (folder: string) =>
    [...written.keys()]
      .filter((file) => file.startsWith(folder + path.sep))
      .flatMap((file) => path.relative(folder, file).split(path.sep, 1));
  return {
    ...workspace,
    stamp: undefined,
    entry: (file) =>
      written.get(file)?.entry ??
      workspace.entry(file) ??
      (namesIn(file).length > 0 ? { type: 'directory' } : undefined),
    read: (file) => written.get(file)?.bytes ?? workspace.read(file),
    list: (folder) => [...new Set([...workspace.list(folder), ...namesIn(folder)])],
  };
}

/**
 * Codex proposes a patch in a shell command twice: as the command, and as an edit inside it, which alone gets a result.
 * If both make the same change, the outer call ends here, and a person's approval of it passes to the inner one.
 * Returns whether that happened.
 */
export function handOver({ action, analysis: { delta } }: Facts, manifest: Manifest, session: Session): boolean {
  if (!action.within || !delta.exact || delta.files.length === 0) return false;
  const outer = session.history.leases.running().find(({ call }) => call === action.within);
  if (!outer || outer.manifest.policyEpoch !== manifest.policyEpoch || digest(outer.delta) !== digest(delta))
    return false;

  session.record({ type: 'result', decision: outer.id, outcome: 'skipped' });
  const approval = session.history.approvals.findLast(({ binding }) => binding === bindingOf(outer.manifest));
  if (approval) {
    const { decision, policyEpoch } = approval;
    session.record({ type: 'approval', decision, binding: bindingOf(manifest), scope: 'once', policyEpoch });
  }
  return true;
}

/** VS Code's Local agent types into a terminal that keeps its `cd`, while each payload names the workspace's folder. */
export class Terminal {
  private folder: string | undefined;
  private proposed: { call?: string; folder: string } | undefined;

  /** Where the command may run, other than in its `cwd`. No payload tells whether the terminal is still the same. */
  otherFolderFor(action: Action): string | undefined {
    return isTyped(action) && this.folder !== action.cwd ? this.folder : undefined;
  }

  wouldEndIn(action: Action, folder: string | undefined): void {
    if (isTyped(action) && folder) this.proposed = { call: action.call, folder };
  }

  ran({ call }: Action): void {
    if (this.proposed && this.proposed.call === call) this.folder = this.proposed.folder;
  }
}

function isTyped({ principal, operation }: Action): boolean {
  return HOST_TRAITS[principal.host].hidesFolder === true && operation.type === 'shell';
}
