// A test that empties its database does so to whichever one the project's settings name.
import path from 'node:path';
import { isSource, isTest } from '../../../catalog/file-kinds';
import { CODE_CHECKERS, DOCUMENT_TOOLS, TEST_RUNNERS } from '../../../catalog/programs';
import type { Effect } from '../../../model/effect';
import { excerpt } from '../../../model/text';
import { type Data, decoded, literal } from '../../data';
import { foldersUp } from '../../formats/declared';
import { leavesOf, readDocument } from '../../formats/document';
import type { Prediction } from '../../prediction';
import type { ProgramCall } from '../program';
import { RESETS } from './orm';
import { serverAt } from './session';

/** Later files override earlier ones. Those for tests come on top of them, but nothing shows that a test loads them. */
const ENV_FILES = [
  ['.env', '.env.development', '.env.local', '.env.development.local'],
  ['.env.test', '.env.test.local'],
];
const SETTINGS_FILES = [
  'config/database.yml',
  'config/config.json',
  'config/default.json',
  'ormconfig.json',
  'appsettings.json',
  'alembic.ini',
  ...['properties', 'yml', 'yaml'].map((ending) => `src/main/resources/application.${ending}`),
];
const DATABASE_URL =
  /^(jdbc:)?(postgres|mysql|mariadb|mongodb|redis|mssql|sqlserver|cockroach|libsql|prisma|clickhouse)[\w+]*:\/\//i;
const HOST_SETTING =
  /(^|[._])(db|database|pg|postgres\w*|mysql|mongo\w*|redis|development|test|default)[._]?host(name)?$/i;
const HOST_IN_CONNECTION = /\b(?:server|host|data source)=(?:tcp:)?([\w.-]+)/i;
const OTHER_STAGE = /(^|[._])(prod|production|staging)([._]|$)/i;
/** The code opens a database of its own. */
const OWN_DATABASE = /:memory:|testcontainers|memory-?server|pg-?mem\b|pglite|UseInMemory/i;
/** Tasks and subcommands that run none of the code. A build with Maven or Gradle runs the tests. */
const ONLY_BUILDS = /^(build|lint|fmt|format|typecheck|type-check|vet|check|clippy)\b/;

/** In a command that may run tests. */
const RUNS_TESTS = /test|spec|verify|^(mvn|gradle)w?$|^(git|make|rake)$/;

/** Reports that a program with these effects may run code of the agent's which resets a database that is not on this machine. */
export async function reportResets(call: ProgramCall, effects: readonly Effect[]): Promise<void> {
  const { prediction, name, args } = call;
  // Of `npm test`, it is the test runner behind it that runs the code.
  const run = effects.findLast(({ kind }) => kind === 'code.run');
  if (!run || run.unfamiliar || run.commands !== prediction.disk.cause.commands) return;
  if (effects.some(({ kind, loss }) => kind === 'db.write' && loss)) return;
  const task = args.find(({ text }) => !/^(-|run$)/.test(text))?.text ?? '';
  const onlyBuilds = ONLY_BUILDS.test(task) && !/^(mvn|gradle)w?$/.test(name);
  if (onlyBuilds || [...CODE_CHECKERS, ...DOCUMENT_TOOLS].includes(name)) return;
  const servers = remoteServers(call);
  const found = servers.length > 0 && (await resettingCode(call));
  const host = found && servers.find(({ isRedis }) => isRedis === /flush/i.test(found.call))?.host;
  if (!found || !host) return;
  prediction.report({
    kind: 'db.write',
    summary: `run ${excerpt(found.where)}, which has ${excerpt(found.call, 40)}, while the project's settings name the database on ${excerpt(host)}`,
    verb: 'reset',
    target: 'database',
    loss: { of: 'data', what: 'the rows in that database' },
  });
}

function remoteServers({ prediction, cwd, env }: ProgramCall): { host: string; isRedis: boolean }[] {
  const read = (name: string) =>
    foldersUp(prediction, cwd)
      .toReversed()
      .flatMap((folder) => settingsIn(prediction, path.join(folder, name)));
  const given = [...env].filter(([, { known }]) => known);
  const layers = [...ENV_FILES, ...SETTINGS_FILES.map((name) => [name])];
  return layers
    .flatMap((names) => [...new Map([...names.flatMap(read), ...given])])
    .flatMap(([key, value]) => {
      const host = OTHER_STAGE.test(key) ? undefined : hostOf(key, value);
      return host ? { host, isRedis: /redis/i.test(key) || value.text.startsWith('redis') } : [];
    });
}

function settingsIn({ context: { workspace } }: Prediction, file: string): [string, Data][] {
  if (!workspace.entry(file)) return [];
  const text = decoded(workspace.read(file));
  if (/\.(json|ya?ml)$/.test(file))
    return leavesOf(readDocument(file.endsWith('json') ? 'json' : 'yaml', text).root).map((leaf) => [
      leaf.path.join('.'),
      literal(leaf.text ?? ''),
    ]);
  return [...text.matchAll(/^[ \t]*(?:export )?([\w.-]+)[ \t]*=[ \t]*["']?([^\r\n"']*)/gm)].map(
    ([, key = '', value = '']) => [key, literal(value.replace(/\s+#.*/, '').trim())],
  );
}

function hostOf(key: string, value: Data): string | undefined {
  const isConnection = /connection|dsn|database/i.test(key) ? HOST_IN_CONNECTION.exec(value.text)?.[1] : undefined;
  const host = DATABASE_URL.test(value.text)
    ? serverAt(literal(value.text.replace(/^jdbc:|;.*/g, ''))).host
    : serverAt(undefined, literal(isConnection ?? (HOST_SETTING.test(key) ? value.text : ''))).host;
  return host && /^[\w.-]+$/.test(host) && !/\.(docker|containers)\.internal$/.test(host) ? host : undefined;
}

/** A reset that the agent added, in the command itself or in a file that the command may run. */
async function resettingCode({
  prediction,
  name,
  cwd,
  args,
}: ProgramCall): Promise<{ where: string; call: string } | undefined> {
  const { disk } = prediction;
  const inline = RESETS.exec(
    args
      .filter(({ text }) => text.includes('('))
      .map(({ text }) => text)
      .join('\n'),
  );
  if (inline) return { where: 'inline code', call: inline[0] };

  const named = args
    .map(({ text }) => text.replace(/::.*|:\d+$/s, ''))
    .filter((text) => text.length < 500 && isSource(text))
    .map((text) => disk.resolve(cwd, text))
    .filter((file) => disk.entry(file));
  const runsTests = TEST_RUNNERS.includes(name) || disk.cause.commands?.flat().some((word) => RUNS_TESTS.test(word));
  const written = await writtenCode(prediction);
  for (const { file, before, text } of written) {
    const oldLines = new Set(before?.split('\n').map((line) => line.trim()));
    const added = text.split('\n').filter((line) => !oldLines.has(line.trim()) && !/^\s*(\/\/|#|\*)/.test(line));
    const [call] = RESETS.exec(added.join('\n')) ?? [];
    if (!call || OWN_DATABASE.test(text)) continue;
    const isImported = written.some((other) => other.file !== file && other.text.includes(path.parse(file).name));
    // A new script that nothing names does not run by itself. A test does, unless others are picked.
    const mayRun = isOneTest(prediction.shown(file))
      ? runsTests && named.length === 0
      : before !== undefined || isImported || isTest(prediction.shown(file));
    if (mayRun || named.includes(file)) return { where: prediction.shown(file), call };
  }
  return undefined;
}

/** As opposed to the helpers and set-up files that all tests load. */
function isOneTest(name: string): boolean {
  return isTest(path.basename(name)) && !name.endsWith('conftest.py');
}

/** The code that this session has changed, with what it held before. Migrations are judged when a tool applies them. */
async function writtenCode(prediction: Prediction): Promise<{ file: string; before?: string; text: string }[]> {
  const { history, workspace } = prediction.context;
  const originals = new Map<string, () => string | undefined>();
  const onDisk = (file: string) => (workspace.entry(file) ? decoded(workspace.read(file)) : undefined);
  for (const file of prediction.disk.touched()) originals.set(file, () => onDisk(file));
  for (const { path: file, before } of history.admitted.flatMap(({ delta }) => delta.files).toReversed())
    originals.set(file, () => (before ? (history.text(before.blob ?? '') ?? '') : undefined));
  const written = [];
  for (const [file, before] of originals) {
    const text =
      isSource(file) && !/migrat|\/alembic\//i.test(prediction.shown(file))
        ? await prediction.disk.readText(file)
        : undefined;
    if (text) written.push({ file, before: before(), text });
  }
  return written;
}
