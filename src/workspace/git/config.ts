import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { remember } from '../../model/recent';
import type { GitFolders } from './folders';
import { type GitPlace, listWithGit } from './run';

type Config = ReadonlyMap<string, readonly string[]>;

const MOST_REMEMBERED = 64;
const remembered = new Map<string, { files: string[]; stamp: string; config: Config }>();

/** A repository's configuration. Git is asked again only when one of the files behind it has changed. */
export async function readConfig(place: GitPlace, folders: GitFolders): Promise<Config> {
  const home = place.home ?? os.homedir();
  const key = `${home}\0${place.root}`;
  const known = remembered.get(key);
  if (known && known.stamp === stampOf(known.files)) return known.config;

  const stamps = new Map<string, string>();
  const watch = (file: string) => stamps.has(file) || stamps.set(file, stampOf([file]));
  watch(path.join(home, '.gitconfig'));
  watch(path.join(process.env.XDG_CONFIG_HOME ?? path.join(home, '.config'), 'git', 'config'));
  watch(path.join(folders.commonFolder, 'config'));
  watch(path.join(folders.gitFolder, 'config.worktree'));

  const config = new Map<string, string[]>();
  const listing = await listWithGit(place, ['config', '--list', '--show-origin', '-z']);
  for (const [, origin = '', name = '', value = 'true'] of listing.matchAll(ENTRY)) {
    if (!origin.startsWith('file:')) continue;
    const file = path.resolve(place.root, origin.slice('file:'.length));
    watch(file);
    if (/^include(if\..*)?\.path$/s.test(name)) watch(path.resolve(path.dirname(file), value.replace(/^~/, home)));
    if (name.startsWith('includeif.onbranch:')) watch(path.join(folders.gitFolder, 'HEAD'));
    config.set(name, [...(config.get(name) ?? []), value]);
  }
  remember(remembered, key, { files: [...stamps.keys()], stamp: [...stamps.values()].join(), config }, MOST_REMEMBERED);
  return config;
}

/** The origin, the key and, unless the key stands alone, a value on the next line. */
const ENTRY = /([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g;

function stampOf(files: readonly string[]): string {
  return files
    .map((file) => fs.existsSync(file) && fs.statSync(file, { bigint: true }))
    .map((stat) => (stat ? `${stat.ino}:${stat.size}:${stat.ctimeNs}` : 'none'))
    .join();
}
