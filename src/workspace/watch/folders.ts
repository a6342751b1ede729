import fs from 'node:fs';
import path from 'node:path';
import { parentOf } from '../../model/git-names';
import { giveWay } from '../../model/turns';
import { attempt, statOf } from '../disk';
import { decodeNames, encodeNames } from '../names';
import { watchReliably } from './events';

interface WatchedFolder {
  stop(): void;
  /** By name. */
  inner: Map<string, WatchedFolder>;
  /** A new number whenever a name in it comes or goes. */
  stamp: number;
}

let lastStamp = 0;

/** A watch on each folder of a tree. Paths are relative to its root, which is the empty one. */
export class WatchedFolders {
  private top?: WatchedFolder;

  constructor(
    private readonly root: string,
    private readonly onChange: (file: string, wasFolder: boolean) => void,
  ) {}

  /**
   * Watches the folders at and below each scope that have no watch yet, but for those that are `skipped`. Each counts as
   * changed, since it may have been before its watch began. Throws where one cannot be watched.
   */
  async cover(scopes: readonly string[], skipped: ReadonlySet<string>): Promise<void> {
    const visit = async (folder: string, parent: WatchedFolder | undefined, isInNew: boolean): Promise<void> => {
      await giveWay();
      // The folder above may have been moved meanwhile.
      if (folder !== '' && (!parent || parent !== this.at(parentOf(folder)))) return;
      if (skipped.has(folder) || path.basename(folder) === '.git') return this.drop(folder);
      const known = this.at(folder);
      const watched = known ?? this.watch(folder, parent);
      if (watched && !known && !isInNew) this.onChange(folder, true);
      for (const name of watched ? this.foldersIn(folder) : [])
        await visit(path.join(folder, name), watched, isInNew || !known);
    };
    for (const scope of scopes) await visit(scope, this.at(parentOf(scope)), false);
  }

  stampOf(folder: string): number | undefined {
    return this.at(folder)?.stamp;
  }

  drop(folder = ''): void {
    const stop = ({ stop: end, inner }: WatchedFolder) => {
      end();
      inner.forEach(stop);
    };
    const watched = this.at(folder);
    if (!watched) return;
    stop(watched);
    if (folder === '') this.top = undefined;
    else this.at(parentOf(folder))?.inner.delete(path.basename(folder));
  }

  private watch(folder: string, parent: WatchedFolder | undefined): WatchedFolder | undefined {
    const place = path.join(this.root, folder);
    if (!isOpenFolder(place)) return undefined;
    const inner = new Map<string, WatchedFolder>();
    const stop = watchReliably(place, (name, event) => {
      if (event === 'rename') watched.stamp = ++lastStamp;
      const file = path.join(folder, name);
      const wasFolder = inner.has(name);
      // A watch follows its folder, and so no longer says anything about the old name.
      if (wasFolder) this.drop(file);
      this.onChange(file, wasFolder);
    });
    if (!stop && isOpenFolder(place)) throw new Error(`${place} cannot be watched`);
    if (!stop) return undefined;
    const watched: WatchedFolder = { stop, inner, stamp: ++lastStamp };
    if (folder === '') this.top = watched;
    else parent?.inner.set(path.basename(folder), watched);
    return watched;
  }

  private foldersIn(folder: string): string[] {
    try {
      return fs
        .readdirSync(encodeNames(path.join(this.root, folder)), { withFileTypes: true, encoding: 'buffer' })
        .flatMap((entry) => (entry.isDirectory() ? decodeNames(entry.name) : []));
    } catch (error) {
      if (isOpenFolder(path.join(this.root, folder))) throw error;
      return [];
    }
  }

  private at(folder: string): WatchedFolder | undefined {
    const names = folder === '' ? [] : folder.split('/');
    return names.reduce((above: WatchedFolder | undefined, name) => above?.inner.get(name), this.top);
  }
}

/** Git cannot look into any other either. */
function isOpenFolder(place: string): boolean {
  const isReadable = () => attempt(() => fs.accessSync(encodeNames(place), fs.constants.R_OK) ?? true) ?? false;
  return statOf(place)?.isDirectory() === true && isReadable();
}
