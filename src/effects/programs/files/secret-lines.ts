// Whether a search would print a secret. Most searches of a project pass over its secret files without a match.

import path from 'node:path';
import picomatch from 'picomatch';
import { examplesFor, isPlainLine, secretFilesBelow } from '../../../catalog/secret-values';
import { isPacked } from '../../../catalog/secrets';
import type { Operation } from '../../../model/action';
import type { Origin } from '../../../model/origin';
import { isWithin } from '../../../model/paths';
import { withoutSecrets } from '../../data';
import { slashed } from '../../paths/spelling';
import type { Prediction } from '../../prediction';
import { posixRegex } from './posix-regex';

/** A search, whichever program or tool makes it. */
export interface LineSearch {
  /** Whether it prints a line for its own sake. */
  matches(line: string): boolean;
  /** How many lines it prints before and after that one, at most. */
  context: number;
  /** The files that it picks in a folder, and with a leading `!` the files and folders that it leaves out. */
  globs: readonly string[];
  skipsHidden: boolean;
  skipsIgnored: boolean;
  /** It also searches compressed files. */
  unpacks?: boolean;
}

/** Longer lines are minified code or keys, on which a pattern can take very long. */
export const LONGEST_LINE = 300;

/** Tells the lines that a pattern may match. Where Writ cannot read the pattern, those are all that hold its longest word. */
export function mayMatch(pattern: string, { extended = true, ignoreCase = false }): (line: string) => boolean {
  const plain = extended ? pattern.replaceAll('(?:', '(').replaceAll('\\d', '[0-9]') : pattern;
  const flags = ignoreCase || pattern.includes('(?i') ? 'i' : '';
  const regex = posixRegex(plain, extended, flags) ?? (extended ? simpleRegex(pattern, flags) : undefined);
  if (regex) return (line) => regex.test(line.slice(0, LONGEST_LINE));
  const words = pattern
    .split('|')
    .map((part) =>
      part.replace(/\(\?<?!.*?\)|\(\?\w+\)|\\x\w\w|\\.[?*]?|\[.*?\]|\([^()]*\)[?*]|.(?:[?*]|\{.*?\})/g, ' '),
    )
    .map((part) => part.match(/\w+/g)?.sort((one, other) => other.length - one.length)[0] ?? '');
  return (line) => words.some((word) => line.toLowerCase().includes(word.toLowerCase()));
}

/** A pattern that JavaScript reads as grep does, and that has too few repeats to take long. */
function simpleRegex(pattern: string, flags: string): RegExp | undefined {
  if (/\[:|\\[<>AZzhKpPQ]|\)[*+{]|(?:[*+{].*){3}/.test(pattern)) return undefined;
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}

/** A host's own search tool. Those are ripgrep, told to go into hidden files too. */
export async function predictSearch(
  prediction: Prediction,
  { paths, lines }: Extract<Operation, { type: 'search' }>,
  cwd: string,
): Promise<void> {
  const { pattern, glob, context = 0 } = lines ?? {};
  const search =
    pattern === undefined
      ? undefined
      : {
          matches: mayMatch(pattern, { ignoreCase: true }),
          context,
          globs: glob?.split(/\s+|,(?![^{]*\})/) ?? [],
          skipsHidden: false,
          skipsIgnored: true,
        };
  for (const name of paths) {
    const place = prediction.toolPath(cwd, name);
    prediction.shows(lines ? await searchIn(prediction, place, search, true) : prediction.open(place));
  }
}

/** Searches a file or a folder, and gives the origins of what is printed. With no `search`, no line is. */
export async function searchIn(
  prediction: Prediction,
  place: string,
  search: LineSearch | undefined,
  recursive: boolean,
): Promise<Origin[]> {
  const origins = prediction.open(place);
  if (!search) return withoutSecrets(origins);
  if (!origins.some(({ secret }) => secret))
    return recursive ? [...origins, ...(await secretsFoundBelow(prediction, place, search))] : origins;
  return (await printsSecret(prediction, place, search)) === false ? withoutSecrets(origins) : origins;
}

/** Whether the search prints a line of this secret file that holds a secret. Nothing where the file cannot be read. */
async function printsSecret(prediction: Prediction, file: string, search: LineSearch): Promise<boolean | undefined> {
  if (isPacked(file)) return search.unpacks || undefined;
  const lines = (await prediction.disk.readText(file))?.split(/\r?\n/);
  if (!lines || lines.join('') === '') return undefined;
  const matched = lines.flatMap((line, index) => (search.matches(line) ? index : []));
  const printed = lines.filter(
    (line, index) => matched.some((at) => Math.abs(at - index) <= search.context) && !isPlainLine(line),
  );
  if (printed.length === 0) return false;
  const examples = examplesFor(prediction.context.workspace, file).split(/\r?\n/);
  return printed.some((line) => !examples.includes(line));
}

/** The secrets that a search of a whole folder prints. */
async function secretsFoundBelow(prediction: Prediction, folder: string, search: LineSearch): Promise<Origin[]> {
  const { workspace } = prediction.context;
  if (prediction.disk.entry(folder)?.type !== 'directory') return [];
  // A glob that picks a file outranks the ignore rules.
  const isPicked = search.globs.some((glob) => !glob.startsWith('!'));
  // Too much lies there to look through, and every program keeps its login in a file of its own.
  if (!search.skipsHidden && isWithin(folder, workspace.home) && !isPicked)
    return [{ kind: 'file', name: 'the home folder', path: workspace.home, secret: true }];

  const found: Origin[] = [];
  for (const file of secretFilesBelow(workspace, folder)) {
    if (!reaches(search, slashed(path.relative(folder, file))) || !(await printsSecret(prediction, file, search)))
      continue;
    const repository = search.skipsIgnored && !isPicked ? await workspace.repository(path.dirname(file)) : undefined;
    const ignored = await repository?.ignored([slashed(path.relative(repository.root, file))]);
    if (!ignored?.size) found.push({ kind: 'file', name: prediction.shown(file), path: file, secret: true });
  }
  return found;
}

/**
 * The origins of a listing of a folder, in which `lists` says whether a path would stand. Writ cannot always work out
 * such a list, and a program that is handed it must not read a secret unseen.
 */
export async function secretsListed(
  prediction: Prediction,
  folder: string,
  lists: (file: string) => boolean | Promise<boolean>,
): Promise<Origin[]> {
  const origins: Origin[] = [];
  for (const file of secretFilesBelow(prediction.context.workspace, folder))
    if (await lists(file)) origins.push({ kind: 'file', name: '', names: file });
  return origins;
}

/** The same for a search that prints only the names of files. */
export async function secretsNamed(prediction: Prediction, folder: string, search: LineSearch): Promise<Origin[]> {
  const found = await secretsFoundBelow(prediction, folder, { ...search, matches: () => true });
  return found.map(({ path: file }) => ({ kind: 'file', name: '', names: file }));
}

function reaches({ globs, skipsHidden }: LineSearch, name: string): boolean {
  const parts = name.split('/');
  const fits = (glob: string, text: string) =>
    glob !== '' && picomatch.isMatch(text, glob.replace(/^\.?\//, ''), { dot: true });
  const picked = globs.filter((glob) => !glob.startsWith('!'));
  const left = globs.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1).replace(/\/$/, '') : []));
  if (left.some((glob) => [name, ...parts].some((text) => fits(glob, text)))) return false;
  if (picked.length > 0) return picked.some((glob) => fits(glob, name) || fits(glob, parts.at(-1) ?? ''));
  return !(skipsHidden && parts.some((part) => part.startsWith('.')));
}
