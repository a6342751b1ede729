import type { Effect, Loss } from '../model/effect';
import type { Places } from '../model/workspace';
import type { Clause } from './clauses';
import { hasNoObject, headOf, isAmong, isObjectPath, namesEffect, namesPath, placesIn } from './objects';
import { isA } from './verbs';
import { isValue } from './words';

/** What people call each kind of thing when they give up all of it. */
const WHOLESALE: Record<Loss['of'], string> = {
  edits: 'change edit modification work diff wip',
  untracked: 'untracked',
  stash: 'stash',
  commits: 'commit',
  'remote-history': '',
  data: 'database db data volume',
};

/** These narrow "changes" to some of them, and Writ cannot tell which. */
const ALL_OF_THEM =
  'local uncommitted unstaged staged pending current working remaining old stale last latest top test dev';

/** Whether the clause names what the effect would lose, with a verb that destroys it. */
export function asksForLoss(clause: Clause, effect: Effect, places: Places): boolean {
  const { loss, path } = effect;
  if (!loss) return false;
  const { verb } = clause;
  const deletes = isA(verb, 'delete');
  const discards = isA(verb, 'discard');

  if (loss.of === 'remote-history')
    return (
      verb === 'force-push' ||
      verb === 'push' ||
      verb === 'overwrite' ||
      (deletes && namesEffect(clause.object, effect))
    );
  if (path !== undefined && isObjectPath(clause, path, places)) {
    if (deletes || verb === 'discard') return true;
    if (discards) return loss.of === 'edits';
    return isA(verb, 'overwrite') && effect.kind !== 'file.delete';
  }
  if (!deletes && !discards && verb !== 'clean') return false;
  if (path === undefined && verb !== 'clean' && namesTarget(clause, effect)) return true;
  return givesUpAll(clause, effect, loss, places);
}

/** "Delete the spike branch", "drop table orders". */
function namesTarget(clause: Clause, effect: Effect): boolean {
  const sorts = 'branch tag table database db collection volume stash worktree bucket namespace schema column';
  const object = hasNoObject(clause) ? clause.context.filter(isValue).slice(-1) : clause.object;
  const called = clause.words.filter((_, at) => ['named', 'called'].includes(clause.words[at - 1] ?? ''));
  const name = [...object, ...called].filter((word) => !isAmong(word, sorts)).slice(-1);
  if (namesEffect(name, effect)) return true;
  // Some rows of a table, where the statement itself picks some.
  const statement = [effect.summary, ...(effect.details ?? [])].join(' ');
  return (
    effect.kind === 'db.write' &&
    effect.verb?.toLowerCase() === 'delete' &&
    namesEffect(clause.words, effect) &&
    (/\bwhere\b/i.test(statement) ||
      clause.words.some((word) => word === 'all' || word === 'every' || word === 'everything'))
  );
}

/** "Discard my local changes", "drop the stash", "reset the database". */
function givesUpAll(clause: Clause, { path }: Effect, loss: Loss, places: Places): boolean {
  const { verb, object, words } = clause;
  const where = placesIn(clause);
  if (
    path !== undefined &&
    !where.every((place) => namesPath(place, path, places) || /^(head|origin\/.*|main|master)$/.test(place))
  )
    return false;
  if (verb === 'reset' && loss.of !== 'data' && (words.includes('--hard') || words.includes('hard')))
    return loss.of !== 'untracked';
  if (verb === 'discard' && object.at(-1) === 'everything') return loss.of === 'edits' || loss.of === 'untracked';
  const head = headOf(object);
  if (head === undefined || !isAmong(head, WHOLESALE[loss.of]) || words.includes('your')) return false;
  // Reverting a commit keeps it, and cleaning up changes means tidying them.
  if ((verb === 'revert' && loss.of === 'commits') || (verb === 'clean' && loss.of !== 'untracked')) return false;
  if (loss.of === 'data' && head === 'data' && where.length > 0) return false;
  const narrowing = object.filter(
    (word) => word !== head && !isAmong(word, `${ALL_OF_THEM} file folder two three`) && !/^\d+$/.test(word),
  );
  return narrowing.every((word) => path !== undefined && namesPath(word, path, places));
}
