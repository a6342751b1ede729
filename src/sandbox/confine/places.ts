// What both sandboxes need to know of the disk.

import fs from 'node:fs';
import path from 'node:path';
import { CACHES, MADE_ON_FIRST_USE, TOOL_STATE } from '../../catalog/caches';
import { attempt } from '../../workspace/disk';

/** Below the home folder: all that confined code may write to. */
export const WRITABLE_AT_HOME = [...CACHES, ...TOOL_STATE];

/** Those of the paths that exist, with links resolved. */
export function existing(files: readonly string[]): string[] {
  return files.flatMap((file) => (fs.existsSync(file) ? fs.realpathSync.native(file) : []));
}

/** A tool could not make its cache in a read-only home folder. */
export function makeCaches(home: string): void {
  for (const [cache, sign] of MADE_ON_FIRST_USE)
    if (isWritable(path.join(home, sign))) fs.mkdirSync(path.join(home, cache), { recursive: true });
}

export function withoutTokens(file: string): string {
  return fs
    .readFileSync(file, 'utf8')
    .replace(/^.*(_auth|npmAuth|password|token)\w*"?\s*[=:].*$/gim, '')
    .replace(/(?<=:\/\/)[^/\s]+@/g, '');
}

export function holdsTokens(file: string): boolean {
  return fs.existsSync(file) && withoutTokens(file) !== fs.readFileSync(file, 'utf8');
}

/** Other sandboxes may be using the file, so it is written only when it differs. */
export function copyIn(folder: string, name: string, text: string): string {
  const file = path.join(folder, name);
  if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) fs.writeFileSync(file, text);
  return file;
}

function isWritable(folder: string): boolean {
  return attempt(() => fs.accessSync(folder, fs.constants.W_OK) ?? true) ?? false;
}

/** Other processes read these files at any time, and must never see half of one. */
export function replaceWhole(file: string, text: string, mode?: number): void {
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, text, { mode });
  fs.renameSync(draft, file);
}

/** Empty where the file cannot be read. */
export function textOf(file: string): string {
  // Reading a named pipe would stall.
  return attempt(() => (fs.statSync(file).isFile() ? new TextDecoder().decode(fs.readFileSync(file)) : '')) ?? '';
}
