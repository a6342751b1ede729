import { isDeepStrictEqual } from 'node:util';
import { createScanner, findNodeAtLocation, getNodeValue, type Node, stripComments } from 'jsonc-parser';
import { isHookCommand } from './client-scripts';
import type { WritHook } from './host-setup';
import { parseSettings } from './settings-file';

/** For each event, the element of its list of hooks that runs Writ. */
export type Entries = ReadonlyMap<string, object>;

/** The settings with exactly these entries of Writ's. One that is already right stays where it is. */
export function withEntries(file: string, original: string, entries: Entries, preamble: object = {}): string {
  let text = original;
  for (;;) {
    const [stale] = writHooks(file, text).filter((hook) => !isWanted(hook, entries));
    if (!stale) break;
    text = remove(text, widestRemovable(text, stale.node));
  }
  for (const [key, value] of Object.entries(preamble)) {
    const root = parseSettings(file, text);
    if (!findNodeAtLocation(root, [key])) text = append(text, root, value, key);
  }
  for (const [event, entry] of entries) {
    if (writHooks(file, text).some((hook) => hook.event === event)) continue;
    const root = parseSettings(file, text);
    const hooks = findNodeAtLocation(root, ['hooks']);
    const list = findNodeAtLocation(root, ['hooks', event]);
    if (list && list.type !== 'array') throw new Error(`${file} has a "hooks.${event}" that is not a list`);
    if (list) text = append(text, list, entry);
    else text = hooks ? append(text, hooks, [entry], event) : append(text, root, { [event]: [entry] }, 'hooks');
  }
  return text;
}

export function writHooks(file: string, text: string): WritHook[] {
  const root = parseSettings(file, text);
  const hooks = findNodeAtLocation(root, ['hooks']);
  if (!hooks) return [];
  if (hooks.type !== 'object') throw new Error(`${file} has a "hooks" that is not an object`);
  // The agent reads the last of two equal keys, and an edit would go to the first.
  const keys = [...keysOf(root).filter((key) => key === 'hooks'), ...keysOf(hooks)];
  const twice = keys.find((key, index) => keys.indexOf(key) !== index);
  if (twice) throw new Error(`${file} has the key ${JSON.stringify(twice)} twice`);

  return keysOf(hooks).flatMap((event) =>
    elementsOf(findNodeAtLocation(hooks, [event]))
      .flatMap((element) =>
        [element, ...elementsOf(findNodeAtLocation(element, ['hooks']))].flatMap((node) => {
          const command: unknown = findNodeAtLocation(node, ['command'])?.value;
          return typeof command === 'string' && isHookCommand(command) ? [{ event, command, node, element }] : [];
        }),
      )
      .map((hook, index) => ({ ...hook, repeated: index > 0 })),
  );
}

export function isWanted({ event, element, repeated }: WritHook, entries: Entries): boolean {
  // The round trip gives plain objects: the parser's have no prototype.
  return !repeated && isDeepStrictEqual(JSON.parse(JSON.stringify(getNodeValue(element))), entries.get(event));
}

/** The hook, or the group, event or "hooks" around it that would be left with nothing, not even a comment. */
function widestRemovable(text: string, node: Node): Node {
  const { parent } = node;
  if (!parent?.parent) return node;
  if (parent.type === 'property') return widestRemovable(text, parent);
  const source = text.slice(parent.offset, parent.offset + parent.length);
  const isGroup = parent.type === 'object' && parent.parent.type === 'array';
  const emptied = (isGroup || parent.children?.length === 1) && stripComments(source, ' ') === source;
  return emptied ? widestRemovable(text, parent) : node;
}

const keysOf = (object: Node): string[] => (object.children ?? []).map((property) => property.children?.[0]?.value);
const elementsOf = (list: Node | undefined): Node[] => (list?.type === 'array' ? (list.children ?? []) : []);

// jsonc-parser's own `modify` reformats neighbouring lines and moves or drops comments. `append` and `remove` touch nothing else,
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
