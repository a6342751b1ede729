import { type LaterFile, RUNS_BY_ITSELF } from '../../catalog/runs-later';
import type { ConfigTopic } from '../../model/effect';
import { excerpt } from '../../model/text';
import { type Dependency, fromUrl, isUrl } from './dependency';
import { canonical, type DocumentNode, keyOf, leavesOf, readDocument, type Syntax, select } from './document';

/** One thing in a file that runs or instructs later. */
export interface FileSetting {
  /** Tells it from the file's other settings, and fits after "add": `the script "build"`. */
  label: string;
  /** Stands in for the label as its identity, where a new name alone changes nothing. */
  slot?: string;
  /** The script's or the key's name. */
  target: string;
  /** Its content, without what does not matter. */
  value: string;
  line: number;
  /** Where it differs from the format's. */
  topic?: ConfigTopic;
  /** It holds something back, so taking it out is a change too. */
  restrains?: boolean;
  runsWhenCalled?: true;
  /** The agent may choose it freely until outside text may have chosen it. */
  onlyIfExposed?: true;
  /** The outside code that it names. */
  sources?: Dependency[];
}

/** All that a file means to Writ. */
export interface FileMeaning {
  /** The package that the file itself describes. */
  provides?: string;
  dependencies?: Dependency[];
  settings?: FileSetting[];
  /** For a file that is all prose or code: the lines that count, with the others left empty. */
  lines?: string[];
  /** Why the file is not valid. */
  fault?: string;
}

/** A kind of file that runs or instructs later, and how to read it. */
export interface Format extends LaterFile {
  read(text: string): FileMeaning;
}

export function structured(syntax: Syntax, read: (root: DocumentNode) => FileMeaning): Format['read'] {
  return (text) => {
    const { root, fault } = readDocument(syntax, text);
    return { ...read(root), fault };
  };
}

/** Prose: every word counts, and the space between words does not. */
export const prose: Format['read'] = (text) => ({
  lines: text.split('\n').map((line) => line.trim().replace(/\s+/g, ' ')),
});

/** Shell code and its kin: all but comments and indentation. */
export const code: Format['read'] = (text) => ({ lines: codeLines(text) });

export function codeLines(text: string): string[] {
  // After a backslash a line goes on, and a CI expression is filled in even inside a comment.
  const isComment = (line: string, above = '') =>
    /^#(?!!)/.test(line) && !above.endsWith('\\') && !line.includes('${{');
  return text.split('\n').map((line, index, lines) => (isComment(line.trim(), lines[index - 1]) ? '' : line.trim()));
}

export function settingOf(node: DocumentNode, noun: string, more: Partial<FileSetting> = {}): FileSetting {
  const target = more.target ?? keyOf(node);
  return { label: `the ${noun} "${excerpt(target, 60)}"`, target, value: canonical(node), line: node.line, ...more };
}

/** Each node at these paths as a setting, named by its key. */
export function settingsAt(
  root: DocumentNode,
  patterns: string,
  noun: string,
  more: Partial<FileSetting> = {},
): FileSetting[] {
  return select(root, patterns).map((node) => settingOf(node, noun, more));
}

/** Each node at these paths as a package script. */
export function scriptsAt(root: DocumentNode, patterns: string): FileSetting[] {
  return settingsAt(root, patterns, 'script').map((script) =>
    RUNS_BY_ITSELF.test(script.target) ? script : { ...script, runsWhenCalled: true },
  );
}

/** A setting that says where packages come from. Its URLs need backing of their own. */
export function sourceSetting(node: DocumentNode): FileSetting {
  const sources = leavesOf(node).flatMap(({ text = '', line }) =>
    text.split(/[\s,]+/).flatMap((word) => (isUrl(word) ? fromUrl(word, line) : [])),
  );
  return settingOf(node, 'package source', { target: node.path.join('.'), topic: 'package-source', sources });
}

export function sourcesAt(root: DocumentNode, patterns: string): FileSetting[] {
  return select(root, patterns).map(sourceSetting);
}

/** A change of one file, for the adapters that judge files by their meaning. */
export interface FileTextChange {
  path: string;
  /** As messages show it. */
  shown: string;
  /** Git puts back what it holds, as a switch or a restore does. The agent did not write it. */
  restored?: boolean;
  /** The text: null where there is no file, undefined where it cannot be known. */
  before(): Promise<string | null | undefined>;
  after(): Promise<string | null | undefined>;
}
