import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, type Node, stripComments } from 'jsonc-parser';
import type { WritHook } from './agent';
import { isHookCommand } from './client-scripts';
import { append, remove } from './json-text';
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
