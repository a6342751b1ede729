// What the agent and the user are told after a call.

import path from 'node:path';
import type { Decision } from '../../model/decision';
import { type Delta, isStaged, isStash } from '../../model/delta';
import { isWithin } from '../../model/paths';
import { excerpt, listed, visible } from '../../model/text';
import type { OpenCall } from '../../workspace/snapshots';
import type { UnaskedLoss } from './losses';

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

export function describeLosses(losses: readonly UnaskedLoss[], decision: Decision): string[] {
  const undo = `\`writ undo ${decision.id}\``;
  const overwrote = 'while this call waited, and the call then removed that text.';
  const sentences: Record<UnaskedLoss['how'], (files: string, copies: string) => string> = {
    overtaken: (files) => `Someone saved ${files} ${overwrote} ${undo} brings it back.`,
    missed: (files) => `Someone saved ${files} ${overwrote} Undo has only the text from before.`,
    passing: (files, copies) =>
      `Text was saved in ${files} while this call was open, and is gone. In case it is the user's, Writ kept ${copies}.`,
    unkept: (files) => `Writ had no room to keep ${files}, changed or deleted during this call. There is no undo.`,
    destroyed: (files) =>
      `What no commit holds of ${files} was deleted or replaced during this call. \`writ undo ${decision.id} --all\` brings it back.`,
    presumed: (files) =>
      `This call discarded changes in ${files} that Writ took for a program's. If the user edited there while it ran, ${undo} brings that back.`,
  };
  return Object.entries(sentences).flatMap(([how, sentence]) => {
    const these = losses.filter((loss) => loss.how === how);
    const copies = these.flatMap(({ copy }) => (copy ? visible(copy) : []));
    const files = listed(these.map((loss) => shown(loss.path, decision)));
    return these.length > 0 ? sentence(files, listed(copies)) : [];
  });
}

function shown(file: string, { manifest: { workspace } }: Decision): string {
  return excerpt(isWithin(workspace, file) ? path.relative(workspace, file) : file);
}
