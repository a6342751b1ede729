import type { EditDialect } from '../../model/hosts';
import { excerpt } from '../../model/text';
import { type Edited, findLines, loosely, withLf } from './document';

export interface Hunk {
  /** Lines after `@@`, which the hunk comes after. */
  anchors: string[];
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  atEnd: boolean;
}

export type PatchSection =
  | { type: 'add'; path: string; lines: string[] }
  | { type: 'delete'; path: string }
  | { type: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

/** Reads the `*** Begin Patch` format. It throws on a line that it does not know, since a host might know it. */
export function parsePatch(patch: string): PatchSection[] {
  const sections: PatchSection[] = [];
  for (const line of withLf(patch).trim().split('\n')) {
    const section = sections.at(-1);
    const [, verb, path = ''] = /^\*\*\* (Add File|Delete File|Update File|Move to): (.+)$/.exec(line.trim()) ?? [];
    // Inside an update, a leading space makes a line context, whatever follows.
    const isContext = section?.type === 'update' && line.startsWith(' ');
    if (!isContext && /^\*\*\* (Begin|End) Patch$/.test(line.trim())) continue;
    if (verb && isContext) throw new Error('a line of the patch could be context or a header');
    if (verb === 'Add File') sections.push({ type: 'add', path, lines: [] });
    else if (verb === 'Delete File') sections.push({ type: 'delete', path });
    else if (verb === 'Update File') sections.push({ type: 'update', path, hunks: [] });
    else if (verb && section?.type === 'update') section.moveTo = path;
    else if (section?.type === 'add' && line.startsWith('+')) section.lines.push(line.slice(1));
    else if (section?.type === 'update') addToHunks(section.hunks, line);
    else if (line.trim() !== '') throw unreadable(line);
  }
  if (sections.length === 0) throw new Error('the patch names no file');
  return sections;
}

function addToHunks(hunks: Hunk[], line: string): void {
  let hunk = hunks.at(-1);
  if (!hunk || (line.startsWith('@@') && hunk.lines.length > 0)) {
    hunk = { anchors: [], lines: [], atEnd: false };
    hunks.push(hunk);
  }
  if (line.startsWith('@@')) hunk.anchors.push(...(line.trim() === '@@' ? [] : [line.slice(3)]));
  else if (line.trim() === '*** End of File') hunk.atEnd = true;
  else if (/^([ +-]|$)/.test(line)) hunk.lines.push(line || ' ');
  else throw unreadable(line);
}

function unreadable(line: string): Error {
  return new Error(`the patch has a line that is not part of its format: ${excerpt(line, 30)}`);
}

/** Nothing where a hunk does not fit. */
export function applyHunks(text: string, hunks: readonly Hunk[], { codexPatches }: EditDialect): Edited | undefined {
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const parts: string[][] = [];
  const appended: string[] = [];
  let gap: string | undefined;
  let copied = 0;

  const seek = (wanted: readonly string[], from: number) => {
    const [exact = -1, ...looser] = [
      undefined,
      (line: string) => line.trimEnd(),
      (line: string) => line.trim(),
      loosely,
    ].map((fold) => findLines(lines, wanted, from, fold));
    if (codexPatches) return [exact, ...looser].find((start) => start >= 0) ?? -1;
    if (looser.at(-1) !== exact) gap = 'a hunk matches only loosely, and the host adjusts its lines';
    return looser.at(-1) ?? -1;
  };

  for (const hunk of hunks) {
    let from = copied;
    for (const anchor of hunk.anchors) {
      from = seek([anchor], from) + 1;
      if (from === 0) return undefined;
    }
    const wanted = hunk.lines.filter((line) => !line.startsWith('+')).map((line) => line.slice(1));
    if (wanted.length === 0 && (codexPatches || hunk.anchors.length === 0)) {
      if (!codexPatches) gap = 'a hunk does not say where it belongs';
      appended.push(...hunk.lines.map((line) => line.slice(1)));
      continue;
    }
    let position = seek(wanted, hunk.atEnd ? Math.max(from, lines.length - wanted.length) : from);
    if (position < 0) return undefined;
    const replacement = [];
    parts.push(lines.slice(copied, position));
    for (const line of hunk.lines) {
      if (line.startsWith('+')) replacement.push(line.slice(1));
      else if (line.startsWith('-')) position++;
      else replacement.push(lines[position++] ?? '');
    }
    parts.push(replacement);
    copied = position;
  }
  const result = [...parts, lines.slice(copied), appended].flat();
  const finalBreak = result.length > 0 && (codexPatches || text.endsWith('\n'));
  return { text: result.join('\n') + (finalBreak ? '\n' : ''), gap };
}
