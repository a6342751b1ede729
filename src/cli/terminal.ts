import path from 'node:path';
import { visible } from '../model/text';

/** Text from agents, tools and repositories cannot move the cursor, restyle the terminal or pose as a line of Writ's. */
const oneLine = (text: string): string => visible(text).replaceAll('\n', '\\n');

export function print(...lines: string[]): void {
  for (const line of lines) console.log(oneLine(line));
}

/** For what is no part of a command's result, so that a pipe does not get it. */
export function remark(line: string): void {
  console.error(oneLine(line));
}

/** `JSON.stringify` leaves some characters raw that a terminal acts on. */
export function printJson(value: unknown): void {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(JSON.stringify(value).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escaped));
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** The Swedish form is the ISO one, in local time. */
export const timeOf = (at: number): string => new Date(at).toLocaleString('sv');

/** Relative for a file of the workspace, and absolute for any other. */
export function pathFrom(root: string, file: string): string {
  return file.startsWith(root + path.sep) ? path.relative(root, file).replaceAll(path.sep, '/') : file;
}
