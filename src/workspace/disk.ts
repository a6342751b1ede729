import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../model/repository';
import { mapInTurns } from '../model/turns';
import type { DiskEntry, Places, Workspace } from '../model/workspace';
import { openRepository, workTreeOf } from './git';
import { decodeNames, encodeNames, isPlainName } from './names';
import { settledStamp } from './stamps';

const MIB = 1024 * 1024;
const LARGEST_READ = 16 * MIB;

/** What is kept of the files and folders that one action names. Up to `always` bytes, nobody checks for room. */
export const MOST_KEPT = { bytes: 1024 * MIB, names: 20_000, always: MIB };
/** The ledger must still find room after a snapshot. */
const RESERVE = 4 * MIB;

/** The real disk, for one action. */
export function openWorkspace(places: Places): Workspace {
  const repositories = new Map<string, Promise<Repository | undefined>>();
  const workTrees = new Map<string, string | undefined>();
  return {
    ...places,
    environment: process.env,
    entry,
    read: (file) => readFile(file),
    list: namesIn,
    stamp: (file) => settledStamp(statOf(file)),
    ...(process.platform === 'win32' && { unaliased }),
    writable: (file) => attempt(() => fs.accessSync(encodeNames(file), fs.constants.W_OK) ?? true) ?? false,
    async canKeep(paths) {
      const listings = await mapInTurns(paths, (top) => listBelowInTurns(top, MOST_KEPT.names));
      const files = listings.flatMap((listing) => listing.files);
      if (listings.some(({ whole }) => !whole) || files.length > MOST_KEPT.names) return false;
      const bytes = (await mapInTurns(files, (file) => statOf(file)?.size ?? 0)).reduce((sum, size) => sum + size, 0);
      return bytes <= MOST_KEPT.always || bytes <= Math.min(MOST_KEPT.bytes, roomIn(places.writHome));
    },
    async repository(directory) {
      const root = workTreeOf(directory, workTrees);
      if (root === undefined) return undefined;
      if (!repositories.has(root)) repositories.set(root, openRepository(root, places.home));
      return repositories.get(root);
    },
  };
}

function entry(file: string): DiskEntry | undefined {
  const stat = statOf(file);
  if (!stat) return undefined;
  if (stat.isSymbolicLink())
    return { type: 'symlink', target: decodeNames(fs.readlinkSync(encodeNames(file), 'buffer')) };
  if (stat.isDirectory()) return { type: 'directory' };
  if (!stat.isFile()) return { type: 'special' };
  return {
    type: 'file',
    size: stat.size,
    executable: (stat.mode & 0o100) !== 0,
    ...(stat.nlink > 1 && { hardLinked: true }),
  };
}

function unaliased(file: string): string {
  const { root, base } = path.parse(file);
  // Writ follows links itself, since a command may change them. A share is not reached just because a word names it.
  const isAlias = file === root ? /^[a-z]:/i.test(root) : /~\d/.test(base) && !statOf(file)?.isSymbolicLink();
  return (isAlias && attempt(() => fs.realpathSync.native(file))) || file;
}

export function statOf(file: string): fs.Stats | undefined {
  return attempt(() => fs.lstatSync(encodeNames(file), { throwIfNoEntry: false }));
}

/** Nothing where it is no plain file, may not be read or is too large. */
export function readFile(file: string, largest = LARGEST_READ): Buffer | undefined {
  const stat = statOf(file);
  return stat?.isFile() && stat.size <= largest ? attempt(() => fs.readFileSync(encodeNames(file))) : undefined;
}

export function namesIn(folder: string): string[] {
  const names = attempt(() => fs.readdirSync(encodeNames(folder))) ?? [];
  // Names as bytes take three times as long.
  if (names.every(isPlainName)) return names;
  return attempt(() => fs.readdirSync(encodeNames(folder), 'buffer').map(decodeNames)) ?? [];
}

/** What is at or below a path. `files` has the links too. */
interface NamesBelow {
  files: string[];
  folders: string[];
  whole: boolean;
}

/** Lists up to `most` names. */
export function listBelow(top: string, most: number): NamesBelow {
  return [...growingListing(top, most)].at(-1) as NamesBelow;
}

/** The same, for many thousands. */
export async function listBelowInTurns(top: string, most: number): Promise<NamesBelow> {
  return (await mapInTurns(growingListing(top, most), (listing) => listing)).at(-1) as NamesBelow;
}

/** Gives the one listing after each folder, and so at least once. */
function* growingListing(top: string, most: number): Generator<NamesBelow> {
  if (!statOf(top)?.isDirectory()) return yield { files: [top], folders: [], whole: true };
  const listing: NamesBelow = { files: [], folders: [top], whole: true };
  const { files, folders } = listing;
  for (const folder of folders) {
    const read = () => fs.readdirSync(encodeNames(folder), { withFileTypes: true, encoding: 'buffer' });
    const start = path.join(folder, path.sep);
    for (const found of attempt(read) ?? []) {
      (found.isDirectory() ? folders : files).push(start + decodeNames(found.name));
      if (folders.length + files.length > most) return yield { files, folders, whole: false };
    }
    yield listing;
  }
}

/** How many bytes Writ may take in a folder, which need not exist yet: half of what is free. */
export function roomIn(folder: string): number {
  const disk = attempt(() => fs.statfsSync(folder));
  if (disk) return (disk.bavail * disk.bsize - RESERVE) / 2;
  return folder === path.dirname(folder) ? Infinity : roomIn(path.dirname(folder));
}

/** Nothing where the file is gone or may not be read. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
