import fs from 'node:fs';
import path from 'node:path';
import type { HostName } from '../../model/action';
import { messageOf } from '../../model/text';
import { HOSTS } from '../hosts';
import { clientScripts, hookCommand, offSwitch } from './client-scripts';
import { type Entries, withEntries } from './hook-entries';
import { type Installation, onWindows } from './host-setup';
import { parseSettings, readSettings, replaceFile } from './settings-file';

export function settingsFile(host: HostName, where: Installation): string {
  return path.join(HOSTS[host].folder(where), HOSTS[host].file);
}

export function entriesFor(host: HostName, where: Installation): Entries {
  const { adapter, entry } = HOSTS[host];
  return new Map(
    Object.entries(adapter.events).map(([event, type]) => {
      const role = type === 'proposal' ? 'gate' : 'notice';
      return [event, entry(hookCommand(where, host, role, settingsFile(host, where)), role, onWindows(where))];
    }),
  );
}

/** Installs the client and registers the hooks. It throws, with the settings untouched, if they are broken. */
export function connect(host: HostName, where: Installation): { file: string; changed: boolean; nextStep: string } {
  const file = settingsFile(host, where);
  const { preamble, nextStep } = HOSTS[host];
  const { before, after } = revised(file, entriesFor(host, where), preamble);
  installClient(where);
  fs.rmSync(offSwitch(where), { force: true });
  replaceFile(file, after);
  return { file, changed: after !== before, nextStep };
}

/** Removes Writ's hooks and nothing else. The client stays, because a running agent may still call it. */
export function disconnect(host: HostName, where: Installation): { file: string; changed: boolean } {
  const file = settingsFile(host, where);
  if (!fs.existsSync(file) || !fs.readFileSync(file).includes('writ-hook')) return { file, changed: false };
  const { before, after } = revised(file, new Map());
  const { ownFile, preamble = {} } = HOSTS[host];
  const left = parseSettings(file, after).children ?? [];
  if (ownFile && left.length <= Object.keys(preamble).length && !fs.lstatSync(file).isSymbolicLink()) fs.rmSync(file);
  else replaceFile(file, after);
  return { file, changed: after !== before };
}

function revised(file: string, entries: Entries, preamble?: object) {
  try {
    const before = readSettings(file);
    return { before, after: withEntries(file, before?.trim() ? before : '{}\n', entries, preamble) };
  } catch (error) {
    throw new Error(`${messageOf(error)}. Writ left it as it is: repair it, and try again.`);
  }
}

/** Brings an installed client up to this build and this runtime. Call it whenever the editor starts. */
export function refreshClient(where: Installation): void {
  if (fs.existsSync(where.bin)) installClient(where);
}

function installClient(where: Installation): void {
  fs.mkdirSync(where.bin, { recursive: true, mode: 0o700 });
  const copy = path.join(where.bin, 'dist');
  const stamp = path.join(where.bin, 'version');
  // The system's own curl, because a project can put another first on an agent's PATH.
  const curl = ['/usr/bin/curl', '/bin/curl'].find(fs.existsSync) ?? 'curl';
  const scripts = clientScripts(where, { runtime: process.execPath, curl });
  const newer = (readSettings(stamp) ?? '').localeCompare(WRIT_VERSION, 'en', { numeric: true }) > 0;
  // Two editors can have different versions of Writ, and the older one must not undo the upgrade.
  if (newer && [...scripts.keys(), path.join(copy, 'writ.cjs')].every(fs.existsSync)) return;

  for (const name of fs.readdirSync(DIST_FOLDER, { recursive: true, encoding: 'utf8' })) {
    const built = path.join(DIST_FOLDER, name);
    if (fs.statSync(built).isFile()) replaceFile(path.join(copy, name), fs.readFileSync(built));
  }
  for (const [file, text] of scripts) replaceFile(file, text, 0o700);
  replaceFile(stamp, WRIT_VERSION);
}
