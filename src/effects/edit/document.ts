/** A file's text as edit tools see it: without its BOM, and with `\n` for each line break. */
export interface Document {
  text: string;
  bom: boolean;
  endings: 'lf' | 'crlf' | 'mixed';
}

/** The text after an edit. With a `gap` it is Writ's best guess, and says why it may differ. */
export interface Edited {
  text: string;
  gap?: string;
}

const BOM = '\ufeff';

export function openDocument(raw: string): Document {
  const bom = raw.startsWith(BOM);
  const endings = !raw.includes('\r\n') ? 'lf' : /(?<!\r)\n/.test(raw) ? 'mixed' : 'crlf';
  return { text: withLf(bom ? raw.slice(1) : raw), bom, endings };
}

export function saveDocument({ text, bom, endings }: Document): string {
  return (bom && !text.startsWith(BOM) ? BOM : '') + (endings === 'crlf' ? text.replace(/\r?\n/g, '\r\n') : text);
}

export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** A line as the hosts' loose matching sees it. */
export function loosely(line: string): string {
  return line
    .trim()
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/\p{Zs}/gu, ' ');
}

/** Where `wanted` first stands in `lines`, at or after `from`, or -1. */
export function findLines(
  lines: readonly string[],
  wanted: readonly string[],
  from: number,
  fold = (line: string) => line,
): number {
  const [haystack, needle] = [lines.map(fold), wanted.map(fold)];
  for (let start = from; start + needle.length <= haystack.length; start++)
    if (needle.every((line, offset) => haystack[start + offset] === line)) return start;
  return -1;
}
