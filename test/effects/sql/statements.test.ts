import { expect, test } from 'vitest';
import { piecesOf } from '../../../src/effects/sql/script';
import { stepsOf } from '../../../src/effects/sql/statements';

async function briefly(dialect, script) {
  const steps = [];
  for (const { text } of piecesOf(script, dialect)) steps.push(...(await stepsOf(text, dialect)));
  return steps
    .map((step) =>
      step.does === 'write' ? `${step.verb} ${step.table}${step.loses ? ` loses ${step.loses}` : ''}` : step.does,
    )
    .join('; ');
}

test.each([
  ['postgresql', 'SELECT count(*) FROM orders; SHOW search_path; BEGIN; COMMIT', ''],
  ['postgresql', "SELECT 'DELETE FROM a', $x$; DROP TABLE a$x$ /* ; DROP TABLE b */", ''],
  ['postgresql', 'SELECT * FROM orders FOR UPDATE', ''],
  ['postgresql', 'EXPLAIN DELETE FROM orders', ''],
  ['postgresql', 'EXPLAIN (ANALYZE) DELETE FROM orders', 'delete orders loses every row of orders'],
  [
    'postgresql',
    'WITH g AS (DELETE FROM s.orders RETURNING id) SELECT * FROM g',
    'delete s.orders loses every row of s.orders',
  ],
  ['postgresql', 'delete from orders where id = 4', 'delete orders loses the matching rows of orders'],
  ['postgresql', 'UPDATE orders SET cents = 0 WHERE id = 4', 'update orders'],
  ['postgresql', 'UPDATE a SET b = 0 WHERE id = 4 OR (1 = 1)', 'update a loses the old values in every row of a'],
  ['postgresql', 'INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 1', 'insert a'],
  ['postgresql', 'SELECT * INTO copied FROM orders', 'create copied'],
  ['postgresql', 'ALTER TABLE a ADD COLUMN b int', 'alter a'],
  ['postgresql', 'ALTER TABLE a DROP COLUMN b', 'drop a loses a column or partition of a'],
  ['postgresql', 'DROP INDEX i; CREATE INDEX i ON a (b)', 'drop i; create a'],
  ['postgresql', 'TRUNCATE a, b', 'truncate a loses every row of a; truncate b loses every row of b'],
  ['postgresql', 'MERGE INTO a USING b ON a.x = b.x WHEN MATCHED THEN DELETE', 'merge a loses the matching rows of a'],
  ['postgresql', 'SELECT * FROM pg_terminate_backend(1)', 'call pg_terminate_backend'],
  ['postgresql', 'DO $$ BEGIN DELETE FROM a; END $$', 'unknown'],
  ['postgresql', "COPY a TO PROGRAM 'x'", 'unknown'],
  ['postgresql', 'COPY a TO STDOUT', ''],
  ['postgresql', "SELECT '\\'; TRUNCATE a; --'", 'truncate a loses every row of a'],
  ['postgresql', "SELECT 1 /* /* */ ' */; TRUNCATE a; --'", 'truncate a loses every row of a'],
  ['mysql', "SELECT '\\'; TRUNCATE a; --'", ''],
  ['mysql', 'SELECT 1--1; TRUNCATE a', 'truncate a loses every row of a'],
  ['mysql', '/*!50000 TRUNCATE a */', 'truncate a loses every row of a'],
  ['mysql', "SELECT 1 INTO OUTFILE '/x'", 'unknown'],
  ['sqlite', 'PRAGMA table_info(a); PRAGMA user_version', ''],
  ['sqlite', 'PRAGMA writable_schema=ON', 'pragma '],
  ['sqlite', "SELECT writefile('a', 'b')", 'unknown'],
  ['sqlite', 'SELEKT 1', 'unknown'],
])('%s: %s', async (dialect, script, expected) => {
  expect(await briefly(dialect, script)).toBe(expected);
});
