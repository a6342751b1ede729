import path from 'node:path';
import { isToolOutput } from '../../../catalog/caches';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { Options } from '../options';
import type { Call, Program } from '../program';
import { onDemand } from './filters';
import { posixRegex } from './posix-regex';

const VALUED = '-e --extension -t --type';
const MOST_FILES = 500;

/** `fd` only lists, unless it is told to run something. */
export const fd: Program = async (call) => {
  const at = call.args.findIndex((word) => /^(-[xX]|--exec(-batch)?)$/.test(word.text));
  const names = () => filesFound(call, at < 0 ? call.args : call.args.slice(0, at));
  const lines = async () =>
    names()
      ?.map((name) => `${name}\n`)
      .join('');
  if (at < 0) return { stdout: onDemand(lines, originsOf(...call.args)) };
  const words = call.args.slice(at + 1).filter((word) => word.text !== ';');
  const isPlaceholder = (word: Data) => /\{[/.]*\}/.test(word.text);
  const template = words.some(isPlaceholder) ? words : [...words, literal('{}')];
  const found = template.every((word) => word.text === '{}' || !isPlaceholder(word)) ? names() : undefined;
  const files = found?.map((name) => literal(name)) ?? [unresolved('$(fd)')];
  const outputs: (Data | undefined)[] = [];
  await call.prediction.maybe(async () => {
    for (const file of files)
      outputs.push((await call.run(template.map((word) => (isPlaceholder(word) ? file : word)))).stdout);
  });
  return { stdout: unresolved('', originsOf(...outputs)) };
};

/** For a search that is plainly for files. Writ reads no ignore file here, which only finds more. */
function filesFound({ prediction, cwd }: Call, args: readonly Data[]): string[] | undefined {
  const options = new Options(args, { valued: VALUED });
  const endings = options.values('-e --extension').map(({ text }) => `.${text.replace(/^\./, '')}`.toLowerCase());
  const types = options.values('-t --type');
  const isPlain = options.others(VALUED).length === 0 && args.every((word) => word.known);
  const onlyFiles = endings.length + types.length > 0 && types.every(({ text }) => /^f(ile)?$/.test(text));
  const [pattern = '.', ...places] = options.operands.map(({ text }) => text);
  const regex = posixRegex(pattern, true, 'i');
  if (!isPlain || !onlyFiles || !regex) return undefined;
  prediction.inexact('Writ only estimates what fd finds');
  const isSkipped = (file: string) => path.basename(file).startsWith('.') || isToolOutput(path.basename(file));
  const found: string[] = [];
  for (const place of places.length > 0 ? places : ['.']) {
    const top = prediction.disk.resolve(cwd, place);
    const files = prediction.disk.filesBelow(top, (folder) => folder !== top && isSkipped(folder));
    if (!files) return undefined;
    for (const file of files) {
      const name = path.basename(file);
      const hasEnding = endings.length === 0 || endings.some((ending) => name.toLowerCase().endsWith(ending));
      if (hasEnding && !isSkipped(file) && regex.test(name)) found.push(path.join(place, path.relative(top, file)));
    }
  }
  return found.length <= MOST_FILES ? found : undefined;
}
