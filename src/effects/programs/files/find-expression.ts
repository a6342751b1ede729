import path from 'node:path';
import type { Data } from '../../data';
import type { PredictedDisk } from '../../disk/predicted-disk';
import { escaped } from './posix-regex';

export type Expression =
  { type: 'and' | 'or'; left: Expression; right: Expression } | { type: 'not'; operand: Expression } | Primary;

/** A test or an action, with its arguments. `batched` is `-exec ... +`. */
export interface Primary {
  type: 'primary';
  name: string;
  args: Data[];
  batched?: boolean;
}

export const RUNS = /^-(exec|execdir|ok|okdir)$/;
export const WRITES = /^-(fprint0?|fprintf|fls)$/;
const NO_ARGUMENT = `-print -print0 -delete -prune -quit -ls -true -false -empty -depth -xdev -mount -follow -daystart
  -readable -writable -executable -nouser -nogroup -noleaf -ignore_readdir_race`.split(/\s+/);

/** The expression that follows find's starting points. Nothing if it is not well formed. */
export function parseFind(words: readonly Data[]): { expression: Expression; primaries: Primary[] } | undefined {
  const rest = [...words];
  const primaries: Primary[] = [];
  const skip = (...names: string[]) => names.includes(rest[0]?.text ?? '') && rest.shift();

  function either(): Expression | undefined {
    const left = both();
    if (!left || !skip('-o', '-or')) return left;
    const right = either();
    return right && { type: 'or', left, right };
  }
  function both(): Expression | undefined {
    const left = single();
    if (!left || [undefined, ')', '-o', '-or'].includes(rest[0]?.text)) return left;
    skip('-a', '-and');
    const right = both();
    return right && { type: 'and', left, right };
  }
  function single(): Expression | undefined {
    if (skip('!', '-not')) {
      const operand = single();
      return operand && { type: 'not', operand };
    }
    if (skip('(')) {
      const inner = either();
      return skip(')') ? inner : undefined;
    }
    const word = rest.shift();
    if (!word?.known || !word.text.startsWith('-')) return undefined;
    const primary: Primary = { type: 'primary', name: word.text, args: [] };
    if (RUNS.test(word.text)) {
      const end = rest.findIndex(({ text }, index) => text === ';' || (text === '+' && rest[index - 1]?.text === '{}'));
      if (end < 1) return undefined;
      primary.args = rest.splice(0, end);
      primary.batched = rest.shift()?.text === '+';
    } else if (!NO_ARGUMENT.includes(word.text)) primary.args = rest.splice(0, word.text === '-fprintf' ? 2 : 1);
    primaries.push(primary);
    return primary;
  }

  const expression = rest.length === 0 ? ({ type: 'primary', name: '-true', args: [] } satisfies Primary) : either();
  return expression && rest.length === 0 ? { expression, primaries } : undefined;
}

/** Whether a file passes a test. Nothing for the tests that Writ does not follow, such as those of age and size. */
export async function passes({ name, args: [word] }: Primary, file: string, spelled: string, disk: PredictedDisk) {
  const entry = disk.entry(file);
  if (/^-(true|depth|maxdepth|mindepth|xdev|mount|noleaf|daystart)$/.test(name)) return true;
  if (name === '-false') return false;
  if (name === '-empty')
    return entry?.type === 'directory'
      ? disk.list(file).length === 0
      : entry?.type === 'file' && (await disk.read(file))?.length === 0;
  if (!word?.known) return undefined;
  if (name === '-type' && /^[fdl]$/.test(word.text))
    return entry?.type === { f: 'file', d: 'directory', l: 'symlink' }[word.text];
  const subject = /^-i?name$/.test(name)
    ? path.basename(spelled)
    : /^-i?(path|wholename)$/.test(name)
      ? spelled
      : undefined;
  return subject === undefined ? undefined : wildcard(word.text, name.startsWith('-i'))?.test(subject);
}

/** In find's patterns, `*` also matches a slash and a leading dot. */
function wildcard(pattern: string, ignoreCase: boolean): RegExp | undefined {
  if (/\\|\[(?![!^]?[\w.-]+\])/.test(pattern) || pattern.split('*').length > 5) return undefined;
  const source = pattern.replace(/\[[^\]]*\]|./gs, (part) =>
    part === '*' ? '.*' : part === '?' ? '.' : part.length > 1 ? part.replace('[!', '[^') : escaped(part),
  );
  return new RegExp(`^${source}$`, ignoreCase ? 'si' : 's');
}
