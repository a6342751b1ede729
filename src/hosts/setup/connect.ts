import fs from 'node:fs';
import path from 'node:path';
import { HostName } from '../../model/action';
import { HOSTS } from '../hosts';
import { clientScripts, offSwitch } from './client-scripts';
import type { Installation } from './host-setup';
import { readSettings, replaceFile } from './settings-file';

/** Installs the client and registers the hooks. It throws, with the settings untouched, if they are broken. */
export function connect(host: HostName, where: Installation): { file: string; changed: boolean; nextStep: string } {
  const hooks = HOSTS[host].hooks(where);
  installClient(where);
  const changed = hooks.add();
  upgradeHooks(where);
  fs.rmSync(offSwitch(where), { force: true });
  return { file: hooks.file, changed, nextStep: HOSTS[host].nextStep };
}

/** Removes Writ's hooks and nothing else. The client stays, because a running agent may still call it. */
export function disconnect(host: HostName, where: Installation): { file: string; changed: boolean } {
  const hooks = HOSTS[host].hooks(where);
  return { file: hooks.file, changed: hooks.remove() };
}

/** Brings an installed client and its hooks up to this build and this runtime. Call it whenever the editor starts. */
export function refreshClient(where: Installation): void {
  if (!fs.existsSync(where.bin)) return;
  installClient(where);
  upgradeHooks(where);
}

const versionFile = (where: Installation) => path.join(where.bin, 'version');

/** Two editors can have different versions of Writ, and the older one must not undo the upgrade. */
const newerIsInstalled = (where: Installation) =>
  (readSettings(versionFile(where)) ?? '').localeCompare(WRIT_VERSION, 'en', { numeric: true }) > 0;

function upgradeHooks(where: Installation): void {
  if (newerIsInstalled(where)) return;
  for (const host of HostName.options) {
    try {
      HOSTS[host].hooks(where).upgrade();
    } catch {
      // The agent's status names a file that is broken or out of date.
    }
  }
}

/** The editor's own bundles, and on other systems the sandbox of macOS. */
const NOT_RUN_BY_HOOKS = [
  'extension.cjs',
  'webview.js',
  ...(process.platform === 'darwin' ? [] : ['confine-seatbelt.cjs']),
];

function installClient(where: Installation): void {
  fs.mkdirSync(where.bin, { recursive: true, mode: 0o700 });
  const copy = path.join(where.bin, 'dist');
  // The system's own Perl, because a project can put another first on an agent's PATH. Without it, Node is the client.
  const perl = ['/usr/bin/perl', '/bin/perl', '/run/current-system/sw/bin/perl'].find(fs.existsSync) ?? '/usr/bin/perl';
  const adapters = Object.values(HOSTS).map(({ adapter }) => adapter);
  const scripts = clientScripts(where, { runtime: process.execPath, perl }, adapters);
  if (newerIsInstalled(where) && [...scripts.keys(), path.join(copy, 'writ.cjs')].every(fs.existsSync)) return;

  for (const name of fs.readdirSync(DIST_FOLDER, { recursive: true, encoding: 'utf8' })) {
    const built = path.join(DIST_FOLDER, name);
    if (fs.statSync(built).isFile() && !NOT_RUN_BY_HOOKS.includes(name))
      replaceFile(path.join(copy, name), fs.readFileSync(built));
  }
  for (const [file, text] of scripts) replaceFile(file, text, 0o700);
  replaceFile(versionFile(where), WRIT_VERSION);
}
