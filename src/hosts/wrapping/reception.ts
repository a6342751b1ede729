import type { Action } from '../../model/action';
import type { WrittenCommand } from '../../model/command-line';
import { textOfFile } from '../files';
import { commandOnMac } from '../processes';
import type { Installation } from '../setup/host-setup';

/**
 * What a host would make of a command with Writ's launcher before some of its programs. Hosts apply their own rules
 * and their own sandbox to the command as rewritten.
 * - `runs`: it runs it, at most after a prompt for the launcher
 * - `passed`: it will prompt although its rules passed the command, and Writ can answer that prompt
 * - `may-refuse`: it might prompt where it would not have, and has nobody to ask
 * - `own-sandbox`: it runs the command in a sandbox of its own, which counts
 * - `unfit`: the launcher would hide a program from a rule that stops it, or it cannot be told what would happen
 */
export type Reception = 'runs' | 'passed' | 'may-refuse' | 'own-sandbox' | 'unfit';

export interface Rewritten {
  action: Action;
  commands: readonly WrittenCommand[];
  /** Those of them that get the launcher. */
  wrapped: readonly WrittenCommand[];
  root: string;
  where: Installation;
}

/** The arguments that the host was started with, where the system tells. */
export function argumentsOf({ running }: Action): string[] {
  if (!running?.pid) return [];
  if (process.platform !== 'darwin') return textOfFile(`/proc/${running.pid}/cmdline`).split('\0');
  return argumentsIn(commandOnMac(running.pid));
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

/** For a command that the host may prompt for because of the launcher. */
export function withPrompt(args: readonly string[]): Reception {
  const has = (option: RegExp) => args.some((word) => option.test(word));
  return has(/^(-p|--(print|prompt)(=|$))/) && !has(/^--permission-prompt-tool/) ? 'may-refuse' : 'runs';
}
