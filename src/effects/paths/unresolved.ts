import path from 'node:path';
import { isOutsideText } from '../../model/origin';
import type { Workspace } from '../../model/workspace';
import type { Data } from '../data';
import type { PredictedDisk } from '../disk/predicted-disk';
import { isWithin } from './spelling';
import { zoneOf } from './zones';

const LOG_OR_BACKUP = /\.(log|bak|backup|orig|old|out|tmp)\b/;

/**
 * A path to stand for an unresolved word, where every value would have the same effect:
 * `/tmp/run-$$`, or a new log or backup such as `logs/build-$(date +%s).log`.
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
  if (zone !== 'workspace' || isWithin(start, folder + path.sep) || !LOG_OR_BACKUP.test(word.text)) return undefined;
  return disk.list(folder).some((name) => path.join(folder, name).startsWith(start)) ? undefined : standIn;
}
