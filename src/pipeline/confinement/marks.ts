// Code that an exposed session wrote, or that somebody else's ref brought, is marked: in later sessions too, until it is
// gone, is on the remote's default branch, or the user clears it.

import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { DEPENDENCY_FOLDERS, isToolOutput } from '../../catalog/caches';
import { isInert } from '../../catalog/file-kinds';
import { decoded } from '../../effects/data';
import { slashed } from '../../effects/paths/spelling';
import type { FileChange } from '../../model/delta';
import { blobId, blobIdWithLf } from '../../model/digest';
import type { Effect } from '../../model/effect';
import { isWithin } from '../../model/paths';
import { remember } from '../../model/recent';
import type { Repository, Tree } from '../../model/repository';
import { excerpt } from '../../model/text';
import { readText, type Workspace } from '../../model/workspace';
import { replaceWhole, textOf } from '../../sandbox/confine/places';
import { attempt, statOf } from '../../workspace/disk';
import { inFetchHead, type Proposal, Proposals, publishedCommit } from './proposals';

const Mark = z.object({
  /** The outside text or the ref that it goes back to. */
  origin: z.string(),
  /** The file's blob before it was marked, and those that it has had since. */
  before: z.string().nullable(),
  blobs: z.array(z.string()),
  /** When the code was first seen to be gone. A switch of branches can bring it back, and the mark with it. */
  goneAt: z.int().optional(),
});
type Mark = z.infer<typeof Mark>;

const MarksFile = z.object({
  version: z.literal(1),
  /** By absolute path. */
  files: z.record(z.string(), Mark),
  /** The commits of pull requests that the user has cleared. */
  cleared: z.array(z.string()),
  /** By git folder: the commits that sessions fetched from others, with what each is called. */
  fetched: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  /** The dependency folders that were installed for a commit of somebody else's, by absolute path. */
  installed: z.record(z.string(), z.object({ commit: z.string(), about: z.string(), stamp: z.string() })).optional(),
});
type MarksFile = z.infer<typeof MarksFile>;

const MOST_BLOBS = 10;
const MOST_REMEMBERED = 5000;
const MOST_FETCHED = 200;
const MOST_FILES_AT_ONCE = 500;
const GONE_KEPT_MS = 90 * 24 * 60 * 60_000;

/** Marked code that is there now: a file, a dependency folder, or the checked-out commit of a pull request. */
export interface MarkedCode {
  path?: string;
  /** Fits after "may run". */
  about: string;
}

export class Marks {
  private stored: MarksFile = { version: 1, files: {}, cleared: [] };
  private text = '';
  private published: { commit: string; tree: Tree } | undefined;
  /** Every marked file is looked at before and after each run of code, and these keep that quick. */
  private readonly lastRead = new Map<string, { stamp?: string; ids: string[] }>();
  private readonly commits = new WeakMap<Repository, string | undefined>();
  private readonly proposals = new Proposals(({ commonFolder }) => ({
    fetched: this.stored.fetched?.[commonFolder] ?? {},
    cleared: this.stored.cleared,
  }));

  /** Without Writ's folder they live in memory. So do changes, unless it `saves`. */
  constructor(
    private readonly writHome?: string,
    private readonly options = { saves: false },
  ) {}

  /** The marked code in these work trees or files. It changes nothing. */
  async in(places: readonly string[], workspace: Workspace): Promise<MarkedCode[]> {
    const found: MarkedCode[] = [];
    const isReadable = this.load();
    for (const top of places) {
      const proposal = await this.checkedOutProposal(top, workspace);
      if (proposal) found.push({ about: proposal.about });
    }
    for (const [file, mark] of this.within(places))
      if ((await this.stateOf(file, mark, workspace)).present)
        found.push({ path: file, about: describeMark(path.relative(workspace.root, file), mark.origin) });
    for (const [folder, { commit, about, stamp }] of Object.entries(this.stored.installed ?? {}))
      if (places.includes(path.dirname(folder)) && stampOf(folder) === stamp) {
        const repository = await workspace.repository(path.dirname(folder));
        if (!repository || !(await this.proposals.isReviewed(commit, repository)))
          found.push({ path: folder, about: `${path.relative(workspace.root, folder)}, as installed for ${about}` });
      }
    if (!isReadable) found.push({ about: 'code that may be marked, since Writ cannot read its marks.json' });
    return found;
  }

  /** Marks the code among these changes. With no `origin`, only a copy or a new name of marked content is. */
  add(changes: readonly FileChange[], origin: string | undefined, { arePlanned = false } = {}): void {
    if (changes.length === 0 || !this.load()) return;
    const { files } = this.stored;
    const origins = new Map(Object.values(files).flatMap((mark) => mark.blobs.map((blob) => [blob, mark.origin])));
    for (const { path: file, before, after } of changes.filter(isCode).slice(0, MOST_FILES_AT_ONCE)) {
      const from = origin ?? origins.get(after?.blob ?? '');
      if (from === undefined) continue;
      const old = files[file];
      const isNew = !old || old.goneAt !== undefined;
      const mark = isNew ? { origin: from, before: before?.blob ?? null, blobs: old?.blobs ?? [] } : old;
      files[file] = withBlob(mark, after?.blob);
    }
    // The hook need not wait: the call's snapshot is on the disk, and comparing with it marks the files again.
    if (arePlanned) setImmediate(() => attempt(() => this.save()));
    else this.save();
  }

  /** Remembers the commits of others that these effects have just fetched. */
  async addFetched(effects: readonly Effect[], folder: string, workspace: Workspace): Promise<void> {
    const repository = await workspace.repository(folder);
    if (!repository || !this.load()) return;
    const { gitFolder, commonFolder } = repository;
    const fetched = inFetchHead(readText(workspace, path.join(gitFolder, 'FETCH_HEAD')) ?? '', effects);
    const all = [...Object.entries(this.stored.fetched?.[commonFolder] ?? {}), ...fetched];
    this.stored.fetched = { ...this.stored.fetched, [commonFolder]: Object.fromEntries(all.slice(-MOST_FETCHED)) };
    this.save();
  }

  /** What is installed for a pull request stays when its branch goes. */
  async addInstalled(top: string, workspace: Workspace): Promise<void> {
    const proposal = this.load() && (await this.checkedOutProposal(top, workspace));
    if (!proposal) return;
    const installed = Object.entries(this.stored.installed ?? {}).filter(([at, { stamp }]) => stampOf(at) === stamp);
    for (const folder of DEPENDENCY_FOLDERS.map((name) => path.join(top, name))) {
      const stamp = stampOf(folder);
      if (stamp) installed.push([folder, { ...proposal, stamp }]);
    }
    this.stored.installed = Object.fromEntries(installed);
    this.save();
  }

  /** The code of others that these words of git commands name. */
  async proposalAmong(words: readonly string[], folder: string, workspace: Workspace): Promise<string | undefined> {
    const repository = words.length > 0 && this.load() && (await workspace.repository(folder));
    return repository ? (await this.proposals.among(words, repository, workspace))?.about : undefined;
  }

  /** Notes which marked files of a workspace have changed or been merged, and which are gone anywhere. */
  async review(workspace: Workspace): Promise<void> {
    const states = [];
    this.load();
    for (const [file, mark] of Object.entries(this.stored.files))
      if (isWithin(workspace.root, file) || !workspace.entry(file))
        states.push({ file, mark, ...(await this.stateOf(file, mark, workspace)) });
    this.load();
    // Another session may have marked the file again meanwhile.
    for (const { file, mark, blob, present, merged } of states.filter(
      (one) => this.stored.files[one.file] === one.mark,
    )) {
      const goneAt = mark.goneAt ?? Date.now();
      if (present) this.stored.files[file] = withBlob({ ...mark, goneAt: undefined }, blob);
      else if (merged || Date.now() - goneAt > GONE_KEPT_MS) delete this.stored.files[file];
      else this.stored.files[file] = { ...mark, goneAt };
    }
    this.save();
  }

  async clear(workspace: Workspace): Promise<void> {
    if (!this.load()) this.text = textOf(this.file());
    const proposal = await this.checkedOutProposal(workspace.root, workspace);
    for (const name of DEPENDENCY_FOLDERS) delete this.stored.installed?.[path.join(workspace.root, name)];
    for (const [file] of this.within([workspace.root])) delete this.stored.files[file];
    if (proposal) this.stored.cleared.push(proposal.commit);
    this.save();
  }

  /** What the remote's default branch holds of a file. Marked code has had no say in that. */
  async publishedText(file: string, workspace: Workspace): Promise<string> {
    const repository = await workspace.repository(path.dirname(file));
    const id = repository && (await this.publishedId(file, repository));
    return id ? decoded(await repository.blob(id)) : '';
  }

  /** Whether a file is the same as on the remote's default branch. */
  async isPublished(file: string, workspace: Workspace, ids = this.idsOf(file, workspace)): Promise<boolean> {
    const repository = await workspace.repository(path.dirname(file));
    const id = repository && (await this.publishedId(file, repository));
    return id !== undefined && ids.includes(id);
  }

  /** The blob of a file, and that without carriage returns, which git may have added. None where it cannot be read. */
  private idsOf(file: string, workspace: Workspace): string[] {
    const stamp = workspace.stamp?.(file);
    const known = this.lastRead.get(file);
    if (stamp && known?.stamp === stamp) return known.ids;
    const bytes = workspace.read(file);
    const ids = bytes ? [blobId(bytes), blobIdWithLf(bytes)] : [];
    remember(this.lastRead, file, { stamp, ids }, MOST_REMEMBERED);
    return ids;
  }

  private within(places: readonly string[]): [string, Mark][] {
    return Object.entries(this.stored.files).filter(([file]) => places.some((top) => isWithin(top, file)));
  }

  private async stateOf(file: string, mark: Mark, workspace: Workspace) {
    const ids = this.idsOf(file, workspace);
    const [blob] = ids;
    if (!blob && !workspace.entry(file)) return { present: false };
    const wasMarked = mark.blobs.includes(blob ?? '');
    if (blob === mark.before || (mark.goneAt !== undefined && !wasMarked)) return { present: false };
    const isPublished = await this.isPublished(file, workspace, ids);
    return isPublished ? { present: false, merged: wasMarked } : { present: true, blob };
  }

  private async publishedId(file: string, repository: Repository): Promise<string | undefined> {
    if (!this.commits.has(repository)) this.commits.set(repository, await publishedCommit(repository));
    const commit = this.commits.get(repository);
    if (!commit) return undefined;
    if (this.published?.commit !== commit) this.published = { commit, tree: await repository.tree(commit) };
    return this.published.tree.get(slashed(path.relative(repository.root, file)))?.id;
  }

  private async checkedOutProposal(top: string, workspace: Workspace): Promise<Proposal | undefined> {
    const repository = workspace.entry(path.join(top, '.git')) && (await workspace.repository(top));
    return repository && this.proposals.checkedOut(repository, workspace);
  }

  private file(): string {
    return path.join(this.writHome ?? '', 'marks.json');
  }

  /** Returns false where the file is damaged. It then stays as it is, and all code counts as marked. */
  private load(): boolean {
    const text = this.writHome ? textOf(this.file()) : this.text;
    if (text === this.text) return true;
    const stored = text ? attempt(() => MarksFile.parse(JSON.parse(text))) : { ...this.stored, files: {} };
    if (stored) [this.stored, this.text] = [stored, text];
    return stored !== undefined;
  }

  private save(): void {
    const text = JSON.stringify(this.stored);
    const isEmpty =
      this.text === '' && Object.values(this.stored).every((part) => Object.keys(part ?? {}).length === 0);
    if (!this.writHome || !this.options.saves || text === this.text || isEmpty || !this.load()) return;
    fs.mkdirSync(this.writHome, { recursive: true, mode: 0o700 });
    replaceWhole(this.file(), text, 0o600);
    this.text = text;
  }
}

export function describeMark(what: string, origin: string): string {
  return `${excerpt(what)}, which was written after an agent read ${excerpt(origin)}`;
}

export function isCode({ path: file, after }: FileChange): boolean {
  return after !== null && after.mode !== '040000' && !isInert(slashed(file));
}

/** Of what a program changed, what is no output of a build: that would never reach the default branch. */
export async function withoutOutput(changes: readonly FileChange[], workspace: Workspace): Promise<FileChange[]> {
  const nameOf = ({ path: file }: FileChange) => slashed(path.relative(workspace.root, file));
  const code = changes.filter((change) => isCode(change) && !isToolOutput(nameOf(change)));
  const inRoot = code.filter((change) => isWithin(workspace.root, change.path));
  const repository = inRoot.length > 0 ? await workspace.repository(workspace.root) : undefined;
  const ignored = repository?.root === workspace.root ? await repository.ignored(inRoot.map(nameOf)) : new Set();
  return code.filter((change) => !ignored.has(nameOf(change)));
}

function withBlob(mark: Mark, blob: string | null | undefined): Mark {
  return blob && !mark.blobs.includes(blob) ? { ...mark, blobs: [...mark.blobs, blob].slice(-MOST_BLOBS) } : mark;
}

/** It changes when a dependency folder is made anew. `npm ci` keeps the folder, and makes all in it anew. */
function stampOf(folder: string): string | undefined {
  const stat = statOf(path.join(folder, '.bin')) ?? statOf(folder);
  return stat?.isDirectory() ? `${stat.ino} ${stat.birthtimeMs}` : undefined;
}
