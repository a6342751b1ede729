import path from 'node:path';
import type { Data } from '../data';
import type { Prediction } from '../prediction';
import type { Process } from './walk';

/** Where package managers put the programs that they install in a project. */
const INSTALLED = /[\\/](node_modules|\.?venv[\w.-]*|\.?env|\.tox|vendor)[\\/]/;

export interface Located {
  /** What the tables know it by. Nothing where the word is not known that far. */
  name?: string;
  /** The file, where it is not an installed program, so that what it holds decides what it does. */
  file?: string;
  /** The file lies among installed programs, and an agent made it, as a rule by installing. */
  isNew?: boolean;
}

export function locateProgram(prediction: Prediction, command: Data, { cwd, env, adrift }: Process): Located {
  if (!command.known)
    return { name: /\/([\w.+-]+)$/.exec(command.text)?.[1]?.replace(/.*\.(ba|z)?sh$/, '') || undefined };
  const { disk } = prediction;
  const name = nameOf(command.text, prediction);
  const byPath = /[\\/]/.test(command.text);
  if (byPath && adrift && !path.isAbsolute(command.text)) return {};
  const folders = byPath ? [] : (env.get('PATH')?.text.split(':') ?? []).filter((folder) => !folder.includes('$'));
  const spelled = byPath
    ? disk.resolve(cwd, command.text, false)
    : folders
        .map((folder) => disk.resolve(cwd, path.join(folder, command.text), false))
        .find((file) => disk.entry(file));
  if (!spelled) return { name };

  const file = disk.resolve('/', spelled);
  const entry = disk.entry(file);
  // A copy of a program, or a link to it, is that program under whatever name.
  const source = entry?.type === 'file' && entry.content.from === 'disk' ? entry.content.path : undefined;
  const installed = (at: string) =>
    INSTALLED.test(at) || (prediction.zone(at) === 'elsewhere' && /[\\/]s?bin[\\/]/.test(at));
  if (entry && (!source || prediction.context.history.changedSinceStart(source)))
    return { name, file, isNew: installed(spelled) };
  if (installed(spelled) && disk.real.entry(spelled)) return { name };
  if (source && installed(source)) return { name: nameOf(source, prediction) };
  return installed(file) ? { name } : { name, file };
}

function nameOf(file: string, prediction: Prediction): string {
  const name = path.win32.basename(file);
  const foldsCase = prediction.context.workspace.platform !== 'linux' || /\.exe$/i.test(name);
  return foldsCase ? name.toLowerCase().replace(/\.(exe|cmd)$/, '') : name;
}
