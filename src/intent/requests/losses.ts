import type { Effect, Loss } from '../../model/effect';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { isA } from '../english/verbs';
import { nouns, type Words, words } from '../english/words';
import { onlyEditsProject } from './edits';
import { calledIn, headOf, namesEffect, phrasesAfter, placesIn, referentOf } from './objects';
import { isObjectPath, namesPath } from './paths';

/** What people call each kind of thing when they give up all of it. */
const WHOLESALE: Record<Loss['of'], Words> = {
  edits: nouns('change edit modification work diff wip'),
  untracked: nouns('untracked'),
  stash: nouns('stash'),
  commits: nouns('commit'),
  'remote-history': nouns(),
  data: nouns('database db data volume stack infrastructure'),
};
/** Other words before "changes" narrow them to some, and Writ cannot tell which. */
const NOT_NARROWING = nouns(
  'local uncommitted unstaged staged pending current working tree remaining old stale last latest top test dev development file folder two three',
);
const SORTS = nouns(
  'branch tag table database db collection volume stash worktree bucket namespace schema column release repo repository',
);
/** What a file is put back to. */
const REVISION = /^(head|origin|origin\/.+|main|master|last|latest|committed)$/;
const CONDITIONAL = words('if unless when whenever that which older');
const TRACKING = words('git tracking index');
const ALL = words('all every everything');

/** Whether the clause names what the effect would lose, with a verb that destroys it. */
export function asksForLoss(clause: Clause, effect: Effect, places: Places): boolean {
  const { loss, path } = effect;
  const { verb } = clause;
  // Writ cannot tell whether "if they are empty" holds.
  if (!loss || CONDITIONAL.meet(clause.rest.slice(1)) || onlyEditsProject(clause, effect)) return false;
  // "Remove it from git" keeps the file.
  if (phrasesAfter(clause, words('from')).some(TRACKING.meet) && isA(verb, 'delete') && path !== undefined)
    return false;
  if (path !== undefined && isObjectPath(clause, path, places)) {
    if (isA(verb, 'delete') || verb === 'discard') return clause.rest[0] !== 'me';
    return isA(verb, 'discard') ? loss.of === 'edits' : isA(verb, 'overwrite') && effect.kind !== 'file.delete';
  }
  const destroys = isA(verb, 'delete', 'discard');
  return (
    (destroys && namesTarget(clause, effect)) ||
    ((destroys || verb === 'clean') && givesUpAll(clause, effect, loss, places))
  );
}

/** "Delete the spike branch", "drop table orders". */
function namesTarget(clause: Clause, effect: Effect): boolean {
  if (effect.kind.startsWith('file.')) return false;
  const name = [...referentOf(clause), ...calledIn(clause)].filter((word) => !SORTS.has(word)).slice(-1);
  if (effect.kind !== 'db.write') return namesEffect(name, effect);
  // "Delete the cancelled orders" gives up some rows. That covers no statement that takes them all, and no table.
  const isRowDelete = effect.verb?.toLowerCase() === 'delete';
  const picksRows = isRowDelete && /\bwhere\b/i.test([effect.summary, ...(effect.details ?? [])].join(' '));
  const isWhole = clause.object.filter((word) => !SORTS.has(word)).length === 1 && placesIn(clause).length === 0;
  if (namesEffect(name, effect) && (isWhole || SORTS.meet(clause.object))) return true;
  return (
    isRowDelete &&
    namesEffect(clause.rest, effect) &&
    (picksRows || (ALL.meet(clause.rest) && nouns('row record everything').has(clause.object.join())))
  );
}

/** "Discard my local changes", "drop the stash", "reset the database". */
function givesUpAll(clause: Clause, effect: Effect, { of }: Loss, places: Places): boolean {
  const { path } = effect;
  const program = effect.commands?.at(-1)?.[0];
  const { verb, object, rest } = clause;
  const isHere = (word: string) => path !== undefined && namesPath(word, path, places);
  if (!placesIn(clause).every((place) => isHere(place) || REVISION.test(place))) return false;
  if (verb === 'hard-reset') return of === 'edits' || of === 'commits';
  if (verb === 'discard' && object.at(-1) === 'everything') return of === 'edits' || of === 'untracked';
  // Reverting a commit keeps it, cleaning up changes tidies them, and the agent's changes are not the user's.
  if ((verb === 'revert' && of === 'commits') || (verb === 'clean' && of !== 'untracked') || rest.includes('your'))
    return false;
  const head = headOf(object);
  return (
    WHOLESALE[of].has(head) &&
    object.every(
      (word) => word === head || word === program || NOT_NARROWING.has(word) || /^\d+$/.test(word) || isHere(word),
    )
  );
}
