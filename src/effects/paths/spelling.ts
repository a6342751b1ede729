import path from 'node:path';
import { isWithin } from '../../model/paths';
import type { Places } from '../../model/workspace';
import { TooComplex } from '../effort';

/** One form for the spellings that some file system takes for the same name. */
export function folded(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** `path.join` for a normal folder and one name, which need no normalising. */
export function childOf(folder: string, name: string): string {
  return folder.endsWith(path.sep) ? folder + name : folder + path.sep + name;
}

/** `path.relative` for a normal path that is within the folder. */
export function below(folder: string, file: string): string {
  return file.slice(childOf(folder, '').length);
}

/** A path with `/` between its parts, as the tables of names spell it. */
export function slashed(file: string): string {
  return path.sep === '/' ? file : file.replaceAll(path.sep, '/');
}

/** Turns the many ways to spell a path on Windows, Git Bash's among them, into one. Other systems have only one. */
export function nativeSpelling(name: string, { platform, temp }: Pick<Places, 'platform' | 'temp'>): string {
  if (platform !== 'win32' || name.startsWith('/dev/')) return name;
  if (/^nul:?$/i.test(name)) return '/dev/null';
  const withDrive = name
    .replace(/^\/tmp(?=\/|$)/, () => temp[0] ?? '/tmp')
    .replace(/^(?:\/cygdrive|\/mnt)?\/([a-z])(?:\/|$)/i, '$1:/')
    .replaceAll('/', '\\')
    .replace(/^\\\\\?\\UNC\\/i, '\\\\')
    .replace(/^\\\\[?.]\\(?=[a-z]:\\)/i, '')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  // Windows drops dots and spaces at the end of a name, and `::$DATA` is the file itself.
  return withDrive.replace(/::\$DATA$/i, '').replace(/(?<=[^\\. ])[. ]+(?=\\|$)/g, '');
}

/** The deepest path that all of these are, or lie below. */
export function commonFolder(paths: readonly string[]): string {
  return paths.reduce((common, file) => {
    let folder = common;
    while (!isWithin(folder, file) && folder !== path.dirname(folder)) folder = path.dirname(folder);
    return folder;
  });
}

/** Linux opens no longer path. */
const LONGEST_PATH = 4096;

export function refuseLongPath(name: string): void {
  if (name.length > LONGEST_PATH) throw new TooComplex(`names a path of more than ${LONGEST_PATH} characters`);
}

/** Any word may be tried as a path. One that is too long for that gives a name that no file has. */
export function shortened(name: string): string {
  const normal = name.length > LONGEST_PATH ? path.normalize(name) : name;
  return normal.length > LONGEST_PATH ? `${normal.slice(0, 200)}…` : normal;
}

const DISKS = /^\/dev\/((sd|hd|vd|xvd)[a-z]|(nvme|mmcblk|md|dm-|loop|r?disk)\d|(mapper|disk)\/|root$)/;
const STREAMS = /^([A-Z]:)?\/(dev\/(?!shm(\/|$))|proc\/self\/fd\/)/;
const WINDOWS_DISKS = /^\/\/\.\/(physicaldrive\d|[a-z]:)/i;

/** Whether the path names a stream or a device, and so no file. */
export function isDevice(file: string): boolean {
  const name = slashed(file);
  return STREAMS.test(name) || WINDOWS_DISKS.test(name);
}

export function isDiskDevice(file: string): boolean {
  return DISKS.test(file) || WINDOWS_DISKS.test(slashed(file));
}
