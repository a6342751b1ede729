// What the system tells of another process of this user's. Windows tells nothing.
import { spawnSync } from 'node:child_process';
import { textOfFile } from './files';

/** The variables that it was started with. A hook has those of its agent. */
export function variablesOf(pid: number): Record<string, string> {
  if (!pid) return {};
  const entries =
    process.platform === 'darwin'
      ? commandOnMac(pid, '-E').split(/ (?=\w+=)/)
      : textOfFile(`/proc/${pid}/environ`).split('\0');
  return Object.fromEntries(entries.map((entry) => entry.trim().split(/=(.*)/s, 2)));
}

export function commandOnMac(pid: number, ...options: string[]): string {
  return spawnSync('/bin/ps', ['-ww', ...options, '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout ?? '';
}
