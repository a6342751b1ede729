import { memoized } from '../../model/recent';
import { wordsOf } from '../../model/words';

export interface Words {
  has(word: string | undefined): boolean;
  /** Whether any of these is in the list. */
  meet(words: readonly string[]): boolean;
}

/** A list of words, written with spaces between them. */
export function words(...lists: string[]): Words {
  return listOf(lists, (word) => word);
}

/** The same, where plurals and other endings count too. */
export function nouns(...lists: string[]): Words {
  return listOf(lists, stem);
}

function listOf(lists: string[], key: (word: string) => string): Words {
  const keys = new Set(lists.flatMap((list) => list.match(/\S+/g) ?? []).map(key));
  const has = (word: string | undefined) => word !== undefined && keys.has(key(word));
  return { has, meet: (others) => others.some(has) };
}

export interface Phrases {
  /** The length of the longest phrase that stands at this place, or 0. */
  lengthAt(words: readonly string[], at?: number): number;
  occurIn(words: readonly string[]): boolean;
}

/** A list of phrases, written with commas between them. */
export function phrases(list: string): Phrases {
  const byFirstWord = new Map<string, string[][]>();
  for (const phrase of list.split(',').map((text) => text.trim().split(/\s+/))) {
    const [first = ''] = phrase;
    byFirstWord.set(
      first,
      [...(byFirstWord.get(first) ?? []), phrase].sort((a, b) => b.length - a.length),
    );
  }
  const lengthAt = (said: readonly string[], at = 0) =>
    byFirstWord.get(said[at] ?? '')?.find((phrase) => phrase.every((word, index) => said[at + index] === word))
      ?.length ?? 0;
  return { lengthAt, occurIn: (said) => said.some((_, at) => lengthAt(said, at) > 0) };
}

export function plain(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** Enough to make "merging", "merged", "merges" and "merge" one word. */
export const stem = memoized(withoutEnding, { most: 5000, longest: 40 });

function withoutEnding(word: string): string {
  if (word.length < 3) return word;
  return word
    .replace(/(?<=..)ies$/, 'y')
    .replace(/(?<=...)(ing|ed)$|(?<=[^s])s$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=..)([^aeiou])\1$/, '$1');
}

/** The words in a name: `createPullRequest`, `send_email`, `docs/release-notes.md`. */
export function partsOf(name: string): string[] {
  return wordsOf(name.normalize('NFC'));
}

/** A path, a number, a version or an identifier, as against a word of the language. */
export function isValue(word: string): boolean {
  return /[\d/.@#_~*-]/.test(word);
}
