import path from 'node:path';
import type { FileState } from '../../model/delta';
import { blobId } from '../../model/digest';
import { giveWay } from '../../model/turns';
import { childOf, folded } from '../paths/spelling';
import type { Entry } from './entry';
import type { Cause, Overlay } from './overlay';
import type { RealDisk } from './real-disk';

/** A folder with more changes, or more bytes in them, is one change. */
const MOST_FILES = 2000;
const MOST_BYTES = 64 * 1024 * 1024;

/** A file or link that differs from the real disk, or a whole folder that is too large to list. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
  cause: Cause;
  checkout?: boolean;
}

/** A change with git's ids of both sides. */
export interface StatedChange extends Change {
  states: { before: FileState | null; after: FileState | null };
}

/** How an outcome differs from the real disk. A folder for which `whole` holds is not looked into. */
export async function changesOf(outcome: Overlay, whole: (folder: string) => boolean): Promise<StatedChange[]> {
  const changes: StatedChange[] = [];
  for (const { path: top } of outcome.allSteps()) {
    await giveWay();
    if (top !== path.dirname(top) && outcome.stepAt(path.dirname(top))) continue;
    for (const found of await changesAt(top, outcome, whole)) {
      await giveWay();
      const change = await stated(found, outcome.real);
      const { before, after } = change.states;
      const sameBytes = before?.blob ? before.blob === after?.blob : holdsOwnBytes(change);
      if (!sameBytes || before?.mode !== after?.mode) changes.push(change);
    }
  }
  return changes.sort((one, other) => (one.path < other.path ? -1 : 1));
}

export async function stated(change: Change, real: RealDisk): Promise<StatedChange> {
  return {
    ...change,
    states: { before: await stateOf(change.before, real), after: await stateOf(change.after, real) },
  };
}

/** Whether the content is the very one that the path has now, as after a change of mode. */
export function holdsOwnBytes({ path: file, after }: Change): boolean {
  return after?.type === 'file' && after.content.from === 'disk' && after.content.path === file;
}

async function changesAt(file: string, outcome: Overlay, whole: (folder: string) => boolean): Promise<Change[]> {
  const { real } = outcome;
  const parent = path.dirname(file);
  // Below a link that a folder replaces, the real disk would answer for the link's target.
  const before = parent === file || isRealFolder(parent, real) ? real.entry(file) : undefined;
  const after = outcome.entry(file);
  const { cause = {}, checkout } = outcome.stepAt(file) ?? {};
  const leaf = (entry?: Entry) => (entry?.type === 'file' || entry?.type === 'symlink' ? entry : undefined);
  const changes: Change[] =
    leaf(before) || leaf(after) ? [{ path: file, before: leaf(before), after: leaf(after), cause, checkout }] : [];
  if (before?.type !== 'directory' && after?.type !== 'directory') return changes;
  if (outcome.source(file) === file && outcome.stepsBelow(file).length === 0) return [];

  const asOne = [{ path: file, before, after, cause, checkout }];
  if (whole(file) || folded(path.basename(file)) === '.git') return asOne;
  const names = new Set([
    ...(before?.type === 'directory' ? real.list(file) : []),
    ...(after?.type === 'directory' ? outcome.list(file) : []),
  ]);
  let weight = 0;
  for (const name of names) {
    await giveWay();
    for (const change of await changesAt(childOf(file, name), outcome, whole)) {
      changes.push(change);
      weight += weightOf(change, real);
    }
    if (weight > 1) return asOne;
  }
  return changes;
}

function isRealFolder(folder: string, real: RealDisk): boolean {
  const parent = path.dirname(folder);
  return parent === folder || (real.entry(folder)?.type !== 'symlink' && isRealFolder(parent, real));
}

/** The share of a folder's budget that a change takes. */
function weightOf({ path: file, before, after }: Change, real: RealDisk): number {
  if (before?.type === 'directory' || after?.type === 'directory') return 0.2;
  const copied = after?.type === 'file' && after.content.from === 'disk' ? real.size(after.content.path) : 0;
  return Math.min(0.2, Math.max(1 / MOST_FILES, (real.size(file) + copied) / MOST_BYTES));
}

async function stateOf(entry: Entry | undefined, real: RealDisk): Promise<FileState | null> {
  if (!entry || entry.type === 'special') return null;
  if (entry.type === 'directory') return { blob: null, mode: '040000' };
  if (entry.type === 'symlink') return { blob: blobId(Buffer.from(entry.target)), mode: '120000' };
  const mode = entry.executable ? '100755' : '100644';
  if (entry.content.from === 'git') return { blob: entry.content.blob, mode };
  const bytes = await real.load(entry.content);
  return { blob: bytes ? blobId(bytes) : null, mode };
}
