import { excerpt } from '../../../model/text';
import { type Data, literal } from '../../data';
import { UNSEEN_FILE } from '../../disk/entry';
import type { SqlDialect } from '../../sql/script';
import type { Invocation } from '../invocation';
import { refuseUnseenInput } from '../shells';
import { type Handler, harmless, programs, withOptions } from '../subcommands';
import { type Database, reportRead, reportWrite, SqlSession, serverAt } from './session';

/** The SQL that a client is given in options and files or, failing those, on its input. */
async function scriptsOf(use: Invocation, inline: readonly Data[], fileOptions: string): Promise<Data[]> {
  const scripts = [...inline];
  for (const file of use.values(fileOptions)) scripts.push(await use.read(file));
  if (scripts.length === 0) refuseUnseenInput(use.call);
  return scripts.length === 0 && use.call.stdin ? [use.call.stdin] : scripts;
}

function postgresOf(use: Invocation): Database {
  return serverAt(use.value('-d --dbname') ?? use.operands[0], use.value('-h --host') ?? use.call.env.get('PGHOST'));
}

const POSTGRES = '-d --dbname -h --host -p --port -U --username';

const psql: Handler = async (use) => {
  for (const file of use.values('-o --output -L --log-file')) await use.write(file);
  // A variable's value is put into the SQL as it stands.
  if (use.values('-v --set --variable').some(({ text }) => text.includes(';')))
    return use.unknown('with SQL in a variable');
  return new SqlSession(use, 'postgresql', postgresOf(use)).run(
    await scriptsOf(use, use.values('-c --command'), '-f --file'),
  );
};

const mysql: Handler = async (use) => {
  // The password is attached to `-p`, and its letters are no options.
  const words = use.args.filter(({ text }) => !/^-p./.test(text));
  const plain = use.withArgs(words);
  const database = serverAt(plain.value('-D --database') ?? plain.operands[0], plain.value('-h --host'));
  const scripts = await scriptsOf(plain, plain.values('-e --execute'), '');
  return new SqlSession(plain, 'mysql', database).run([...plain.values('--init-command'), ...scripts]);
};

function fileAt(use: Invocation, word: Data | undefined): Database {
  const name = word?.text.replace(/^file:|\?.*/g, '') ?? '';
  if (!word || /^(:memory:)?$/.test(name) || word.text.includes('mode=memory'))
    return { name: 'a database in memory', isScratch: true };
  const { prediction } = use;
  if (!word.known) return { name: `the database ${excerpt(name, 60)}` };
  const file = use.resolve(literal(name));
  const entry = prediction.disk.entry(file);
  const isScratch =
    (entry === UNSEEN_FILE && !prediction.disk.real.entry(file)) ||
    prediction.zone(file) === 'scratch' ||
    prediction.context.history.madeByAgent(file);
  return {
    name: `the database ${excerpt(prediction.shown(file), 60)}`,
    isScratch,
    missingFile: entry ? undefined : file,
  };
}

function embedded(dialect: SqlDialect): Handler {
  const valued = '-cmd --cmd -init --init -separator -newline -nullvalue -vfs -c -s -f';
  return withOptions({ valued, singleDashLong: true }, async (use) => {
    const [file, ...inline] = use.operands;
    const first = [
      ...use.values('-cmd --cmd'),
      ...(await Promise.all(use.values('-init --init').map((name) => use.read(name)))),
    ];
    const scripts = await scriptsOf(use, [...inline, ...use.values('-c -s')], '-f');
    return new SqlSession(use, dialect, fileAt(use, file)).run([...first, ...scripts]);
  });
}

const sqlcmd: Handler = async (use) =>
  new SqlSession(use, 'generic', serverAt(use.value('-d --database'), use.value('-S --host'))).run(
    await scriptsOf(use, use.values('-Q -q --query'), '-i --queries-file'),
  );

function changes(verb: string, loses = false): Handler {
  return (use) => {
    const database = postgresOf(use);
    return reportWrite(use, database, {
      verb,
      table: '',
      loses: loses ? `all that is in ${database.name}` : undefined,
    });
  };
}

const dumps: Handler = async (use) => {
  const file = use.value('-f --file --result-file');
  if (file) await use.write(file);
  return reportRead(use, postgresOf(use));
};

const REDIS_READS =
  /^(ping|echo|info|dbsize|time|select|auth|keys|scan|type|exists|p?ttl|m?get|getrange|strlen|h(m?get|getall|keys|vals|len|exists|scan)|l(range|len|index)|s(members|card|ismember|scan)|z((rev)?range\w*|card|score|count|rank|scan)|x((rev)?range|len|info|pending|read)|json\.get|memory|object|monitor|p?subscribe|pubsub|command|(config|slowlog) get|client list|cluster (info|nodes))( |$)/i;

const redis: Handler = (use) => {
  const database = serverAt(use.value('-u'), use.value('-h'));
  const { stdin } = use.call;
  if (use.operands.length === 0) refuseUnseenInput(use.call);
  if (use.has('--eval') || (use.operands.length === 0 && stdin?.known === false))
    return use.unknown('with commands that Writ cannot see');
  const commands =
    use.operands.length > 0 ? [use.operands.map(({ text }) => text).join(' ')] : (stdin?.text.split('\n') ?? []);
  for (const command of commands.map((line) => line.trim()).filter((line) => line && !REDIS_READS.test(line))) {
    const [name = '', key = ''] = command.split(/\s+/);
    if (/^flush/i.test(name))
      reportWrite(use, database, { verb: 'flush', table: '', loses: `every key in ${database.name}` });
    else if (/^(del|unlink)$/i.test(name))
      reportWrite(use, database, { verb: 'delete', table: key, loses: `the key ${key}` });
    else if (/^(eval|fcall|config|module|debug|replicaof|slaveof|migrate)/i.test(name))
      use.unknown('which can do anything to the server');
    else reportWrite(use, database, { verb: name.toLowerCase(), table: key });
  }
  return reportRead(use, database);
};

const MONGO_READS =
  /^(find|findOne|count\w*|estimatedDocumentCount|distinct|aggregate|get\w+|list\w+|stats|serverStatus|version|status|explain|limit|skip|sort|pretty|toArray|forEach|map|print\w*|log|stringify|ObjectId|ISODate|Date|hello|ping|function|if|for)$/;
const MONGO_WRITES =
  /^(insert\w*|update\w*|replaceOne|save|create\w+|findOneAnd(Update|Replace)|renameCollection|dropIndex\w*)$/;
const MONGO_LOSSES = /^(drop|dropDatabase|delete\w+|remove|findOneAndDelete)$/;

/** The shell's language is JavaScript, so each method that is called has to be one that Writ knows. */
const mongo: Handler = async (use) => {
  const [address] = use.operands.filter(({ text }) => !text.endsWith('.js'));
  const database = serverAt(address, use.value('--host'));
  const files = await Promise.all(
    use.operands.filter(({ text }) => text.endsWith('.js')).map((file) => use.read(file)),
  );
  for (const script of await scriptsOf(use, [...use.values('--eval'), ...files], '-f --file')) {
    const code = script.text
      .replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, '""')
      .replace(/\w+Command\(\s*(""|\{\s*ping\b[^}]*\})\s*\)/g, (call) => (/ping/.test(script.text) ? '' : call));
    if (!script.known || /[\])]\s*\(/.test(code) || /\$(out|merge)\b/.test(script.text))
      return use.unknown('with code that Writ cannot follow');
    for (const [, owner = '', method = ''] of code.matchAll(/(?:(\w+)\.)?(\w+)\s*\(/g)) {
      const table = owner === 'db' ? '' : owner;
      const verb =
        /^[a-z]+/.exec(method.replace(/^findOneAnd/, '').replace(/^./, (first) => first.toLowerCase()))?.[0] ?? method;
      if (MONGO_LOSSES.test(method))
        reportWrite(use, database, { verb, table, loses: `documents in ${table || database.name}` }, [
          excerpt(script.text, 300),
        ]);
      else if (MONGO_WRITES.test(method)) reportWrite(use, database, { verb, table }, [excerpt(script.text, 300)]);
      else if (!MONGO_READS.test(method)) return use.unknown(`whose method ${excerpt(method, 40)} Writ does not know`);
    }
  }
  return reportRead(use, database);
};

export const CLIENT_PROGRAMS = programs({
  'psql pgcli': withOptions(
    `${POSTGRES} -c --command -f --file -o --output -L --log-file -v --set --variable -F -P -R -T`,
    psql,
  ),
  'mysql mariadb': withOptions(
    '-e --execute -D --database -h --host -P --port -u --user -S --socket --init-command',
    mysql,
  ),
  'sqlite3 sqlite': embedded('sqlite'),
  duckdb: embedded('duckdb'),
  'sqlcmd clickhouse-client': withOptions('-Q -q --query -i --queries-file -d --database -S --host -U -P', sqlcmd),
  cqlsh: withOptions('-e --execute -k -u -p', (use) =>
    new SqlSession(use, 'generic', serverAt()).run(use.values('-e --execute')),
  ),
  'pg_dump pg_dumpall': withOptions(`${POSTGRES} -f --file -F --format -t --table -n --schema`, dumps),
  'mysqldump mongodump mongoexport': withOptions('-h --host -u --user -P --port', dumps),
  pg_isready: harmless,
  createdb: withOptions(`${POSTGRES} -O -T -E`, changes('create')),
  'dropdb pg_dropcluster': withOptions(POSTGRES, changes('drop', true)),
  'pg_restore mongorestore mongoimport': withOptions(POSTGRES, (use) =>
    use.has('-l --list') ? {} : changes('restore', use.has('-c --clean --drop'))(use),
  ),
  mysqladmin: withOptions('-h --host -u --user -P --port', {
    'ping status processlist variables': harmless,
    drop: changes('drop', true),
    '*': 'db.write',
  }),
  'redis-cli valkey-cli': withOptions(
    { valued: '-h -p -a -n -u -s -r -i --user --pass --pattern --eval', stopAtOperand: true },
    redis,
  ),
  'mongosh mongo': withOptions(
    '--eval -f --file --host --port -u --username -p --password --authenticationDatabase',
    mongo,
  ),
});
