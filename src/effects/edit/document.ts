import type { FileEdit } from '../../model/action';
import type { EditDialect } from '../../model/hosts';

/** A file's text as edit tools see it: without its BOM, and with `\n` for each line break. */
export interface TextFile {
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

export function openDocument(raw: string): TextFile {
  const bom = raw.startsWith(BOM);
  const endings = !raw.includes('\r\n') ? 'lf' : /(?<!\r)\n/.test(raw) ? 'mixed' : 'crlf';
  return { text: withLf(bom ? raw.slice(1) : raw), bom, endings };
}

export function saveDocument({ text, bom, endings }: TextFile): string {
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

/** Nothing where the old text is not there, in which case some hosts fail and others let a model repair the edit. */
export function replaceText(
  text: string,
  edit: Extract<FileEdit, { type: 'replace' }>,
  dialect: EditDialect,
): Edited | undefined {
  const [oldText, newText] = [withLf(edit.oldText), withLf(edit.newText)];
  if (oldText === '') return text === '' ? { text: newText } : undefined;
  if (!text.includes(oldText)) return replaceLoosely(text, oldText, newText);

  const target = newText === '' && takesLineBreak(text, oldText, dialect) ? `${oldText}\n` : oldText;
  if (edit.all) return { text: text.split(target).join(newText) };
  const ambiguous = text.indexOf(oldText) !== text.lastIndexOf(oldText);
  return {
    text: text.replace(target, () => newText),
    gap: ambiguous ? 'the old text occurs more than once' : undefined,
  };
}

function takesLineBreak(text: string, oldText: string, { deletionTakesLineBreak }: EditDialect): boolean {
  if (deletionTakesLineBreak === 'never' || oldText.endsWith('\n')) return false;
  return deletionTakesLineBreak === 'always' ? text.includes(`${oldText}\n`) : `\n${text}`.includes(`\n${oldText}\n`);
}

function replaceLoosely(text: string, oldText: string, newText: string): Edited | undefined {
  const [lines, wanted] = [text.split('\n'), oldText.split('\n')];
  const start = findLines(lines, wanted, 0, loosely);
  if (start < 0) return undefined;
  return {
    text: lines.toSpliced(start, wanted.length, newText).join('\n'),
    gap: 'the old text matches only loosely, and the host adjusts the new text',
  };
}
