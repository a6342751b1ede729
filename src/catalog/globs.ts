import picomatch from 'picomatch';
import { memoized } from '../model/recent';

/** A list from names with white space between them. */
export const names = (text: string): string[] => text.trim().split(/\s+/);

/** Matches a path that ends in one of these globs, in any letter case. One expression for all, since every path meets hundreds. */
export function anywhere(globs: readonly string[]): (file: string) => boolean {
  const sources = globs.map((glob) => picomatch.makeRe(glob, { dot: true, fastpaths: false }).source.slice(1));
  const pattern = new RegExp(`(?:^|/)(?:${sources.join('|')})`, 'si');
  return memoized((file) => pattern.test(file.replaceAll('\\', '/').replace(/^\/+/, '')), { most: 200, longest: 500 });
}

/** Each spelling of a glob with braces: `a.{b,c}` gives `a.b` and `a.c`. */
export function expanded(glob: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/.exec(glob) ?? [];
  return choices === undefined ? [glob] : choices.split(',').flatMap((one) => expanded(before + one + after));
}
