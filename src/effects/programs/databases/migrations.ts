import path from 'node:path';
import { joined, literal } from '../../data';
import { followGenerator } from '../outputs';
import type { ProgramCall } from '../program';
import {
  apply,
  given,
  type Handler,
  harmless,
  type ProgramRule,
  programs,
  type Table,
  unlessDryRun,
  withOptions,
} from '../subcommands';
import { reportTask } from '../tasks/task';
import { changeIn } from './orm';
import { SqlSession, serverAt } from './session';

function changes(verb: string, loses?: string): Handler {
  return (use) => {
    if (!loses && isTrial(use.call)) return use.runsCode();
    use.prediction.inexact('a migration tool may write files');
    return use.report('db.write', { verb, target: 'database', ...(loses && { loss: { of: 'data', what: loses } }) });
  };
}

/** A project that the agent set up to try something has a database of its own, unless it is pointed at another. */
function isTrial({ prediction, cwd, name, args, env }: ProgramCall): boolean {
  const {
    disk,
    context: { history },
  } = prediction;
  const isPointed = [...args, ...env.values()].some(
    ({ text, known }) => /(?<!sqlite3?):\/\//.test(text) || (!known && !text.includes('PATH')),
  );
  const launcher = path.join(cwd, name);
  // The same command may make it. A copy of the user's project has the user's settings.
  const isNew =
    !disk.real.entry(cwd) &&
    !disk.allRan.stepAt(cwd)?.mirrors &&
    (disk.entry(cwd) !== undefined || !prediction.settled);
  return (
    !isPointed &&
    (prediction.zone(cwd) === 'scratch' || isNew || history.madeByAgent(cwd) || history.madeByAgent(launcher))
  );
}

const migrates = changes('migrate');
const seeds = changes('seed');
const rollsBack = changes('revert', 'the rows in the tables and columns that the migration made');
const resets = changes('reset', 'every row in the database');

/** Runs the SQL in `--file`, `--command` or the input. */
const executes: Handler = async (use) => {
  const file = use.value('--file');
  const script = use.value('--command') ?? (await use.read(file ?? literal('-')));
  return new SqlSession(use, 'generic', serverAt(use.value('--url'))).run([script]);
};

/** Code that runs with the project's models loaded. */
const runsInConsole: Handler = (use) => {
  const change = changeIn(joined([...use.args, use.call.stdin ?? literal('')], ' ').text);
  if (!change) return use.runsCode();
  return changes('change', change === 'delete' ? 'the rows that the code deletes' : undefined)(use);
};

const PRISMA: Table = {
  migrate: {
    dev: given('--create-only', 'code.run', migrates),
    'deploy resolve': migrates,
    reset: resets,
    status: 'db.read',
    // It empties the database that it is given to work in.
    diff: given('--shadow-database-url', resets, 'db.read'),
  },
  db: {
    push: given('--force-reset --accept-data-loss', resets, migrates),
    seed: seeds,
    pull: 'code.run',
    execute: executes,
  },
  'generate format validate init studio debug dev': 'code.run',
};

/** The words that most tools use, with their own prefix or none. */
const USUAL: Table = {
  'up upgrade migrate apply run latest deploy update push stamp force baseline repair sync': unlessDryRun(migrates),
  'down downgrade rollback revert undo redo down-to': rollsBack,
  'reset drop clean wipe fresh refresh drop-all dropAll': resets,
  seed: seeds,
  'status info current history heads show list version validate check pending branches diff lint inspect': 'db.read',
  'create new add make generate revision init merge pull introspect prepare studio setup dump print-schema hash':
    'code.run',
};

/** Rails, Laravel, Symfony, Knex, Sequelize and TypeORM join their words with `:`. The first match counts. */
const JOINED: readonly (readonly [RegExp, ProgramRule])[] = [
  [
    /:(status|list|show|version|currentVersion|make|generate|dump|log|test|diff|validate|info)\b|^migration:create/,
    'code.run',
  ],
  [/:(reset|drop|wipe|fresh|refresh|purge|truncate_all|load|replant|sync|undo:all)\b/, resets],
  [/:(rollback|down|undo|revert|redo)\b/, rollsBack],
  [/seed/, seeds],
];

const byColons: Handler = async (use) => {
  const tasks = use.operands
    .map(({ text }) => text)
    .filter((text) => /^(db|doctrine|migrat\w+|schema|seed)(:|$)/.test(text));
  const settings = [
    ...[...use.call.env].map(([name, { text }]) => `${name}=${text}`),
    ...use.args.map(({ text }) => text),
  ];
  const isTest = settings.some((setting) => /^((RAILS|APP|NODE)_ENV|--env)=test(ing)?$/.test(setting));
  if (tasks.length > 0 && (isTest || use.has('--pretend'))) return use.runsCode();
  const first = use.operands[0]?.text ?? use.call.name;
  if (/^(runner|r|console|c|tinker)$/.test(first)) return runsInConsole(use);
  await followGenerator(use);
  if (tasks.length === 0 || /^(g|generate)$/.test(first)) return reportTask(use, first);
  for (const task of tasks) await apply(JOINED.find(([pattern]) => pattern.test(task))?.[1] ?? migrates, use);
  return {};
};

const DJANGO: Table = {
  migrate: (use) =>
    apply(use.has('--plan --check') ? 'db.read' : use.operands.at(-1)?.text === 'zero' ? rollsBack : migrates, use),
  'flush reset_db': resets,
  'loaddata createsuperuser changepassword': seeds,
  dbshell: (use) =>
    new SqlSession(use, 'generic', serverAt()).run([...use.values('-c'), ...(use.call.stdin ? [use.call.stdin] : [])]),
  'shell shell_plus': runsInConsole,
  '*': 'code.run',
};

/** These take a driver or an address among their operands, so any operand may be the command. */
const byAnyOperand: Handler = (use) => {
  const next = use.descend();
  if (!next) return {};
  const isCommand = Object.keys(USUAL).some((words) => words.split(' ').includes(next.word.text));
  const isGroup = /^(migrate|migration|database|schema)$/.test(next.word.text) && next.rest.operands.length > 0;
  if (isCommand && !isGroup) return apply(USUAL, use);
  return next.rest.operands.length > 0 ? byAnyOperand(next.rest) : apply(USUAL, use);
};

export const MIGRATION_PROGRAMS = programs({
  prisma: withOptions('--schema --name -n --file --url --shadow-database-url', PRISMA),
  'drizzle-kit': { push: given('--force', resets, migrates), migrate: migrates, '*': 'code.run' },
  alembic: withOptions('-c --config -n --name -x -m', given('--sql', harmless, USUAL)),
  flask: withOptions('--app -A', { db: USUAL, '*': 'code.run' }),
  'flyway liquibase dbmate migrate sqlx diesel atlas dotnet-ef': withOptions(
    { valued: '-path -database -source -dir --url -u', singleDashLong: true },
    (use) => (use.operands[0]?.text === 'migrations' ? use.runsCode() : byAnyOperand(use)),
  ),
  // Two programs have this name.
  goose: { 'session run': 'agent.start', '*': byAnyOperand },
  'rails rake artisan console knex sequelize typeorm': byColons,
  'manage.py django-admin': withOptions('-c --command --settings --database', DJANGO),
  supabase: withOptions('--db-url --project-ref --file --command', {
    db: { reset: resets, push: unlessDryRun(migrates), 'diff pull dump lint start': 'code.run' },
    migration: USUAL,
    'start status init gen test link': 'code.run',
    stop: given('--no-backup', resets, 'code.run'),
    functions: { 'serve new list': 'code.run', '*': 'infra.change' },
    '*': { list: 'infra.read', '*': 'infra.change' },
  }),
});
