import type { FileEdit } from '../../model/action';
import type { EditDialect } from '../../model/hosts';
import { type Edited, findLines, loosely, withLf } from './document';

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
