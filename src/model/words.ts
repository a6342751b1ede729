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
  return word.replace(/ies$/, 'y').replace(/(?<=.[^s])s$/, '');
}

/** A set from words with white space between them, for tables that read better as prose. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** A pattern for "install", "use" and "add" in other languages. It shows a word to be a package, named or refused. */
export const FOREIGN_USING = String.raw`(?:instal|verwend|benutz|nutz|utili[sz]|gebruik|ajout|añad|agreg|adicion|aggiung|dodaj|uży|установ|устанавл|использ|добав)\p{L}*|us(?:a|ar|are|ando)\b|füge|安[装裝]|添加|使用?|用|インストール|설치|사용`;

/** Spreads keys that list several names, separated by white space. */
export function table<Entry>(entries: Readonly<Record<string, Entry>>): Map<string, Entry> {
  return new Map(
    Object.entries(entries).flatMap(([names, entry]) => names.split(/\s+/).map((name) => [name, entry] as const)),
  );
}
