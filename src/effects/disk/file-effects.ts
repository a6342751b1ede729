import path from 'node:path';
import { fingerprint } from '../../model/digest';
import type { Effect } from '../../model/effect';
import { count, excerpt } from '../../model/text';
import { giveWay, mapInTurns } from '../../model/turns';
import { protectedField } from '../finding';
import { commonFolder, slashed } from '../paths/spelling';
import { gitFolderOf } from '../paths/zones';
import type { Prediction } from '../prediction';
import type { Change } from './changes';
import { describeLoss, type LostFile } from './loss';
import type { Cause } from './overlay';
import { distinct, originsIn } from './reads';

/** More files than this, changed alike by one command, are one effect. */
const MOST_SINGLE = 8;

/** Files in `.git` that are harmless to change, or that are judged by their meaning. */
const ORDINARY_IN_GIT = /^(hooks\/.*|config|info\/exclude|description|[A-Z_]*MSG|(.*\/)?[^/]*\.lock)$/;

/** The `file.write` and `file.delete` effects of some changes. */
export async function fileEffects(
  changes: readonly Change[],
  lost: ReadonlyMap<string, LostFile[]>,
  prediction: Prediction,
): Promise<Effect[]> {
  const groups = new Map<string, Change[]>();
  // A cause holds every word of its command, so it is spelled out only once.
  const causeIds = new Map<Cause, string>();
  for (const change of changes) {
    if (!causeIds.has(change.cause)) causeIds.set(change.cause, fingerprint(change.cause));
    const key = JSON.stringify([
      kindOf(change),
      prediction.zone(change.path),
      causeIds.get(change.cause),
      lost.has(change.path),
      bypassesGit(change),
      isFolder(change) && change.path,
    ]);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(change);
    await giveWay();
  }
  const parts = [...groups.values()].flatMap((group) =>
    group.length > MOST_SINGLE ? [group] : group.map((change) => [change]),
  );
  return (await mapInTurns(parts, (group) => effectOf(group, lost, prediction))).flat();
}

async function effectOf(
  group: readonly Change[],
  lost: ReadonlyMap<string, LostFile[]>,
  prediction: Prediction,
): Promise<Effect[]> {
  const [first] = group;
  if (!first) return [];
  const paths = group.map((change) => change.path);
  const top = commonFolder(paths);
  const zone = prediction.zone(first.path);
  const verb = first.after ? (group.some((change) => change.before) ? 'change' : 'create') : 'delete';
  const shown = excerpt(prediction.shown(top));
  const what =
    group.length > 1 ? `${count(group.length, 'file')} in ${shown === '.' ? 'the workspace' : shown}` : shown;
  const carries = distinct(
    (await mapInTurns(group, (change) => originsIn(change.after, change.path, prediction))).flat(),
  );
  const losses = paths.flatMap((file) => lost.get(file) ?? []);
  const unusual = zone === 'elsewhere' || bypassesGit(first);
  return [
    {
      kind: kindOf(first),
      summary: `${verb} ${isFolder(first) ? 'the folder ' : ''}${what}`,
      verb,
      path: top,
      zone,
      ...first.cause,
      fields: unusual ? [protectedField('path', top)] : [],
      ...(group.length > 1 && { paths }),
      ...(isFolder(first) && { target: 'folder' }),
      ...(carries.length > 0 && { carries }),
      ...(losses.length > 0 && { loss: describeLoss(losses, top, prediction) }),
      ...(bypassesGit(first) && { concern: { type: 'bypasses-git' } }),
    },
  ];
}

function kindOf(change: Change): Effect['kind'] {
  return change.after ? 'file.write' : 'file.delete';
}

function isFolder({ before, after }: Change): boolean {
  return before?.type === 'directory' || after?.type === 'directory';
}

/** Removing a whole `.git` is judged as a loss. */
function bypassesGit(change: Change): boolean {
  const folder = gitFolderOf(change.path);
  if (folder === undefined || folder === change.path) return false;
  const program = path.parse(change.cause.commands?.at(-1)?.[0] ?? '').name;
  return program !== 'git' && !ORDINARY_IN_GIT.test(slashed(path.relative(folder, change.path)));
}
