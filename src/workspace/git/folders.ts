import fs from 'node:fs';
import path from 'node:path';

export interface GitFolders {
  gitFolder: string;
  commonFolder: string;
}

/** Where the work tree at `root` keeps its state. In a linked work tree or a submodule, `.git` is a file that says where. */
export function gitFoldersOf(root: string): GitFolders | undefined {
  const dotGit = path.join(root, '.git');
  if (!fs.existsSync(dotGit)) return undefined;
  const pointer = readLine(dotGit)?.replace(/^gitdir: /, '');
  const folder = pointer ? path.resolve(root, pointer) : dotGit;
  if (!fs.existsSync(path.join(folder, 'HEAD'))) return undefined;
  const gitFolder = fs.realpathSync.native(folder);
  return { gitFolder, commonFolder: path.resolve(gitFolder, readLine(path.join(gitFolder, 'commondir')) ?? '.') };
}

/** HEAD, read from git's own files. Nothing where they do not settle it, as when refs are kept in a reftable. */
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

export const OBJECT_ID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;

function readLine(file: string): string | undefined {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8').trim() : undefined;
}
