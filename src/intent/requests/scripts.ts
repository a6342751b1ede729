import type { Effect } from '../../model/effect';
import type { Clause } from '../english/clauses';
import { nouns, plain, words } from '../english/words';
import { headOf } from './objects';

/** Scripts that a package manager runs by itself. Only their own name asks for them. */
const LIFECYCLE_SCRIPT = /\b(pre|post)?(install|prepare)\b|\b(pre|post)(publish|pack)/;
const RUNS_SCRIPT = /^(?:npm|pnpm|yarn|bun) (?:run )?(\S+)$/;
const SCRIPTS = nouns('script command task hook');
const ADDING = words('add create write want make build');
const STARTING = words('setup init');
const ADOPTING = words('setup add install configure use switch migrate');
const RUNS_ANYTHING = words('node deno bun npm npx pnpm yarn python sh bash curl');
const PROJECTS = nouns('project app cli package library repo repository server service monorepo');

/** Whether a clause that asks for a change asks for this package script. `said` are its words for what is changed. */
export function asksForScript(clause: Clause, effect: Effect, said: string[], speaksOfScripts: boolean): boolean {
  const { verb, object } = clause;
  const script = plain(effect.target ?? '');
  if (
    namesScript(script, object, said) ||
    (verb === 'change' && said.some((word) => RUNS_SCRIPT.exec(word)?.[1] === script))
  )
    return true;
  if (LIFECYCLE_SCRIPT.test(script)) return false;
  if (clause.stance !== 'asks') return speaksOfScripts;

  // A new project brings its scripts along, and so does a new tool: "set up eslint".
  const isNew = effect.verb !== 'change' && effect.verb !== 'remove';
  if (PROJECTS.has(headOf(object)) && (STARTING.has(verb) || (isNew && ADDING.has(verb)))) return true;
  const program = /^(?:\w+: )?([\w-]+)(?: [^;&|`$<>]*)?$/.exec(effect.details?.at(-1) ?? '')?.[1] ?? '';
  if (ADOPTING.has(verb) && said.includes(program) && !RUNS_ANYTHING.has(program)) return true;
  // Asking for a new script gives up none of the old ones.
  return speaksOfScripts && (isNew || !ADDING.has(verb) || headOf(object) !== 'script');
}

/** "Fix the test" and "fix the build" are about code, although scripts have those names. */
function namesScript(script: string, object: string[], said: string[]): boolean {
  const rest = said.filter((word) => word !== 'called' && word !== 'named');
  const isCalledScript = rest.some(
    (word, at) => word === script && (SCRIPTS.has(rest[at + 1]) || SCRIPTS.has(rest[at - 1])),
  );
  const isNoWord = LIFECYCLE_SCRIPT.test(script) || /\P{L}/u.test(script);
  return (
    isCalledScript ||
    (said.includes(script) && (said.includes('package.json') || (isNoWord && object.at(-1) === script)))
  );
}
