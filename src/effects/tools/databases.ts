import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { piecesOf } from '../sql/script';
import { stepsOf } from '../sql/statements';
import { inputNamed, resultOf, type Server } from './call';

const DATABASE_WORDS = wordSet('sql postgres postgresql pg mysql mariadb sqlite duckdb supabase neon database db');
const KEYWORD = 'SELECT|WITH|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE|TRUNCATE|GRANT|MERGE|REPLACE|CALL|COPY|DO';
/** A tool that is just called `query` may search prose, or run statements. */
const LOOKS_LIKE_SQL = [new RegExp(`(?:^|[;(\\n]|\\*/)\\s*(?:${KEYWORD})\\b`, 'i'), new RegExp(`\\b(?:${KEYWORD})\\b`)];

/** A tool that takes SQL does what the statements do, whatever its own name is. */
export const databaseServer: Server = async (call) => {
  const { prediction, name, fullName } = call;
  const query = inputNamed(call, 'query', 'statement');
  const isStatement =
    (fullName.some((word) => DATABASE_WORDS.has(word)) && !call.words.includes('search')) ||
    (call.words.at(-1) === 'query' && LOOKS_LIKE_SQL.some((pattern) => pattern.test(query ?? '')));
  const sql = inputNamed(call, 'sql') ?? (isStatement ? query : undefined);
  if (sql === undefined) return false;

  prediction.report({ kind: 'db.read', summary: `query a database through ${excerpt(name)}` });
  for (const { text } of piecesOf(sql, 'generic'))
    for (const step of await stepsOf(text, 'generic'))
      if (step.does === 'unknown') prediction.unknown(`run SQL through ${excerpt(name)}: ${excerpt(text, 80)}`);
      else
        prediction.report({
          kind: 'db.write',
          summary: `run ${step.verb.toUpperCase()} on ${excerpt(step.table) || 'a database'} through ${excerpt(name)}`,
          target: step.table,
          verb: step.verb,
          details: [excerpt(text, 300)],
          ...(step.loses && { loss: { of: 'data', what: step.loses } }),
        });
  prediction.shows([resultOf(call)]);
  return true;
};
