import fs from 'node:fs';
import path from 'node:path';
import type { HostName } from '../../model/action';
import { messageOf } from '../../model/text';
import { onWindows, type Places } from './agent';
import { AGENTS } from './agents';
import { clientScripts, hookCommand, offSwitch } from './client-scripts';
import { type Entries, withEntries } from './hook-entries';
import { parseSettings, readSettings, replaceFile } from './settings-file';

export function settingsFile(host: HostName, places: Places): string {
  return path.join(AGENTS[host].folder(places), AGENTS[host].file);
}

export function entriesFor(host: HostName, places: Places): Entries {
  const { dialect, entry } = AGENTS[host];
  return new Map(
    Object.entries(dialect.events).map(([event, type]) => {
      const role = type === 'proposal' ? 'gate' : 'notice';
      return [event, entry(hookCommand(places, host, role, settingsFile(host, places)), role, onWindows(places))];
    }),
  );
}

/** Installs the client and registers the hooks. It throws, with the settings untouched, if they are broken. */
export function connect(host: HostName, places: Places): { file: string; changed: boolean; nextStep: string } {
  const file = settingsFile(host, places);
  const { preamble, nextStep } = AGENTS[host];
  const { before, after } = revised(file, entriesFor(host, places), preamble);
  installClient(places);
  fs.rmSync(offSwitch(places), { force: true });
  replaceFile(file, after);
  return { file, changed: after !== before, nextStep };
}

/** Removes Writ's hooks and nothing else. The client stays, because a running agent may still call it. */
export function disconnect(host: HostName, places: Places): { file: string; changed: boolean } {
  const file = settingsFile(host, places);
  if (!fs.existsSync(file) || !fs.readFileSync(file).includes('writ-hook')) return { file, changed: false };
  const { before, after } = revised(file, new Map());
  const { ownFile, preamble = {} } = AGENTS[host];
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
export function refreshClient(places: Places): void {
  if (fs.existsSync(places.bin)) installClient(places);
}

function installClient(places: Places): void {
  fs.mkdirSync(places.bin, { recursive: true, mode: 0o700 });
  const copy = path.join(places.bin, 'dist');
  const stamp = path.join(places.bin, 'version');
  // The system's own curl, because a project can put another first on an agent's PATH.
  const curl = ['/usr/bin/curl', '/bin/curl'].find(fs.existsSync) ?? 'curl';
  const scripts = clientScripts(places, { runtime: process.execPath, curl });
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
