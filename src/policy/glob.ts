// A repository's policy chooses these globs, and one service judges for all repositories. Glob libraries compile to regular
// expressions, which can backtrack for ever. This one follows all ways of matching at once, so its time is bounded.

const MOST_WILDCARDS = 20;
const MOST_ALTERNATIVES = 200;
const LONGEST_GLOB = 4096;

/** Given the places in a path where a part of a glob may begin, the places where it may end. */
type GlobPart = (path: string, starts: number[]) => number[];

const TOKEN = /\\.|\[[^\]/]+\]|\{\w\.\.\w\}|(?<=^|[/{,])\*\*(?:\/|(?=$|[},]))|[@?*+!]\(|[^\\[{},|()@?*+!]+|./gs;
const IS_WILDCARD = /^(?:\*|[@?+!]\($)/;
const IS_CHOICE = /^[{,|]$/;

/**
 * Whether a path, or a folder that it lies in, matches. A glob may have `*`, `**`, `?`, `[a-z]`, `{a,b}` and the shell's
 * `@(a|b)` family, and a leading `!` turns it round. Names that start with a dot are not special. It throws, with advice, for a glob that it refuses.
 */
export function compileGlob(glob: string): (path: string) => boolean {
  if (glob.length > LONGEST_GLOB) throw new Error(`a glob may have ${LONGEST_GLOB} characters`);
  const tokens: string[] = glob.match(TOKEN) ?? [];
  if (tokens.filter((token) => IS_WILDCARD.test(token)).length > MOST_WILDCARDS)
    throw new Error(`a glob may have ${MOST_WILDCARDS} wildcards; split it into several rules`);
  if (tokens.filter((token) => IS_CHOICE.test(token)).length > MOST_ALTERNATIVES)
    throw new Error(`a glob may have ${MOST_ALTERNATIVES} alternatives; split it into several rules`);
  if (tokens[0] === '!') {
    const excluded = compileGlob(glob.replace(/^!+/, ''));
    return (path) => !excluded(path);
  }
  const whole = readSequence(tokens.reverse(), [], false);
  return (path) => whole(path, [0]).some((end) => end === path.length || path[end] === '/');
}

/** Takes tokens off the end of the list, up to one of `stops`. */
function readSequence(tokens: string[], stops: readonly string[], inGroup: boolean): GlobPart {
  const parts: GlobPart[] = [];
  while (tokens.length > 0 && !stops.includes(tokens.at(-1) ?? '')) {
    const token = tokens.pop() ?? '';
    if (token === '{' && tokens.includes('}')) parts.push(readAlternatives(tokens, ',', '}', inGroup));
    // `(a|b)` is a choice, and `(shop)` a folder's name in some web frameworks.
    else if (token === '(' && tokens.slice(tokens.lastIndexOf(')')).includes('|') && tokens.includes(')'))
      parts.push(readAlternatives(tokens, '|', ')', inGroup));
    else if (/^[@?*+!]\($/.test(token) && tokens.includes(')')) {
      if (inGroup) throw new Error('a glob cannot have one (…) inside another; split it into several rules');
      parts.push(repeated(token, readAlternatives(tokens, '|', ')', true)));
    } else parts.push(partFor(token));
  }
  return (path, starts) => parts.reduce((places, part) => (places.length > 0 ? part(path, places) : places), starts);
}

function readAlternatives(tokens: string[], separator: string, end: string, inGroup: boolean): GlobPart {
  const alternatives: GlobPart[] = [];
  do alternatives.push(readSequence(tokens, [separator, end], inGroup));
  while (tokens.pop() === separator);
  return either(...alternatives);
}

function partFor(token: string): GlobPart {
  if (token === '**') return run(/./s);
  if (token === '**/') return either(literal(''), (path, starts) => literal('/')(path, run(/./s)(path, starts)));
  if (token === '*') return run(/[^/]/);
  if (token === '?') return one(/[^/]/);
  if (/^\{\w\.\./.test(token)) return one(characterClass(token.slice(1, -1).replace('..', '-')));
  // `[id]` is also a folder's name in many web frameworks.
  if (/^\[./.test(token)) return either(one(characterClass(token.slice(1, -1))), literal(token));
  return literal(token.replace(/^\\/, ''));
}

function characterClass(members: string): RegExp {
  try {
    return new RegExp(`(?!/)[${members.replace(/^!/, '^')}]`);
  } catch {
    throw new Error(`[${members}] is no range of characters; put a backslash before a "[" that is part of a name`);
  }
}

function repeated(opening: string, part: GlobPart): GlobPart {
  if (opening === '@(') return part;
  if (opening === '?(') return either(literal(''), part);
  if (opening === '!(')
    return (path, starts) => [
      ...new Set(
        starts.flatMap((start) => {
          const matched = new Set(part(path, [start]));
          return run(/[^/]/)(path, [start]).filter((end) => !matched.has(end));
        }),
      ),
    ];
  return (path, starts) => {
    const ends = new Set(opening === '*(' ? starts : part(path, starts));
    for (const end of ends) for (const next of part(path, [end])) ends.add(next);
    return [...ends];
  };
}

function either(...parts: GlobPart[]): GlobPart {
  return (path, starts) => [...new Set(parts.flatMap((part) => part(path, starts)))];
}

function literal(text: string): GlobPart {
  return (path, starts) => starts.flatMap((start) => (path.startsWith(text, start) ? start + text.length : []));
}

function one(character: RegExp): GlobPart {
  return (path, starts) => starts.flatMap((start) => (character.test(path.charAt(start)) ? start + 1 : []));
}

function run(character: RegExp): GlobPart {
  return (path, starts) => {
    const ends = new Set(starts);
    for (const end of ends) if (character.test(path.charAt(end))) ends.add(end + 1);
    return [...ends];
  };
}
