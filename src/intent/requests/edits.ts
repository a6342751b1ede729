import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { Clause } from '../english/clauses';
import { isA } from '../english/verbs';
import { nouns, type Words, words } from '../english/words';
import { namesEffect, ownWordsOf, phrasesAfter } from './objects';

/** The kinds whose objects a project's files also describe: tables, buckets, jobs. */
const DESCRIBED_IN_FILES = new Set<EffectKind>(['db.write', 'infra.change', 'forge.admin', 'system.change']);
/** With these a file is what is carried out or loaded: "apply the changes in main.tf". */
const CARRIES_OUT = words('apply migrate seed provision backfill sync');
const INSIDE = 'in inside within on';
const PUT_INTO = words(INSIDE, 'to into');
const TAKEN_FROM = words(INSIDE, 'from');

const TEXT_FILE = new RegExp(
  `\\.(?:${[
    '[cm]?[jt]sx?|vue|svelte|astro|py|rb|go|rs|java|kt|cs|php|swift|exs?|[ch](?:pp)?|sh|ps1|sql|prisma|graphql|proto',
    'tf|tfvars|hcl|bicep|ya?ml|json[cl5]?|toml|ini|conf|xml|env|gitignore|mdx?|rst|txt|html?|s?css|[ct]sv',
  ].join('|')})$|(?:^|/)(?:readme|changelog|dockerfile|makefile|procfile)$`,
);
const PARTS_OF_PROJECT = nouns(`file code codebase source function method class module component template fixture mock
  test spec config configuration workflow terraform schema
  manifest chart migration script doc documentation diagram page ui view screen dashboard form sidebar export report`);
const LIVE_SYSTEMS = nouns('database db cluster cloud server account production prod staging aws gcp azure');

/** "Remove the logs bucket from main.tf" asks to edit that file, and leaves the bucket itself alone. */
export function onlyEditsProject(clause: Clause, effect: Effect): boolean {
  const { verb, stance } = clause;
  const removes = isA(verb, 'delete');
  const isDescribed = DESCRIBED_IN_FILES.has(effect.kind);
  const writes = isDescribed && isA(verb, 'create', 'change') && !CARRIES_OUT.has(verb);
  if (stance !== 'asks' || effect.path !== undefined || !(removes || writes)) return false;

  const places = placesOf(clause, removes ? TAKEN_FROM : PUT_INTO);
  // A table can be called "pages", and a file can be loaded into the database.
  if (LIVE_SYSTEMS.meet(places) || namesEffect(places, effect) || runsNamedFile(clause, effect)) return false;
  // A page or a report is also a thing on a service, so only a file's name tells those apart.
  return places.some((place) => TEXT_FILE.test(place) || (isDescribed && PARTS_OF_PROJECT.has(place)));
}

/** The last word of each phrase that says where: the clause's own, or else those of its sentence. */
function placesOf(clause: Clause, prepositions: Words): string[] {
  const own = phrasesAfter(clause, prepositions);
  const found = own.length > 0 ? own : phrasesAfter({ ...clause, rest: clause.setting }, prepositions);
  return found
    .flatMap((phrase) => phrase.slice(-1))
    .flatMap((word) => (word === 'it' ? clause.context.slice(-1) : word));
}

/** "Create the tables in schema.sql", and the command is given that file. */
function runsNamedFile(clause: Clause, { commands = [] }: Effect): boolean {
  const given = commands.flat().map((word) => word.toLowerCase());
  return isA(clause.verb, 'create') && ownWordsOf(clause).some((word) => TEXT_FILE.test(word) && given.includes(word));
}
