// What an action can destroy, and `git status` does not list.
import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { zoneOf } from '../../effects/paths/zones';
import { remember } from '../../model/recent';
import type { Places, Workspace } from '../../model/workspace';
import { isInside, listBelow, statOf } from '../../workspace/disk';
import { records } from '../../workspace/git/listings';
import { runGit } from '../../workspace/git/run';
import { decodeNames } from '../../workspace/names';
import { realPath } from '../../workspace/places';
import { stampOf } from '../../workspace/snapshots/scan';

const MOST_REMEMBERED = 64;
const MOST_IN_FOLDER = 2000;
/** A program is often given a large folder only to read it. */
const MOST_OUTSIDE = { names: 200, bytes: 32 * 1024 * 1024 };

const lastFiltered = new Map<string, { stamp?: string; files: string[] }>();

/**
 * The tracked files under a filter other than Git LFS. Git calls them clean, and holds only what the filter let through:
 * a notebook without its outputs, or a cipher text.
 */
export async function filteredFiles(places: Places, workspace: Workspace): Promise<string[]> {
  const repository = await workspace.repository(places.root);
  const settings = [...((await repository?.config())?.keys() ?? [])];
  if (!repository || !settings.some((key) => /^filter\.(?!lfs\.)/.test(key))) return [];
  const stamp = stampOf(statOf(path.join(repository.gitFolder, 'index')));
  let known = lastFiltered.get(places.root);
  if (!known || known.stamp !== stamp) {
    known = { stamp, files: await listed(places, '--', ':(exclude,attr:!filter)', ':(exclude,attr:filter=lfs)') };
    remember(lastFiltered, places.root, known, MOST_REMEMBERED);
  }
  return known.files;
}

/** The folders in which git tracks nothing. `git clean` and `git stash -u` remove the empty ones too. */
export async function untrackedFolders(places: Places): Promise<string[]> {
  const tops = await listed(places, '--others', '--directory');
  return tops.flatMap((top) =>
    isToolOutput(path.relative(places.root, top)) ? [] : listBelow(top, MOST_IN_FOLDER).folders,
  );
}

/** The files at these paths that are in the home folder and outside the workspace, unless a path holds too much. */
export function filesOutside(paths: readonly string[], workspace: Workspace): string[] {
  return paths
    .filter((top) => !isInside(workspace.root, top) && statOf(top))
    .map(realPath)
    .filter((top) => isInside(workspace.home, top) && !isInside(top, workspace.root))
    .filter((top) => zoneOf(top, workspace) === 'elsewhere' && !isInside(workspace.writHome, top))
    .flatMap((top) => {
      const { files, whole } = listBelow(top, MOST_OUTSIDE.names);
      const fits = whole && files.reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0) <= MOST_OUTSIDE.bytes;
      return fits ? files : [];
    });
}

async function listed(places: Places, ...options: string[]): Promise<string[]> {
  const listing = await runGit(places, ['ls-files', '-z', ...options]);
  return records(decodeNames(listing)).map((name) => path.resolve(places.root, name));
}
