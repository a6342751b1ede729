// What both sandboxes need to know of the disk.

import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../workspace/disk';

/** Those of the paths that exist, with links resolved. */
export function existing(files: readonly string[]): string[] {
  return files.flatMap((file) => (fs.existsSync(file) ? fs.realpathSync.native(file) : []));
}

export function withoutTokens(file: string): string {
  return textOf(file)
    .replace(/<(servers|password|packageSourceCredentials|apikeys)>.*?<\/\1>/gs, '')
    .replace(/^.*(_auth|npmAuth|password|passphrase|secret|token|key|extraheader)\w*"?\s*[=:](?!.*\/>).*$/gim, '')
    .replace(/^BUNDLE_\w+: "?[^\s:"]+:[^\s/].*$/gm, '')
    .replace(/(?<=:\/\/)[^/\s]+@/g, '');
}

export function holdsTokens(file: string): boolean {
  return withoutTokens(file) !== textOf(file);
}

/** Other sandboxes may be using the file, so it is written only when it differs. */
export function copyIn(folder: string, name: string, text: string): string {
  const file = path.join(folder, name);
  if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) fs.writeFileSync(file, text);
  return file;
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
