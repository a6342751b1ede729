import path from 'node:path';
import { isSecretPath } from '../../catalog/secrets';
import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { decoded, literal, originsOf, unresolved } from '../data';
import type { Content } from '../disk/entry';
import { expanded } from '../programs/files/filters';
import { gitOptions, type Options } from '../programs/options';
import type { ProgramResult } from '../programs/program';
import type { GitInvocation } from './invocation';
import { outsideOrigins } from './outside-refs';
import { Pathspec } from './pathspec';
import { type Checkout, checkoutAt } from './state/checkout';
import { commitNamed } from './state/revisions';
import { differing } from './state/trees';
import { GitStep } from './step';

/** Subcommands that print what files or commits hold. */
const SHOWS_CONTENT = wordSet(`diff show log grep blame annotate cat-file whatchanged diff-tree diff-files diff-index
  range-diff difftool stash fast-export`);

export const READ_ONLY = new Set([
  ...[...SHOWS_CONTENT].filter((name) => name !== 'stash'),
  ...wordSet(`status shortlog describe rev-parse rev-list ls-files ls-tree merge-base merge-tree for-each-ref show-ref
    show-branch name-rev cherry count-objects check-ignore check-attr check-mailmap check-ref-format var version help
    verify-commit verify-tag verify-pack fsck patch-id stripspace column show-index get-tar-commit-id request-pull
    credential hash-object write-tree commit-tree mktree mktag`),
]);

const SYNTAX = `--output= -O|--open-files-in-pager -x|--extcmd= --contents= --file= --no-index -e= -S= -G= -L= --grep= -n
  --stat --numstat --shortstat --name-only --name-status --quiet --count -l|--files-with-matches`;
const NAMES_ONLY = '--stat --numstat --shortstat --name-only --name-status --quiet --count --files-with-matches';

/** A command that changes nothing in the repository. It can still write a file, start a program or show a secret. */
export async function predictReading(invocation: GitInvocation): Promise<ProgramResult> {
  const { call, name, args, cwd } = invocation;
  const { prediction } = call;
  prediction.report({ kind: 'file.read', verb: name, summary: `look at the repository with git ${name}` });
  const checkout = invocation.outOfSight ? undefined : await checkoutAt(prediction, cwd);
  const answer = checkout && (await knownAnswer(invocation, checkout));
  if (answer !== undefined) return { status: 'ok', stdout: literal(`${answer}\n`) };

  // Only grep's -O and difftool's -x name a program, and the first has it attached.
  const syntax = name === 'difftool' ? SYNTAX : SYNTAX.replace('-x|', '');
  const options = gitOptions(args, syntax);
  const pager = name === 'grep' ? args.find(({ text }) => /^-[a-zA-Z]*O./.test(text)) : undefined;
  const commands = [
    ...options.values('--open-files-in-pager --extcmd'),
    ...(pager ? [{ ...pager, text: pager.text.replace(/^.*?O/, '') }] : []),
  ];
  for (const command of commands)
    await prediction.maybe(() =>
      call.script({ ...command, text: `${command.text} "$@"` }, { cwd, args: [unresolved('each file')] }),
    );

  const origins = [...originsOf(call.stdin)];
  if (name === 'credential') {
    if (args[0]?.text === 'fill') origins.push({ kind: 'command', name: "git's stored credentials", secret: true });
    else prediction.report({ kind: 'system.change', summary: "change git's stored credentials" });
  }
  if (SHOWS_CONTENT.has(name)) {
    const revisions = options.operands.slice(0, options.separator).map(({ text }) => text);
    origins.push(...(await outsideOrigins(prediction, checkout, revisions)));
    if (showsLines(name, options)) origins.push(...(await fileOrigins(invocation, options, checkout)));
    // With these, git grep goes into ignored files as plain grep does.
    if (name === 'grep' && options.has('--no-index --no-exclude-standard') && !options.has('--exclude-standard'))
      origins.push(...originsOf((await call.run([literal('grep'), literal('-r'), ...args], { cwd })).stdout));
  }
  const output = options.value('--output');
  const file = output && prediction.locate(cwd, output, 'write');
  if (file) await prediction.write(file, unresolved('', origins));
  const expand = checkout && !file ? () => namesListed(invocation, checkout) : undefined;
  const changes = checkout?.store.commands;
  // It is worked out only when it is saved, by when a later stage of the pipe may have moved the revision.
  const saved = async () =>
    checkout && !file && checkout.store.commands === changes ? savedOutput(invocation, checkout) : undefined;
  return { stdout: { ...unresolved(`$(git ${name})`, file ? [] : origins), expand, saved } };
}

function showsLines(name: string, options: Options): boolean {
  if (options.has('-p -u --patch -L')) return true;
  return name !== 'log' && !options.has(NAMES_ONLY);
}

/** The files that the command names, on the disk or as `REVISION:PATH`. */
async function fileOrigins(
  { call, cwd, name }: GitInvocation,
  options: Options,
  checkout: Checkout | undefined,
): Promise<Origin[]> {
  const { prediction } = call;
  const named = options.operands.slice(name === 'grep' && !options.has('-e') && options.separator !== 0 ? 1 : 0);
  const origins: Origin[] = [];
  for (const { text } of [...named, ...options.values('--contents --file')]) {
    const file = prediction.disk.resolve(cwd, text);
    const [, revision, stored = text] = /^([^:]*):(?![!^(])(.*)/s.exec(text) ?? [];
    if (prediction.disk.entry(file))
      origins.push(...(options.has('--no-index') ? prediction.pack(file) : prediction.open(file)));
    else if (isSecretPath(stored)) {
      // A certificate and a private key have the same endings.
      const isPath = revision === undefined;
      const content =
        checkout && (await storedContent(checkout, revision ?? 'HEAD', isPath ? checkout.files.nameOf(file) : stored));
      const bytes = content && (await prediction.disk.load(content));
      if (isSecretPath(stored, () => bytes && decoded(bytes)))
        origins.push({ kind: 'file', name: excerpt(text), secret: true, ...(isPath && { path: file }) });
    }
  }
  return origins;
}

async function storedContent(checkout: Checkout, revision: string, name: string): Promise<Content | undefined> {
  const commit = revision ? await commitNamed(checkout, revision) : undefined;
  const entry = commit ? (await checkout.store.tree(commit)).get(name) : undefined;
  return entry && entry.mode !== '160000' ? checkout.store.contentOf(entry.id) : undefined;
}

/** Scripts pass these answers on to other commands, as in `git push origin "$(git branch --show-current)"`. */
async function knownAnswer({ name, args, call }: GitInvocation, checkout: Checkout): Promise<string | undefined> {
  switch ([name, ...args.map(({ text }) => text)].join(' ')) {
    case 'rev-parse --show-toplevel':
      return checkout.repository.root;
    case 'branch --show-current':
    case 'symbolic-ref --short HEAD':
      return checkout.branch();
    case 'rev-parse --abbrev-ref HEAD':
      return (await checkout.commit()) && ((await checkout.branch()) ?? 'HEAD');
    case 'rev-parse HEAD':
      return checkout.hasMoved || !call.prediction.settled ? undefined : checkout.commit();
    default:
      return undefined;
  }
}

type Lister = { options: string; names(step: GitStep): Promise<string[] | undefined> };

const LISTERS = new Map<string, Lister>([
  ['ls-files', { options: '-z -c|--cached -m|--modified -o|--others --exclude-standard', names: trackedFiles }],
  ['diff', { options: '-z --name-only --staged|--cached --diff-filter=', names: changedFiles }],
  ['grep', { options: '-z|--null -l|--files-with-matches -i -w -F -E -I', names: matchingFiles }],
]);

/** What a command that lists files would print, for `git ls-files | xargs sed -i`. Nothing where Writ cannot tell. */
async function namesListed(invocation: GitInvocation, checkout: Checkout): Promise<string | undefined> {
  const lister = LISTERS.get(invocation.name);
  if (!lister || invocation.args.some((word) => !word.known)) return undefined;
  const options = gitOptions(invocation.args, lister.options);
  const step = new GitStep(invocation, options, checkout);
  const names = options.unlisted.length > 0 ? undefined : await lister.names(step);
  // Git quotes unusual names, sees renames and skips binary files. The list is close enough to judge, not to commit to.
  if (names) step.doubt(`Writ estimates what git ${step.name} lists`);
  return names?.map((name) => name + (options.has('-z --null') ? '\0' : '\n')).join('');
}

function below(step: GitStep, words: GitStep['options']['operands'], names: Iterable<string>): string[] {
  const matching = new Pathspec(step, words.length > 0 ? words : [literal('.')]).among(names);
  return matching.map((name) => path.posix.relative(`/${step.checkout.files.nameOf(step.cwd)}`, `/${name}`));
}

async function trackedFiles(step: GitStep): Promise<string[]> {
  const { options, checkout } = step;
  const index = await checkout.index();
  const others = options.has('--others') ? await checkout.files.others(index) : { untracked: [], ignored: [] };
  return below(step, options.operands, [
    ...(options.has('--cached') || !options.has('--modified --others') ? index.keys() : []),
    ...(options.has('--modified') ? await checkout.files.edited(index) : []),
    ...others.untracked,
    ...(options.has('--exclude-standard') ? [] : await checkout.files.filesOf(others.ignored)),
  ]);
}

async function changedFiles(step: GitStep): Promise<string[] | undefined> {
  const { options, checkout, store } = step;
  const [first, ...rest] = options.operands;
  const base = first && options.separator !== 0 ? await commitNamed(checkout, first.text) : undefined;
  const paths = base ? rest : options.operands;
  const isPathKnown = options.separator !== undefined && options.separator <= Number(Boolean(base));
  if (!options.has('--name-only') || (paths.length > 0 && !isPathKnown)) return undefined;
  const index = await checkout.index();
  const staged =
    base || options.has('--cached') ? differing(await store.tree(base ?? (await checkout.commit())), index) : [];
  const names = new Pathspec(step, paths).among(
    staged,
    options.has('--cached') ? [] : await checkout.files.edited(index),
  );
  const filter = options.value('--diff-filter')?.text;
  if (filter === undefined) return names;
  return /^(d|[ACMRTUXB]*M[ACMRTUXB]*)$/.test(filter) ? names.filter((name) => checkout.files.typeOf(name)) : undefined;
}

async function matchingFiles(step: GitStep): Promise<string[] | undefined> {
  const { options, checkout, call } = step;
  const [pattern, ...paths] = options.operands;
  if (!pattern || !options.has('--files-with-matches') || (options.separator ?? 1) !== 1) return undefined;
  const tracked = below(step, paths, (await checkout.index()).keys()).map((name) => literal(name));
  const flags = ['-l', '-i', '-w', '-F', '-E'].filter((flag) => flag === '-l' || options.has(flag));
  const grep = [...['grep', ...flags, '--'].map((word) => literal(word)), pattern, ...tracked];
  const { stdout } = await call.run(grep, { cwd: step.cwd });
  return (stdout && (await expanded(stdout)))?.split('\n').filter(Boolean);
}

/** What a file holds after `git show REVISION:PATH > FILE` or `git diff > FILE`. Nothing where Writ cannot tell. */
async function savedOutput(invocation: GitInvocation, checkout: Checkout): Promise<Content | undefined> {
  if (invocation.skewed) return undefined;
  if (invocation.name === 'diff') return { from: 'unknown', holds: await editsInPatch(invocation, checkout) };
  const [word, extra] = invocation.args;
  const [, revision, name = ''] = /^(\w[^:]*):(.+)$/.exec(word?.text ?? '') ?? [];
  if (invocation.name !== 'show' || !word?.known || extra || !revision) return undefined;
  return storedContent(checkout, revision, name);
}

/** The files whose uncommitted changes are all in what `git diff` prints, so that a saved patch is a copy of them. */
async function editsInPatch(invocation: GitInvocation, checkout: Checkout): Promise<Content[]> {
  const options = gitOptions(invocation.args, '--binary --no-color --no-ext-diff');
  const fromHead = options.operands[0]?.text === 'HEAD';
  const paths = options.operands.slice(fromHead ? 1 : 0);
  const step = new GitStep(invocation, options, checkout);
  const { disk } = step.prediction;
  if (
    options.unlisted.length > 0 ||
    paths.some(({ known, text }) => !known || !disk.entry(disk.resolve(step.cwd, text)))
  )
    return [];
  const index = await checkout.index();
  const staged = differing(await checkout.headTree(), index);
  const edited = await checkout.files.edited(index);
  const names = fromHead ? [...staged, ...edited] : [...edited].filter((name) => !staged.includes(name));
  const contents: Content[] = [];
  for (const name of new Pathspec(step, paths).among(names)) {
    const file = checkout.files.pathOf(name);
    const entry = disk.entry(file);
    const isText = (await disk.read(file))?.includes(0) === false;
    if (entry?.type === 'file' && index.has(name) && (isText || options.has('--binary'))) contents.push(entry.content);
  }
  return contents;
}
