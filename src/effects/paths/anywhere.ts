import picomatch from 'picomatch';

/** Matches a slashed path that ends in one of these globs. One expression for all, since every path meets hundreds. */
export function anywhere(globs: string, flags = ''): (file: string) => boolean {
  const sources = globs
    .split(/\s+/)
    .map((glob) => picomatch.makeRe(glob, { dot: true, fastpaths: false }).source.slice(1));
  const pattern = new RegExp(`(?:^|/)(?:${sources.join('|')})`, `s${flags}`);
  return (file) => pattern.test(file);
}
