// Which output is a forge's own answer, in which no one else can have written a field.
import { dirname, join } from 'node:path';
import type { Decision } from '../../model/decision';
import type { Effect } from '../../model/effect';
import type { Evidence } from '../../model/evidence';
import type { History } from '../../model/history';
import type { Origin } from '../../model/origin';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';

/** An answer that came through a script has no `forge`, since Writ does not know what the script asked. */
export type ForgeAnswer = Pick<Origin, 'forge' | 'pullRequest' | 'idsOnly'>;

/**
 * The answers that an output is made of: printed directly, by a script that the user keeps outside any checkout, or from a
 * file that either was saved in. None if other people's prose, a page or the project's code may have written a line of it.
 */
export function forgeAnswersIn(evidence: Evidence, history: History, workspace: Workspace): ForgeAnswer[] {
  const isUsersOwn = ({ path, inline }: Effect) =>
    path !== undefined &&
    !inline &&
    isKeptApart(path, workspace) &&
    !history.label(path) &&
    !history.madeByAgent(path) &&
    !history.changedSinceStart(path);

  function answersOf(upTo: number, origins: readonly Origin[], seen: readonly string[]): ForgeAnswer[] | undefined {
    const code = effectsOf(history.admitted[upTo]).filter(({ kind }) => /\.run$|^unknown$/.test(kind));
    if (!code.every(isUsersOwn)) return undefined;
    const answers: ForgeAnswer[] = code.map(() => ({}));
    for (const origin of origins) {
      const { path, forge, prose, kind } = origin;
      if (prose) return undefined;
      if (forge) answers.push(origin);
      else if (path !== undefined) {
        const saved = seen.includes(path) ? undefined : savedIn(path, upTo, [...seen, path]);
        if (!saved?.length) return undefined;
        answers.push(...filtered(saved, origin));
      } else if (
        kind !== 'command' &&
        !origins.some(({ path }) => path && history.label(path)?.origin.name === origin.name)
      )
        return undefined;
    }
    return answers;
  }

  function savedIn(file: string, upTo: number, seen: readonly string[]): ForgeAnswer[] | undefined {
    const writes = ({ kind, path }: Effect) => kind === 'file.write' && path === file;
    const writer = history.admitted.findLastIndex((decision, at) => at <= upTo && effectsOf(decision).some(writes));
    const write = effectsOf(history.admitted[writer]).find(writes);
    return write && answersOf(writer, write.carries ?? [], seen);
  }

  const { call, origin } = evidence;
  const at = history.admitted.findLastIndex((decision) => call !== null && decision.call === call);
  if (at >= 0) return answersOf(at, history.admitted[at]?.outputs ?? [], []) ?? [];
  // A call that only reads files is not among those. Its file must not have been written again since.
  const { path, prose } = origin;
  if (path === undefined || prose || (history.writtenAt(path) ?? 0) > history.evidence.indexOf(evidence)) return [];
  return filtered(savedIn(path, Infinity, [path]) ?? [], origin);
}

function filtered(saved: readonly ForgeAnswer[], { idsOnly }: Origin): ForgeAnswer[] {
  return saved.map((answer) => (idsOnly ? { ...answer, idsOnly } : answer));
}

/** In the home folder, and in no checkout, where anybody's code may be. */
function isKeptApart(file: string, workspace: Workspace): boolean {
  const { home, root } = workspace;
  if (!isWithin(home, file) || (isWithin(root, file) && !isWithin(root, home))) return false;
  for (let folder = dirname(file); !isWithin(folder, home); folder = dirname(folder))
    if (workspace.entry(join(folder, '.git'))) return false;
  return true;
}

function effectsOf(decision: Decision | undefined): readonly Effect[] {
  return decision?.manifest.effects ?? [];
}
