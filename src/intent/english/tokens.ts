import { MEANINGS } from './grammar';
import { withoutSlip } from './slips';
import { phrases, plain } from './words';

/** A word, a mark, or a whole quotation. `text` is in lower case; `raw` is as typed. Neither has the quotes. */
export interface Token {
  type: 'word' | 'mark' | 'quote' | 'code';
  text: string;
  raw: string;
  start: number;
  end: number;
}

const FENCED = /```[^\n`]*\n(?<fenced>[\s\S]*?)(?:```|$)/;
const BACKTICKED = /`{1,3}(?<backticked>[^`\n]+)`+/;
const DOUBLE_QUOTED = /["“](?<double>[^"“”\n]{1,500})["”]/;
/** Next to a letter, a single quote is an apostrophe. */
const SINGLE_QUOTED = /(?<![\p{L}\p{N}])['‘](?<single>[^'‘’\n]{1,500})['’](?![\p{L}\p{N}])/u;
/** Dots between words, as in "done..now push" and "done.Now push". */
const ELLIPSIS = /(?<=\p{L})\.{2,3}(?=\p{Ll})|(?<=\p{Ll}{3})\.(?=\p{Lu}\p{Ll}+ )|…/gu;
/** A dot that starts `.env` or `../src` is no mark. */
const MARK = /(?<mark>[\n,;()—]|[.!?:–&+](?![\p{L}\p{N}./])|\.{3,}|-(?=\s))/u;
/** A word keeps the punctuation inside it, so that a path, a URL or an address stays whole. */
const WORD = /[^\s,;()`"“”—]{0,1000}[^\s,;()`"“”—.!?:'’]/;
const TOKEN = new RegExp(
  [FENCED, BACKTICKED, DOUBLE_QUOTED, SINGLE_QUOTED, MARK, WORD].map(({ source }) => source).join('|'),
  'gu',
);

/** Markdown's emphasis around a word, and the apostrophes in it. */
const DECORATION = /^\*+(?=\p{L})|(?<=[\p{L}.:])\*+$|['’]/gu;

const SLASHED_STEPS = /^(?:(?:add|stage|commit|push)\/)+(?:commit|push|pr|merge)$/i;

const COMPOUNDS = phrases([...MEANINGS.keys()].join());

export function tokenize(text: string): Token[] {
  const spaced = text.replace(ELLIPSIS, (dots) => ';'.padEnd(dots.length));
  return joinCompounds([...spaced.matchAll(TOKEN)].flatMap((match) => splitChain(tokenOf(match))));
}

export function textsOf(tokens: readonly Token[]): string[] {
  return tokens.map(({ text }) => text);
}

function tokenOf({ 0: whole, index, groups = {} }: RegExpExecArray): Token {
  const token = (type: Token['type'], raw: string) => ({
    type,
    raw,
    text: plain(raw),
    start: index,
    end: index + whole.length,
  });
  const code = groups.fenced ?? groups.backticked;
  const quote = groups.double ?? groups.single;
  if (code !== undefined) return token('code', code.trim());
  if (quote !== undefined) return token('quote', quote);
  if (groups.mark !== undefined) return token('mark', whole);
  return { ...token('word', whole), text: withoutSlip(plain(whole).replace(DECORATION, '')) };
}

/** "Commit/push" is two steps, and no path. */
function splitChain(token: Token): Token[] {
  if (token.type !== 'word' || !SLASHED_STEPS.test(token.raw)) return [token];
  return [...token.raw.matchAll(/\w+|\//g)].map(({ 0: raw, index }) => {
    const start = token.start + index;
    return { type: 'word', raw, text: raw === '/' ? 'and' : plain(raw), start, end: start + raw.length };
  });
}

function joinCompounds(tokens: Token[]): Token[] {
  const words = tokens.map(({ type, text }) => (type === 'word' ? text : ''));
  const joined: Token[] = [];
  let next = 0;
  for (const [at, token] of tokens.entries()) {
    if (at < next) continue;
    const length = COMPOUNDS.lengthAt(words, at);
    const meaning = length > 0 ? MEANINGS.get(words.slice(at, at + length).join(' ')) : undefined;
    next = at + Math.max(length, 1);
    joined.push(meaning ? { ...token, text: meaning, end: tokens[next - 1]?.end ?? token.end } : token);
  }
  return joined;
}
