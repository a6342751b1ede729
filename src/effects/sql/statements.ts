import { setFlagsFromString } from 'node:v8';
import type { SqlDialect } from './script';

/** One thing that a statement does beyond reading. */
export type SqlStep =
  | {
      does: 'write';
      /** "insert", "update", "delete", "drop", … */
      verb: string;
      /** The table or other object, where the statement names one. */
      table: string;
      /** What is gone afterwards, fit for "would lose". */
      loses?: string;
      /** It makes a table that ends with the connection. */
      isTemporary?: boolean;
    }
  | { does: 'unknown'; why: string };

type SqlNode = Record<string, unknown>;

const READS =
  /^(Query|Explain\w*|Show\w*|Use|StartTransaction|Commit|Rollback|(Release)?Savepoint|Set|Reset|Analyze|Fetch|Close|Declare|Deallocate|Prepare|Discard)$/;
/** Functions that act although they stand in a query. */
const ACTING_FUNCTION =
  /^(pg_(terminate|cancel)_backend|pg_reload_conf|pg_drop_\w+|pg_promote|setval|lo_(unlink|put|create)|(drop|delete|truncate|purge|reset)_\w+)$/i;
const ESCAPING_FUNCTION =
  /^(writefile|edit|load_extension|lo_(export|import)|dblink\w*|query_to_xml|pg_file_\w+|pg_read_(binary_)?file|load_file|readfile|sys_(exec|eval))$/i;
/** Pragmas that look at something, or set something for this connection alone. */
const LOOKING_PRAGMA =
  /^pragma\s+(\w+\.)?((table|index)_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)\s*\([^)]*\)$/i;
const SESSION_PRAGMA = /^pragma\s+(\w+\.)?(\w+|(foreign_keys|busy_timeout|cache_size|query_only)\s*=\s*\w+)$/i;

let parser: Promise<typeof import('@guanmingchiu/sqlparser-ts')> | undefined;

function loadParser() {
  parser ??= import('@guanmingchiu/sqlparser-ts').then(async (library) => {
    // Otherwise V8 optimises all of the parser in the background, and holds up the process's exit.
    setFlagsFromString('--liftoff-only');
    await library.init();
    return library;
  });
  return parser;
}

function isTree(value: unknown): value is SqlNode {
  return typeof value === 'object' && value !== null;
}

/** Every value below a node that stands under such a key, outermost first. */
function* under(node: unknown, key: RegExp): Generator<[string, unknown]> {
  if (!isTree(node)) return;
  for (const [name, value] of Object.entries(node)) {
    if (key.test(name)) yield [name, value];
    if (name !== 'span') yield* under(value, key);
  }
}

function holds(node: unknown, key: RegExp): boolean {
  return !under(node, key).next().done;
}

/** The first dotted name below a node. */
function nameIn(node: unknown): string {
  if (!isTree(node)) return '';
  if (Array.isArray(node) && isTree(node[0]) && 'Identifier' in node[0])
    return node.map((part) => String(part.Identifier?.value)).join('.');
  return Object.values(node).map(nameIn).find(Boolean) ?? '';
}

function namesIn(list: unknown): string[] {
  return Array.isArray(list) ? list.map(nameIn) : [];
}

/** Whether a condition can leave any row out. `1=1` and `a = 1 OR true` cannot. */
function narrows(condition: unknown): boolean {
  if (!isTree(condition)) return false;
  if (condition.Nested) return narrows(condition.Nested);
  const binary = condition.BinaryOp;
  if (isTree(binary) && binary.op === 'Or') return narrows(binary.left) && narrows(binary.right);
  return holds(condition, /^(Compound)?Identifier$/);
}

function write(verb: string, table: string, loses?: string): SqlStep {
  return { does: 'write', verb, table, loses };
}

/** By the parser's name for a kind of statement. These count wherever they stand, under a query or an EXPLAIN too. */
const WRITES: Record<string, (node: SqlNode) => SqlStep[]> = {
  Insert: (node) => [
    write('insert', nameIn(node.table), node.overwrite ? `every row of ${nameIn(node.table)}` : undefined),
  ],
  Update(node) {
    const table = nameIn(node.table);
    return [write('update', table, narrows(node.selection) ? undefined : `the old values in every row of ${table}`)];
  },
  Delete(node) {
    const table = nameIn(node.from);
    return [
      write('delete', table, narrows(node.selection) ? `the matching rows of ${table}` : `every row of ${table}`),
    ];
  },
  Merge(node) {
    const table = nameIn(node.table);
    return [write('merge', table, holds(node.clauses, /^Delete$/) ? `the matching rows of ${table}` : undefined)];
  },
  Truncate: (node) => namesIn(node.table_names).map((table) => write('truncate', table, `every row of ${table}`)),
  Drop(node) {
    const sort = String(node.object_type).toLowerCase();
    const holdsRows = /^(table|database|schema)$/.test(sort) || node.cascade === true;
    return namesIn(node.names).map((name) =>
      write('drop', name, holdsRows ? `the ${sort} ${name} with all that is in it` : undefined),
    );
  },
  AlterTable(node) {
    const table = nameIn(node.name);
    const drops = holds(node.operations, /^Drop(Column|Partitions)$/);
    return [drops ? write('drop', table, `a column or partition of ${table}`) : write('alter', table)];
  },
  CreateTable(node) {
    const table = nameIn(node.name);
    const loses = node.or_replace ? `every row of ${table}` : undefined;
    return [{ does: 'write', verb: 'create', table, loses, isTemporary: node.temporary === true }];
  },
  Select: (node) => (node.into ? [write('create', nameIn(node.into))] : []),
  Copy(node) {
    if (isTree(node.target) && (node.target.Program || node.to))
      return [{ does: 'unknown', why: 'runs a program or writes a file on the server' }];
    return node.to ? [] : [write('insert', nameIn(node.source))];
  },
  Function(node) {
    const name = nameIn(node.name).replace(/.*\./, '');
    if (ESCAPING_FUNCTION.test(name)) return [{ does: 'unknown', why: `reaches outside the database with ${name}()` }];
    return ACTING_FUNCTION.test(name) ? [write('call', name)] : [];
  },
  // A function may stand where a table does.
  Table: (node) => (node.args ? (WRITES.Function?.(node) ?? []) : []),
};
const WRITE_KINDS = new RegExp(`^(${Object.keys(WRITES).join('|')})$`);

function stepsIn(statement: unknown, text: string): SqlStep[] {
  const [kind = ''] = isTree(statement) ? Object.keys(statement) : [String(statement)];
  if (kind === 'Explain' && !/\banaly[sz]e\b/i.test(text)) return [];
  const steps = [...under(statement, WRITE_KINDS)].flatMap(([name, node]) => {
    // The parser wraps a nested statement in its own name, and names a MERGE's actions like statements.
    const isPart = !isTree(node) || name in node || (kind === 'Merge' && /^(Insert|Update|Delete)$/.test(name));
    return isPart ? [] : (WRITES[name]?.(node) ?? []);
  });
  const isCovered =
    Object.hasOwn(WRITES, kind) || (READS.test(kind) && !/^set\s+(global|persist|password|@@global)/i.test(text));
  return isCovered && !/\binto\s+(out|dump)file\b/i.test(text) ? steps : [...steps, ...byFirstWord(text)];
}

const LEAVES_DATABASE =
  /\b(outfile|dumpfile|program)\b|^vacuum\b.*\binto\b|^(attach|load|install|export)\b(?!\s+data)/is;
const READING_VERB = /^(select|with|show|describe|desc|explain|table|values|summarize|from|begin|end|go)$/;
const WRITING_VERB =
  /^(create|alter|insert|replace|grant|revoke|comment|vacuum|reindex|refresh|pragma|load|lock|unlock|rename|flush|optimize|kill|set|call|notify|checkpoint)$/;
const FIRST_OBJECT =
  /\b(?:table|from|into|on|update|database|schema|view)\s+(?:if\s+(?:not\s+)?exists\s+)?["`]?([\w.]+)/i;

/** For a statement that the parser rejects, or that has no entry above. */
function byFirstWord(text: string): SqlStep[] {
  const bare = text.replace(/'[^']*'/g, "''");
  if (LEAVES_DATABASE.test(bare)) return [{ does: 'unknown', why: 'reaches files or programs outside the database' }];
  const verb = /^\w+/.exec(bare)?.[0].toLowerCase() ?? '';
  // Where the parser failed, the quotes may be misread too, so quoted words count here.
  const acts = (text.match(/\w+/g) ?? []).some(
    (word) =>
      /^(insert|update|delete|drop|truncate|merge|into|alter)$/i.test(word) ||
      ACTING_FUNCTION.test(word) ||
      ESCAPING_FUNCTION.test(word),
  );
  if (READING_VERB.test(verb) && !acts) return [];
  const table = FIRST_OBJECT.exec(bare)?.[1] ?? '';
  if (/^(drop|delete|truncate)$/.test(verb) || (verb === 'alter' && /\bdrop\b/i.test(bare)))
    return [
      write(
        verb,
        table,
        /^drop\s+(function|trigger|procedure|policy)/i.test(bare) ? undefined : `data in ${table || 'the database'}`,
      ),
    ];
  return WRITING_VERB.test(verb) ? [write(verb, table)] : [{ does: 'unknown', why: 'Writ cannot read' }];
}

/** What one statement does. A statement that only reads has no steps. */
export async function stepsOf(text: string, dialect: SqlDialect): Promise<SqlStep[]> {
  if (LOOKING_PRAGMA.test(text) || SESSION_PRAGMA.test(text)) return [];
  const { parse, ParserError } = await loadParser();
  try {
    return parse(text, dialect).flatMap((statement) => stepsIn(statement, text));
  } catch (error) {
    if (error instanceof ParserError) return byFirstWord(text);
    throw error;
  }
}
