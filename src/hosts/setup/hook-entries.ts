import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { createScanner, findNodeAtLocation, getNodeValue, type Node, stripComments } from 'jsonc-parser';
import { HOST_TRAITS } from '../../model/hosts';
import { listed, messageOf } from '../../model/text';
import type { HookAdapter } from '../adapter';
import { hookCommand, isHookCommand } from './client-scripts';
import { HOOK_TIMEOUT_SECONDS, type Installation, type Registration, type Role, reconnect } from './host-setup';
import { beyondJson, parseSettings, readSettings, replaceFile } from './settings-file';

/** An agent's JSON file of hooks. */
interface HooksFile {
  file: string;
  /** Nothing but Writ's hooks belongs in it. */
  ownFile?: boolean;
  /** What the agent accepts in it beyond plain JSON. With anything else it loads none of the file. */
  tolerates?: 'comments' | 'a byte order mark';
  /** Top-level settings that it must have. */
  preamble?: Record<string, unknown>;
  /** Cursor runs these hooks. See `hookCommand`. */
  joinable?: boolean;
  /** One element of an event's list of hooks. */
  entry(command: string, role: Role): object;
}

/** For each event, the element of its list of hooks that runs Writ. */
type Entries = ReadonlyMap<string, object>;

/** One of Writ's hooks, as it stands in a settings file. */
export interface WritHook {
  event: string;
  command: string;
  /** The object that holds the command, and the element of the event's list that it is in. They can be the same. */
  node: Node;
  element: Node;
  /** An earlier hook of the same event runs Writ too. */
  repeated: boolean;
}

export const commandEntry = (command: string) => ({ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS });

/** Hooks that are entries in a file which the user also edits. */
export function settingsEntries(adapter: HookAdapter, where: Installation, hooksFile: HooksFile): Registration {
  const { file, ownFile, tolerates, preamble = {}, joinable, entry } = hooksFile;
  const roleOf = (event: string): Role => (adapter.events[event] === 'proposal' ? 'gate' : 'notice');
  const commandFor = (event: string) => hookCommand(where, adapter, roleOf(event), file, joinable);
  const entries = new Map(Object.keys(adapter.events).map((event) => [event, entry(commandFor(event), roleOf(event))]));
  const mentionsWrit = () => fs.existsSync(file) && fs.readFileSync(file).includes('writ-hook');

  function problemsIn(text: string, hooks: readonly WritHook[]): string[] {
    const wrong = [...entries.keys()].filter(
      (event) => !hooks.some((hook) => hook.event === event && isWanted(hook, entries)),
    );
    const refused = beyondJson(text).filter((extra) => extra !== tolerates);
    const { label } = HOST_TRAITS[adapter.host];
    return [
      refused.length > 0 &&
        `${label} loads nothing from ${file}, Writ's hooks included, while it has ${listed(refused)}. Make it plain JSON.`,
      wrong.length > 0 &&
        `Writ's hooks for ${listed(wrong)} in ${file} are missing, changed or out of date. ${reconnect(adapter.host)}`,
    ].filter((problem) => problem !== false);
  }

  return {
    file,
    add() {
      const { before, after } = revised(file, entries, preamble);
      replaceFile(file, after);
      return after !== before;
    },
    remove() {
      if (!mentionsWrit()) return false;
      const { before, after } = revised(file, new Map());
      const isEmpty = (parseSettings(file, after).children ?? []).length <= Object.keys(preamble).length;
      if (ownFile && isEmpty && !fs.lstatSync(file).isSymbolicLink()) fs.rmSync(file);
      else replaceFile(file, after);
      return after !== before;
    },
    upgrade() {
      if (!mentionsWrit()) return;
      let text = readSettings(file) ?? '';
      // Only a command that is not yet joinable changes. What the user altered stays, and shows as a problem.
      for (const { event, command, node } of writHooks(file, text).reverse()) {
        const value = findNodeAtLocation(node, ['command']);
        if (value && command !== commandFor(event) && command === hookCommand(where, adapter, roleOf(event), file))
          text =
            text.slice(0, value.offset) + JSON.stringify(commandFor(event)) + text.slice(value.offset + value.length);
      }
      replaceFile(file, text);
    },
    inspect() {
      try {
        const text = readSettings(file) ?? '';
        const hooks = text.trim() ? writHooks(file, text) : [];
        if (hooks.length === 0) return { connected: false, problems: [] };
        const gate = hooks.find(({ event }) => roleOf(event) === 'gate')?.command;
        return { connected: true, gate, problems: problemsIn(text, hooks) };
      } catch (error) {
        return { connected: false, problems: [`${messageOf(error)}. Repair it: the agent may not load its hooks.`] };
      }
    },
  };
}

function revised(file: string, entries: Entries, preamble?: object) {
  try {
    const before = readSettings(file);
    return { before, after: withEntries(file, before?.trim() ? before : '{}\n', entries, preamble) };
  } catch (error) {
    throw new Error(`${messageOf(error)}. Writ left it as it is: repair it, and try again.`);
  }
}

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

function isWanted({ event, element, repeated }: WritHook, entries: Entries): boolean {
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
function append(text: string, container: Node, value: unknown, key?: string): string {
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
function remove(text: string, member: Node): string {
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
