// Which of the versions that files passed through during a call are gone, and may have been a person's.
import path from 'node:path';
import { DATA_FILE, EDITORS_DRAFT } from '../../catalog/writers';
import type { Delta, FileChange } from '../../model/delta';
import { statOf } from '../../workspace/disk';
import type { PassingVersion } from '../../workspace/snapshots/passing';
import type { Contents } from './contents';
import { runsCode } from './expectations';
import type { Writers } from './writers';

/** A new file in a new folder, or with such a name, that a program has removed within this time is its temp file. */
const TEMP_FILE = { ms: 1000, name: /te?mp|\d{4}/i };

export interface LostSave {
  path: string;
  blob: string | null;
  /** The call cannot have written it. */
  isSure: boolean;
  /** The file was there before the call, or is now. */
  existed: boolean;
}

/** What a call did to files. */
export interface Aftermath {
  observed: Delta;
  changes: ReadonlyMap<string, FileChange>;
  /** What the call left anywhere, so that a move loses nothing. */
  left: ReadonlySet<string | null | undefined>;
  contents: Contents;
}

export class LostSaves {
  private readonly runsCode: boolean;

  constructor(
    private readonly aftermath: Aftermath,
    private readonly writers: Writers,
  ) {
    this.runsCode = writers.witnesses.call.decision.manifest.effects.some(runsCode);
  }

  /** The first of each file. */
  async find(): Promise<LostSave[]> {
    const { passing } = this.writers.witnesses.call;
    await passing.copied();
    const found: LostSave[] = [];
    for (const [file, versions] of passing.versions) {
      const lost = await this.firstLost(file, versions);
      if (lost)
        found.push({
          path: file,
          blob: lost.blob,
          isSure: this.isNotTheCalls(file, lost),
          existed: this.existed(file),
        });
    }
    return this.aftermath.contents.notInGit(found, ({ blob }) => blob, 'anywhere');
  }

  private async firstLost(file: string, versions: readonly PassingVersion[]): Promise<PassingVersion | undefined> {
    const { call, others, running, isRebuildable, blobs } = this.writers.witnesses;
    const { observed, changes, left, contents } = this.aftermath;
    const isIgnored = this.writers.isIgnored(file);
    if (this.writers.overtaken.get(file) || EDITORS_DRAFT.test(file) || isRebuildable(file, isIgnored))
      return undefined;
    const deltas = [observed, call.decision.delta, ...[...others, ...running].map(({ delta }) => delta)];
    const known = deltas.flatMap(({ files }) => files.filter((each) => each.path === file));
    const accounted = new Set([
      ...known.flatMap(({ before, after }) => [before?.blob, after?.blob]),
      call.snapshot.files[file]?.state?.blob,
    ]);
    const now = changes.get(file);
    for (const [index, version] of versions.entries()) {
      const { blob, size, from, to } = version;
      const next = versions[index + 1];
      const isThere = (!next && to === undefined && statOf(file)) || (blob && contents.isOnDisk(file, blob));
      if (isThere || next?.byPerson || (blob && (accounted.has(blob) || left.has(blob)))) continue;
      // The person went on writing, unless the file went back to what it was.
      const successor = next ? next.blob : now?.after?.blob;
      const isReverted = successor === (now?.before ?? call.snapshot.files[file]?.state)?.blob;
      const isRewritten = !next && now && now.writer !== 'unknown' && this.isNotTheCalls(file, version);
      const isArtwork = !!now?.before && !DATA_FILE.test(file);
      if (successor && !isReverted && !isRewritten && contents.continues(blob, successor, !isArtwork)) continue;
      if (successor && contents.hasAllOf(blob, successor)) continue;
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
    const { expects, decision } = this.writers.witnesses.call;
    const isUnknown = decision.delta.files.some((each) => each.path === file && each.after?.blob === null);
    const isRewritten = (expects.writes[file] ?? 0) > 1;
    return expects.streams.includes(file) ? isRewritten : this.runsCode && (isRewritten || isUnknown);
  }

  private isNotTheCalls(file: string, { from, byPerson }: PassingVersion): boolean {
    const { call, startedAt = 0 } = this.writers.witnesses;
    const { writes, streams } = call.expects;
    if ((byPerson && call.decision.command !== undefined) || from < startedAt) return true;
    if (file in writes) return writes[file] === 1 && !streams.includes(file) && !this.runsCode && !byPerson;
    return call.decision.delta.exact || this.writers.isInEditor(file);
  }

  private existed(file: string): boolean {
    return !!(
      this.writers.witnesses.call.snapshot.files[file]?.state ??
      this.aftermath.changes.get(file)?.before ??
      statOf(file)
    );
  }
}
