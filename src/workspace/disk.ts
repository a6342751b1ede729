import fs from 'node:fs';
import type { Repository } from '../model/repository';
import type { DiskEntry, Places, Workspace } from '../model/workspace';
import { openRepository, workTreeOf } from './git';

const LARGEST_READ = 16 * 1024 * 1024;

/** The real disk, for one action. */
export function openWorkspace(places: Places): Workspace {
  const repositories = new Map<string, Promise<Repository | undefined>>();
  return {
    ...places,
    entry,
    read(file) {
      const found = entry(file);
      return found?.type === 'file' && found.size <= LARGEST_READ ? attempt(() => fs.readFileSync(file)) : undefined;
    },
    list: (directory) => attempt(() => fs.readdirSync(directory)) ?? [],
    writable: (file) => attempt(() => fs.accessSync(file, fs.constants.W_OK) ?? true) ?? false,
    async repository(directory) {
      const root = workTreeOf(directory);
      if (root === undefined) return undefined;
      if (!repositories.has(root)) repositories.set(root, openRepository(root, places.home));
      return repositories.get(root);
    },
  };
}

function entry(file: string): DiskEntry | undefined {
  const stat = attempt(() => fs.lstatSync(file, { throwIfNoEntry: false }));
  if (!stat) return undefined;
  if (stat.isSymbolicLink()) return { type: 'symlink', target: fs.readlinkSync(file) };
  if (stat.isDirectory()) return { type: 'directory' };
  if (!stat.isFile()) return { type: 'special' };
  return {
    type: 'file',
    size: stat.size,
    executable: (stat.mode & 0o100) !== 0,
    ...(stat.nlink > 1 && { hardLinked: true }),
  };
}

/** Nothing where the file is gone or may not be read. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
