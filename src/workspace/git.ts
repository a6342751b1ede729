import fs from 'node:fs';
import path from 'node:path';
import { blobId } from '../model/digest';
import { type Conversion, type IndexEntry, isOn, type Repository, type StatusEntry } from '../model/repository';
import { readConfig } from './git/config';
import { gitFoldersOf, headFromFiles, OBJECT_ID } from './git/folders';
import {
  COMMIT_FORMAT,
  parseChanges,
  parseCommits,
  parseIndex,
  parseRefs,
  parseStatus,
  parseTree,
  REF_FORMAT,
  records,
  STATUS_FORMAT,
} from './git/listings';
import { type GitOptions, listWithGit, runGit, withoutFilters } from './git/run';

/** Beyond this, asking about the whole work tree is as quick, and fits any command line. */
const MOST_PATHS = 100;
const LARGEST_BLOB = 16 * 1024 * 1024;

/** The top of the work tree that holds this folder. It starts no process. */
export function workTreeOf(directory: string): string | undefined {
  for (let current = directory; ; current = path.dirname(current)) {
    if (gitFoldersOf(current)) return current;
    if (current === path.dirname(current)) return undefined;
  }
}

/** The repository at `root` as it stands now. It remembers its answers, so open one for each action. */
export async function openRepository(root: string, home?: string): Promise<Repository | undefined> {
  const folders = gitFoldersOf(root);
  if (!folders) return undefined;
  const place = { root, home };
  const git = async (args: string[], options?: GitOptions) => (await runGit(place, args, options)).toString();
  const config = remembering(() => readConfig(place, folders));
  const refs = remembering(async () => parseRefs(await listWithGit(place, ['for-each-ref', REF_FORMAT])));
  const index = remembering(async (...scope: string[]) =>
    parseIndex(await git(['ls-files', '--stage', '-v', '-z', '--', ...scope])),
  );

  const status = remembering(async (...scope: string[]) => {
    // Looking into a submodule would run the filters of its own configuration.
    const what = [...STATUS_FORMAT, '--ignore-submodules=dirty'];
    const settings = withoutFilters(await config());
    const [listing, entries] = await Promise.all([
      git(['status', ...what, '--', ...scope], { settings }),
      index(...scope),
    ]);
    return withHiddenEdits(root, parseStatus(listing), entries);
  });

  const resolve = remembering(async (revision: string) => {
    // 128 is a reflog that is too short, or a branch with no upstream.
    const id = await git(['rev-parse', '--verify', '--quiet', '--end-of-options', revision], { answers: [1, 128] });
    return OBJECT_ID.test(id.trim()) ? id.trim() : undefined;
  });

  return {
    root,
    ...folders,
    config,
    refs,
    resolve,
    index: (paths) => index(...scopeOf(paths)),
    status: (paths) => status(...scopeOf(paths)),
    head: remembering(async () => {
      const known = headFromFiles(folders);
      if (known) return known;
      const name = await git(['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] });
      return { branch: name.trim().replace('refs/heads/', '') || undefined, commit: await resolve('HEAD') };
    }),
    async remotes() {
      const remotes = new Map<string, string>();
      for (const [key, [url]] of await config()) {
        const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
        if (name && url) remotes.set(name, url);
      }
      return remotes;
    },
    stashes: remembering(async () =>
      (await refs()).has('refs/stash')
        ? parseCommits(await listWithGit(place, ['rev-list', '--walk-reflogs', COMMIT_FORMAT, 'refs/stash', '--']))
        : [],
    ),
    tree: remembering(async (commit) =>
      parseTree(await listWithGit(place, ['ls-tree', '-r', '-z', '--end-of-options', commit])),
    ),
    blob: (id) => runGit(place, ['cat-file', 'blob', id], { largest: LARGEST_BLOB }).catch(() => undefined),
    async commits(from, without, most) {
      if (from.length === 0) return [];
      const input = lines([...from, ...without.map((id) => `^${id}`)]);
      return parseCommits(await git(['rev-list', `--max-count=${most}`, COMMIT_FORMAT, '--stdin'], { input }));
    },
    async changes(commits) {
      if (commits.length === 0) return [];
      const args = ['diff-tree', '--stdin', '-r', '-z', '-c', '--root', '--no-commit-id', '--no-renames'];
      return parseChanges(await git(args, { input: lines(commits) }));
    },
    mergeBases: async (one, other) =>
      (await git(['merge-base', '--all', one, other], { answers: [1] })).split('\n').filter(Boolean),
    async ignored(paths) {
      if (paths.length === 0) return new Set();
      // The "./" keeps a name that starts with a colon from being read as pathspec magic.
      const input = paths.map((file) => `./${file}\0`).join('');
      const found = await git(['check-ignore', '--no-index', '--stdin', '-z'], { input, answers: [1] });
      return new Set(records(found).map((file) => file.slice('./'.length)));
    },
    async conversions(paths) {
      if (paths.length === 0) return new Map();
      const input = paths.map((file) => `${file}\0`).join('');
      return conversionsOf(paths, await git(['check-attr', '--all', '--stdin', '-z'], { input }), await config());
    },
  };
}

function scopeOf(paths: readonly string[] = []): string[] {
  return paths.length > MOST_PATHS || paths.includes('') ? [] : paths.map((file) => `:(literal)${file}`);
}

function lines(words: readonly string[]): string {
  return words.map((word) => `${word}\n`).join('');
}

/** Git calls an assume-unchanged or skip-worktree file clean without looking. Its edits can be lost all the same. */
function withHiddenEdits(root: string, status: StatusEntry[], index: ReadonlyMap<string, IndexEntry>): StatusEntry[] {
  for (const [file, { flag, ...entry }] of index) {
    if (!flag || flag === 'conflicted') continue;
    const onDisk = path.join(root, file);
    const stat = fs.existsSync(onDisk) ? fs.lstatSync(onDisk) : undefined;
    if (!stat?.isFile() || (stat.size <= LARGEST_BLOB && blobId(fs.readFileSync(onDisk)) === entry.id)) continue;
    const listed = status.find((other) => other.path === file);
    if (listed) listed.unstaged = true;
    else status.push({ path: file, state: 'changed', committed: entry, unstaged: true });
  }
  return status;
}

function conversionsOf(paths: readonly string[], listing: string, config: ReadonlyMap<string, readonly string[]>) {
  const attributes = new Map<string, string>();
  for (const [, key = '', value = ''] of listing.matchAll(/([^\0]*\0[^\0]*)\0([^\0]*)\0/g)) attributes.set(key, value);
  const autocrlf = config.get('core.autocrlf')?.at(-1);
  const nativeEnding = process.platform === 'win32' ? 'crlf' : 'lf';
  const coreEnding = config.get('core.eol')?.at(-1)?.replace('native', nativeEnding) ?? nativeEnding;
  const defaultEnding = autocrlf === 'input' ? 'lf' : isOn(autocrlf) ? 'crlf' : coreEnding;

  const conversions = new Map<string, Conversion>();
  for (const file of paths) {
    const attribute = (name: string) => attributes.get(`${file}\0${name}`);
    const text = attribute('text') ?? attribute('crlf');
    if (['filter', 'ident', 'working-tree-encoding'].some((name) => (attribute(name) ?? 'unset') !== 'unset'))
      conversions.set(file, 'always');
    else if (text !== 'unset' && (text || attribute('eol') || isOn(autocrlf)))
      conversions.set(file, (attribute('eol') ?? defaultEnding) === 'lf' ? 'on-add' : 'always');
  }
  return conversions;
}

function remembering<Args extends string[], Answer>(ask: (...args: Args) => Promise<Answer>) {
  const answers = new Map<string, Promise<Answer>>();
  return (...args: Args): Promise<Answer> => {
    const key = args.join('\0');
    const answer = answers.get(key) ?? ask(...args);
    answers.set(key, answer);
    return answer;
  };
}
