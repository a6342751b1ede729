import type { Node } from 'web-tree-sitter';
import { type Data, joined, literal, originsOf, unresolved } from '../data';

/** What an expression of Python or JavaScript stands for, as far as effects depend on it. */
export interface CodeValue {
  /** Its text, where it is a string or a path. */
  data: Data;
  /** What it is in the libraries: `os.remove`, `fs.rmSync`, or `Path` for a path object. */
  name?: string;
  /** The object that it is a member of. */
  self?: CodeValue;
  items?: readonly CodeValue[];
  fields?: ReadonlyMap<string, CodeValue>;
  /** The keys and values of a dictionary that is spelled out in full. */
  entries?: readonly (readonly CodeValue[])[];
  /** How a test comes out, where that is known. */
  truth?: boolean;
  /** A function that the code defines. */
  definition?: Node;
  /** A file that is open for writing. */
  write?(data: Data): Promise<void>;
}

export function text(value: string, ...sources: readonly CodeValue[]): CodeValue {
  return { data: literal(value, originsIn(sources)) };
}

/** A value that is not known, made from these. */
export function derived(...sources: readonly (CodeValue | undefined)[]): CodeValue {
  return { data: unresolved('${…}', originsIn(sources)) };
}

export function named(name: string, self?: CodeValue): CodeValue {
  return { data: derived(self).data, name, self };
}

export function list(items: readonly CodeValue[]): CodeValue {
  return { data: derived(...items).data, items };
}

export function concatenated(parts: readonly CodeValue[], separator = ''): CodeValue {
  return {
    data: joined(
      parts.map((part) => part.data),
      separator,
    ),
  };
}

function originsIn(values: readonly (CodeValue | undefined)[]) {
  return originsOf(...values.map((value) => value?.data));
}
