import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Repository } from '../model/repository';

/** The top of the work tree that holds this folder. It starts no process. */
export function workTreeOf(directory: string): string | undefined {
  for (let current = directory; ; current = path.dirname(current)) {
    if (existsSync(path.join(current, '.git'))) return current;
    if (current === path.dirname(current)) return undefined;
  }
}

export async function openRepository(_root: string): Promise<Repository | undefined> {
  return undefined;
}
