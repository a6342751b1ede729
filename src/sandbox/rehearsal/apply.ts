import fs from 'node:fs';
import path from 'node:path';
import { attempt, statOf } from '../../workspace/disk';
import { realPath } from '../../workspace/places';
import { type PathChange, type RehearsedPath, sameState, stateAt } from './changes';

type Load = (blob: string) => Uint8Array;

/** A file is written under this name in its folder, and then renamed. After a crash, recovery knows what to remove. */
const DRAFT = '.writ-draft';

/** The first path that is not as the steps expect it: other content, a new file in a folder that is to go, a new link on the way. */
export function firstConflict(steps: readonly PathChange[]): string | undefined {
  const planned = new Map(steps.map((step) => [step.path, step]));
  return steps.find(({ path: file, before, after }) => {
    const parent = planned.get(path.dirname(file));
    if (parent && parent.before?.type !== 'directory') return false;
    if (!statOf(path.dirname(file)) || !holds(file, before)) return true;
    const goes = before?.type === 'directory' && after?.type !== 'directory';
    return goes && fs.readdirSync(file).some((name) => !planned.has(path.join(file, name)));
  })?.path;
}

export function applySteps(steps: readonly PathChange[], load: Load): void {
  for (const { path: file, before, after } of steps.toReversed()) if (before && mustGo(before, after)) remove(file);
  // Git's objects come first, so that no ref ever points at one that is missing.
  const isObject = (step: PathChange) => Number(step.path.includes('/.git/objects/'));
  const folders = steps.filter(({ after }) => after?.type === 'directory');
  const leaves = steps.filter(({ after }) => after?.type !== 'directory').sort((a, b) => isObject(b) - isObject(a));
  for (const { path: file, after } of [...folders, ...leaves]) if (after) put(file, after, load);
  setFolderPermissions(steps, 'after');
}

/** Undoes steps of which any number were taken. A path that somebody has changed since is left as it is. */
export function revertSteps(steps: readonly PathChange[], load: Load): void {
  for (const { path: file, before, after } of steps.toReversed()) {
    if (!isReachable(file)) continue;
    attempt(() => fs.unlinkSync(path.join(path.dirname(file), DRAFT)));
    const made = after?.type === 'directory' ? statOf(file)?.isDirectory() : holds(file, after);
    if (after && made && mustGo(after, before)) attempt(() => remove(file));
  }
  for (const { path: file, before, after } of steps) {
    if (!before || !(holds(file, null) || holds(file, after))) continue;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (!holds(file, before)) put(file, before, load);
  }
  setFolderPermissions(steps, 'before');
}

export function syncAll(files: Iterable<string>): void {
  for (const file of files) {
    const descriptor = attempt(() => fs.openSync(file, 'r'));
    if (descriptor === undefined) continue;
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
  }
}

/** A rename replaces a file or a link. A folder has to be removed, and so has what is in a folder's way. */
function mustGo(old: RehearsedPath, next: RehearsedPath | null): boolean {
  return !next || (old.type === 'directory') !== (next.type === 'directory');
}

function isReachable(file: string): boolean {
  return realPath(path.dirname(file)) === path.dirname(file);
}

function holds(file: string, state: RehearsedPath | null): boolean {
  return isReachable(file) && attempt(() => sameState(stateAt(file), state)) === true;
}

function remove(file: string): void {
  if (statOf(file)?.isDirectory()) fs.rmdirSync(file);
  else fs.unlinkSync(file);
}

function put(file: string, state: RehearsedPath, load: Load): void {
  if (state.type === 'directory') {
    if (!statOf(file)) fs.mkdirSync(file);
    return;
  }
  const draft = path.join(path.dirname(file), DRAFT);
  if (state.type === 'symlink') fs.symlinkSync(state.target, draft);
  else {
    fs.writeFileSync(draft, load(state.blob), { flag: 'wx', mode: 0o600 });
    syncAll([draft]);
    fs.chmodSync(draft, state.permissions);
    fs.utimesSync(draft, new Date(), state.modified / 1000);
  }
  fs.renameSync(draft, file);
}

/** Folders get their permissions last, since those may forbid filling them. */
function setFolderPermissions(steps: readonly PathChange[], side: 'before' | 'after'): void {
  for (const step of steps.toReversed()) {
    const state = step[side];
    if (state?.type === 'directory' && isReachable(step.path) && statOf(step.path)?.isDirectory())
      if (!holds(step.path, state)) fs.chmodSync(step.path, state.permissions);
  }
  syncAll([...new Set(steps.map((step) => path.dirname(step.path)))].filter((folder) => statOf(folder)?.isDirectory()));
}
