// How the program behind the launcher begins, on either system.
import fs from 'node:fs';
import { type Permit, Permits } from './permit';
import { existing } from './places';

export const CANNOT_RUN = 126;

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

export function invocationIn([folder = '', launcher = '', key = '', ...words]: readonly string[]): LauncherCall {
  return { permits: new Permits(folder, launcher), key, words };
}

export function permitFor({ permits, key, words: [program = ''] }: LauncherCall): Permit {
  const permit = permits.find(key, program);
  // A root that did not exist when the permit was written may have come as a link to anywhere.
  if (permit) return { ...permit, roots: permit.roots.filter((root) => existing([root])[0] === root) };
  fs.writeSync(2, 'Writ: no lease covers this, so it did not run. Run the command again as you first wrote it.\n');
  process.exit(CANNOT_RUN);
}

export function fail({ permits, key }: LauncherCall, why: string): never {
  fs.writeSync(2, `Writ could not start its sandbox, so the command did not run: ${why}\n`);
  if (/^\w+$/.test(key)) permits.report(key, { type: 'start', value: why });
  process.exit(CANNOT_RUN);
}
