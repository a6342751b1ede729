import path from 'node:path';
import picomatch from 'picomatch';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { PRONOUNS } from '../english/grammar';
import { isValue, plain, stem } from '../english/words';
import { CONTAINERS, calledIn, placesIn } from './objects';

/** Whether the word is this file or a folder that holds it: by its path, by a glob, or by a plain name. */
export function namesPath(word: string, file: string, places: Places): boolean {
  const [absolute, root, home] = [slashed(file), slashed(places.root), slashed(places.home)];
  const written = slashed(word).replace(/^@|\/$/g, '');
  // "~", "." and "*" alone name too much to be taken at their word.
  if (/^[./*~]*$/.test(written)) return false;

  const anchored = written.replace(/^(~|\$home)(?=\/)/, home).replace(/^(?=\.\.?\/)/, `${root}/`);
  if (/^(\/|\w:\/)/.test(anchored)) return holds(path.posix.normalize(anchored), absolute);
  // Outside the project a name counts only from the top of the home folder: ".bashrc", "Downloads".
  if (!absolute.startsWith(`${root}/`))
    return holds(`${home}/${written}`, absolute) || holds(`${home}/.${written}`, absolute);

  const relative = absolute.slice(root.length + 1);
  if (isValue(written)) return holds(`**/${written}`, relative) || `/${relative}/`.includes(`/${written}/`);
  // "The notes" may be notes/ or NOTES.md. "The cart" is what cart.js is about, and not that file.
  return relative.split('/').some((name) => name.replace(/^[._]+|_+$|\.(md|txt|csv|log|pdf|docx?)$/g, '') === written);
}

function slashed(name: string): string {
  return plain(name).replaceAll('\\', '/');
}

function holds(pattern: string, file: string): boolean {
  if (`${file}/`.startsWith(`${pattern}/`)) return true;
  return (
    pattern.replace(/^\*\*\//, '').includes('*') && picomatch.isMatch(file, [pattern, `${pattern}/**`], { dot: true })
  );
}

/**
 * Whether the file is the very thing that the verb acts on. "Delete the drafts" and "delete everything in drafts"
 * are about that folder, and "remove the dead code in drafts" is not.
 */
export function isObjectPath(clause: Clause, file: string, places: Places): boolean {
  const names = (word: string) => namesPath(word, file, places);
  const called = calledIn(clause);
  if (called.length > 0) return called.some(names);

  // Where it goes, or what it is put back to, says nothing of where it is.
  const to = clause.rest.indexOf('to');
  const where = placesIn(to < 0 ? clause : { ...clause, rest: clause.rest.slice(0, to) });
  const specific = clause.object.filter(
    (word) => !CONTAINERS.has(word) && !PRONOUNS.has(word) && !word.startsWith('-'),
  );
  const last = specific.at(-1);
  if (last === undefined) return where.length > 0 ? where.every(names) : filesPointedAt(clause).some(names);
  if (isValue(last)) return specific.filter(isValue).some(names) && where.filter(isValue).every(names);
  // "The log files".
  const isSuffix = specific.length === 1 && path.extname(file) === `.${stem(last)}`;
  // "The old notes" are only some of them, and "the old notes folder" is all of it.
  const isWhole = specific.length === 1 || CONTAINERS.has(clause.object.at(-1)) || specific.every(names);
  return (names(last) || isSuffix) && isWhole && where.every(names);
}

/** What "it" may be: the last path before it, or else the name of the last folder or file. */
function filesPointedAt({ context }: Clause): string[] {
  return context.filter((word, at) => isValue(word) || CONTAINERS.has(context[at + 1])).slice(-1);
}
