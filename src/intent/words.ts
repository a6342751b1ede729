/** A word, a mark, or a whole quotation. `text` is in lower case, and a quotation's text lacks its quotes. */
export interface Token {
  type: 'word' | 'mark' | 'quote' | 'code';
  text: string;
  start: number;
  end: number;
}

/** The tables of this folder are written as lists of words with spaces between them. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** A table of phrases with commas between them, the longest first. */
export function phraseList(phrases: string): string[][] {
  return phrases
    .split(',')
    .map((phrase) => phrase.trim().split(/\s+/))
    .sort((a, b) => b.length - a.length);
}

/** The length of the phrase that stands at this place, or 0. */
export function phraseAt(words: readonly string[], phrases: readonly string[][], at = 0): number {
  return phrases.find((phrase) => phrase.every((word, index) => words[at + index] === word))?.length ?? 0;
}

export function hasPhrase(words: readonly string[], phrases: readonly string[][]): boolean {
  return words.some((_, at) => phraseAt(words, phrases, at) > 0);
}

const TOKEN = new RegExp(
  [
    /```[^\n`]*\n(?<block>[\s\S]*?)(?:```|$)/,
    /`+(?<span>[^`\n]+)`+/,
    /["“](?<double>[^"“”\n]{1,500})["”]/,
    /(?<![\p{L}\p{N}])['‘](?<single>[^'‘’\n]{1,500})['’](?![\p{L}\p{N}])/u,
    // A word keeps the punctuation inside it, so that a path, a URL or an address stays whole.
    /(?<mark>[\n.!?,;:()—–&+]|-(?=\s))(?![\p{L}\p{N}./])|(?<opening>[\n,;(—])/u,
    /(?<word>[^\s,;()`"“”—]*[^\s,;()`"“”—.!?:'’])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

export function tokenize(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map((match) => {
    const { block, span, double, single, mark, opening, word = '' } = match.groups ?? {};
    const place = { start: match.index, end: match.index + match[0].length };
    const [code, quote, sign] = [block ?? span, double ?? single, mark ?? opening];
    if (code !== undefined) return { type: 'code', text: plain(code.trim()), ...place };
    if (quote !== undefined) return { type: 'quote', text: plain(quote), ...place };
    if (sign !== undefined) return { type: 'mark', text: sign, ...place };
    return { type: 'word', text: plain(word).replace(/^[*_]+(?=\p{L})|(?<=[\p{L}.:])[*]+$|['’]/gu, ''), ...place };
  });
}

export function plain(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** Enough to make "merging", "merged", "merges" and "merge" one word. */
export function stem(word: string): string {
  if (word.length < 3) return word;
  return word
    .replace(/ies$/, 'y')
    .replace(/(?<=...)(ing|ed)$|(?<=[^s].|.[^s])s$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/([^aeiou])\1$/, '$1');
}

/** The words in a name: `createPullRequest`, `send_email`, `docs/release-notes.md`. */
export function partsOf(name: string): string[] {
  return plain(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'))
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** A path, a number, a version or an identifier, as against a word of the language. */
export function isValue(word: string): boolean {
  return /[\d/.@#_~*-]/.test(word);
}
