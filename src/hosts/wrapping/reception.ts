import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import type { Action } from '../../model/action';
import type { Installation } from '../setup/agent';

/**
 * What a host would make of a command with Writ's launcher before some of its programs. Hosts apply their own rules
 * and their own sandbox to the command as rewritten.
 * - `same`: it prompts no more than it would have
 * - `passed`: it will prompt although its rules passed the command, and Writ can answer that prompt
 * - `may-prompt`: it might prompt where it would not have
 * - `unfit`: it has a sandbox of its own, or the launcher would hide a program from a rule that stops it
 */
export type Reception = 'same' | 'passed' | 'may-prompt' | 'unfit';

/** One simple command of the command line. */
export interface SimpleCommand {
  /** As they are written. */
  words: string[];
  wrapped: boolean;
  /** It has no assignment, expansion or redirection to a file, any of which a host may prompt for. */
  plain: boolean;
}

export interface Rewritten {
  action: Action;
  steps: readonly SimpleCommand[];
  root: string;
  where: Installation;
}

/** Empty where the file cannot be read. */
export function textOfFile(file: string): string {
  try {
    return fs.statSync(file).isFile() ? new TextDecoder().decode(fs.readFileSync(file)) : '';
  } catch {
    return '';
  }
}

/** The arguments that the host was started with, where the system tells. */
export function argumentsOf({ running }: Action): string[] {
  if (!running?.pid) return [];
  if (process.platform !== 'darwin') return textOfFile(`/proc/${running.pid}/cmdline`).split('\0');
  const { stdout } = spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', String(running.pid)], { encoding: 'utf8' });
  return argumentsIn(stdout ?? '');
}

/** `ps` joins them with spaces. A rule's brackets and a piece of JSON keep their own. */
export function argumentsIn(line: string): string[] {
  return line.match(/(?:\{.*\}|\([^)]*\)|\S)+/g) ?? [];
}

/** The values of an option, given as `--name=a` or as `--name a b`. */
export function valuesOf(args: readonly string[], ...names: string[]): string[] {
  let inOption = false;
  return args.flatMap((word) => {
    if (!word.startsWith('-')) return inOption ? word : [];
    const [name = '', value] = word.split(/=(.*)/s);
    inOption = names.includes(name);
    return (inOption && value) || [];
  });
}
