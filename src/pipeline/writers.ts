// Who made each change that is seen after a call. It is the action's only on evidence, since a person or another
// session may have been working at the same time.
import path from 'node:path';
import {
  DATA_FILE,
  GENERATED_HEADER,
  isFormatterCommand,
  READING_CALL,
  SOURCE_FILES,
  TEST_SNAPSHOT,
  WRITING_CALL,
} from '../catalog/writers';
import type { SeenWork } from '../ledger/authorship';
import type { BlobStore } from '../model/blobs';
import type { Decision } from '../model/decision';
import {
  CONFLICT,
  type Delta,
  type FileChange,
  type FileState,
  type FolderChange,
  followsRemote,
  isStaged,
  isStash,
  type RefChange,
  STAGED,
  sameContent,
} from '../model/delta';
import { blobId } from '../model/digest';
import type { Effect } from '../model/effect';
import { remember } from '../model/recent';
import { escapeRegExp } from '../model/text';
import type { Workspace } from '../model/workspace';
import { isInside } from '../workspace/disk';
import { runGit } from '../workspace/git/run';
import type { OpenCall } from '../workspace/snapshots';
import type { Saves } from '../workspace/snapshots/saves';
import type { Comparison } from '../workspace/snapshots/snapshot';
import type { IsRebuildable } from '../workspace/snapshots/uncommitted';

/** Git commands that write files, or bring in commits, which Writ may be unable to predict. */
const GIT_WRITES = /^(merge|rebase|cherry-pick|revert|am|apply|switch|restore|reset|stash|bisect)\b/;
/** The drafts and backups that editors make and remove as they save. */
const EDITORS_DRAFT = /(~|#|\.sw[a-p]|\.tmp(\.\S*)?|___|\.lock|[/\\]4913)$/;
const MOST_REMEMBERED = 1000;

export interface Witnesses {
  call: OpenCall & { saves: Saves };
  /** What other calls and undos were seen to do since the snapshot, oldest first. */
  others: readonly SeenWork[];
  /** The other admitted calls that have no result yet. */
  running: readonly Decision[];
  /** False where the call may never have started, or has been running for long. Then a deletion is not put down to it. */
  isFresh: boolean;
  workspace: Workspace;
  blobs: BlobStore;
  isRebuildable: IsRebuildable;
}

export interface Attributed {
  /** Without what is known to be someone else's. */
  observed: Delta;
  /** Files that someone saved while the call waited, and that it then replaced. `kept` says whether undo has that text. */
  overtaken: { path: string; kept: boolean }[];
}

export async function attribute(found: Comparison, witnesses: Witnesses): Promise<Attributed> {
  const writers = new Writers(found, witnesses);
  const refs = await writers.refs();
  const files = await writers.files(refs);
  const { exact, gaps } = found;
  return { observed: { exact, gaps, files, folders: writers.folders(files), refs }, overtaken: writers.overtaken };
}

export function runsCode(effects: readonly Effect[]): boolean {
  return effects.some(({ kind }) => kind === 'code.run' || kind === 'unknown' || kind === 'package.install');
}

export function changesGit({ kind }: Effect): boolean {
  return kind === 'git.change' || kind === 'git.commit';
}

export function hasGitWriteFiles({ kind, verb = '', commands }: Effect): boolean {
  return (
    (kind === 'git.change' && GIT_WRITES.test(verb)) || (kind === 'git.fetch' && !!commands?.at(-1)?.includes('pull'))
  );
}

class Writers {
  readonly overtaken: Attributed['overtaken'] = [];
  private readonly decision: Decision;
  private readonly effects: readonly Effect[];
  private readonly promised: Map<string, FileChange>;
  private scripts?: string[];

  constructor(
    private readonly found: Comparison,
    private readonly witnesses: Witnesses,
  ) {
    this.decision = witnesses.call.decision;
    this.effects = this.decision.manifest.effects;
    this.promised = new Map(this.decision.delta.files.map((change) => [change.path, change]));
  }

  async refs(): Promise<RefChange[]> {
    const theirs = this.witnesses.others.flatMap(({ delta }) => delta.refs);
    const refs: RefChange[] = [];
    for (const change of this.found.refs) {
      const { name, after } = change;
      const promise = this.promisedRef(change);
      const last = theirs.findLast((other) => other.name === name);
      // An editor fetches in the background, which is not this action's doing.
      if (last?.after === after || (followsRemote(name) && !promise)) continue;
      const own = typeof last?.after === 'string' && !isStaged(name) ? { ...change, before: last.after } : change;
      refs.push((await this.movedRef(own, promise)) ? own : { ...own, writer: 'unknown' });
    }
    return refs;
  }

  async files(refs: readonly RefChange[]): Promise<FileChange[]> {
    const { call, isFresh, isRebuildable } = this.witnesses;
    const seen = new Map(this.found.files.map((change) => [change.path, change]));
    // A file that was saved and then put back as it was shows no difference.
    for (const file of [...call.saves.byEditor.keys(), ...call.saves.versions.keys()])
      if (!seen.has(file) && this.isCovered(file)) seen.set(file, this.unchanged(file));
    const changes: FileChange[] = [];
    for (const change of seen.values()) {
      const [earlier, own] = await this.apartFromOthers(change);
      if (earlier) changes.push({ ...earlier, writer: 'unknown' });
      if (!own || (own.before === own.after && own.before?.blob !== null)) continue;
      const isOwn = await this.wrote(own, refs);
      const isIgnored = this.isIgnored(own.path);
      const isBuilt = !this.promised.has(own.path) && isRebuildable(own.path, isIgnored);
      changes.push(isBuilt ? { ...own, writer: 'build' } : isOwn ? own : { ...own, writer: 'unknown' });
    }

    // Bringing a file back loses nothing, so a deletion is the action's unless it is part of someone's rename or checkout.
    const renamed = new Set(changes.flatMap(({ writer, before, after }) => (writer && !before ? after?.blob : [])));
    const checkedOut = refs.some(({ name, writer }) => writer && ['HEAD', ...this.found.branches].includes(name));
    return changes.map(({ writer, ...change }) => {
      const isDeletion = writer === 'unknown' && !change.after && isFresh;
      const isOwn = isDeletion && !checkedOut && !(change.before?.blob && renamed.has(change.before.blob));
      return !writer || isOwn ? change : { ...change, writer };
    });
  }

  folders(files: readonly FileChange[]): FolderChange[] {
    const { paths, trees } = this.witnesses.call.snapshot.coverage;
    const named = new Set(paths);
    const holdsOwn = new Set<string>();
    for (const { path: file } of files.filter(({ writer }) => writer !== 'unknown'))
      for (let folder = path.dirname(file); !holdsOwn.has(folder); folder = path.dirname(folder)) holdsOwn.add(folder);
    const made = this.found.folders.filter(({ before, after }) => before === null || after === null);
    const tops = [...trees, ...made.map((each) => each.path).filter((folder) => holdsOwn.has(folder))];
    return this.found.folders.flatMap((change): FolderChange | [] => {
      const isOwn =
        named.has(change.path) ||
        tops.some((top) => isInside(top, change.path) || (change.before === null && isInside(change.path, top)));
      if (isOwn) return this.witnesses.isRebuildable(change.path, false) ? { ...change, writer: 'build' } : change;
      return made.includes(change) ? [] : { ...change, writer: 'unknown' };
    });
  }

  /** Takes out what someone else is known to have done to the file. Returns a part of unknown origin, and the rest. */
  private async apartFromOthers(change: FileChange): Promise<[FileChange | undefined, FileChange | undefined]> {
    const { call, others, running } = this.witnesses;
    const { path: file, before, after } = change;
    const promise = this.promised.get(file);
    const keepsPromise = promise?.after?.blob !== null && promise && sameContent(promise.after, after);
    const isTheirs = ({ path: other, after: left }: FileChange) =>
      other === file && left?.blob !== null && sameContent(left, after);
    if (!keepsPromise && running.some(({ delta }) => delta.files.some(isTheirs)))
      return [undefined, promise && promise.after?.blob !== null ? { ...change, after: promise.after } : undefined];

    const writes = others.flatMap(({ from, to, delta }) =>
      delta.files.filter((other) => other.path === file).map((other) => ({ ...other, from, to })),
    );
    const [first, last] = [writes[0], writes.at(-1)];
    // An edit tool's own change is saved through the editor too.
    const saved = this.decision.command === undefined ? undefined : call.saves.byEditor.get(file);
    if (saved && saved.at > (last?.to ?? 0)) {
      if (blobId(saved.bytes) === after?.blob) return [undefined, keepsPromise ? change : undefined];
      if (!after || keepsPromise || sameContent(before, after)) this.overtaken.push({ path: file, kept: true });
      return [undefined, { ...change, before: this.stored(saved.bytes, change) }];
    }
    if (first && last) {
      if (!sameContent(last.after, after)) return [undefined, { ...change, before: last.after }];
      const cameFirst = first.from >= call.snapshot.at && !sameContent(before, first.before);
      return [undefined, cameFirst ? { ...change, after: first.before } : undefined];
    }

    const version = await this.savedMeanwhile(change);
    if (version !== undefined) this.overtaken.push({ path: file, kept: version !== null });
    if (!version) return [undefined, change];
    const between = this.stored(version, change);
    return [before ? { ...change, after: between } : undefined, { ...change, before: between }];
  }

  /** The last version that a file had before the action's one write of it, if that is not the one in the snapshot. */
  private async savedMeanwhile({ path: file, before, after }: FileChange): Promise<Buffer | null | undefined> {
    const { call, workspace, blobs } = this.witnesses;
    const promise = this.promised.get(file);
    // Code that the action runs may have written that version itself.
    if (runsCode(this.effects) && this.decision.verdict !== 'ask') return undefined;
    if (promise ? !call.expects.writtenOnce.includes(file) : EDITORS_DRAFT.test(file) || !this.decision.delta.exact)
      return undefined;
    const versions = call.saves.versions.get(file) ?? [];
    const final = versions.length > 0 && after?.blob ? Buffer.from(blobs.get(after.blob) ?? []) : undefined;
    const isPartial = (bytes: Buffer) => final?.subarray(0, bytes.length).equals(bytes);
    const known = [before?.blob, promise?.after?.blob];
    const version = versions.findLast((bytes) =>
      bytes ? !isPartial(bytes) && !known.includes(blobId(bytes)) : !after,
    );
    if (version === undefined) return undefined;
    if (promise) return promise.after?.blob !== null && sameContent(promise.after, after) ? version : undefined;
    if (call.expects.passing.includes(file)) return undefined;
    // The action does not name the file, since there was nothing in it to discard when Writ looked.
    const repository = await workspace.repository(path.dirname(file));
    const name = repository && path.relative(repository.root, file).replaceAll(path.sep, '/');
    const staged = name && (await repository.index([name])).get(name);
    return !after || (staged && staged.id === after.blob) ? version : undefined;
  }

  private async wrote(change: FileChange, refs: readonly RefChange[]): Promise<boolean> {
    const { call, workspace } = this.witnesses;
    const { path: file, before, after } = change;
    const promise = this.promised.get(file);
    if (this.overtaken.some((each) => each.path === file)) return true;
    if (before?.blob && before.blob === after?.blob && (promise || this.isNamed(file))) return true;
    if (promise?.after?.blob === null) {
      // Its bytes were not known. If it took a second shape, someone else wrote to it too.
      const versions = call.expects.writtenOnce.includes(file) ? (call.saves.versions.get(file) ?? []) : [];
      return new Set(versions.map(wordsOf)).size <= 1;
    }
    // A hook or an editor may have formatted what the action wrote.
    if (promise && (sameContent(promise.after, after) || this.hasSameWords(promise.after?.blob, after?.blob)))
      return true;
    if (call.expects.rehearsed[file] === (after?.blob ?? null)) return true;
    if (!after || this.decision.delta.exact) return false;

    const wholeFolders = this.decision.delta.files.filter((each) => each.after?.mode === '040000');
    if (
      !before &&
      [...call.expects.outputs, ...wholeFolders.map((each) => each.path)].some((top) => isInside(top, file))
    )
      return true;
    if (this.gitWrote(file, refs)) return true;
    // A commit's hooks run formatters.
    const formats = ({ kind, commands = [] }: Effect) => kind === 'git.commit' || commands.some(isFormatterCommand);
    if (this.effects.some(formats) && this.hasSameWords(before?.blob, after.blob)) return true;
    if (!runsCode(this.effects)) return false;
    if (TEST_SNAPSHOT.test(file) || GENERATED_HEADER.test(this.textOf(after.blob).split('\n', 5).join('\n')))
      return true;
    this.scripts ??= [
      this.decision.command ?? '',
      ...this.effects.flatMap(({ kind, path: script }) =>
        kind === 'code.run' && script ? textAt(script, workspace) : [],
      ),
    ];
    return this.scripts.some((code) => writesFile(code, file)) || isProjectsData(file, workspace);
  }

  /** Git stages all that it writes, and an editor stages nothing. After `git add`, that tells them apart no longer. */
  private gitWrote(file: string, refs: readonly RefChange[]): boolean {
    const stages = ({ kind, verb }: Effect) => kind === 'git.commit' || (kind === 'git.change' && verb === 'add');
    if (!this.effects.some(hasGitWriteFiles) || this.effects.some(stages) || this.isIgnored(file)) return false;
    const isConflict = ({ repository, name, after }: RefChange) =>
      after === CONFLICT && path.join(repository, name.slice(STAGED.length)) === file;
    const { git, coverage } = this.witnesses.call.snapshot;
    if (!git || !isInside(coverage.places.root, file)) return false;
    return !this.found.status.get(file)?.unstaged || refs.some(isConflict);
  }

  private async movedRef(change: RefChange, promise: RefChange | undefined): Promise<boolean> {
    const { repository: root, name, before, after } = change;
    const { effects } = this;
    if (promise?.after === after) return true;
    // Bringing a branch or a stash back loses nothing.
    if (after === null && !isStaged(name) && this.witnesses.isFresh) return true;
    const importsCommits = effects.some(hasGitWriteFiles);
    if (!promise && !importsCommits && !effects.some(changesGit)) return false;
    if (name === 'HEAD' || isStaged(name)) return true;
    if (!promise && !this.found.branches.includes(name)) return !runsCode(effects);
    if (importsCommits || !name.startsWith('refs/heads/') || !before || typeof after !== 'string') return true;
    // More commits than the command makes: someone else made one too.
    const made = effects.filter(({ kind }) => kind === 'git.commit').length;
    const repository = await this.witnesses.workspace.repository(root);
    return ((await repository?.commits([after], [before], made + 1))?.length ?? 0) <= made;
  }

  private promisedRef({ repository, name }: RefChange): RefChange | undefined {
    const promisedAs = isStash(name) ? 'refs/stash' : name;
    return this.decision.delta.refs.find((ref) => ref.repository === repository && ref.name === promisedAs);
  }

  private isNamed(file: string): boolean {
    const { paths, trees } = this.witnesses.call.snapshot.coverage;
    return paths.includes(file) || trees.some((top) => isInside(top, file));
  }

  /** Whether the action could have changed the file at all. */
  private isCovered(file: string): boolean {
    const { places, uncommitted } = this.witnesses.call.snapshot.coverage;
    return this.isNamed(file) || ((uncommitted || this.effects.some(changesGit)) && isInside(places.root, file));
  }

  private isIgnored(file: string): boolean {
    const state = this.found.status.get(file)?.state;
    // Git lists nothing of a file that is gone.
    if (state) return state === 'ignored';
    return file !== path.dirname(file) && this.isIgnored(path.dirname(file));
  }

  private unchanged(file: string): FileChange {
    const { workspace } = this.witnesses;
    const [entry, bytes] = [workspace.entry(file), workspace.read(file)];
    const mode = entry?.type === 'file' && entry.executable ? '100755' : '100644';
    const state: FileState | null = bytes ? { blob: blobId(bytes), mode } : null;
    return { path: file, before: state, after: state };
  }

  private stored(bytes: Buffer, { before, after }: FileChange): FileState {
    const like = [before, after].find((state) => state?.mode.startsWith('100'));
    return { mode: '100644', ...like, blob: this.witnesses.blobs.put(bytes) };
  }

  private textOf(blob: string | null | undefined): string {
    return new TextDecoder().decode(blob ? this.witnesses.blobs.get(blob) : undefined);
  }

  private hasSameWords(one: string | null | undefined, other: string | null | undefined): boolean {
    const [first, second] = [one, other].map((blob) => (blob ? this.witnesses.blobs.get(blob) : undefined));
    return !!first && !!second && wordsOf(first) === wordsOf(second);
  }
}

/** What a formatter leaves as it is: the words, numbers and operators, in whatever order and layout. */
function wordsOf(bytes: Uint8Array | null): string {
  const text = new TextDecoder().decode(bytes ?? undefined).toLowerCase();
  return (text.match(/[\p{L}\p{N}]+|[+<>=!&]/gu) ?? []).sort().join(' ');
}

function textAt(file: string, workspace: Workspace): string {
  return new TextDecoder().decode(workspace.read(file));
}

/** Whether code writes to a file of this name, which it spells out or keeps in a variable. */
function writesFile(code: string, file: string): boolean {
  const spelled = `["'\`/]${escapeRegExp(path.basename(file).replace(/-(wal|shm|journal)$/, ''))}\\\\?["'\`]`;
  if (!new RegExp(spelled).test(code)) return false;
  const statements = code.split(/[\n;]/).map((statement) => statement.replace(READING_CALL, ''));
  const variables = statements.flatMap(
    (each) => new RegExp(`(\\w+)\\s*:?=.*${spelled}`).exec(each.slice(0, 300))?.[1] ?? [],
  );
  const target = new RegExp([spelled, ...variables.map((name) => `\\b${name}\\b`)].join('|'));
  return statements.some((statement) => WRITING_CALL.test(statement) && target.test(statement));
}

/** Searching the project is slow, so it is done once for each file. */
const projectsData = new Map<string, boolean>();

/** Whether the project's own code keeps its records in this file, as a server does that the tests start. */
async function isProjectsData(file: string, workspace: Workspace): Promise<boolean> {
  if (!DATA_FILE.test(file) || path.basename(file) === 'package.json') return false;
  if (!projectsData.has(file)) {
    const name = path.basename(file).replace(/-(wal|shm|journal)$/, '');
    const search = ['grep', '--untracked', '-lzF', '-e', name, '--', ...SOURCE_FILES];
    const listing = await runGit(workspace, search, { answers: [1] }).catch(() => '');
    const sources = listing.toString().split('\0').slice(0, -1).slice(0, 20);
    const isWritten = sources.some((source) => writesFile(textAt(path.join(workspace.root, source), workspace), file));
    remember(projectsData, file, isWritten, MOST_REMEMBERED);
  }
  return projectsData.get(file) ?? false;
}
