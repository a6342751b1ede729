import path from 'node:path';
import { isOutsideText } from '../../model/origin';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import type { Data } from '../data';
import type { PredictedDisk } from '../disk/predicted-disk';
import { zoneOf } from './zones';

const LOG_OR_BACKUP = /\.(log|bak|backup|orig|old|out|tmp)\b/;
/** A time, a process id or a random number. */
const STAMP = /\$\(date +(-u +)?(["']?\+["']?%[YymdFHTs][%\w:.-]*["']?|-I\w*)\)|\$\$|\$RANDOM\b|\$\{RANDOM\}/g;

/**
 * A path to stand for an unresolved word, where every value would have the same effect:
 * `/tmp/run-$$`, a new log or backup such as `logs/build-$ID.log`, or a new name that is only stamped: `exports/$(date +%F)`.
 */
export function standInFor(word: Data, cwd: string, disk: PredictedDisk, workspace: Workspace): string | undefined {
  const knownStart = /^[^$`]*(?=[$`])/.exec(word.text)?.[0];
  if (!knownStart || word.text.includes('..') || word.origins.some(({ kind }) => isOutsideText(kind))) return undefined;
  const start = disk.resolve(cwd, `${knownStart}\uffff`, false).slice(0, -1);
  const folder = path.dirname(`${start}x`);
  const standIn = path.normalize(start + word.text.slice(knownStart.length));
  const zone = zoneOf(standIn, workspace);
  if (zone === 'scratch') {
    const mayReachWork = [workspace.root, workspace.home].some((place) => place.startsWith(start));
    return mayReachWork ? undefined : standIn;
  }
  const isStamped = !/[$`]/.test(word.text.replace(STAMP, ''));
  const isLog = LOG_OR_BACKUP.test(word.text) && !isWithin(start, folder + path.sep);
  if (zone !== 'workspace' || !(isStamped || isLog)) return undefined;
  const mayBeMeant = (file: string) => file.startsWith(start) && (!isStamped || /\d/.test(file.charAt(start.length)));
  return disk.list(folder).some((name) => mayBeMeant(path.join(folder, name))) ? undefined : standIn;
}
