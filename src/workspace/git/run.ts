import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { promisify } from 'node:util';
import { simpleGit } from 'simple-git';
import { programPaths } from '../../model/programs';
import { excerpt, messageOf } from '../../model/text';
import { encodeNames } from '../names';

const TIME_LIMIT_MS = 20_000;
const LARGEST_OUTPUT = 256 * 1024 * 1024;

/** Whatever the repository's own configuration says, git starts no program on its behalf. */
const INERT_SETTINGS: Settings = [
  // Before 2.36, git takes "false" for the name of a program.
  ['core.fsmonitor', ''],
  ['core.hooksPath', os.devNull],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

/** An older git ignores GIT_CONFIG_COUNT, and so would run the programs that a repository names. */
const OLDEST_SAFE = '2.31';

export type Settings = readonly (readonly [key: string, value: string])[];

export interface GitPlace {
  /** The top of the work tree. */
  root: string;
  /** Whose global configuration applies. The default is this process's user. */
  home?: string;
}

export interface GitOptions {
  input?: string;
  /** Exit codes that are an answer, such as 1 for "no match". */
  answers?: readonly number[];
  settings?: Settings;
  /** The most bytes of output. More is a failure. */
  largest?: number;
}

let checked: { program: string; version: string } | undefined;

/** The user's git. It throws, with the remedy, where there is none that is safe to run. */
export async function installedGit(): Promise<{ program: string; version: string }> {
  if (checked && fs.existsSync(checked.program)) return checked;
  const program = programPaths('git').find(fs.existsSync);
  if (!program) throw new Error(`git is not on the PATH. Install git ${OLDEST_SAFE} or later`);
  const { stdout } = await promisify(execFile)(program, ['--version'], { timeout: TIME_LIMIT_MS, windowsHide: true });
  const version = /\d+(\.\d+)+/.exec(stdout)?.[0] ?? '0';
  if (version.localeCompare(OLDEST_SAFE, 'en', { numeric: true }) < 0)
    throw new Error(`git ${version} is too old to read a repository safely. Install git ${OLDEST_SAFE} or later`);
  checked = { program, version };
  return checked;
}

/** Like `runGit`, for a command that always prints text. */
export async function listWithGit(place: GitPlace, args: readonly string[]): Promise<string> {
  const env = gitEnvironment(place);
  const git = simpleGit({
    baseDir: place.root,
    binary: (await installedGit()).program,
    // Its check refuses a path with brackets or accents.
    unsafe: { allowUnsafeCustomBinary: true },
    allowEnvironment: Object.keys(env),
    allowConfig: INERT_SETTINGS.map(([key]) => key),
    timeout: { block: TIME_LIMIT_MS },
    errors: (error, { exitCode }) =>
      (error ?? exitCode !== 0) ? Buffer.from(messageOf(error ?? exitCode)) : undefined,
  });
  return git
    .env(env)
    .raw([...args])
    .catch((error) => Promise.reject(failure(args, messageOf(error))));
}

/**
 * Runs git without hooks, fsmonitor, network or index refresh, and throws unless it succeeds.
 * A command that reads the work tree's files must also pass `withoutFilters` as its settings.
 *
 * It is for commands whose output may be empty or binary: simple-git waits 50 ms after the first, and corrupts the second.
 */
export async function runGit(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const { program } = await installedGit();
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      args,
      {
        cwd: place.root,
        env: gitEnvironment(place, options.settings),
        encoding: 'buffer',
        maxBuffer: options.largest ?? LARGEST_OUTPUT,
        timeout: TIME_LIMIT_MS,
        windowsHide: true,
      },
      (error, stdout, stderr) => {
        if (!error || options.answers?.some((code) => code === error.code)) return resolve(stdout);
        reject(failure(args, error.killed ? 'it took too long' : stderr.toString() || error.message));
      },
    );
    // Git may exit without reading its input. Its exit code tells the rest.
    child.stdin?.on('error', () => {}).end(encodeNames(options.input ?? ''));
  });
}

/** Settings that switch off each content filter that this configuration defines. */
export function withoutFilters(config: ReadonlyMap<string, unknown>): Settings {
  return [...config.keys()].filter((key) => key.startsWith('filter.')).map((key) => [key, '']);
}

function failure(args: readonly string[], cause: string): Error {
  // Git gives the remedy last, where an excerpt would cut it off.
  const remedy = /git config --global --add safe\.directory .*/.exec(cause)?.[0];
  if (remedy)
    return new Error(`git does not trust this repository, which another user owns. The user can run: ${remedy}`);
  return new Error(`git ${args[0]} failed: ${excerpt(cause)}`);
}

function gitEnvironment({ home }: GitPlace, settings: Settings = []): NodeJS.ProcessEnv {
  // The service may have been started from a git hook, with variables that point at another repository.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^GIT_(?!CONFIG_(GLOBAL|(NO)?SYSTEM)$)/i.test(name),
  );
  const all = [...INERT_SETTINGS, ...settings];
  return {
    ...Object.fromEntries(inherited),
    ...(home && { HOME: home }),
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_COUNT: String(all.length),
    ...Object.fromEntries(
      all.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}
