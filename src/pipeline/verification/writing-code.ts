// Evidence in code that it writes a certain file.
import path from 'node:path';
import { DATA_FILE, READING_CALL, SOURCE_FILES, WRITING_CALL } from '../../catalog/writers';
import { remember } from '../../model/recent';
import { escapeRegExp } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { runGit } from '../../workspace/git/run';

const MOST_REMEMBERED = 1000;
const MOST_SOURCES = 20;
/** A longer one is minified or data. */
const LONGEST_STATEMENT = 500;

/** Whether code writes to a file of this name, which it spells out or keeps in a variable. */
export function writesFile(code: string, file: string): boolean {
  const spelled = new RegExp(`["'\`/]${escapeRegExp(nameInCode(file))}\\\\?["'\`]`);
  if (!spelled.test(code)) return false;
  const statements = code.split(/[\n;]/).map((each) => each.slice(0, LONGEST_STATEMENT).replace(READING_CALL, ''));
  const variables = statements.flatMap((each) => (spelled.test(each) && /(\w+)\s*:?=/.exec(each)?.[1]) || []);
  const target = new RegExp([spelled.source, ...variables.map((name) => `\\b${name}\\b`)].join('|'));
  return statements.some((statement) => WRITING_CALL.test(statement) && target.test(statement));
}

/** Searching the project is slow, so it is done once for each file. */
const projectsData = new Map<string, boolean>();

/** Whether the project's own code keeps its records in this file, as a server does that the tests start. */
export async function isProjectsData(file: string, workspace: Workspace): Promise<boolean> {
  if (!DATA_FILE.test(file) || path.basename(file) === 'package.json') return false;
  if (!projectsData.has(file)) {
    const search = ['grep', '--untracked', '-lzF', '-e', nameInCode(file), '--', ...SOURCE_FILES];
    const listing = await runGit(workspace, search, { answers: [1] }).catch(() => '');
    const sources = listing.toString().split('\0').filter(Boolean).slice(0, MOST_SOURCES);
    const textOf = (source: string) => new TextDecoder().decode(workspace.read(path.join(workspace.root, source)));
    const isWritten = sources.some((source) => writesFile(textOf(source), file));
    remember(projectsData, file, isWritten, MOST_REMEMBERED);
  }
  return projectsData.get(file) ?? false;
}

/** SQLite keeps files of its own beside a database. */
function nameInCode(file: string): string {
  return path.basename(file).replace(/-(wal|shm|journal)$/, '');
}
