import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { blobId } from '../model/digest';
import { remember } from '../model/recent';
import {
  type Conversion,
  type IndexEntry,
  isOn,
  type Ref,
  type Repository,
  type StatusEntry,
} from '../model/repository';
import { BlobReader, LARGEST_BLOB } from './git/blobs';
import { withLfsFiles } from './git/lfs';
import {
  COMMIT_FORMAT,
  parseChanges,
  parseCommits,
  parseFolders,
  parseIndex,
  parseRefs,
  parseStatus,
  parseTree,
  REF_FORMAT,
  records,
  STATUS_FORMAT,
} from './git/listings';
import { type GitFolders, headFromFiles, OBJECT_ID, readLine, stampOfRefs } from './git/ref-files';
import { type GitOptions, type GitPlace, listWithGit, runGit, withoutFilters } from './git/run';
import { decodeNames, encodeNames } from './names';
import { stampOfFiles } from './stamps';

/** Beyond this, asking about the whole work tree is as quick, and fits any command line. */
const MOST_PATHS = 100;

/** The top of the work tree that holds this folder. It starts no process, and notes its answers in `known`. */
export function workTreeOf(folder: string, known = new Map<string, string | undefined>()): string | undefined {
  const above = path.dirname(folder);
  if (!known.has(folder))
    known.set(folder, gitFoldersOf(folder) ? folder : above === folder ? undefined : workTreeOf(above, known));
  return known.get(folder);
}

/** The repository at `root` as it stands now. It remembers its answers, so open one for each action. */
export async function openRepository(root: string, home?: string): Promise<Repository | undefined> {
  const folders = gitFoldersOf(root);
  if (!folders) return undefined;
  const place = { root, home };
  const git = async (args: string[], options?: GitOptions) => decodeNames(await runGit(place, args, options));
  const blobs = new BlobReader(place);
  const config = memoized(() => readConfig(place, folders));
  const refs = memoized(() => readRefs(place, folders));
  const index = memoized(async (...scope: string[]) =>
    parseIndex(await git(['ls-files', '--stage', '-v', '-z', '--', ...scope])),
  );

  const conversions: Repository['conversions'] = async (paths) => {
    if (paths.length === 0) return new Map();
    const input = paths.map((file) => `${file}\0`).join('');
    return conversionsOf(paths, await git(['check-attr', '--all', '--stdin', '-z'], { input }), await config());
  };

  const status = memoized(async (...scope: string[]) => {
    // Looking into a submodule would run the filters of its own configuration.
    const what = [...STATUS_FORMAT, '--ignore-submodules=dirty'];
    const settings = withoutFilters(await config());
    const [listing, entries] = await Promise.all([
      git(['status', ...what, '--', ...scope], { settings }),
      index(...scope),
    ]);
    const found = withHiddenEdits(root, await parseStatus(listing), entries);
    const changed = found.filter(({ state }) => state === 'changed');
    blobs.expect(changed.flatMap(({ committed }) => committed?.id ?? []));
    if (![...(await config()).keys()].some((key) => key.startsWith('filter.lfs.'))) return found;
    const edited = changed.filter(({ unstaged }) => unstaged).map((entry) => entry.path);
    const filtered = [...(await conversions(edited))].flatMap(([file, how]) => (how === 'always' ? [file] : []));
    return filtered.length > 0 ? withLfsFiles(root, found, entries, new Set(filtered)) : found;
  });

  const resolve = memoized(async (revision: string) => {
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
    index: (paths) => index.known() ?? index(...scopeOf(paths)),
    status: (paths) => status.known() ?? status(...scopeOf(paths)),
    head: memoized(async () => {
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
    stashes: memoized(async () =>
      (await refs()).has('refs/stash')
        ? parseCommits(await listWithGit(place, ['rev-list', '--walk-reflogs', COMMIT_FORMAT, 'refs/stash', '--']))
        : [],
    ),
    tree: memoized(async (commit) =>
      parseTree(await git(['ls-tree', '-r', '-z', '--end-of-options', commit]), await index.known()),
    ),
    folders: async (commit) => parseFolders(await git(['ls-tree', '-r', '-d', '-z', '--end-of-options', commit])),
    blob: (id) => blobs.read(id),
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
    conversions,
  };
}

/** Pathspecs for these paths, or none where git has to be asked about everything. */
export function scopeOf(paths: readonly string[] = []): string[] {
  // An argument cannot hold a name that is not UTF-8.
  const isWhole = paths.length > MOST_PATHS || paths.some((file) => file === '' || encodeNames(file) !== file);
  return isWhole ? [] : paths.map((file) => `:(literal)${file}`);
}

function lines(words: readonly string[]): string {
  return words.map((word) => `${word}\n`).join('');
}

/** Git calls an assume-unchanged or skip-worktree file clean without looking. Its edits can be lost all the same. */
function withHiddenEdits(root: string, status: StatusEntry[], index: ReadonlyMap<string, IndexEntry>): StatusEntry[] {
  for (const [file, { flag, id, mode }] of index) {
    if (!flag || flag === 'conflicted') continue;
    const entry = { id, mode };
    const onDisk = encodeNames(path.join(root, file));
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

function memoized<Args extends string[], Answer>(ask: (...args: Args) => Promise<Answer>) {
  const answers = new Map<string, Promise<Answer>>();
  const remembering = (...args: Args): Promise<Answer> => {
    const key = args.join('\0');
    const answer = answers.get(key) ?? ask(...args);
    answers.set(key, answer);
    return answer;
  };
  /** `known` gives the answer to the question without arguments, if that has been asked. */
  return Object.assign(remembering, { known: () => answers.get('') });
}

/** Where the work tree at `root` keeps its state. In a linked work tree or a submodule, `.git` is a file that says where. */
function gitFoldersOf(root: string): GitFolders | undefined {
  const dotGit = path.join(root, '.git');
  if (!fs.existsSync(dotGit)) return undefined;
  const pointer = readLine(dotGit)?.replace(/^gitdir: /, '');
  const folder = pointer ? path.resolve(root, pointer) : dotGit;
  if (!fs.existsSync(path.join(folder, 'HEAD'))) return undefined;
  const gitFolder = fs.realpathSync.native(folder);
  return { gitFolder, commonFolder: path.resolve(gitFolder, readLine(path.join(gitFolder, 'commondir')) ?? '.') };
}

type Config = ReadonlyMap<string, readonly string[]>;

const MOST_REMEMBERED = 64;
const remembered = new Map<string, { files: string[]; stamp: string; config: Config }>();

const lastRefs = new Map<string, { stamp: string; refs: Map<string, Ref> }>();

async function readRefs(place: GitPlace, folders: GitFolders): Promise<Map<string, Ref>> {
  const stamp = stampOfRefs(folders);
  const known = lastRefs.get(place.root);
  if (known && known.stamp === stamp) return known.refs;
  const refs = parseRefs(await listWithGit(place, ['for-each-ref', REF_FORMAT]));
  if (stamp && stamp === stampOfRefs(folders)) remember(lastRefs, place.root, { stamp, refs }, MOST_REMEMBERED);
  return refs;
}

/** A repository's configuration. Git is asked again only when one of the files behind it has changed. */
async function readConfig(place: GitPlace, folders: GitFolders): Promise<Config> {
  const home = place.home ?? os.homedir();
  const key = `${home}\0${place.root}`;
  const known = remembered.get(key);
  if (known && known.stamp === stampOfFiles(known.files)) return known.config;

  const stamps = new Map<string, string>();
  const watch = (file: string) => stamps.has(file) || stamps.set(file, stampOfFiles([file]));
  watch(path.join(home, '.gitconfig'));
  watch(path.join(process.env.XDG_CONFIG_HOME ?? path.join(home, '.config'), 'git', 'config'));
  watch(path.join(folders.commonFolder, 'config'));
  watch(path.join(folders.gitFolder, 'config.worktree'));

  const config = new Map<string, string[]>();
  const listing = await listWithGit(place, ['config', '--list', '--show-origin', '-z']);
  for (const [, origin = '', name = '', value = 'true'] of listing.matchAll(ENTRY)) {
    if (!origin.startsWith('file:')) continue;
    const file = path.resolve(place.root, origin.slice('file:'.length));
    watch(file);
    if (/^include(if\..*)?\.path$/s.test(name)) watch(path.resolve(path.dirname(file), value.replace(/^~/, home)));
    if (name.startsWith('includeif.onbranch:')) watch(path.join(folders.gitFolder, 'HEAD'));
    config.set(name, [...(config.get(name) ?? []), value]);
  }
  remember(remembered, key, { files: [...stamps.keys()], stamp: [...stamps.values()].join(), config }, MOST_REMEMBERED);
  return config;
}

/** The origin, the key and, unless the key stands alone, a value on the next line. */
const ENTRY = /([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g;
