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
