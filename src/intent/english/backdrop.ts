import type { Clause } from './clauses';
import { OBJECT_ENDS } from './grammar';
import { words } from './words';

/** Words elsewhere in a sentence that say where a clause happens. */
export interface Backdrop {
  words: string[];
  /** They stand right before its verb. Further on, "in ci.yml, bump Node and push" has left that file. */
  isFronted: boolean;
}

const INSIDE = words('in inside');
const ENTERS = words('open edit modify');

/** The first part of "in ci.yml, bump Node". */
export function isFrontedPlace(clause?: Clause): boolean {
  return clause?.verb === '' && OBJECT_ENDS.has(clause.rest[0]);
}

/** That of a clause which opens with "in main.tf", or follows that, "main.tf:" or "open main.tf and". */
export function backdropOf(opening: string[], previous?: Clause): Backdrop {
  if (INSIDE.meet(opening)) return { words: opening, isFronted: true };
  if (!previous) return { words: [], isFronted: false };
  const { verb, object, rest, backdrop } = previous;
  if (isFrontedPlace(previous)) return { words: rest, isFronted: true };
  const isEntered = ENTERS.has(verb) || (verb === '' && rest.length === 1);
  return { words: isEntered ? ['in', ...object] : backdrop.words, isFronted: false };
}

/** In "remove a and b from main.tf" what follows the last object holds for the bare ones before it. */
export function shareBackdrop(clauses: Clause[]): void {
  const last = clauses.at(-1);
  const after = last ? afterObject(last) : [];
  if (after.length === 0) return;
  const isApart = (clause: Clause) => clause !== last && (clause.verb !== last?.verb || afterObject(clause).length > 0);
  for (const { backdrop } of clauses.slice(clauses.findLastIndex(isApart) + 1, -1))
    backdrop.words = [...backdrop.words, ...after];
}

function afterObject({ rest }: Clause): string[] {
  const at = rest.findIndex(OBJECT_ENDS.has);
  return at < 0 ? [] : rest.slice(at);
}
