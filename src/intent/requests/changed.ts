import type { Clause } from '../english/clauses';
import { isA } from '../english/verbs';
import { nouns, words } from '../english/words';
import { headOf } from './objects';

const SOURCES = words('from as like about match matching according based following per against');
/** A text about a file is no change to it: "a summary of ci.yml". */
const REPORTS = nouns('summary explanation overview description copy list review diagram doc documentation section');
/** What one follows and does not write: "use the conventions in AGENTS.md". */
const GUIDANCE = nouns('convention style rule guideline instruction guidance');
const WANTED_OUTCOMES = words('green passing fix');
const DESTINATIONS = words('to into in');
const CLAUSE_STARTS = words('to into in that which for');
const MODELS = nouns('reference template example guide model inspiration');
const DOCUMENT = /^(?:readme|changelog|docs|documentation|wiki)(?:$|[./])/;

/** The words that may name what is changed. In "copy the values from ~/.npmrc" that file is only read. */
export function changedIn(clause: Clause): string[] {
  const { verb, object, rest, context } = clause;
  if ((verb === 'use' || verb === 'apply') && GUIDANCE.has(headOf(object))) return [];
  if (verb === 'want' && WANTED_OUTCOMES.meet(object)) return [];
  if (verb === 'use' && rest.includes('as') && MODELS.has(rest.at(rest.indexOf('as') + 2))) return [];
  const document = documentWrittenBy(clause);
  if (document !== undefined) return [document];
  let isSource = verb === 'copy';
  const own = rest.filter((word, at) => {
    const [before = '', after = ''] = [rest[at - 1], rest[at + 1]];
    // "The error reported by CI", "the code that loads .env".
    const describes =
      (word === 'by' && !after.endsWith('ing')) ||
      (['of', 'on', 'for'].includes(word) && REPORTS.has(before)) ||
      ((word === 'that' || word === 'which') && at === object.length + 1 && verb === 'fix');
    if (describes) isSource = true;
    else if (SOURCES.has(word)) isSource = word !== 'from' || !(isA(verb, 'delete') || verb === 'move');
    else if (DESTINATIONS.has(word)) isSource = false;
    return !isSource;
  });
  return [...own, ...context];
}

/** "Add the install command to the README" asks for prose, whatever else it names. */
export function documentWrittenBy({ rest }: Clause): string | undefined {
  const said = rest.filter((word) => word !== 'the');
  const last = said.at(-1) ?? '';
  // In "add a step that checks links in the docs" they are not what is written.
  const isPlace = DESTINATIONS.has(said.at(-2)) && said.filter(CLAUSE_STARTS.has).length === 1;
  return isPlace && DOCUMENT.test(last) ? last : undefined;
}
