import fs from 'node:fs';
import path from 'node:path';
import type { HostName } from '../../model/action';
import { listed } from '../../model/text';
import { textOfFile } from '../files';
import { goneMessage, hookScript, WRITTEN_BY_WRIT } from './client-scripts';
import { type Installation, type Registration, reconnect } from './host-setup';
import type { PluginSettings } from './plugin-client';
import { replaceFile } from './settings-file';

/** Hooks that are whole files of Writ's. The first is the gate. */
export function hookFiles(
  host: HostName,
  paths: string[],
  mode: number,
  textFor: (file: string) => string,
): Registration {
  const [gate = ''] = paths;
  const isWrits = (file: string) => textOfFile(file).includes(WRITTEN_BY_WRIT);

  function isRight(file: string): boolean {
    try {
      const hasMode = process.platform === 'win32' || (fs.statSync(file).mode & mode) === mode;
      return hasMode && fs.readFileSync(file, 'utf8') === textFor(file);
    } catch {
      return false;
    }
  }

  function write(wanted: readonly string[]): boolean {
    const stale = wanted.filter((file) => !isRight(file));
    for (const file of stale) {
      replaceFile(file, textFor(file));
      fs.chmodSync(file, mode);
    }
    return stale.length > 0;
  }

  return {
    file: gate,
    add() {
      const taken = paths.find((file) => fs.existsSync(file) && !isWrits(file));
      if (taken) throw new Error(`${taken} is not Writ's, and Writ needs that name. Move it away, and try again.`);
      return write(paths);
    },
    remove() {
      const own = paths.filter(isWrits);
      for (const file of own) fs.rmSync(file);
      return own.length > 0;
    },
    upgrade: () => write(paths.filter(isWrits)),
    inspect() {
      if (!paths.some(isWrits)) return { connected: false, problems: [] };
      const wrong = paths.filter((file) => !isRight(file));
      const problem = `Writ's hooks in ${listed(wrong)} are missing or were changed. ${reconnect(host)}`;
      return { connected: true, gate, problems: wrong.length > 0 ? [problem] : [] };
    },
  };
}

/** The host's built `plugin.ts`, with the way to the hook client. It is whole, so that it still blocks if Writ is gone. */
export function pluginFile(host: HostName, file: string, where: Installation): Registration {
  const settings: PluginSettings = { host, script: hookScript(where), gone: goneMessage(file) };
  const header = `// ${WRITTEN_BY_WRIT}\nconst WRIT_PLUGIN = ${JSON.stringify(settings)};\n`;
  const built = path.join(DIST_FOLDER, 'plugins', host, 'plugin.js');
  return hookFiles(host, [file], 0o600, () => header + fs.readFileSync(built, 'utf8'));
}
