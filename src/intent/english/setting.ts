import type { Clause } from './clauses';
import { OBJECT_ENDS } from './grammar';
import { words } from './words';

const INSIDE = words('in inside');
const ENTERS = words('open edit modify');

/** Where a clause happens that opens with "in main.tf", or follows that, "main.tf:" or "open main.tf and". */
export function settingOf(opening: string[], previous?: Clause): string[] {
  if (INSIDE.meet(opening)) return opening;
  if (!previous) return [];
  const { verb, object, rest, setting } = previous;
  if (verb === '' && OBJECT_ENDS.has(rest[0])) return rest;
  const isEntered = ENTERS.has(verb) || (verb === '' && rest.length === 1);
  return isEntered ? ['in', ...object] : setting;
}

/** In "remove a and b from main.tf" what follows the last object holds for the bare ones before it. */
export function shareSetting(clauses: Clause[]): void {
  const last = clauses.at(-1);
  const after = last ? afterObject(last) : [];
  if (after.length === 0) return;
  const isApart = (clause: Clause) => clause !== last && (clause.verb !== last?.verb || afterObject(clause).length > 0);
  for (const clause of clauses.slice(clauses.findLastIndex(isApart) + 1, -1))
    clause.setting = [...clause.setting, ...after];
}

function afterObject({ rest }: Clause): string[] {
  const at = rest.findIndex(OBJECT_ENDS.has);
  return at < 0 ? [] : rest.slice(at);
}
