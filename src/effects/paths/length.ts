import path from 'node:path';
import { TooComplex } from '../effort';

/** Linux opens no longer path. */
const LONGEST_PATH = 4096;

export function refuseLongPath(name: string): void {
  if (name.length > LONGEST_PATH) throw new TooComplex(`names a path of more than ${LONGEST_PATH} characters`);
}

/** Any word may be tried as a path. One that is too long for that gives a name that no file has. */
export function shortened(name: string): string {
  const normal = name.length > LONGEST_PATH ? path.normalize(name) : name;
  return normal.length > LONGEST_PATH ? `${normal.slice(0, 200)}…` : normal;
}
