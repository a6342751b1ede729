import { spawnSync } from 'node:child_process';
import type { Action } from '../../model/action';
import { textOfFile } from '../files';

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
