import type { Effect } from '../../model/effect';
import { singular } from '../../model/words';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { hasNoObject, predicate } from '../english/predicate';
import { isA } from '../english/verbs';
import { nouns, words } from '../english/words';
import { placesIn } from './objects';
import { isObjectPath } from './paths';

const CHANGES = nouns('change edit modification');
const EDITING = words('touch change edit modify alter update');
const KEEPING = words('keep leave preserve');
const UNTOUCHED = words('alone untouched unchanged is');

/** "Don't touch the migrations" and "keep the notes" protect `this` file, and "don't change any code" protects `all`. */
export function protectsFile(
  said: Clause,
  { kind, path: file, loss, zone }: Effect,
  places: Places,
): 'this' | 'all' | undefined {
  const clause = withPlainVerb(said);
  const { stance, verb, object, rest } = clause;
  if (file === undefined || !['file.write', 'file.delete', 'config.change'].includes(kind)) return undefined;
  const keeps = stance === 'asks' && KEEPING.has(verb);
  const forbids = stance === 'forbids';
  const againstEdits = keeps ? UNTOUCHED.has(rest.at(-1)) : forbids && EDITING.has(verb);
  const againstRemoval = keeps || (forbids && isA(verb, 'delete', 'discard', 'overwrite'));
  if (!againstEdits && !(againstRemoval && (kind === 'file.delete' || loss))) return undefined;
  if (rest.includes('else') || object.includes('other')) return undefined;
  // "The tests" may be in test/.
  const spellings = [clause, { ...clause, object: object.map(singular) }];
  if (spellings.some((one) => isObjectPath(one, file, places))) return 'this';
  const isBlanket = hasNoObject(clause)
    ? object.includes('anything')
    : object.length === 1 && nouns('file code').meet(object);
  return forbids && isBlanket && zone === 'workspace' && placesIn(clause).length === 0 ? 'all' : undefined;
}

/** "Make any changes" is "change anything", and "make changes to src" is "change src". */
function withPlainVerb(clause: Clause): Clause {
  const { verb, object, rest } = clause;
  if (verb !== 'make' || object.length !== 1 || !CHANGES.meet(object)) return clause;
  const after = rest.slice(rest.findIndex(CHANGES.has) + 1);
  if (after[0] === 'to' || after[0] === 'in') return { ...clause, ...predicate('change', after.slice(1)) };
  return after.length === 0 || after[0] === 'yet' ? { ...clause, ...predicate('change', ['anything']) } : clause;
}
