// What an action can destroy, and `git status` does not list.

import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isSecretPath } from '../../catalog/secrets';
import { zoneOf } from '../../effects/paths/zones';
import { isWithin } from '../../model/paths';
import { remember } from '../../model/recent';
import type { Repository } from '../../model/repository';
import type { Places, Workspace } from '../../model/workspace';
import { listBelow, statOf } from '../../workspace/disk';
import { records } from '../../workspace/git/listings';
import { runGit } from '../../workspace/git/run';
import { decodeNames } from '../../workspace/names';
import { realPath } from '../../workspace/places';
import { stampOf } from '../../workspace/snapshots/scan';

const MOST_REMEMBERED = 64;
const MOST_IN_FOLDER = 2000;
/** A program is often given a large folder only to read it. */
const MOST_OUTSIDE = { names: 200, bytes: 32 * 1024 * 1024 };
/** With more flagged files than this, the checkout is a sparse one, and they are not on the disk. */
const MOST_FLAGGED = 2000;
/** A larger index takes long to list, so the action goes on with the last listing. */
const LARGEST_AWAITED_INDEX = 1024 * 1024;

const lastListed = new Map<string, { stamp?: string; files: Promise<string[]> }>();

/**
 * The tracked files that git calls clean although it may not hold their bytes: those marked assume-unchanged or
 * skip-worktree, and those under a filter other than Git LFS, such as a notebook with its outputs.
 */
export async function seeminglyClean(places: Places, workspace: Workspace): Promise<string[]> {
  const repository = await workspace.repository(places.root);
  if (!repository) return [];
  const index = statOf(path.join(repository.gitFolder, 'index'));
  const [stamp, known] = [stampOf(index), lastListed.get(places.root)];
  if (known && known.stamp === stamp) return known.files;
  const files = listSeeminglyClean(places, repository).catch(() => []);
  remember(lastListed, places.root, { stamp, files }, MOST_REMEMBERED);
  return known && index && index.size > LARGEST_AWAITED_INDEX ? known.files : files;
}

async function listSeeminglyClean(places: Places, repository: Repository): Promise<string[]> {
  const hasFilters = [...(await repository.config()).keys()].some((key) => /^filter\.(?!lfs\.)/.test(key));
  const [tagged, filtered] = await Promise.all([
    runGit(places, ['ls-files', '-z', '-v']),
    hasFilters ? listed(places, '--', ':(exclude,attr:!filter)', ':(exclude,attr:filter=lfs)') : [],
  ]);
  const flagged = decodeNames(tagged).match(/(?<=(?:^|\0)[a-zS] )[^\0]+/g) ?? [];
  return [
    ...(flagged.length > MOST_FLAGGED ? [] : flagged).map((name) => path.resolve(places.root, name)),
    ...filtered,
  ];
}

/** The folders in which git tracks nothing. `git clean` and `git stash -u` remove the empty ones too. */
export async function untrackedFolders(places: Places): Promise<string[]> {
  const tops = await listed(places, '--others', '--directory');
  return tops.flatMap((top) =>
    isToolOutput(path.relative(places.root, top)) ? [] : listBelow(top, MOST_IN_FOLDER).folders,
  );
}

/** The files at these paths that are in the home folder and outside this work tree, but for secrets and paths that hold too much. */
export function filesOutside(paths: readonly string[], workspace: Workspace): string[] {
  return paths
    .filter((top) => !isWithin(workspace.root, top) && statOf(top))
    .map(realPath)
    .filter((top) => isWithin(workspace.home, top) && !isWithin(top, workspace.root))
    .filter((top) => zoneOf(top, workspace) !== 'scratch' && !isWithin(workspace.writHome, top))
    .flatMap((top) => {
      const { files, whole } = listBelow(top, MOST_OUTSIDE.names);
      const fits = whole && files.reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0) <= MOST_OUTSIDE.bytes;
      return fits ? files.filter((file) => !isSecretPath(file)) : [];
    });
}

async function listed(places: Places, ...options: string[]): Promise<string[]> {
  const listing = await runGit(places, ['ls-files', '-z', ...options]);
  return records(decodeNames(listing)).map((name) => path.resolve(places.root, name));
}
