/** "1 file", "3 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** "a, b and 4 more". */
export function listed(names: readonly string[], most = 3): string {
  const shown = names.length > most ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

export const spelledOut = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Spells out the characters that hide, reorder or restyle text. Line breaks and tabs stay. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu, spelledOut);
}

/** Somebody else's text, made fit for one line of a message. */
export function excerpt(text: string, most = 120): string {
  if (text.length <= most && /^[ -~]*$/.test(text)) return text.trim();
  const line = visible(text.slice(0, most * 4).replace(/\s*\n\s*/g, ' ')).trim();
  return line.length > most ? `${line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
