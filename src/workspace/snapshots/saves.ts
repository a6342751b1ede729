import fs from 'node:fs';
import path from 'node:path';
import { readFile } from '../disk';
import { encodeNames } from '../names';
import { watchFolder } from '../watch/events';

const MOST_FOLDERS = 2000;
const MOST_BYTES = 16 * 1024 * 1024;
const LARGEST_FILE = 2 * 1024 * 1024;

/** Files, and folders with all the files that are directly in them. */
export interface Watched {
  files: readonly string[];
  folders: readonly string[];
}

/**
 * The versions that files pass through between a call's snapshot and its result. That can be minutes, while the host's
 * own prompt is open, and the snapshot does not have what a person saves meanwhile. They are held in memory only.
 */
export class Saves {
  /** The last text of each file that a person saved in the editor. */
  readonly byEditor = new Map<string, { bytes: Buffer; at: number }>();
  /** What watched files held after each write, by anyone, oldest first. Null where it was gone too soon to be read. */
  readonly versions = new Map<string, (Buffer | null)[]>();
  private readonly stops: (() => void)[] = [];
  private room = MOST_BYTES;

  /** Whether `versions` has all since the snapshot. It has not after a restart. */
  readonly isWatching: boolean;

  constructor(watched?: Watched) {
    // On Windows a watched folder cannot be moved, which would break the command.
    this.isWatching = watched !== undefined && process.platform !== 'win32';
    if (!watched || !this.isWatching) return;
    const { files, folders } = watched;
    const [named, whole] = [new Set(files), new Set(folders)];
    for (const folder of [...new Set([...files.map((file) => path.dirname(file)), ...folders])].slice(
      0,
      MOST_FOLDERS,
    )) {
      const stop = watchFolder(folder, (name, event) => {
        const file = path.join(folder, name);
        if (whole.has(folder) || named.has(file)) this.noteVersion(file, event === 'change');
      });
      if (stop) this.stops.push(stop);
    }
  }

  noteEditorSave(file: string): void {
    const bytes = readFile(file, LARGEST_FILE);
    if (bytes) this.byEditor.set(file, { bytes, at: Date.now() });
  }

  ignoreVersions(): void {
    this.close();
    this.versions.clear();
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  private noteVersion(file: string, wasWritten: boolean): void {
    const bytes = readFile(file, Math.min(LARGEST_FILE, this.room));
    const versions = this.versions.get(file) ?? [];
    const isMissed = !bytes && wasWritten && versions.length === 0 && !fs.existsSync(encodeNames(file));
    // Writing a file empties it first.
    if (!isMissed && (!bytes?.length || versions.at(-1)?.equals(bytes))) return;
    this.room -= bytes?.length ?? 0;
    this.versions.set(file, [...versions, bytes ?? null]);
  }
}
