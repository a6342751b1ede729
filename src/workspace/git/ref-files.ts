// What git's own files say of the refs. That saves a git process before and after most calls.
import fs from 'node:fs';
import path from 'node:path';
import { remember } from '../../model/recent';
import { settledStamp, stampOfFiles } from '../stamps';

/** With more loose refs than this, asking git is quicker than looking at them. */
const MOST_LOOSE = 1000;
export const OBJECT_ID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;

export interface GitFolders {
  gitFolder: string;
  commonFolder: string;
}

/** Nothing where the files do not settle it, as when refs are kept in a reftable. */
export function headFromFiles(folders: GitFolders): { branch?: string; commit?: string } | undefined {
  const head = readLine(path.join(folders.gitFolder, 'HEAD')) ?? '';
  if (OBJECT_ID.test(head)) return { commit: head };
  const branch = /^ref: refs\/heads\/([^.].*)$/.exec(head)?.[1];
  if (!branch) return undefined;
  const loose = readLine(path.join(folders.commonFolder, 'refs', 'heads', branch));
  if (loose !== undefined) return OBJECT_ID.test(loose) ? { branch, commit: loose } : undefined;
  const packed = readLine(path.join(folders.commonFolder, 'packed-refs'))?.split('\n');
  return { branch, commit: packed?.find((line) => line.endsWith(` refs/heads/${branch}`))?.split(' ')[0] };
}

/** It changes whenever HEAD, a ref or a stash does. Nothing where that cannot be told quickly. */
export function stampOfRefs({ gitFolder, commonFolder }: GitFolders): string | undefined {
  try {
    const tops = [...new Set([commonFolder, gitFolder])].map((folder) => path.join(folder, 'refs'));
    const loose = tops.filter(fs.existsSync).flatMap(filesBelow);
    if (loose.length > MOST_LOOSE || fs.existsSync(path.join(commonFolder, 'reftable'))) return undefined;
    const small = [...loose, path.join(gitFolder, 'HEAD')].map((file) => [file, textOfRef(file)]);
    const large = ['packed-refs', 'logs/refs/stash'].map((name) => path.join(commonFolder, name));
    return JSON.stringify([small, stampOfFiles(large)]);
  } catch {
    // A ref is changing just now.
    return undefined;
  }
}

export function readLine(file: string): string | undefined {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8').trim() : undefined;
}

const lastRead = new Map<string, { stamp?: string; text?: string }>();

function textOfRef(file: string): string | undefined {
  const stamp = settledStamp(fs.statSync(file));
  const known = lastRead.get(file);
  if (stamp && known?.stamp === stamp) return known.text;
  const text = readLine(file);
  remember(lastRead, file, { stamp, text }, 4 * MOST_LOOSE);
  return text;
}

function filesBelow(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesBelow(file) : file;
  });
}
