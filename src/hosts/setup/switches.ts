import { getNodeValue } from 'jsonc-parser';
import { parseSettings, readSettings } from './settings-file';

/** One value of a settings file. A file that is missing or broken switches nothing. */
export function setting(file: string, ...keys: string[]): unknown {
  try {
    return keys.reduce((value, key) => value?.[key], getNodeValue(parseSettings(file, readSettings(file) ?? '{}')));
  } catch {
    return undefined;
  }
}

/** A problem for each file in which the setting has the value that turns hooks off. */
export function flipped(files: readonly string[], keys: string[], off: boolean): string[] {
  return [...new Set(files)]
    .filter((file) => setting(file, ...keys) === off)
    .map((file) => `"${keys.join('.')}": ${off} in ${file} turns Writ's hooks off. Remove that setting.`);
}
