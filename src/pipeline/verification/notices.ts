// What the agent and the user are told after a call.
import path from 'node:path';
import type { Decision } from '../../model/decision';
import { type Delta, isStaged, isStash } from '../../model/delta';
import { excerpt, listed } from '../../model/text';
import { isInside } from '../../workspace/disk';
import type { OpenCall } from '../../workspace/snapshots';
import type { Overtaken } from './writers';

/** What did not happen is no escape, and nor is a change of a file that another `running` call names. */
export function escapesOf(observed: Delta, { decision, snapshot }: OpenCall, running: readonly Decision[]): string[] {
  const { delta } = decision;
  const shared = new Set(running.flatMap((other) => other.delta.files.map((each) => each.path)));
  const promised = new Map(delta.files.map((change) => [change.path, change]));
  const last = new Map(observed.files.map((change) => [change.path, change]));
  const escapes: string[] = [];
  for (const { path: file, after, writer } of last.values()) {
    const promise = promised.get(file);
    const what = `${shown(file, decision)} was ${after ? 'changed' : 'deleted'}`;
    if (shared.has(file)) continue;
    if (promise && delta.exact && (writer || !after !== !promise.after))
      escapes.push(`${what}, but not as Writ had admitted.`);
    else if (!promise && snapshot.coverage.watched.includes(file))
      escapes.push(`${what}. It is a protected file, and Writ had admitted no change of it.`);
  }
  for (const { name, after, writer } of delta.exact ? observed.refs : [])
    if (writer && !isStash(name) && !isStaged(name))
      escapes.push(`${excerpt(name)} was ${after ? 'moved' : 'deleted'}, but not as Writ had admitted.`);
  return escapes;
}

/** Work that the call destroyed, and that no question had named. */
export function lossesOf(decision: Decision, overtaken: readonly Overtaken[], notKept: readonly string[]): string[] {
  const names = (files: readonly string[]) => listed(files.map((file) => shown(file, decision)));
  const saved = (kept: boolean) => overtaken.filter((each) => each.kept === kept).map((each) => each.path);
  const asked = decision.manifest.effects.flatMap(({ loss, path: top }) => (loss && top ? top : []));
  const unasked = notKept.filter((file) => !asked.some((top) => isInside(top, file)));
  const sentences: [string[], (names: string) => string][] = [
    [saved(true), (files) => `${overwrote(files)} \`writ undo ${decision.id}\` brings it back.`],
    [saved(false), (files) => `${overwrote(files)} Undo has only the text from before.`],
    [unasked, (files) => `Writ had no room to keep ${files}, changed or deleted during this call. There is no undo.`],
  ];
  return sentences.flatMap(([files, sentence]) => (files.length > 0 ? sentence(names(files)) : []));
}

function overwrote(files: string): string {
  return `Someone saved ${files} while this call waited, and the call then removed that text.`;
}

function shown(file: string, { manifest: { workspace } }: Decision): string {
  return excerpt(isInside(workspace, file) ? path.relative(workspace, file) : file);
}
