/** The calls with which object mappers and database drivers remove rows in bulk. */
const BULK_DELETES =
  'deleteMany delete_many delete_all destroy_all drop_all dropDatabase drop_database flushall flushdb';

export function deletesInBulk(method: string): boolean {
  return BULK_DELETES.split(' ').includes(method);
}

/** What code for a framework's console does to the database, going by the methods that it calls. */
export function changeIn(code: string): 'delete' | 'change' | undefined {
  const methods = [...code.matchAll(/(?:\.|->|::)(\w+)/g)].map(([, method = '']) => method);
  if (methods.some((method) => deletesInBulk(method) || /^(delete|destroy|truncate|forceDelete)$/.test(method)))
    return 'delete';
  return methods.some((method) => /^(update|update_all|save|create|execute|statement)$/.test(method))
    ? 'change'
    : undefined;
}

/** How code drops tables or empties them whole, in SQL and with the usual object mappers. */
export const RESETS = new RegExp(
  [
    /\bdrop\s+(?:table|schema|database)\b|\btruncate\s+table\b|["'`]\s*truncate\s+[\w"$]|\bdelete\s+from\s+[\w."]+\s*(?:;|["'`]\s*\))/,
    /\bsync\(\s*\{[^}]*force:\s*true|\bsynchronize\(\s*true|\bdropSchema:\s*true|\bdestroy\(\s*\{\s*(?:where:\s*\{\s*\}|truncate)/,
    /\.(?:drop_?(?:all|database|tables?|collection|schema)\w*|flush_?(?:all|db)|EnsureDeleted\w*)\b|\bflyway\w*\.clean\(/,
    /\.(?:delete_?many|truncate)\(\s*(?:\{\s*\})?\s*\)|\.(?:delete|destroy)_?all\b|\.objects\.all\(\)\.delete\(/,
    /\bmigrate[ :"',]+(?:reset|fresh)\b|\bdb:(?:reset|drop|wipe)\b|--force-reset\b|\buse RefreshDatabase\b|\bDatabaseCleaner\.clean/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
