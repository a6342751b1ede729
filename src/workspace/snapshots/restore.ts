import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { FileChange, FileState } from '../../model/delta';
import { messageOf } from '../../model/text';
import { workTreeOf } from '../git';
import { realPath } from '../places';
import type { SnapshotStore } from './files';
import { DiskScan, filesAt, sameState, statOf } from './files';

/** Takes back changes of files, given newest first, where each file still is as they left it. */
export function undoFiles(
  changes: readonly FileChange[],
  store: SnapshotStore,
): { files: FileChange[]; skipped: string[] } {
  const plan = new Map<string, FileChange>();
  const left = new Map<string, string>();
  const notRestored = new Set<string | null | undefined>();
  const added = workTreesAdded(changes);
  for (const { path: file, before, after } of changes) {
    if (added.some((top) => file.startsWith(top + path.sep) && (file === path.join(top, '.git') || !statOf(top))))
      continue;
    const step = plan.get(file) ?? unchanged(file, store);
    const whyNot = left.get(file) ?? obstacle(step.after, before, after, store);
    if (!whyNot) plan.set(file, { ...step, after: before });
    else if (before?.blob === null || after?.blob === null || !sameState(step.after, before)) {
      left.set(file, whyNot);
      notRestored.add(before?.blob);
    }
  }

  for (const top of added.filter((each) => statOf(each)))
    left.set(top, 'is a work tree, which git worktree remove takes away');
  const files: FileChange[] = [];
  const steps = [...plan.values()].filter(({ before, after }) => !sameState(before, after));
  // Removals come first, since a file may have to take the place of a folder.
  for (const step of [...steps.filter(({ after }) => !after), ...steps.filter(({ after }) => after)]) {
    try {
      if (step.after) restore(step.path, step.after, store);
      else if (notRestored.has(step.before?.blob)) throw new Error('it holds a file that could not be moved back');
      else remove(step.path);
      files.push(step);
    } catch (error) {
      left.set(step.path, `was left as it is: ${messageOf(error)}`);
    }
  }
  return { files, skipped: [...left].map(([file, why]) => `${file} ${why}`) };
}

/** Undo does not change git's list of work trees. One that was added stays, and one that came and went stays gone. */
function workTreesAdded(changes: readonly FileChange[]): string[] {
  return changes
    .filter(({ path: file, before, after }) => path.basename(file) === '.git' && !before && after?.mode === '100644')
    .map((change) => path.dirname(change.path));
}

/** Looking at the file also keeps it, for undoing the undo. */
function unchanged(file: string, store: SnapshotStore): FileChange {
  const { state } = new DiskScan(store, new Map()).at(file);
  return { path: file, before: state, after: state };
}

function obstacle(now: FileState | null, before: FileState | null, after: FileState | null, store: SnapshotStore) {
  if (before?.blob === null || after?.blob === null) return 'was too large to keep';
  if (!sameState(now, after)) return 'has changed since';
  return before && !store.get(before.blob) ? 'is no longer kept' : undefined;
}

/** Inside a repository, the folders that this empties go too, as with git. */
function remove(file: string): void {
  fs.unlinkSync(file);
  if (workTreeOf(path.dirname(file)) === undefined) return;
  for (let folder = path.dirname(file); fs.readdirSync(folder).length === 0; folder = path.dirname(folder))
    fs.rmdirSync(folder);
}

function restore(file: string, { blob, mode }: FileState, store: SnapshotStore): void {
  const bytes = blob && store.get(blob);
  const folder = path.dirname(file);
  if (!bytes) throw new Error('its content is no longer kept');
  if (realPath(folder) !== folder) throw new Error('its folder has become a link');
  const old = statOf(file);
  if (old?.isDirectory()) {
    if (filesAt(file, 100)?.length !== 0) throw new Error('a folder has taken its place');
    fs.rmSync(file, { recursive: true });
  }
  fs.mkdirSync(folder, { recursive: true });
  const draft = path.join(folder, `.writ-${randomUUID()}`);
  try {
    if (mode === '120000') fs.symlinkSync(Buffer.from(bytes), draft);
    else {
      const executable = mode === '100755';
      fs.writeFileSync(draft, bytes, { mode: 0o600 });
      fs.chmodSync(draft, store.getPermissions(file, blob, executable) ?? (executable ? 0o755 : 0o644));
    }
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
