/** The words of a name or a sentence, in lower case: `userEmail` and `user_email` give the same. */
export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Good enough to tell that `files` and `file`, or `companies` and `company`, are one noun. */
export function singular(word: string): string {
  return word.replace(/ies$/, 'y').replace(/(?<=[^s]{2})s$/, '');
}

/** A set from words with white space between them, for tables that read better as prose. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
