import path from 'node:path';
import { type Data, literal } from '../../data';
import type { Prediction } from '../../prediction';
import { matchesPattern } from '../patterns';

/** A path as the programs' tables take it. A drive is not known on a system that has none. */
export function pathOf({ context: { workspace } }: Prediction, word: Data): Data {
  const text = word.text.replaceAll('\\', '/').replace(/^~(?=\/|$)/, () => workspace.home);
  const foreign = workspace.platform === 'win32' ? /^\w{2,}:/.test(text) : /^\w+:/.test(text);
  return { text: text.startsWith('-') ? `./${text}` : text, known: word.known && !foreign, origins: word.origins };
}

/** On Windows the command expands wildcards, not the shell. */
export function filesOf(prediction: Prediction, cwd: string, word: Data): Data[] {
  const file = pathOf(prediction, word);
  if (!file.known || !/[*?[]/.test(file.text)) return [file];
  const { dir, base } = path.posix.parse(file.text);
  const pattern = base.toLowerCase().replace(/^\*\.\*$/, '*');
  const names = prediction.disk.list(prediction.disk.resolve(cwd, dir));
  const matches = names.map((name) => name === base || matchesPattern(name.toLowerCase(), pattern));
  if (/[*?]/.test(dir) || matches.includes(undefined)) return [{ ...file, known: false, many: true }];
  return names
    .filter((_, index) => matches[index])
    .map((name) => literal(path.posix.join(dir || '.', name).replace(/^-/, './-'), file.origins));
}

export function words(text: string): Data[] {
  return text.split(' ').map((word) => literal(word));
}
