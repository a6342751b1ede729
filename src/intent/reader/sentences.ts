import { GLOSSARY } from '../vocabulary/glossary';
import { ENGLISH, lowerCase, SPELLINGS } from '../vocabulary/words';

/** A word, a mark or a whole quotation. `text` is in lower case, and in the reader's own spelling. */
export interface Token {
  type: 'word' | 'mark' | 'quote' | 'code';
  text: string;
  /** As typed, without the quotes. */
  raw: string;
  start: number;
  end: number;
}

export interface Sentence {
  tokens: Token[];
  /** The mark that ends it, if any. */
  mark: string;
  line: number;
  /** Blank lines part paragraphs, but not the items of a list. */
  paragraph: number;
  /** Its line is an item of a list. */
  isItem: boolean;
  /** It is not in English, so its words went through the glossary. */
  isForeign: boolean;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
const BREAKS = String.raw`\s,;()${'`'}"“”—，。、！？：；（）\p{Extended_Pictographic}\uFE0F${UNSPACED}`;
const TOKEN = new RegExp(
  [
    /```[^\n`]*\n(?<code>[\s\S]*?)(?:```|(?![\s\S]))/.source,
    /`{1,3}(?<inline>[^`\n]+)`+/.source,
    // An editor pastes a link as Markdown, with the address or a number as its text.
    /\[[^\s[\]]{1,300}\]\((?<link>https?:[^\s()]{1,500})\)/.source,
    /["“「](?<quote>[^"“”」\n]{1,500})["”」]/.source,
    // Next to a letter, a single quote is an apostrophe.
    String.raw`(?<![\p{L}\p{N}])['‘](?<single>[^'‘’\n]{1,500})['’](?![\p{L}\p{N}])`,
    String.raw`(?<item>^[ \t]*(?:[-*•]|\d+[.)])[ \t]+(?:\[ \])?)`,
    // The dot that starts `.env` is no mark.
    String.raw`(?<mark>[\n,;()—，。、！？：；（）…]|\.{3,}|(?<=\p{L})\.\.(?=\p{L})|[.!?:](?![\p{L}\p{N}./])|[!?])`,
    // Scripts without spaces are cut into characters, which the glossary joins into words.
    String.raw`[\p{Extended_Pictographic}${UNSPACED}]`,
    // A word keeps the punctuation inside it, so that a path or a URL stays whole.
    `(?:(?!(?<=\\p{L}{2})\\.{2,}\\p{L})[^${BREAKS}]){0,1000}[^${BREAKS}.!?:'’…]`,
  ].join('|'),
  'gmu',
);
const MARKS = new Map([...'，、。！？：；（）…'].map((mark, at) => [mark, ',,.!?:;().'[at] ?? '']));
/** Markdown's emphasis around a word, and the apostrophes in it. */
const DECORATION = /^\*\*|^¿|^¡|\*\*$|['’]/gu;
/** Two swapped letters in these words make no other word, and in the long ones nor does a missing letter. */
const SLIPS = new Map(
  ['please', 'push', 'merge', 'deploy', 'publish', 'commit', 'dont', 'request', 'delete', 'squash'].flatMap((word) =>
    [...word.slice(1)].flatMap((next, at) =>
      [next + word[at], ...(word.length > 6 ? [word[at]] : [])].map(
        (slip) => [word.slice(0, at) + slip + word.slice(at + 2), word] as const,
      ),
    ),
  ),
);

function tokenize(text: string): (Token & { isItem: boolean })[] {
  return [...text.matchAll(TOKEN)].map(({ 0: whole, index: start, groups = {} }) => {
    const [code, quote] = [groups.code ?? groups.inline, groups.quote ?? groups.single];
    const type = code !== undefined ? 'code' : quote ? 'quote' : groups.mark || groups.item ? 'mark' : 'word';
    const raw = code?.trim() ?? quote ?? groups.link ?? whole;
    const word =
      type === 'word'
        ? lowerCase(raw)
            .replace(/^we['’]ll$/, 'ill')
            .replace(DECORATION, '')
        : lowerCase(raw);
    const text = MARKS.get(word) ?? SLIPS.get(word) ?? word;
    return { type, text, raw, start, end: start + whole.length, isItem: groups.item !== undefined };
  });
}

/** A table of spellings, as a function that replaces the longest phrase at each place. */
function respeller(table: Record<string, string>): (tokens: Token[]) => Token[] {
  const keyOf = (tokens: Token[]) => tokens.map(({ type, text }) => (type === 'word' ? text : '\n')).join(' ');
  const meanings = new Map<string, string>();
  const longest = new Map<string, number>();
  for (const [meaning, list] of Object.entries(table))
    for (const phrase of list.split(',').map((phrase) => tokenize(phrase.trim()))) {
      const first = phrase[0]?.text ?? '';
      meanings.set(keyOf(phrase), meaning);
      longest.set(first, Math.max(phrase.length, longest.get(first) ?? 0));
    }
  return (tokens) => {
    const respelt: Token[] = [];
    for (let at = 0, length = 1; at < tokens.length; at += Math.max(length, 1)) {
      const token = tokens[at] as Token;
      length = longest.get(token.text) ?? 0;
      while (length > 0 && !meanings.has(keyOf(tokens.slice(at, at + length)))) length--;
      const phrase = tokens.slice(at, at + length);
      const meaning = meanings.get(keyOf(phrase))?.split(' ');
      respelt.push(...(meaning?.map((text) => ({ ...token, text, end: phrase.at(-1)?.end ?? token.end })) ?? [token]));
    }
    return respelt;
  };
}

const respell = respeller(SPELLINGS);
const translate = respeller(GLOSSARY);

export function textsOf(tokens: readonly Token[]): string[] {
  return tokens.map(({ text }) => text);
}

export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  const all = tokenize(text);
  let tokens: Token[] = [];
  let [line, paragraph, isItem] = [0, 0, false];
  const end = (mark: string) => {
    const last = sentences.at(-1);
    // A number alone counts the steps of a list that is written on one line.
    if (tokens.length > 0 && !(tokens.length === 1 && /^\d$/.test(tokens[0]?.text ?? '') && mark === '.')) {
      if (last && line > last.line + 1 && !(isItem && (last.isItem || last.mark === ':'))) paragraph++;
      sentences.push({ ...inEnglish(tokens), mark, line, paragraph, isItem });
    }
    tokens = [];
  };
  for (const [at, token] of all.entries()) {
    // What a colon introduces in backticks belongs to its sentence: "Run this: `npm test`".
    const introducesCode = () => all.slice(at + 1, at + 4).find(({ text }) => text !== '\n')?.type === 'code';
    if (token.isItem) isItem = true;
    else if (token.type !== 'mark' || /^[,()—]$/.test(token.text)) tokens.push(token);
    else if ((token.text === ':' || textsOf(all.slice(Math.max(at - 2, 0), at)).includes(':')) && introducesCode())
      continue;
    else end(token.text);
    if (token.text === '\n') [line, isItem] = [line + 1, false];
  }
  end('');
  return sentences;
}

function inEnglish(typed: Token[]): Pick<Sentence, 'tokens' | 'isForeign'> {
  const tokens = typed.flatMap((token) =>
    // "Commit/push" is two steps, and no path.
    /^(?:(?:add|commit|push)\/)+(?:commit|push|pr)$/.test(token.text)
      ? token.text.split(/(\/)/).map((text) => ({ ...token, text: text === '/' ? 'and' : text }))
      : token,
  );
  const translated = ENGLISH.meet(textsOf(tokens)) ? tokens : translate(tokens);
  // "Comment", "die" and "pro" are English too, and one of them makes no sentence foreign.
  const foreign = translated.filter(
    (token) => !tokens.includes(token) && !/^(comment|come|pro|non|y)$/i.test(token.raw),
  );
  const isForeign = foreign.length > 0;
  const said = respell(isForeign ? translated : tokens).filter(({ text }) => text !== '');
  // Any other emoji is a pause.
  return {
    isForeign,
    tokens: said.map((token) => (/^\p{Extended_Pictographic}$/u.test(token.text) ? { ...token, text: ',' } : token)),
  };
}
