import path from 'node:path';
import type { Data } from '../data';
import { wildcard } from './patterns';
import type { GitStep } from './step';

interface Pattern {
  excludes: boolean;
  /** From the top of the work tree. Empty for a word that is not known. */
  name: string;
  matches(name: string): boolean;
}

/** The paths that a git command is limited to. With no words, and for a word that is not known, that is all of them. */
export class Pathspec {
  private readonly included: Pattern[];
  private readonly excluded: Pattern[];
  readonly isKnown: boolean;

  constructor(step: GitStep, words: readonly Data[]) {
    const patterns = words.map((word) => patternOf(step, word));
    this.included = patterns.filter((pattern) => !pattern.excludes);
    this.excluded = patterns.filter((pattern) => pattern.excludes);
    this.isKnown = words.every((word) => word.known) && !step.options.has('--pathspec-from-file');
    if (this.included.length === 0 && this.excluded.length > 0) step.doubt('it only names paths to leave out');
  }

  /** What the words spell, from the top of the work tree. */
  get names(): string[] {
    return this.included.map(({ name }) => name);
  }

  matches(name: string): boolean {
    const isIncluded = this.included.length === 0 || this.included.some((pattern) => pattern.matches(name));
    return isIncluded && !this.excluded.some((pattern) => pattern.matches(name));
  }

  among(...lists: Iterable<string>[]): string[] {
    return [...new Set(lists.flatMap((list) => [...list]))].filter((name) => this.matches(name));
  }

  /** The words that match none of these paths. Most commands refuse to run then. */
  unmatched(names: readonly string[]): string[] {
    return this.included.filter((pattern) => !names.some(pattern.matches)).map(({ name }) => name);
  }
}

function patternOf(step: GitStep, word: Data): Pattern {
  if (!word.known) return { excludes: false, name: '', matches: () => true };
  const [, long = '', short = '', text = ''] = /^(?::\(([^)]*)\)|:([/!^]*):?)?(.*)$/s.exec(word.text) ?? [];
  const magic = new Set(long.split(','));
  const { files, repository } = step.checkout;
  const file = path.isAbsolute(text)
    ? step.prediction.disk.resolve(step.cwd, text, false)
    : path.join(magic.has('top') || short.includes('/') ? repository.root : step.cwd, text);
  const name = files.nameOf(file);
  if (word.text === '' || /^\.\.(\/|$)/.test(name)) step.doubt('git refuses a path outside the repository');
  if (/attr:|icase/.test(long) || text.includes('\\')) step.doubt('Writ does not model this kind of pathspec');

  const ignoreCase = magic.has('icase');
  const isWild = ignoreCase || (!magic.has('literal') && /[*?[]/.test(text));
  const wild = isWild ? wildcard(name, { acrossFolders: !magic.has('glob'), ignoreCase }) : undefined;
  const isFolder = /(^|\/)\.?$/.test(text);
  return {
    excludes: magic.has('exclude') || /[!^]/.test(short),
    name,
    matches: (other) =>
      name === '' ||
      other.startsWith(`${name}/`) ||
      (!isFolder && (other === name || (wild?.test(other) ?? false))) ||
      (ignoreCase && other.toLowerCase().startsWith(`${name.toLowerCase()}/`)),
  };
}
