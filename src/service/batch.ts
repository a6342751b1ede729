import path from 'node:path';
import type { CallKey } from '../ledger/leases';
import type { Principal } from '../model/action';
import type { DiskEntry, Workspace } from '../model/workspace';
import type { Session } from './session';

/** They run the hooks of all parallel calls first, and then the calls. */
const BATCHING_HOSTS: readonly Principal['host'][] = ['copilot', 'gemini'];

/** The disk with the files that earlier calls of the batch will write, so that "write a script, run it" is seen whole. */
export function afterBatch(workspace: Workspace, { principal, operation }: CallKey, session: Session): Workspace {
  if (!BATCHING_HOSTS.includes(principal.host)) return workspace;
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
    entry: (file) =>
      written.get(file)?.entry ??
      workspace.entry(file) ??
      (namesIn(file).length > 0 ? { type: 'directory' } : undefined),
    read: (file) => written.get(file)?.bytes ?? workspace.read(file),
    list: (folder) => [...new Set([...workspace.list(folder), ...namesIn(folder)])],
  };
}
