// How much two versions of a file have in common.

/** What a formatter leaves as it is: the words, numbers and operators, in whatever order and layout. */
export function wordsOf(bytes: Uint8Array | null): string {
  const text = new TextDecoder().decode(bytes ?? undefined).toLowerCase();
  return (text.match(/[\p{L}\p{N}]+|[+<>=!&]/gu) ?? []).sort().join(' ');
}

/** Whether the text has at least half of these lines. */
export function sharesLines(bytes: Uint8Array | null, text: string): boolean {
  const lines = new TextDecoder()
    .decode(bytes ?? undefined)
    .split('\n')
    .filter(Boolean);
  const others = new Set(text.split('\n'));
  return lines.filter((line) => others.has(line)).length * 2 >= lines.length;
}
