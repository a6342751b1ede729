import path from 'node:path';
import { isOutsideText } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, holdsSecret, literal } from '../../data';
import { UNSEEN_FILE } from '../../disk/entry';
import { protectedField } from '../../finding';
import { piecesOf, type SqlDialect } from '../../sql/script';
import { type SqlStep, stepsOf } from '../../sql/statements';
import { type Invocation, printing } from '../invocation';
import { isLoopback } from '../network/request';
import type { ProgramResult } from '../program';

export interface Database {
  /** For messages. */
  name: string;
  host?: string;
  /** In memory, in a temp folder or made by the agent: nothing in it can be lost. */
  isScratch?: boolean;
  /** Its file, where that is not there, so that a script which makes tables starts it. */
  missingFile?: string;
}

/** A server by the words that name it: a URL, `host=…`, or a host and a database. */
export function serverAt(address?: Data, host?: Data): Database {
  const text = address?.known ? address.text : '';
  const [, inUrl, name = ''] = /^[\w+]+:\/\/(?:[^/]*@)?([^/:?]*)[^/]*\/?([^?]*)/.exec(text) ?? [];
  const named = /\bhost(?:addr)?=([^\s&]+)/.exec(text)?.[1] ?? inUrl ?? (host?.known ? host.text : undefined);
  const shown = inUrl === undefined ? (/\bdbname=(\S+)/.exec(text)?.[1] ?? (text.includes('=') ? '' : text)) : name;
  // A name without a dot is a container or a neighbour, and a path is a local socket.
  const isRemote = named?.includes('.') && !named.startsWith('/') && !isLoopback(named);
  return { name: shown ? `the database ${excerpt(shown, 60)}` : 'the database', ...(isRemote && { host: named }) };
}

export function reportRead(use: Invocation, { name, host }: Database): ProgramResult {
  const fields = host ? [protectedField('host', host)] : [];
  use.report('db.read', { summary: `query ${name}`, fields });
  if (host && [...use.args, use.call.stdin].some((data) => data && holdsSecret(data)))
    use.report('net.send', { summary: `send a secret to ${excerpt(host)}`, target: host, fields });
  return printing({ kind: 'command', name: `rows of ${name}` });
}

export function reportWrite(
  use: Invocation,
  database: Database,
  step: Omit<Extract<SqlStep, { does: 'write' }>, 'does'>,
  details?: string[],
): ProgramResult {
  const { verb, table, loses } = step;
  return use.report('db.write', {
    summary: `run ${verb.toUpperCase()}${table && ` on ${excerpt(table, 60)}`} in ${database.name}`,
    target: table || database.name.replace(/^the database ?/, ''),
    verb,
    fields: database.host ? [protectedField('host', database.host)] : [],
    ...(details && { details }),
    ...(loses && { loss: { of: 'data', what: excerpt(loses) } }),
  });
}

/** Client commands that only look, or set how results are shown. */
const LOOKS =
  /^\\(d\w*\+?|l\+?|list|x|a|t|q|G|g$|gx$|z|s[fv]\+?|c|conninfo|connect|echo|qecho|timing|pset|encoding|h|\?|(un)?restrict|\.)(\s|$)|^\\(un)?set\b[^`]*$|^\.(tables|schema|fullschema|indexes|indices|databases|dbinfo|dump|headers?|mode|width|separator|nullvalue|timer|timeout|echo|print|show|stats|explain|eqp|bail|changes|help|version|quit|exit)\b/;
const MOST_DEPTH = 8;

/** What one run of a client would do with the scripts that it is given. */
export class SqlSession {
  private readonly made = new Set<string>();
  private readonly reported = new Set<string>();

  constructor(
    private readonly use: Invocation,
    private readonly dialect: SqlDialect,
    private database: Database,
  ) {}

  async run(scripts: readonly Data[]): Promise<ProgramResult> {
    for (const script of scripts) await this.follow(script, 0);
    return reportRead(this.use, this.database);
  }

  private async follow(script: Data, depth: number): Promise<void> {
    // The agent's own variable in a statement is a value. Anything else could be any SQL.
    const isTemplate = /^\s*[a-z]/i.test(script.text) && !script.origins.some(({ kind }) => isOutsideText(kind));
    if ((!script.known && !isTemplate) || depth > MOST_DEPTH) {
      if (!this.database.isScratch || depth > MOST_DEPTH) this.use.unknown('with SQL that Writ cannot see');
      return;
    }
    const text = script.known ? script.text : script.text.replace(/\$(\{[^}]*\}|\([^)]*\)|\w+)/g, 'unresolved');
    // The rows of a dump are no statements.
    const withoutRows =
      this.dialect === 'postgresql' ? text.replace(/^(COPY .* FROM stdin;)\r?\n[\s\S]*?^\\\.$/gim, '$1') : text;
    for (const piece of piecesOf(withoutRows, this.dialect))
      if (piece.type === 'meta') await this.meta(piece.text, depth);
      else for (const step of await stepsOf(piece.text, this.dialect)) this.take(step, piece.text);
  }

  private take(step: SqlStep, statement: string): void {
    if (step.does === 'unknown') {
      this.use.prediction.unknown(`run SQL that ${step.why}: ${excerpt(statement, 80)}`, this.use.origins);
      return;
    }
    this.use.prediction.inexact('the database may be a file');
    const table = step.table.toLowerCase();
    const { missingFile } = this.database;
    if (missingFile && step.verb === 'create') this.start(missingFile);
    if (missingFile && /^drop\s+\w+\s+if\s+exists\b/i.test(statement) && this.isInSight(missingFile)) return;
    if (step.isTemporary) this.made.add(table);
    const key = `${step.verb} ${table} ${step.loses}`;
    if (this.database.isScratch || this.made.has(table) || this.reported.has(key)) return;
    this.reported.add(key);
    reportWrite(this.use, this.database, step, [excerpt(statement, 300)]);
  }

  private start(file: string): void {
    if (this.isInSight(file)) this.use.prediction.disk.put(file, UNSEEN_FILE);
    this.database = { name: this.database.name, isScratch: true };
  }

  private isInSight(file: string): boolean {
    const { prediction } = this.use;
    return prediction.zone(file) === 'workspace' && prediction.disk.entry(path.dirname(file)) !== undefined;
  }

  private async meta(line: string, depth: number): Promise<void> {
    const { use } = this;
    const [, command = '', rest = ''] = /^(\\!|\S+)\s*(.*)/s.exec(line) ?? [];
    const file = literal(rest.replace(/;$/, '').replace(/^(['"])(.*)\1$/, '$2'));
    // psql takes further commands, and shell code in backticks, on the same line.
    const isSingle = this.dialect !== 'postgresql' || !/[\\`]/.test(rest);
    if (/^(\\!|\.shell|\.system|system)$/i.test(command)) await use.call.script(literal(rest));
    else if (/^(\\ir?|\\include|\.read|source|\\\.)$/i.test(command) && rest && !rest.includes('|') && isSingle)
      await this.follow(await use.read(file), depth + 1);
    else if (
      /^(\\o|\\out|\\g|\\w|\.output|\.once|\.backup|\.save|tee)$/i.test(command) &&
      !/^-|\|/.test(file.text) &&
      isSingle
    ) {
      if (rest && rest !== 'stdout') await use.write(file);
    } else if (/^\\copy$/i.test(command) && !/\bprogram\b/i.test(rest)) await this.copy(rest);
    else if (command === '.import') this.take({ does: 'write', verb: 'insert', table: rest.replace(/.*\s/, '') }, line);
    else if (command === '.restore')
      this.take({ does: 'write', verb: 'restore', table: '', loses: `all that is in ${this.database.name}` }, line);
    else if (!LOOKS.test(line) || !isSingle)
      use.prediction.unknown(`run the client command ${excerpt(line, 60)}`, use.origins);
  }

  private async copy(rest: string): Promise<void> {
    const [, source = '', direction = '', file = ''] =
      /^(\(.*\)|[^(]+?(?:\(.*?\))?)\s+(to|from)\s+'?([^'\s]+)/is.exec(rest) ?? [];
    if (direction.toLowerCase() !== 'to')
      return this.take({ does: 'write', verb: 'insert', table: source.replace(/\W.*/s, '') }, rest);
    if (source.startsWith('(')) await this.follow(literal(source.slice(1, -1)), MOST_DEPTH);
    if (!/^p?stdout$/i.test(file)) await this.use.write(literal(file));
  }
}
