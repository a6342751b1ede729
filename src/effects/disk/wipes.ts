import path from 'node:path';
import type { Effect } from '../../model/effect';
import type { Places } from '../../model/workspace';
import { isWithin, slashed } from '../paths/spelling';
import type { Overlay } from './overlay';

const SYSTEM_FOLDER = /^([A-Z]:)?\/(bin|boot|etc|home|lib|lib64|sbin|usr|var|System|Library|Users|Windows)?$/;

/** A home folder, one that holds it, or one without which the system does not run. */
export function isVital(folder: string, { home }: Places): boolean {
  return isWithin(folder, home) || SYSTEM_FOLDER.test(slashed(folder));
}

/** The `system.wipe` effects of an outcome: a vital folder is removed, or emptied as `rm -rf ~/*` does. */
export function wipesOf(outcome: Overlay, places: Places): Effect[] {
  const wipes = new Map<string, Effect>();
  for (const { path: file, entry, cause } of outcome.allSteps()) {
    if (entry?.type === 'directory' && !outcome.real.entry(file)) continue;
    const folder = [file, path.dirname(file)].find((each) => isVital(each, places) && isEmptied(each, outcome));
    if (folder === undefined) continue;
    const summary = `wipe ${folder === places.home ? 'the home folder' : folder}`;
    wipes.set(folder, { kind: 'system.wipe', summary, path: folder, zone: 'elsewhere', fields: [], ...cause });
  }
  return [...wipes.values()];
}

function isEmptied(folder: string, outcome: Overlay): boolean {
  if (outcome.source(folder) !== folder) return true;
  const visible = outcome.real.list(folder).filter((name) => !name.startsWith('.'));
  return visible.length > 1 && visible.every((name) => !outcome.entry(path.join(folder, name)));
}
