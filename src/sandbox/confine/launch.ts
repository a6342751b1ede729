// How the program behind the launcher begins, on either system.
import type { Permit, Permits } from './permit';
import { existing } from './places';

export const CANNOT_RUN = 126;
export const NO_LEASE = 'Writ: no lease covers this, so it did not run. Run the command again as you first wrote it.';

interface LauncherCall {
  permits: Permits;
  key: string;
  /** The program and its arguments. */
  words: string[];
}

/** One start of a program under a permit. */
export interface PermittedRun extends Omit<LauncherCall, 'words'> {
  permit: Permit;
}

export function permitFor({ permits, key, words: [program = ''] }: LauncherCall): Permit | undefined {
  const permit = permits.find(key, program);
  // A root that did not exist when the permit was written may have come as a link to anywhere.
  return permit && { ...permit, roots: permit.roots.filter((root) => existing([root])[0] === root) };
}

/** Tells the service that a sandbox did not start, and gives what to tell the agent. */
export function failureOf({ permits, key }: Omit<LauncherCall, 'words'>, why: string): string {
  if (/^\w+$/.test(key)) permits.report(key, { type: 'start', value: why });
  return `Writ could not start its sandbox, so the command did not run: ${why}`;
}
