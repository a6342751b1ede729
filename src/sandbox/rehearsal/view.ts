import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../model/paths';
import { attempt, statOf } from '../../workspace/disk';
import { realPath } from '../../workspace/places';

/** The memory file systems of a rehearsal are mounted here, where only its own processes see them. */
export const MEMORY = '/dev/shm';
export const CHANGES = `${MEMORY}/changes`;

const SYSTEM = '/usr /etc /opt /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /home/linuxbrew'.split(' ');

/** Which parts of the disk a rehearsal gets. */
export interface Visibility {
  /** Folders that the command sees as a copy that it may change. */
  writable: readonly string[];
  /** Files and folders that it must not see. */
  hidden: readonly string[];
  /** Its PATH. What is installed there, it sees read-only. */
  programs: readonly string[];
}

/** A real folder, the changes that lie over it, and the two together. */
export interface Layer {
  folder: string;
  upper: string;
  merged: string;
}

/**
 * What a rehearsed command sees of the disk. A read-only mount would still let it talk to a socket or a pipe, so every
 * folder is shown through an overlay, where those lead nowhere.
 */
export class DiskView {
  readonly layers: Layer[] = [];
  /** Bubblewrap's arguments: the folders to make, the overlays on them, and the command's own root. */
  readonly folders = ['--dir', `${MEMORY}/empty`];
  readonly overlays: string[] = [];
  readonly root: string[] = [];
  private readonly shown: string[] = [];
  private readonly mounts = mountPoints();
  private readonly hidden: string[];

  constructor({ writable, hidden, programs }: Visibility) {
    const copied = outermost(writable.filter((folder) => statOf(folder)?.isDirectory() && !this.holdsMounts(folder)));
    const installed = programs.filter((folder) => path.isAbsolute(folder) && fs.existsSync(folder)).map(installationOf);
    const readOnly = [...SYSTEM, ...installed, ...writable].filter((folder) => folder !== '/');
    for (const folder of outermost(readOnly)) this.showReadOnly(folder, copied);
    for (const folder of copied) this.showCopy(folder);
    this.hidden = outermost(hidden.map(realPath)).filter((file) => this.shown.some((top) => isWithin(top, file)));
    for (const file of this.hidden) {
      if (statOf(file)?.isDirectory()) this.root.push('--ro-bind', `${MEMORY}/empty`, file);
      else if (statOf(file)) this.root.push('--ro-bind', '/dev/null', file);
    }
  }

  /** Whether the command finds at this resolved path what is really there. */
  shows(file: string): boolean {
    return this.shown.some((top) => isWithin(top, file)) && !this.hidden.some((top) => isWithin(top, file));
  }

  copies(file: string): boolean {
    return this.layers.some(({ folder }) => isWithin(folder, file));
  }

  private showCopy(folder: string): void {
    const [upper = '', work = '', merged = ''] = ['upper', 'work', 'merged'].map(
      (name) => `${CHANGES}/${name}${this.layers.length}`,
    );
    const permissions = (fs.statSync(folder).mode & 0o7777).toString(8);
    this.folders.push('--perms', permissions, '--dir', upper, '--dir', work);
    this.overlays.push('--overlay-src', folder, '--overlay', upper, work, merged);
    this.root.push('--bind', merged, folder);
    this.layers.push({ folder, upper, merged });
    this.shown.push(folder);
  }

  /** The kernel lays no overlay over a folder with mounts in it. Its entries are shown one by one, less those mounts. */
  private showReadOnly(file: string, copied: readonly string[]): void {
    const stat = statOf(file);
    if (!stat || copied.some((folder) => isWithin(folder, file))) return;
    if (stat.isDirectory() && this.holdsMounts(file)) {
      for (const name of attempt(() => fs.readdirSync(file)) ?? []) {
        const inner = path.join(file, name);
        if (!this.mounts.includes(inner) || statOf(inner)?.isFile()) this.showReadOnly(inner, copied);
      }
      return;
    }
    if (stat.isSymbolicLink()) this.root.push('--symlink', fs.readlinkSync(file), file);
    else if (stat.isFile()) this.root.push('--ro-bind', file, file);
    else if (stat.isDirectory()) {
      const inert = `${MEMORY}/inert${this.shown.length}`;
      this.overlays.push('--overlay-src', file, '--overlay-src', `${MEMORY}/empty`, '--ro-overlay', inert);
      this.root.push('--ro-bind', inert, file);
    } else return;
    this.shown.push(file);
  }

  private holdsMounts(folder: string): boolean {
    return this.mounts.some((mount) => mount !== folder && isWithin(folder, mount));
  }
}

/** The programs in `~/.pyenv/shims` need the rest of `~/.pyenv`. Those in `/srv/bin` do not get all of `/srv`. */
function installationOf(programs: string): string {
  const folder = realPath(programs);
  return folder.split('/').length > 3 ? path.dirname(folder) : folder;
}

function outermost(paths: readonly string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((file) => !distinct.some((other) => other !== file && isWithin(other, file)));
}

function mountPoints(): string[] {
  const unescaped = (text: string) =>
    text.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const lines = fs.readFileSync('/proc/self/mountinfo', 'utf8').trim().split('\n');
  return lines.map((line) => unescaped(line.split(' ')[4] ?? ''));
}
