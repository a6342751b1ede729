// Who made each change that is seen after a call. It is the action's only on evidence, since a person or another
// session may have been working at the same time.

import path from 'node:path';
import {
  EDITORS_DRAFT,
  editorsMarksOf,
  GENERATED_HEADER,
  isFormatterCommand,
  TEST_SNAPSHOT,
} from '../../catalog/writers';
import type { SeenWork } from '../../ledger/authorship';
import type { BlobStore } from '../../model/blobs';
import type { Decision } from '../../model/decision';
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
} from '../../model/delta';
import { blobId } from '../../model/digest';
import type { Effect } from '../../model/effect';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import { statOf } from '../../workspace/disk';
import type { FollowedCall } from '../../workspace/snapshots';
import type { Comparison } from '../../workspace/snapshots/snapshot';
import type { IsRebuildable } from '../../workspace/snapshots/uncommitted';
import { sharesLines, wordsOf } from './contents';
import { changesGit, discardsWork, hasGitWriteFiles, makesStash, mayMakeBranch, runsCode } from './expectations';
import { isProjectsData, writesFile } from './writing-code';

/** A deletion that is found later than this is not put down to a call. */
const LONGEST_UNSEEN_MS = 2 * 60 * 60 * 1000;

export interface Witnesses {
  call: FollowedCall;
  /** What other calls and undos were seen to do since the snapshot, oldest first. */
  others: readonly SeenWork[];
  /** The other admitted calls that have no result yet. */
  running: readonly Decision[];
  /** The call has just reported. Otherwise it may have ended long ago, or never started. */
  hasResult: boolean;
  /** The call did not run before this time. Few hosts tell. */
  startedAt?: number;
  workspace: Workspace;
  blobs: BlobStore;
  isRebuildable: IsRebuildable;
}

export class Writers {
  /** The files that someone saved while the call waited, and that it then replaced, each with whether undo has that text. */
  readonly overtaken = new Map<string, boolean>();
  private readonly decision: Decision;
  private readonly effects: readonly Effect[];
  private readonly promised: Map<string, FileChange>;
  private readonly isRecent: boolean;
  private scripts?: string[];

  constructor(
    readonly found: Comparison,
    readonly witnesses: Witnesses,
  ) {
    this.decision = witnesses.call.decision;
    this.isRecent = witnesses.hasResult || Date.now() - witnesses.call.snapshot.at < LONGEST_UNSEEN_MS;
    this.effects = this.decision.manifest.effects;
    this.promised = new Map(this.decision.delta.files.map((change) => [change.path, change]));
  }

  /** The changes, without what is known to be someone else's. */
  async observed(): Promise<Delta> {
    const refs = await this.refs();
    const files = await this.files(refs);
    return { exact: this.found.exact, gaps: this.found.gaps, files, folders: this.folders(files), refs };
  }

  /** Whether the code that ran is known to write the file. */
  async isWrittenByCode(file: string): Promise<boolean> {
    const { workspace } = this.witnesses;
    if (!this.effects.some(runsCode)) return false;
    this.scripts ??= [
      this.decision.command ?? '',
      ...this.effects.flatMap(({ kind, path: script }) =>
        kind === 'code.run' && script ? new TextDecoder().decode(workspace.read(script)) : [],
      ),
    ];
    return (
      TEST_SNAPSHOT.test(file) || this.scripts.some((code) => writesFile(code, file)) || isProjectsData(file, workspace)
    );
  }

  /** Whether another editor has the file open, or had while the call was. */
  isInEditor(file: string): boolean {
    const { touched } = this.witnesses.call.passing;
    const marks = editorsMarksOf(path.basename(file)).map((name) => path.join(path.dirname(file), name));
    return touched.has(`${file}~`) || marks.some((mark) => touched.has(mark) || statOf(mark));
  }

  isIgnored(file: string): boolean {
    const state = this.found.status.get(file)?.state;
    // Git lists nothing of a file that is gone.
    if (state) return state === 'ignored';
    return file !== path.dirname(file) && this.isIgnored(path.dirname(file));
  }

  private async refs(): Promise<RefChange[]> {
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

  private async files(refs: readonly RefChange[]): Promise<FileChange[]> {
    const { call, isRebuildable } = this.witnesses;
    const seen = new Map(this.found.files.map((change) => [change.path, change]));
    // A file that was saved and then put back as it was shows no difference.
    for (const file of [...call.saves.byEditor.keys(), ...call.saves.versions.keys()])
      if (!seen.has(file) && this.isCovered(file)) seen.set(file, this.unchanged(file));
    const changes: FileChange[] = [];
    for (const change of seen.values()) {
      const [earlier, own] = await this.apartFromOthers(change);
      if (earlier) changes.push({ ...earlier, writer: 'unknown' });
      if (!own || (own.before === own.after && own.before?.blob !== null)) continue;
      const isBuilt = !this.promised.has(own.path) && isRebuildable(own.path, this.isIgnored(own.path));
      const isOwn = !isBuilt && (await this.wrote(own, refs));
      if (isOwn) changes.push(isOwn === 'presumed' ? { ...own, presumed: true } : own);
      else changes.push({ ...own, writer: isBuilt ? 'build' : 'unknown' });
    }

    // Bringing a file back loses nothing, so a deletion is the action's unless it is part of someone's rename or checkout.
    const renamed = new Set(changes.flatMap(({ writer, before, after }) => (writer && !before ? after?.blob : [])));
    const checkedOut = refs.some(({ name, writer }) => writer && ['HEAD', ...this.found.branches].includes(name));
    return changes.map(({ writer, ...change }) => {
      const isDeletion = writer === 'unknown' && !change.after && this.isRecent;
      const isOwn = isDeletion && !checkedOut && !(change.before?.blob && renamed.has(change.before.blob));
      return !writer || isOwn ? change : { ...change, writer };
    });
  }

  private folders(files: readonly FileChange[]): FolderChange[] {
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
        tops.some((top) => isWithin(top, change.path) || (change.before === null && isWithin(change.path, top)));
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
      const isDiscarded =
        sameContent(before, after) && this.effects.some(discardsWork) && (await this.isAsInIndex(change));
      if (!after || keepsPromise || isDiscarded) this.overtaken.set(file, true);
      return [undefined, { ...change, before: this.stored(saved.bytes, change) }];
    }
    if (first && last) {
      if (!sameContent(last.after, after)) return [undefined, { ...change, before: last.after }];
      const cameFirst = first.from >= call.snapshot.at && !sameContent(before, first.before);
      return [undefined, cameFirst ? { ...change, after: first.before } : undefined];
    }

    const version = await this.savedMeanwhile(change);
    if (version !== undefined) this.overtaken.set(file, version !== null);
    if (!version) return [undefined, change];
    const between = this.stored(version, change);
    return [before ? { ...change, after: between } : undefined, { ...change, before: between }];
  }

  /** The last version that a file had before the action's one write of it, if that is not the one in the snapshot. */
  private async savedMeanwhile({ path: file, before, after }: FileChange): Promise<Buffer | null | undefined> {
    const { call } = this.witnesses;
    const promise = this.promised.get(file);
    // Code that the action runs may have written that version itself.
    const isStream = call.expects.streams.includes(file);
    if (this.effects.some(runsCode) && this.decision.verdict !== 'ask' && !isStream) return undefined;
    const isWritten = file in call.expects.writes;
    if (promise ? call.expects.writes[file] !== 1 : isWritten || EDITORS_DRAFT.test(file)) return undefined;
    const known = [before?.blob, promise?.after?.blob];
    const version = this.versionsBefore({ path: file, before, after }).findLast((bytes) =>
      bytes ? !known.includes(blobId(bytes)) : !after,
    );
    if (version === undefined) return undefined;
    // Where the result was not known, the versions may be the other way round: the action's, and then a person's edit of it.
    if (promise?.after?.blob === null)
      return isStream && !sharesLines(version, this.textOf(after?.blob)) ? version : undefined;
    if (promise) return sameContent(promise.after, after) ? version : undefined;
    // The action does not name the file, since there was nothing in it to discard when Writ looked.
    return !after || (await this.isAsInIndex({ path: file, before, after })) ? version : undefined;
  }

  /** Whether the file now holds what the index does, as after git has discarded its changes. */
  private async isAsInIndex({ path: file, after }: FileChange): Promise<boolean> {
    const repository = await this.witnesses.workspace.repository(path.dirname(file));
    const name = repository && path.relative(repository.root, file).replaceAll(path.sep, '/');
    return !!name && !!after && (await repository.index([name])).get(name)?.id === after.blob;
  }

  /** The versions that a file was seen with, but for its last one and the beginnings of that. */
  private versionsBefore({ path: file, after }: FileChange): (Buffer | null)[] {
    const versions = this.witnesses.call.saves.versions.get(file) ?? [];
    const last = Buffer.from((versions.length > 0 && after?.blob && this.witnesses.blobs.get(after.blob)) || []);
    return versions.filter((bytes) => !bytes || !last.subarray(0, bytes.length).equals(bytes));
  }

  /** For a file that the action writes with bytes that were not known: whether nobody else did. */
  private wasSoleWriter(change: FileChange): boolean | 'presumed' {
    const { expects, saves } = this.witnesses.call;
    const { path: file, before } = change;
    const writes = expects.writes[file] ?? 1;
    if (expects.streams.includes(file)) return this.versionsBefore(change).length < writes;
    if (!saves.isWatching) {
      const isLikely = this.witnesses.hasResult && (!before || !this.effects.some(runsCode));
      const versions = this.witnesses.call.passing.versions.get(file) ?? [];
      return isLikely && (versions.every(({ blob }) => blob === change.after?.blob) || 'presumed');
    }
    // A formatter's version is no further one.
    return new Set(saves.versions.get(file)?.map(wordsOf)).size <= writes;
  }

  private async wrote(change: FileChange, refs: readonly RefChange[]): Promise<boolean | 'presumed'> {
    const { call, startedAt } = this.witnesses;
    const { path: file, before, after } = change;
    const promise = this.promised.get(file);
    if (this.overtaken.has(file)) return true;
    if (before?.blob && before.blob === after?.blob && (promise || this.isNamed(file))) return true;
    if (promise?.after?.blob === null && after) return this.wasSoleWriter(change);
    // A hook or an editor may have formatted what the action wrote.
    if (promise && (sameContent(promise.after, after) || this.hasSameWords(promise.after?.blob, after?.blob)))
      return true;
    if (call.expects.rehearsed[file] === (after?.blob ?? null)) return true;
    if (!after || this.decision.delta.exact) return false;
    if (startedAt && (statOf(file)?.ctimeMs ?? Infinity) < startedAt) return false;
    if (await this.gitWrote(file, refs)) return true;
    if (this.isInEditor(file)) return false;

    const wholeFolders = this.decision.delta.files.filter((each) => each.after?.mode === '040000');
    if (
      !before &&
      [...call.expects.newPaths, ...wholeFolders.map((each) => each.path)].some((top) => isWithin(top, file))
    )
      return this.mayHaveBeenEdited(change) ? 'presumed' : true;
    // A commit's hooks run formatters.
    const formats = ({ kind, commands = [] }: Effect) => kind === 'git.commit' || commands.some(isFormatterCommand);
    if (this.effects.some(formats) && this.hasSameWords(before?.blob, after.blob)) return true;
    if (!this.effects.some(runsCode)) return false;
    if (GENERATED_HEADER.test(this.textOf(after.blob).split('\n', 5).join('\n'))) return true;
    return (await this.isWrittenByCode(file)) && (!this.mayHaveBeenEdited(change) || 'presumed');
  }

  /** A person can edit a program's new file only once that has rested at another version. */
  private mayHaveBeenEdited({ path: file, before, after }: FileChange): boolean {
    const { passing, inBackground } = this.witnesses.call;
    const versions = passing.versions.get(file) ?? [];
    return !!before || !!inBackground || !this.witnesses.hasResult || versions.some(({ blob }) => blob !== after?.blob);
  }

  /** Git stages all that it writes, and an editor stages nothing. After `git add`, that tells them apart no longer. */
  private async gitWrote(file: string, refs: readonly RefChange[]): Promise<boolean> {
    const stages = ({ kind, verb }: Effect) => kind === 'git.commit' || (kind === 'git.change' && verb === 'add');
    if (!this.effects.some(hasGitWriteFiles) || this.effects.some(stages) || this.isIgnored(file)) return false;
    const isConflict = ({ repository, name, after }: RefChange) =>
      after === CONFLICT && path.join(repository, name.slice(STAGED.length)) === file;
    const { git, coverage } = this.witnesses.call.snapshot;
    if (!this.witnesses.hasResult || !git || !isWithin(coverage.places.root, file)) return false;
    if (!this.found.status.get(file)?.unstaged || refs.some(isConflict)) return true;

    // Writ runs no filter, so a file that git has only just written through one seems edited.
    const repository = await this.witnesses.workspace.repository(coverage.places.root);
    const name = path.relative(coverage.places.root, file).replaceAll(path.sep, '/');
    if (!repository || (await repository.conversions([name])).get(name) !== 'always') return false;
    const [written, indexed] = [file, path.join(repository.gitFolder, 'index')].map((each) => statOf(each)?.mtimeMs);
    const staged = (await repository.index([name])).get(name)?.id;
    return (
      !!written && !!indexed && written <= indexed && staged !== (await repository.resolve(`${git.commit}:${name}`))
    );
  }

  private async movedRef(change: RefChange, promise: RefChange | undefined): Promise<boolean> {
    const { repository: root, name, before, after } = change;
    const { effects } = this;
    const repository = await this.witnesses.workspace.repository(root);
    const promisedTree = typeof promise?.after === 'object' && promise.after?.tree;
    if (promise?.after === after) return true;
    if (promisedTree && after && promisedTree === (await repository?.resolve(`${after}^{tree}`))) return true;
    if (this.decision.delta.exact && !isStash(name) && !isStaged(name)) return false;
    // Bringing a branch or a stash back loses nothing.
    if (after === null && !isStaged(name) && this.isRecent) return true;
    if (!this.witnesses.hasResult) return false;
    const importsCommits = effects.some(hasGitWriteFiles);
    if (!promise && !importsCommits && !effects.some(changesGit)) return false;
    if (name === 'HEAD' || isStaged(name)) return true;
    // Undo would drop a new stash or branch, which may hold the only copy of a person's work.
    if (isStash(name)) {
      const made = this.found.refs.filter((ref) => isStash(ref.name) && ref.after);
      return made.length <= effects.filter(makesStash).length;
    }
    if (!promise && !before && name.startsWith('refs/heads/') && !effects.some(mayMakeBranch)) return false;
    if (!promise && !this.found.branches.includes(name)) return !effects.some(runsCode);
    if (importsCommits || !name.startsWith('refs/heads/') || !before || typeof after !== 'string') return true;
    // More commits than the command makes: someone else made one too.
    const made = effects.filter(({ kind }) => kind === 'git.commit').length;
    return ((await repository?.commits([after], [before], made + 1))?.length ?? 0) <= made;
  }

  private promisedRef({ repository, name }: RefChange): RefChange | undefined {
    const promisedAs = isStash(name) ? 'refs/stash' : name;
    return this.decision.delta.refs.find((ref) => ref.repository === repository && ref.name === promisedAs);
  }

  private isNamed(file: string): boolean {
    const { paths, trees } = this.witnesses.call.snapshot.coverage;
    return paths.includes(file) || trees.some((top) => isWithin(top, file));
  }

  /** Whether the action could have changed the file at all. */
  private isCovered(file: string): boolean {
    const { places, uncommitted } = this.witnesses.call.snapshot.coverage;
    return this.isNamed(file) || ((uncommitted || this.effects.some(changesGit)) && isWithin(places.root, file));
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
