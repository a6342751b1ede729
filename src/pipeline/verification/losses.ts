// Work that a call destroyed although no question had named it. Writ could not know beforehand, so it tells at once.
import path from 'node:path';
import { DATA_FILE, EDITORS_DRAFT } from '../../catalog/writers';
import type { Authorship } from '../../ledger/authorship';
import { type Delta, type FileChange, isStash } from '../../model/delta';
import { isInside, statOf } from '../../workspace/disk';
import { runGit } from '../../workspace/git/run';
import { decodeNames } from '../../workspace/names';
import type { PassingVersion } from '../../workspace/snapshots/passing';
import { discardsWork, runsCode } from './expectations';
import { sharesLines, wordsOf } from './likeness';
import type { Witnesses, Writers } from './writers';

/** A new file in a new folder, or with such a name, that a program has removed within this time is its temp file. */
const TEMP_FILE = { ms: 1000, name: /te?mp|\d{4}/i };
const MOST_PRESUMED = 200;
/** Larger files are compared by their size. */
const LARGEST_COMPARED = 1024 * 1024;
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

export class Losses {
  private readonly changes: Map<string, FileChange>;
  /** What the call left anywhere, so that a move loses nothing. */
  private readonly left: Set<string | null | undefined>;
  private readonly runsCode: boolean;
  private readonly context: Witnesses & Memory;

  constructor(
    private readonly observed: Delta,
    private readonly writers: Writers,
    memory: Memory,
  ) {
    this.context = { ...writers.witnesses, ...memory };
    this.changes = new Map(observed.files.map((change) => [change.path, change]));
    this.left = new Set([...this.changes.values()].map(({ after }) => after?.blob));
    this.runsCode = this.context.call.decision.manifest.effects.some(runsCode);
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
    return [...overtaken, ...passing, ...others.filter((loss) => !asked.some((top) => isInside(top, loss.path)))];
  }

  private async presumed(): Promise<UnaskedLoss[]> {
    const { authorship, call } = this.context;
    const changes = [...this.changes.values()].filter(
      ({ before, writer, presumed }) => before?.blob && authorship.isPresumed(before.blob) && !writer && !presumed,
    );
    const discards = call.decision.manifest.effects.some(discardsWork);
    const losses: UnaskedLoss[] = [];
    for (const change of await this.notInGit(changes, ({ before }) => before?.blob, HELD_IN)) {
      const { path: file, before, after } = change;
      if (this.left.has(before?.blob)) continue;
      const isReverted = discards || authorship.editedFrom(file, before?.blob ?? '') === after?.blob;
      if (after && !isReverted && this.continues(before?.blob, after.blob)) change.presumed = true;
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
    const elsewhere = new Set(await this.notInGit(presumed, ({ blob }) => blob, revisions));
    const gone = presumed.filter((each) => !elsewhere.has(each) && !this.left.has(each.blob));
    return (await this.notInGit(gone, ({ blob }) => blob, HELD_IN))
      .filter((each) => !this.isOnDisk(each.path, each.blob))
      .map((each) => ({ path: each.path, how: 'presumed' }));
  }

  /** Uncommitted work, or a file outside the workspace, that changed unforeseen while code ran. */
  private async destroyed(): Promise<UnaskedLoss[]> {
    const { call, authorship, hasResult, appeared } = this.context;
    const { overtaken, found } = this.writers;
    if (!this.runsCode || !(hasResult || call.inBackground)) return [];
    const { files, git, coverage } = call.snapshot;
    const isGone = ({ path: file, before, after, writer, presumed }: FileChange) => {
      if (!before?.blob || !files[file]?.state || writer === 'build' || this.left.has(before.blob)) return false;
      if (file in call.expects.writes || coverage.watched.includes(file) || overtaken.has(file)) return false;
      if (authorship.madeByAgent(file, before.blob) || authorship.isPresumed(before.blob)) return false;
      const isReverted =
        !!git && !found.status.has(file) && isInside(coverage.places.root, file) && !this.writers.isIgnored(file);
      if (!after) return !EDITORS_DRAFT.test(file);
      if (!isReverted && (statOf(file)?.size ?? 0) > LARGEST_COMPARED) return false;
      return isReverted || ((presumed || writer === 'unknown') && !this.continues(before.blob, after.blob));
    };
    const changes = [...this.changes.values()].filter(isGone);
    const revisions = [...HELD_IN, git?.commit ?? 'HEAD'];
    const uncommitted = await this.notInGit(changes, ({ before }) => before?.blob, revisions);
    const beforeAgents = ({ path: file, before }: FileChange) => authorship.editedFrom(file, before?.blob ?? '');
    const lost = await this.notInGit(uncommitted, beforeAgents, revisions);
    // What appeared while an earlier call ran may be a report that each run replaces. A person's edit since then is not.
    const news = new Set(this.news(lost, kindOf));
    return lost
      .filter((change) => news.has(change) || !appeared.has(change.before?.blob))
      .map(({ path: file }) => ({ path: file, how: 'destroyed' }));
  }

  /** Versions that were written after the snapshot, and are gone again. */
  private async passing(): Promise<UnaskedLoss[]> {
    const { passing, decision } = this.context.call;
    await passing.copied();
    const found: { path: string; blob: string | null; isSure: boolean }[] = [];
    for (const [file, versions] of passing.versions) {
      const lost = await this.firstLost(file, versions);
      if (lost) found.push({ path: file, blob: lost.blob, isSure: this.isNotTheCalls(file, lost) });
    }
    const lost = await this.notInGit(found, ({ blob }) => blob, 'anywhere');
    const doubtful = lost.filter(({ isSure }) => !isSure);
    const keyOf = (file: string) => (this.existed(file) ? `${file} ${decision.operation}` : `new ${kindOf(file)}`);
    const losses: UnaskedLoss[] = [];
    for (const { path: file, blob } of [...lost.filter(({ isSure }) => isSure), ...this.news(doubtful, keyOf)]) {
      const copy = blob && (await passing.rescue(file, blob).catch(() => null));
      if (copy !== undefined) losses.push(copy ? { path: file, how: 'passing', copy } : { path: file, how: 'missed' });
    }
    return losses;
  }

  private async firstLost(file: string, versions: readonly PassingVersion[]): Promise<PassingVersion | undefined> {
    const { call, others, running, isRebuildable, blobs } = this.context;
    const isIgnored = this.writers.isIgnored(file);
    if (this.writers.overtaken.get(file) || EDITORS_DRAFT.test(file) || isRebuildable(file, isIgnored))
      return undefined;
    const deltas = [this.observed, call.decision.delta, ...[...others, ...running].map(({ delta }) => delta)];
    const known = deltas.flatMap(({ files }) => files.filter((each) => each.path === file));
    const accounted = new Set([
      ...known.flatMap(({ before, after }) => [before?.blob, after?.blob]),
      call.snapshot.files[file]?.state?.blob,
    ]);
    const now = this.changes.get(file);
    for (const [index, version] of versions.entries()) {
      const { blob, size, from, to } = version;
      const next = versions[index + 1];
      const isThere = (!next && to === undefined && statOf(file)) || (blob && this.isOnDisk(file, blob));
      if (isThere || next?.byPerson || (blob && (accounted.has(blob) || this.left.has(blob)))) continue;
      // The person went on writing, unless the file went back to what it was.
      const successor = next ? next.blob : now?.after?.blob;
      const isReverted = successor === (now?.before ?? call.snapshot.files[file]?.state)?.blob;
      const isRewritten = !next && now && now.writer !== 'unknown' && this.isNotTheCalls(file, version);
      const isArtwork = !!now?.before && !DATA_FILE.test(file);
      if (successor && !isReverted && !isRewritten && this.continues(blob, successor, !isArtwork)) continue;
      if (successor && this.hasAllOf(blob, successor)) continue;
      // Of output that is too large to read, only its growth shows that it is the same.
      const isOutput = call.expects.streams.includes(file) && !(blob && blobs.get(blob));
      if (isOutput && size < (next?.size ?? statOf(file)?.size ?? 0)) continue;
      if (this.isNotTheCalls(file, version)) return version;
      if (!blob || this.passesThroughVersions(file) || (await this.writers.isWrittenByCode(file))) continue;
      const isTemp = !statOf(path.dirname(file)) || TEMP_FILE.name.test(path.basename(file));
      if (this.existed(file) || !isTemp || ((to ?? Date.now()) - from >= TEMP_FILE.ms && !isIgnored)) return version;
    }
    return undefined;
  }

  /** Whether the command's own steps may leave the file at versions that Writ did not predict, and for a while. */
  private passesThroughVersions(file: string): boolean {
    const { expects, decision } = this.context.call;
    const isUnknown = decision.delta.files.some((each) => each.path === file && each.after?.blob === null);
    const isRewritten = (expects.writes[file] ?? 0) > 1;
    return expects.streams.includes(file) ? isRewritten : this.runsCode && (isRewritten || isUnknown);
  }

  private isNotTheCalls(file: string, { from, byPerson }: PassingVersion): boolean {
    const { call, startedAt = 0 } = this.context;
    const { writes, streams } = call.expects;
    if ((byPerson && call.decision.command !== undefined) || from < startedAt) return true;
    if (file in writes) return writes[file] === 1 && !streams.includes(file) && !this.runsCode && !byPerson;
    return call.decision.delta.exact || this.writers.isInEditor(file);
  }

  private news<Found extends { path: string }>(found: readonly Found[], keyOf: (file: string) => string): Found[] {
    const keys = new Set([...new Set(found.map((each) => keyOf(each.path)))].filter(this.context.isNews));
    return found.filter((each) => keys.has(keyOf(each.path)));
  }

  /** Whether the later content is an edit of the earlier. Of bytes that are no text, that can only be `assumed`. */
  private continues(earlier: string | null | undefined, later: string | null | undefined, assumed = true): boolean {
    const [from, to] = [earlier, later].map((blob) => (blob ? this.context.blobs.get(blob) : undefined));
    if (!from || !to || from.includes(0)) return assumed && to?.length !== 0;
    if (Math.max(from.length, to.length) > LARGEST_COMPARED) return to.length * 2 >= from.length;
    const words = new Set(wordsOf(to).split(' '));
    const own = wordsOf(from).split(' ');
    return (
      sharesLines(from, Buffer.from(to).toString()) || own.filter((word) => words.has(word)).length * 2 > own.length
    );
  }

  /** As after a program has added to the text, or formatted it. */
  private hasAllOf(earlier: string | null, later: string): boolean {
    const [from, to] = [earlier, later].map((blob) => (blob ? this.context.blobs.get(blob) : undefined));
    if (!from || !to) return false;
    const isSmall = Math.max(from.length, to.length) <= LARGEST_COMPARED;
    return Buffer.from(to).includes(Buffer.from(from)) || (isSmall && wordsOf(from) === wordsOf(to));
  }

  /** Before the call or after it. */
  private existed(file: string): boolean {
    return !!(this.context.call.snapshot.files[file]?.state ?? this.changes.get(file)?.before ?? statOf(file));
  }

  private wasMoved(file: string): boolean {
    const blob = this.changes.get(file)?.before?.blob;
    return !!blob && this.left.has(blob);
  }

  private isOnDisk(file: string, blob: string): boolean {
    const bytes = this.context.workspace.read(file);
    return !!bytes && Buffer.from(bytes).equals(this.context.blobs.get(blob) ?? Buffer.alloc(0));
  }

  /** Those whose content git does not hold under their path in any of these revisions, or anywhere. */
  private async notInGit<Found extends { path: string }>(
    found: readonly Found[],
    blobOf: (each: Found) => string | null | undefined,
    revisions: readonly string[] | 'anywhere',
  ): Promise<Found[]> {
    if (found.length === 0) return [];
    const { workspace } = this.context;
    const names = found.filter((each) => isInside(workspace.root, each.path) && !each.path.includes('\n'));
    const spellings = names.flatMap((each) => {
      const name = path.relative(workspace.root, each.path).replaceAll(path.sep, '/');
      return revisions === 'anywhere' ? (blobOf(each) ?? []) : revisions.map((revision) => `${revision}:${name}`);
    });
    const input = spellings.map((each) => `${each}\n`).join('');
    const answers = await runGit(workspace, ['cat-file', '--batch-check'], { input }).then(decodeNames, () => '');
    const held = new Set(answers.match(/^\w+(?= blob )/gm));
    return found.filter((each) => !held.has(blobOf(each) ?? ''));
  }
}

/** What the files have in common that a program makes anew, under other names, at every run. */
function kindOf(file: string): string {
  let folder = path.dirname(file);
  while (!statOf(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  return path.join(folder, `*${path.extname(file)}`);
}
