const CLASSES = new Map([
  ['alpha', 'A-Za-z'],
  ['digit', '0-9'],
  ['alnum', 'A-Za-z0-9'],
  ['upper', 'A-Z'],
  ['lower', 'a-z'],
  ['space', ' \\t-\\r'],
  ['blank', ' \\t'],
]);
/** A bracket expression, an escape, or one character. */
const TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|./gs;
/** Backtracking over more repeats than this could take the service minutes. */
const MOST_REPEATS = 2;

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/**
 * A POSIX regular expression as a JavaScript one that matches the same lines of ASCII text, and the same part of them
 * unless it has alternatives. Nothing where Writ cannot be sure of that.
 */
export function posixRegex(pattern: string, extended: boolean, flags = ''): RegExp | undefined {
  const tokens = pattern.match(TOKEN) ?? [];
  const parts = tokens.map((token, index) => translate(token, extended, tokens[index - 1], tokens[index + 1]));
  if (parts.length === 0 || parts.includes(undefined)) return undefined;
  const repeats = parts.flatMap((part, index) => (/^[*+?]$/.test(part ?? '') ? [parts[index - 1] ?? '('] : []));
  // A repeat of a group or of a repeat is where the two dialects part, and where matching can blow up.
  if (repeats.length > MOST_REPEATS || repeats.some((repeated) => /^[()*+?|^]$/.test(repeated))) return undefined;
  try {
    return new RegExp(parts.join(''), `s${flags}`);
  } catch {
    return undefined;
  }
}

function translate(token: string, extended: boolean, previous?: string, next?: string): string | undefined {
  if (token.startsWith('[')) return bracket(token);
  const character = token.slice(-1);
  const isEscape = token.length > 1;
  if ('()|+?{}'.includes(character)) {
    if (isEscape === extended) return escaped(character);
    return '{}'.includes(character) ? undefined : character;
  }
  if (isEscape) return /[sSwWbt]/.test(character) ? token : /[\w<>`']/.test(character) ? undefined : escaped(character);
  if (token === '^' && !extended && previous !== undefined && !['\\(', '\\|'].includes(previous)) return '\\^';
  if (token === '$' && !extended && next !== undefined && !['\\)', '\\|'].includes(next)) return '\\$';
  return token === '\\' ? undefined : '.*^$'.includes(token) ? token : escaped(token);
}

function bracket(token: string): string | undefined {
  const [, negation, inside] = /^\[(\^?)(.+)\]$/s.exec(token) ?? [];
  if (inside === undefined) return undefined;
  const members = inside.replace(
    /\[:(\w+):\]|[[\]\\]/g,
    (all, name) => CLASSES.get(name) ?? (all === ']' ? '\\]' : '\0'),
  );
  return members.includes('\0') ? undefined : `[${negation}${members}]`;
}
