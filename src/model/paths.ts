import path from 'node:path';

/** Whether a normal path is this folder or lies below it. */
export function isWithin(folder: string, file: string): boolean {
  return file.startsWith(folder) && (file === folder || file[folder.length] === path.sep || folder.endsWith(path.sep));
}
