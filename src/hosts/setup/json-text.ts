import { createScanner, type Node } from 'jsonc-parser';

// jsonc-parser's own `modify` reformats neighbouring lines and moves or drops comments. These two touch nothing else,
// and removing what was appended gives the original text back.

/** Adds a last element to an array, or with `key` a last property to an object, in the document's own layout. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const closing = container.offset + container.length - 1;
  const end = text.slice(0, closing).trimEnd().length;
  const last = container.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : end;
  const trailingComma = last !== undefined && commaAt(text, lastEnd) !== undefined;

  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const onOneLine = last !== undefined && !text.slice(container.offset, closing).includes('\n');
  const outer = indentAt(text, container.offset);
  const newLine = onOneLine ? ' ' : eol + ((last && indentAt(text, last.offset)) || outer + unit);
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = newLine + name + JSON.stringify(value, null, onOneLine ? '' : unit).replaceAll('\n', newLine);

  const gap = text.slice(end, closing);
  return [
    text.slice(0, lastEnd),
    last && !trailingComma ? ',' : '',
    text.slice(lastEnd, end),
    member,
    trailingComma ? ',' : '',
    onOneLine || gap.includes('\n') ? gap : eol + outer,
    text.slice(closing),
  ].join('');
}

/** Takes out an element or a property, with one comma beside it. */
export function remove(text: string, member: Node): string {
  const end = member.offset + member.length;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const after = commaAt(text, end);
  const before = after === undefined && previous ? commaAt(text, previous.offset + previous.length) : undefined;

  let head = text.slice(0, member.offset).trimEnd();
  let rest = after === undefined ? text.slice(end) : text.slice(end, after) + text.slice(after + 1);
  const gap = text.slice(head.length, member.offset);
  // The line break before the member may be what ends a comment.
  if (gap.includes('\n') && !/^[ \t]*\r?\n/.test(rest)) rest = gap + rest.trimStart();
  else if (siblings.length === 1 && head.length - 1 === member.parent?.offset && /^\s*[\]}]/.test(rest))
    rest = rest.trimStart();
  if (before !== undefined) head = head.slice(0, before) + head.slice(before + 1);
  return head + rest;
}

/** Where the next token is, if it is a comma. */
function commaAt(text: string, from: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}
