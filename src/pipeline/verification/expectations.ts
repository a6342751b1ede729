// What an action's analysis says about where to look before and after it.

import path from 'node:path';
import { RealDisk } from '../../effects/disk/real-disk';
import { protectedFiles } from '../../effects/guard/protected-files';
import { isRebuildable } from '../../effects/paths/rebuildable';
import { zoneOf } from '../../effects/paths/zones';
import type { DiskWrite, FileChange } from '../../model/delta';
import type { Effect } from '../../model/effect';
import { isWithin } from '../../model/paths';
import type { Places, Workspace } from '../../model/workspace';
import { statOf } from '../../workspace/disk';
import { realPath } from '../../workspace/places';
import type { Expectations } from '../../workspace/snapshots';
import type { Watched } from '../../workspace/snapshots/saves';
import type { Coverage, Snapshot } from '../../workspace/snapshots/snapshot';
import type { IsRebuildable } from '../../workspace/snapshots/uncommitted';
import type { Facts, Session } from '../session';
import { filesOutside, seeminglyClean, untrackedFolders } from './beyond-status';

/** Git commands that write files, or bring in commits, which Writ may be unable to predict. */
const GIT_WRITES = /^(merge|rebase|cherry-pick|revert|am|apply|switch|restore|reset|stash|bisect)\b/;
/** These take away whatever is uncommitted when they run, which may be more than Writ saw. */
const GIT_DISCARDS = ['reset', 'restore', 'switch', 'clean', 'stash'];
const STAYS_ON_BRANCH = /^(add|merge|rebase|cherry-pick|revert|am|apply|restore|reset|clean)\b/;
const MOST_WORDS = 50;

export const runsCode = ({ kind }: Effect) => kind === 'code.run' || kind === 'unknown' || kind === 'package.install';
export const changesGit = ({ kind }: Effect) => kind === 'git.change' || kind === 'git.commit';
export const discardsWork = ({ kind, verb = '' }: Effect) => kind === 'git.change' && GIT_DISCARDS.includes(verb);

export const makesStash = ({ kind, verb }: Effect) => kind === 'git.change' && verb === 'stash';

export function mayMakeBranch({ kind, verb = '', commands }: Effect): boolean {
  if (kind === 'git.fetch') return !commands?.at(-1)?.includes('pull');
  return kind === 'git.change' && !STAYS_ON_BRANCH.test(verb);
}

function cleansFolders({ kind, verb, commands }: Effect): boolean {
  const takesUntracked = (word: string) => /^(-[a-z]*[ua]|--include|--all)/.test(word);
  return kind === 'git.change' && (verb === 'clean' || (verb === 'stash' && !!commands?.at(-1)?.some(takesUntracked)));
}

export function hasGitWriteFiles({ kind, verb = '', commands }: Effect): boolean {
  if (kind === 'git.fetch') return commands?.at(-1)?.includes('pull') ?? false;
  return kind === 'git.change' && GIT_WRITES.test(verb);
}

/** Nothing for an action that leaves the disk alone. */
export async function coverageOf(facts: Facts, session: Session): Promise<Coverage | undefined> {
  const { action, analysis, scope } = facts;
  const { delta, effects, writes = [] } = analysis;
  const mayUseGit = !delta.exact || effects.some(changesGit);
  if (!mayUseGit && delta.files.length + delta.refs.length + writes.length === 0) return undefined;
  // In a linked worktree or a nested repository, the uncommitted work at risk is that one's.
  const { root } = session.surroundings.places(action.cwd);
  const isOwnTree = zoneOf(root, scope.workspace) === 'workspace' && scope.workspace.entry(path.join(root, '.git'));
  const places = isOwnTree ? { ...session.places, root } : session.places;
  const isFolder = ({ before, after }: FileChange) => before?.mode === '040000' || after?.mode === '040000';
  const written = (kind: DiskWrite['kind']) => writes.filter((each) => each.kind === kind).map((each) => each.path);
  const [hidden, cleaned] = await Promise.all([
    delta.exact ? [] : seeminglyClean(places, scope.workspace),
    effects.some(cleansFolders) ? untrackedFolders(places).catch(() => []) : [],
  ]);
  return {
    places,
    paths: [
      ...delta.files.filter((each) => !isFolder(each)).map((each) => each.path),
      ...written('permissions'),
      ...cleaned,
    ],
    kept: [...hidden, ...filesOutside(operandsOf(facts), scope.workspace)],
    trees: [...new Set([...written('folder'), ...delta.files.filter(isFolder).map((each) => each.path)])],
    givenUp: effects.flatMap(({ kind, target, loss, path: top }) =>
      kind === 'file.delete' && target === 'folder' && loss && top ? top : [],
    ),
    watched: delta.exact ? [] : withLinkTargets(protectedFiles(session.places)),
    repositories: [...new Set([...delta.refs.map((ref) => ref.repository), ...(mayUseGit ? [places.root] : [])])],
    uncommitted: !delta.exact,
  };
}

/** Both the link and what it leads to, for settings that live in a folder of dotfiles. */
function withLinkTargets(files: readonly string[]): string[] {
  const folders = new Map([...new Set(files.map(path.dirname))].map((folder) => [folder, realPath(folder)]));
  return files
    .map((file) => path.join(folders.get(path.dirname(file)) ?? '', path.basename(file)))
    .flatMap((file) => (statOf(file)?.isSymbolicLink() ? [file, realPath(file)] : file));
}

/** The words that the action gives to code, each taken for a path. */
function operandsOf({ analysis, action }: Facts): string[] {
  return analysis.effects
    .filter(runsCode)
    .flatMap(({ commands }) => commands?.at(-1)?.slice(1) ?? [])
    .slice(0, MOST_WORDS)
    .map((word) => word.replace(/^--?[\w-]+(=|$)/, ''))
    .filter((word) => /^.{1,200}$/.test(word))
    .map((word) => path.resolve(action.cwd, word));
}

export function expectationsOf(facts: Facts, rehearsed: readonly FileChange[]): Expectations {
  const { delta, writes = [], commandLine } = facts.analysis;
  const steps = new Map<string, number>();
  for (const { path: file } of writes) steps.set(file, (steps.get(file) ?? 0) + 1);
  const stepsAt = (file: string): number =>
    (steps.get(file) ?? 0) + (file === path.dirname(file) ? 0 : stepsAt(path.dirname(file)));
  const written = [...delta.files.map((each) => each.path), ...steps.keys()];
  return {
    writes: Object.fromEntries(written.map((file) => [file, stepsAt(file)])),
    streams: writes.filter(({ kind }) => kind === 'output').map((each) => each.path),
    newPaths: operandsOf(facts).filter((file) => !statOf(file)),
    rehearsed: Object.fromEntries(rehearsed.map((change) => [change.path, change.after?.blob ?? null])),
    runsOn: commandLine?.background ?? false,
  };
}

/** Where a save before the action's result would be overwritten by it. */
export async function placesToWatch({ analysis, scope }: Facts, snapshot: Snapshot): Promise<Watched> {
  const { delta, effects } = analysis;
  const { trees, places } = snapshot.coverage;
  const files = delta.files.map((each) => each.path).filter((file) => snapshot.files[file]?.state);
  // Only of an exact delta is it known that the action itself writes no other file there.
  if (!delta.exact) return { files, folders: [] };
  const folders = Object.keys(snapshot.folders).filter(
    (folder) => snapshot.folders[folder] && trees.some((top) => isWithin(top, folder)),
  );
  if (!effects.some(discardsWork)) return { files, folders };
  const index = await (await scope.workspace.repository(places.root))?.index();
  const inGit = new Set(['.', ...[...(index?.keys() ?? [])].map((name) => path.posix.dirname(name))]);
  return { files, folders: [...folders, ...[...inGit].map((folder) => path.join(places.root, folder))] };
}

export function rebuildableIn(workspace: Workspace, { root }: Places): IsRebuildable {
  const disk = new RealDisk(workspace);
  return (file, ignored) => isRebuildable(file, ignored ? 'ignored' : 'untracked', root, disk);
}
