export type SqlDialect = 'postgresql' | 'mysql' | 'sqlite' | 'duckdb' | 'generic';

/** A piece of what a client is given: one SQL statement, or a command for the client itself (`\d`, `.tables`). */
export interface SqlPiece {
  type: 'sql' | 'meta';
  text: string;
}

interface SqlSyntax {
  comment: RegExp;
  nests?: true;
  quoted: RegExp;
  /** A client command that may stand in the middle of a statement, and one that may only start in its place. */
  anywhere?: RegExp;
  leading?: RegExp;
}

const COMMENT = /--[^\n]*|\/\*[\s\S]*?\*\//y;
const POSTGRES_QUOTED = /[eE]'(?:\\[\s\S]|''|[^'\\])*'|'[^']*'|"[^"]*"|(\$\w*\$)[\s\S]*?\1/y;
const DOT_COMMAND = /\.[a-z][^\n]*/iy;
const WORD_OR_SIGN = /\w[\w$]*|[\s\S]/y;

/** Each dialect hides a `;` in its own ways, and a wrong guess would hide a statement. */
const SYNTAX: Record<SqlDialect, SqlSyntax> = {
  postgresql: { comment: COMMENT, nests: true, quoted: POSTGRES_QUOTED, anywhere: /\\[^\n]*/y },
  duckdb: { comment: COMMENT, nests: true, quoted: POSTGRES_QUOTED, leading: DOT_COMMAND },
  sqlite: { comment: COMMENT, quoted: /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]/y, leading: DOT_COMMAND },
  mysql: {
    // MySQL runs what is inside `/*! … */`, so there only the marks are dropped.
    comment: /(?:--(?=\s|$)|#)[^\n]*|\/\*M?!\d*|\/\*[\s\S]*?\*\/|\*\//y,
    quoted: /'(?:\\[\s\S]|[^'\\])*'|"(?:\\[\s\S]|[^"\\])*"|`[^`]*`/y,
    anywhere: /\\[gG]|\\[^\n]*/y,
    leading: /(?:system|source|pager|tee|delimiter)[ \t][^\n;]*/iy,
  },
  generic: { comment: COMMENT, quoted: /'[^']*'|"[^"]*"/y, leading: /(?::|!!)[^\n]*/y },
};

/** Splits a script as its client does, so that one statement that cannot be parsed hides no other. */
export function piecesOf(script: string, dialect: SqlDialect): SqlPiece[] {
  const { comment, nests, quoted, anywhere, leading } = SYNTAX[dialect];
  const pieces: SqlPiece[] = [];
  let statement = '';
  let at = 0;
  const take = (pattern?: RegExp) => {
    if (!pattern) return undefined;
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0];
    at += text?.length ?? 0;
    return text;
  };
  const takeComment = () => {
    // A comment that holds another ends with the outer one.
    let open = nests ? Number(take(/\/\*/y) !== undefined) : 0;
    if (open === 0) return take(comment);
    while (open > 0 && at < script.length) open += take(/\/\*/y) ? 1 : take(/\*\/|[\s\S]/y) === '*/' ? -1 : 0;
    return ' ';
  };
  const end = () => {
    if (statement) pieces.push({ type: 'sql', text: statement.trim() });
    statement = '';
  };
  while (at < script.length) {
    const meta = take(anywhere) ?? (statement ? undefined : take(leading));
    const token = meta ?? (takeComment() ? ' ' : (take(quoted) ?? take(WORD_OR_SIGN) ?? ''));
    if (meta || token === ';') end();
    else if (statement || token.trim()) statement += token;
    if (meta) pieces.push({ type: 'meta', text: meta.trim() });
  }
  end();
  return pieces;
}
