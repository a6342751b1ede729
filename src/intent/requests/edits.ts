import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Clause } from '../english/clauses';
import { textsOf } from '../english/tokens';
import { isA } from '../english/verbs';
import { nouns, phrases, plain, type Words, words } from '../english/words';
import { namesEffect, ownWordsOf, phrasesAfter } from './objects';

/** The kinds whose objects a project's files also describe: tables, buckets, jobs. */
const DESCRIBED_IN_FILES = new Set<EffectKind>(['db.write', 'infra.change', 'forge.admin', 'system.change']);
/** With these a file is what is carried out or loaded: "apply the changes in main.tf". */
const CARRIES_OUT = words('apply migrate seed provision backfill sync');
const INSIDE = 'in inside within on';
const WITHIN = words('in inside within');
const PUT_INTO = words(INSIDE, 'to into');
const TAKEN_FROM = words(INSIDE, 'from');

const TEXT_FILE = new RegExp(
  `\\.(?:${[
    '[cm]?[jt]sx?|vue|svelte|astro|py|rb|go|rs|java|kt|cs|php|swift|exs?|[ch](?:pp)?|sh|ps1|sql|prisma|graphql|proto',
    'tf|tfvars|hcl|bicep|ya?ml|json[cl5]?|toml|ini|conf|xml|env|gitignore|mdx?|rst|txt|html?|s?css|[ct]sv',
  ].join('|')})$|(?:^|/)(?:readme|changelog|dockerfile|makefile|procfile)$`,
);
const PARTS_OF_PROJECT = nouns(`file code codebase source function method class module component template fixture mock
  test spec config configuration workflow terraform schema manifest chart migration script
  doc documentation diagram page ui view screen dashboard form sidebar export report`);
const LIVE_SYSTEMS = nouns('database db cluster cloud server account production prod staging aws gcp azure');

/** The kinds that a project automates. Pushes are not among them: "push after each step" is said to the agent. */
const AUTOMATED = new Set<EffectKind>(['package.publish', 'infra.change', 'db.write', 'system.change']);
const AUTOMATION = nouns(
  'workflow pipeline job script hook entrypoint setup teardown beforeeach aftereach beforeall afterall',
);
const AUTOMATION_FILE = /\.(?:ya?ml|sh|ps1)$|(?:^|\/)(?:dockerfile|makefile|procfile|justfile|jenkinsfile)$/;
const RECURRING = phrases(`whenever, automatically, every time, each time, on every, on each, before every, before each,
  after every, after each, every night, every day, every week, on startup, at startup, on push, on merge, on tags`);

/** Whether the clause asks to write about the effect in the project, and not to have it now. */
export function onlyEditsProject(clause: Clause, effect: Effect): boolean {
  if (clause.stance !== 'asks' || effect.path !== undefined) return false;
  return (changesDescription(clause, effect) || automates(clause, effect)) && !runsNamedFile(clause, effect);
}

/** "Remove the logs bucket from main.tf" leaves the bucket itself alone. */
function changesDescription(clause: Clause, effect: Effect): boolean {
  const removes = isA(clause.verb, 'delete');
  const isDescribed = DESCRIBED_IN_FILES.has(effect.kind);
  const writes = isDescribed && isA(clause.verb, 'create', 'change') && !CARRIES_OUT.has(clause.verb);
  if (!removes && !writes) return false;

  const prepositions = removes ? TAKEN_FROM : PUT_INTO;
  const own = headsAfter(prepositions, clause.rest, clause);
  const places = own.length > 0 ? own : headsAfter(prepositions, clause.backdrop.words, clause);
  // A table can be called "pages", and a file can be loaded into the database.
  if (LIVE_SYSTEMS.meet(places) || namesEffect(places, effect)) return false;
  // A page or a report is also a thing on a service, so only a file's name tells those apart.
  return places.some((place) => TEXT_FILE.test(place) || (isDescribed && PARTS_OF_PROJECT.has(place)));
}

/** "In ci.yml, deploy to staging" and "publish whenever a tag is pushed" say what a program is to do. */
function automates(clause: Clause, effect: Effect): boolean {
  const { verb, rest, tokens, backdrop } = clause;
  // A tool may be how the file is edited.
  if (effect.kind === 'tool.call') return false;
  const isAutomated = AUTOMATED.has(effect.kind);
  // To make something recur is itself a change to the system.
  const mayRecur = isAutomated && effect.kind !== 'system.change';
  if (mayRecur && RECURRING.occurIn([...backdrop.words, ...textsOf(tokens)])) return true;

  // After the verb a file may only say which work is meant: "push the fix in deploy.sh".
  const fronted = backdrop.isFronted ? headsAfter(WITHIN, backdrop.words, clause) : [];
  const others = isAutomated ? [rest, backdrop.words].flatMap((said) => headsAfter(WITHIN, said, clause)) : [];
  const places = [...fronted, ...others].filter((place) => !namesEffect([place], effect));
  const isProgram = (place: string) =>
    AUTOMATION.has(place) ||
    (AUTOMATION_FILE.test(place) && !CARRIES_OUT.has(verb)) ||
    (fronted.includes(place) && TEXT_FILE.test(place));
  return places.some(isProgram);
}

/** The last word of each phrase after one of these prepositions. */
function headsAfter(prepositions: Words, said: string[], clause: Clause): string[] {
  return phrasesAfter({ rest: said }, prepositions)
    .flatMap((phrase) => phrase.slice(-1))
    .flatMap((word) => (word === 'it' ? clause.context.slice(-1) : word));
}

/** "Create the tables in schema.sql", and the command is given that file. */
function runsNamedFile(clause: Clause, { commands = [] }: Effect): boolean {
  const given = commands.flat().map((word) => plain(word).replace(/^\.\//, ''));
  return !isA(clause.verb, 'delete') && ownWordsOf(clause).some((word) => TEXT_FILE.test(word) && given.includes(word));
}
