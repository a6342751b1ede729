import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Places } from '../model/workspace';
import { workTreeOf } from './git';

/** The places for a session that starts in this folder. */
export function placesFor(cwd: string, user: { home: string; writHome: string }): Places {
  const home = realPath(user.home);
  const folder = realPath(cwd);
  const workTree = workTreeOf(folder);
  return {
    // A repository of dotfiles does not make the whole home folder a workspace.
    root: workTree && workTree !== home ? workTree : folder,
    home,
    temp: [...new Set([os.tmpdir(), '/tmp', '/var/tmp'].map(realPath))],
    writHome: realPath(user.writHome),
    platform: process.platform,
  };
}

/** Resolves links in as much of the path as exists. */
export function realPath(file: string): string {
  const absolute = path.resolve(file);
  if (fs.existsSync(absolute)) return fs.realpathSync.native(absolute);
  const parent = path.dirname(absolute);
  return parent === absolute ? absolute : path.join(realPath(parent), path.basename(absolute));
}
