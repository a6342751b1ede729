import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { piecesOf } from '../sql/script';
import { stepsOf } from '../sql/statements';
import { inputsNamed, type KnownServer, resultOf } from './call';
import { acts } from './verbs';

const DATABASE_WORDS = wordSet('sql postgres postgresql pg mysql mariadb sqlite duckdb supabase neon database db');
const KEYWORD = 'SELECT|WITH|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE|TRUNCATE|GRANT|MERGE|REPLACE|CALL|COPY|DO';
/** A tool that is just called `query` may search prose, or run statements. */
const LOOKS_LIKE_SQL = [new RegExp(`(?:^|[;(\\n]|\\*/)\\s*(?:${KEYWORD})\\b`, 'i'), new RegExp(`\\b(?:${KEYWORD})\\b`)];

/** The words in the name of a tool that does nothing but run what it is given. */
const SQL_NOUNS = wordSet('sql query statement transaction migration table select');
const RUNS = wordSet('execute exec run call apply write');

/** A tool that takes SQL does what the statements do. If its name says more, it is judged by that as well. */
export const databaseServer: KnownServer = async (call) => {
  const { prediction, name, fullName, words } = call;
  const isDatabase = fullName.some((word) => DATABASE_WORDS.has(word));
  const isStatement = (query: string) =>
    (isDatabase && !words.includes('search')) ||
    (words.at(-1) === 'query' && LOOKS_LIKE_SQL.some((pattern) => pattern.test(query)));
  const scripts = [...inputsNamed(call, 'sql'), ...inputsNamed(call, 'query', 'statement').filter(isStatement)];
  if (scripts.length === 0) return false;
  const verbs = new Set(RUNS);
  prediction.report({ kind: 'db.read', summary: `query a database through ${excerpt(name)}` });
  for (const { text } of scripts.flatMap((sql) => piecesOf(sql, 'generic')))
    for (const step of await stepsOf(text, 'generic'))
      if (step.does === 'unknown') prediction.unknown(`run SQL through ${excerpt(name)}: ${excerpt(text, 80)}`);
      else {
        verbs.add(step.verb);
        prediction.report({
          kind: 'db.write',
          summary: `run ${step.verb.toUpperCase()} on ${excerpt(step.table) || 'a database'} through ${excerpt(name)}`,
          target: step.table,
          verb: step.verb,
          details: [excerpt(text, 300)],
          ...(step.loses && { loss: { of: 'data', what: step.loses } }),
        });
      }
  prediction.shows([resultOf(call)]);
  const isAboutSql = words.some((word) => SQL_NOUNS.has(word)) || (isDatabase && words.every((word) => RUNS.has(word)));
  return isAboutSql && words.filter(acts).every((word) => verbs.has(word));
};
