import type { Places } from '../../model/workspace';
import type { FileTextChange } from '../files/file-text-change';
import type { Finding } from '../prediction';

/** The `guard.tamper` effects of changing or removing a file or folder. */
export async function tamperingByChange(_change: FileTextChange, _places: Places): Promise<Finding[]> {
  return [];
}

/** The `guard.tamper` effects of reading a file or searching a folder. */
export function tamperingByRead(_path: string, _places: Places): Finding[] {
  return [];
}

/** The files to check after a command whose effect was not known. */
export function protectedFiles(_places: Places): string[] {
  return [];
}
