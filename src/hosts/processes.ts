// What the system tells of another process of this user's. Windows tells nothing.
import { spawnSync } from 'node:child_process';
import { variablesIn } from '../model/programs';
import { textOfFile } from './files';

/** The variables that it was started with. A hook has those of its agent. */
export function variablesOf(pid: number): Record<string, string> {
  if (!pid) return {};
  if (process.platform !== 'darwin') return variablesIn(textOfFile(`/proc/${pid}/environ`).split('\0'));
  return variablesIn(
    commandOnMac(pid, '-E')
      .trim()
      .split(/ +(?=\w+=)/),
  );
}

export function commandOnMac(pid: number, ...options: string[]): string {
  return spawnSync('/bin/ps', ['-ww', ...options, '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout ?? '';
}
