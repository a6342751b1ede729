// Work that a call destroyed although no question had named it. Writ could not know beforehand, so it tells at once.

import path from 'node:path';
import { DATA_FILE, EDITORS_DRAFT } from '../../catalog/writers';
import type { Authorship } from '../../ledger/authorship';
import { type Delta, type FileChange, isStash } from '../../model/delta';
import { isWithin } from '../../model/paths';
import { statOf } from '../../workspace/disk';
import { Contents, LARGEST_COMPARED } from './contents';
import { discardsWork, runsCode } from './expectations';
import { type Aftermath, type LostSave, LostSaves } from './lost-saves';
import type { Witnesses, Writers } from './writers';

const MOST_PRESUMED = 200;
/** Where git holds a file's content: the index, this branch and the last one, and the newest stash. */
const HELD_IN = [':0', 'HEAD', '@{-1}', 'stash', 'stash^3'];

export interface UnaskedLoss {
  path: string;
  /**
   * - `overtaken`: someone saved it while the call waited. Undo brings that text back.
   * - `missed`: the same, but there is no copy.
   * - `passing`: it held text for a time that is gone, and that `copy` has.
   * - `presumed`: it was discarded as a program's output, which a person may have edited.
   * - `destroyed`: a program deleted or replaced uncommitted work.
   * - `unkept`: it was too large to keep.
   */
  how: 'overtaken' | 'missed' | 'passing' | 'presumed' | 'destroyed' | 'unkept';
  copy?: string;
}

interface Memory {
  authorship: Authorship;
  /** The content that was seen to appear during the session's calls, written by nobody that Writ knows. */
  appeared: Set<string | null | undefined>;
  /** True once for each key. What a program does at every run is told once. */
  isNews(key: string): boolean;
}

export class Losses implements Aftermath {
  readonly changes: Aftermath['changes'];
  readonly left: Aftermath['left'];
  readonly contents: Contents;
  private readonly context: Witnesses & Memory;

  constructor(
    readonly observed: Delta,
    private readonly writers: Writers,
    memory: Memory,
  ) {
    this.context = { ...writers.witnesses, ...memory };
    this.changes = new Map(observed.files.map((change) => [change.path, change]));
    this.left = new Set([...this.changes.values()].map(({ after }) => after?.blob));
    this.contents = new Contents(this.context.blobs, this.context.workspace);
  }

  /** It also marks each change that carries presumed content on, so call it before the changes are recorded. */
  async find(notKept: readonly string[]): Promise<UnaskedLoss[]> {
    const asked = this.context.call.decision.manifest.effects.flatMap(({ loss, path: top }) => (loss && top) || []);
    const passing = await this.passing();
    const overtaken = [...this.writers.overtaken]
      .filter(([file, isKept]) => !(isKept && this.wasMoved(file)) && !passing.some((loss) => loss.path === file))
      .map(([file, isKept]): UnaskedLoss => ({ path: file, how: isKept ? 'overtaken' : 'missed' }));
    const unkept = notKept
      .filter((file) => this.context.isNews(`unkept ${file}`) || !this.changes.get(file)?.after)
      .map((file): UnaskedLoss => ({ path: file, how: 'unkept' }));
    const others = [
      ...unkept,
      ...(await this.destroyed()),
      ...(await this.presumed()),
      ...(await this.inDroppedRefs()),
    ];
    for (const { after, writer } of this.observed.files)
      if (writer === 'unknown') this.context.appeared.add(after?.blob);
    return [...overtaken, ...passing, ...others.filter((loss) => !asked.some((top) => isWithin(top, loss.path)))];
  }

  private async presumed(): Promise<UnaskedLoss[]> {
    const { authorship, call } = this.context;
    const changes = [...this.changes.values()].filter(
      ({ before, writer, presumed }) => before?.blob && authorship.isPresumed(before.blob) && !writer && !presumed,
    );
    const discards = call.decision.manifest.effects.some(discardsWork);
    const losses: UnaskedLoss[] = [];
    for (const change of await this.contents.notInGit(changes, ({ before }) => before?.blob, HELD_IN)) {
      const { path: file, before, after } = change;
      if (this.left.has(before?.blob)) continue;
      const isReverted = discards || authorship.editedFrom(file, before?.blob ?? '') === after?.blob;
      if (after && !isReverted && this.contents.continues(before?.blob, after.blob)) change.presumed = true;
      else if (this.context.isNews(`${before?.blob}`)) losses.push({ path: file, how: 'presumed' });
    }
    return losses;
  }

  /** Such content may have gone into a stash or a branch, which is the agent's to drop. */
  private async inDroppedRefs(): Promise<UnaskedLoss[]> {
    const { authorship, call, workspace } = this.context;
    const dropped = this.observed.refs.filter(
      ({ name, after, writer }) => !after && !writer && (isStash(name) || name.startsWith('refs/heads/')),
    );
    if (dropped.length === 0 || call.decision.verdict !== 'allow') return [];
    const presumed = authorship.presumedIn(workspace.root).slice(-MOST_PRESUMED);
    const revisions = dropped.flatMap(({ before }) => [`${before}`, `${before}^3`]);
    const elsewhere = new Set(await this.contents.notInGit(presumed, ({ blob }) => blob, revisions));
    const gone = presumed.filter((each) => !elsewhere.has(each) && !this.left.has(each.blob));
    return (await this.contents.notInGit(gone, ({ blob }) => blob, HELD_IN))
      .filter((each) => !this.contents.isOnDisk(each.path, each.blob))
      .map((each) => ({ path: each.path, how: 'presumed' }));
  }

  /** Uncommitted work, or a file outside the workspace, that changed unforeseen while code ran. */
  private async destroyed(): Promise<UnaskedLoss[]> {
    const { call, authorship, hasResult, appeared } = this.context;
    if (!call.decision.manifest.effects.some(runsCode)) return [];
    const { files, git, coverage } = call.snapshot;
    const unforeseen = [...this.changes.values()].filter(({ path: file, before, writer }) => {
      if (!before?.blob || !files[file]?.state || writer === 'build' || this.left.has(before.blob)) return false;
      if (file in call.expects.writes || coverage.watched.includes(file) || this.writers.overtaken.has(file))
        return false;
      return !authorship.madeByAgent(file, before.blob) && !authorship.isPresumed(before.blob);
    });
    const start = git?.commit ?? 'HEAD';
    // A file that differs from a commit now was not reverted, so most calls need no git here.
    const clean = unforeseen.filter(
      ({ path: file }) => !this.writers.found.status.has(file) && !this.writers.isIgnored(file),
    );
    const unreverted = new Set(await this.contents.notInGit(clean, ({ after }) => after?.blob, [start]));
    const reverted = new Set(clean.filter((change) => !unreverted.has(change)));
    const changes = unforeseen.filter((change) => {
      const { path: file, before, after, writer, presumed } = change;
      if (!after) return (hasResult || !writer) && !EDITORS_DRAFT.test(file);
      if (reverted.has(change)) return true;
      // A database changes with every test run, and a picture or a document does not.
      const isData = DATA_FILE.test(file) || this.writers.isIgnored(file);
      if (!(presumed || writer === 'unknown') || (isData && (statOf(file)?.size ?? 0) > LARGEST_COMPARED)) return false;
      return !this.contents.continues(before?.blob, after.blob, isData);
    });
    const revisions = [...HELD_IN, start];
    const uncommitted = await this.contents.notInGit(changes, ({ before }) => before?.blob, revisions);
    const beforeAgents = ({ path: file, before }: FileChange) => authorship.editedFrom(file, before?.blob ?? '');
    const lost = await this.contents.notInGit(uncommitted, beforeAgents, revisions);
    // What appeared while an earlier call ran may be a report that each run replaces. A person's edit since then is not.
    // Nor is it news that a package manager takes out what it has put in.
    const writesManifests = call.decision.manifest.effects.some(({ needs }) => needs?.includes('manifests'));
    const news = new Set(writesManifests ? [] : this.news(lost, (change) => kindOf(change.path)));
    return lost
      .filter((change) => news.has(change) || !appeared.has(change.before?.blob))
      .map(({ path: file }) => ({ path: file, how: 'destroyed' }));
  }

  /** Versions that were written after the snapshot, and are gone again. */
  private async passing(): Promise<UnaskedLoss[]> {
    const { passing, decision } = this.context.call;
    const lost = await new LostSaves(this, this.writers).find();
    const doubtful = lost.filter(({ isSure }) => !isSure);
    const keyOf = ({ path: file, existed }: LostSave) =>
      existed ? `${file} ${decision.operation}` : `new ${kindOf(file)}`;
    const losses: UnaskedLoss[] = [];
    for (const { path: file, blob } of [...lost.filter(({ isSure }) => isSure), ...this.news(doubtful, keyOf)]) {
      const copy = blob && (await passing.rescue(file, blob).catch(() => null));
      if (copy !== undefined) losses.push(copy ? { path: file, how: 'passing', copy } : { path: file, how: 'missed' });
    }
    return losses;
  }

  private news<Found>(found: readonly Found[], keyOf: (each: Found) => string): Found[] {
    const keys = new Set([...new Set(found.map(keyOf))].filter(this.context.isNews));
    return found.filter((each) => keys.has(keyOf(each)));
  }

  private wasMoved(file: string): boolean {
    const blob = this.changes.get(file)?.before?.blob;
    return !!blob && this.left.has(blob);
  }
}

/** What the files have in common that a program makes anew, under other names, at every run. */
function kindOf(file: string): string {
  let folder = path.dirname(file);
  while (!statOf(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  return path.join(folder, `*${path.extname(file)}`);
}
