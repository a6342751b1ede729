import { filterInTurns, giveWay } from '../../model/turns';
import type { Bash } from './bash';

const CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    blank: ' \\t',
    digit: '0-9',
    lower: 'a-z',
    space: '\\s',
    upper: 'A-Z',
    xdigit: '0-9a-fA-F',
  }),
);

/** An escaped character, a bracket expression, a run of stars, or any one character. */
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\*+|./gsu;

/** Each further star multiplies the time that a failing match takes. */
const MOST_STARS = 4;
const MOST_ENTRIES = 10_000;

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]()!^-]/g, '\\$&');
}

function unescapePattern(pattern: string): string {
  return pattern.replace(/\\(.)/gs, '$1');
}

export function hasWildcard(pattern: string): boolean {
  return /[*?]|\[.+\]|[+@!]\(/s.test(pattern.replace(/\\./gs, '_'));
}

/**
 * A shell pattern as a regular expression's source, or nothing for one that Writ does not match.
 * Unlike in a path glob, `*` crosses slashes here, as it does in `case` and `${name%pattern}`.
 */
export function patternSource(pattern: string): string | undefined {
  const tokens = pattern.length > 1000 ? undefined : (pattern.match(TOKEN) ?? []);
  const extended = /[?*+@!]\(/.test(pattern.replace(/\\./gs, '_'));
  if (!tokens || extended || tokens.filter((token) => token.startsWith('*')).length > MOST_STARS) return undefined;
  const parts = tokens.map((token) => {
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    return token.startsWith('[') && token.length > 2
      ? bracketSource(token)
      : [...token.replace(/^\\(?=.)/s, '')].map(codeOf).join('');
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

export function matchesPattern(text: string, pattern: string): boolean | undefined {
  return matcherOf(pattern)(text);
}

function matcherOf(pattern: string): (text: string) => boolean | undefined {
  const source = patternSource(pattern);
  const expression = source === undefined ? undefined : new RegExp(`^${source}$`, 'su');
  const stars = Math.max(1, pattern.split('*').length - 1);
  return (text) => (text.length ** stars > 1e9 ? undefined : expression?.test(text));
}

/** The paths on the predicted disk that a pattern matches, or nothing where Writ cannot list them. */
export async function expandGlob(bash: Bash, pattern: string): Promise<string[] | undefined> {
  const { disk } = bash.walk.prediction;
  const { options, folderUnknown, variables } = bash.state;
  const changed = ['nocaseglob', 'failglob'].some((name) => options.has(name)) || variables.has('GLOBIGNORE');
  if (changed || options.get('dotglob') === 'maybe' || (folderUnknown && !pattern.startsWith('/'))) return undefined;
  const segments = pattern.split('/');
  let paths = [''];
  let entries = 0;
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? '/' : '';
    if (!hasWildcard(segment)) {
      paths = paths.map((start) => start + unescapePattern(segment) + slash);
      continue;
    }
    if (segment === '**' && options.has('globstar')) return undefined;
    if (segment === '**' && slash && bash.dialect.isZsh(true)) {
      // No folder at all, or any depth of them. Links are not followed.
      for (const start of paths) {
        await giveWay();
        const folder = disk.resolve(bash.cwd, start);
        for (const name of disk.entry(folder)?.type === 'directory' ? disk.list(folder) : []) {
          if (++entries > MOST_ENTRIES) return undefined;
          const isFolder = disk.entry(disk.resolve(folder, name, false))?.type === 'directory';
          if (isFolder && !name.startsWith('.')) paths.push(`${start}${name}/`);
        }
      }
      continue;
    }
    const hidden = options.has('dotglob') || unescapePattern(segment).startsWith('.');
    const matched: string[] = [];
    const matcher = matcherOf(segment);
    for (const start of paths) {
      await giveWay();
      const folder = disk.resolve(bash.cwd, start);
      for (const name of disk.entry(folder)?.type === 'directory' ? disk.list(folder) : []) {
        const matches = matcher(name);
        if (matches === undefined || ++entries > MOST_ENTRIES) return undefined;
        if (matches && (hidden || !name.startsWith('.'))) matched.push(start + name + slash);
      }
    }
    paths = matched;
  }
  bash.walk.step(entries / 20);
  return filterInTurns(pattern.includes('**/') ? paths.filter(Boolean).sort() : paths, (file) => {
    const entry = disk.entry(disk.resolve(bash.cwd, file, file.endsWith('/')));
    return file.endsWith('/') ? entry?.type === 'directory' : entry;
  });
}

function bracketSource(token: string): string | undefined {
  const negated = /^\[[!^]/.test(token);
  const members = token.slice(negated ? 2 : 1, -1).match(/\[:\w+:\]|(?:\\.|.)(?:-(?:\\.|.))?/gsu) ?? [];
  const parts = members.map((member) => {
    if (member.startsWith('[:')) return CLASSES.get(member.slice(2, -2));
    const [from = '', , to] = [...unescapePattern(member)];
    if (to === undefined) return codeOf(from);
    return from <= to ? `${codeOf(from)}-${codeOf(to)}` : '';
  });
  return parts.includes(undefined) ? undefined : `[${negated ? '^' : ''}${parts.join('')}]`;
}

function codeOf(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
