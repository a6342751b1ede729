import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { blobId } from '../../model/digest';
import type { Loss } from '../../model/effect';
import type { History } from '../../model/history';
import { isWithin } from '../../model/paths';
import { count, excerpt, listed } from '../../model/text';
import { filterInTurns, giveWay } from '../../model/turns';
import { type GitStanding, gitStandings, keptByGit, type UntrackedFiles, untrackedIn } from '../git/recoverable';
import { isRebuildable } from '../paths/rebuildable';
import { gitFolderOf } from '../paths/zones';
import type { Prediction } from '../prediction';
import { type Change, holdsOwnBytes, type StatedChange, stated } from './changes';
import type { Content } from './entry';
import { hasSameLines, linesLost, mayLoseWork, type Replacement, sharesWork } from './lost-lines';
import type { DiskStep, Overlay } from './overlay';

/** Work that exists nowhere else. `lines` is missing for a folder, and for a file that is not text. */
export interface LostFile {
  path: string;
  of: 'untracked' | 'edits' | 'commits';
  lines?: number;
  /** It is too large for a snapshot. */
  noUndo?: true;
  /** It stands for this many further files of a large folder, which were not read. */
  unread?: number;
}

/** A smaller file is always kept. */
const LARGE_FILE = 1024 * 1024;
/** Once a large folder would lose this many files, its other untracked files are only counted. */
const MOST_READ = 1000;

/**
 * What these changes would lose, by the path of the change: content that is in no commit, cannot be rebuilt and was not
 * made by an agent is deleted, reverted or mostly replaced, and no copy is among `all` the changes of the outcome.
 * `standings` keeps git's answers from one outcome to the next.
 */
export async function lossesOf(
  changes: readonly StatedChange[],
  all: readonly StatedChange[],
  outcome: Overlay,
  standings: Map<string, GitStanding>,
  prediction: Prediction,
): Promise<Map<string, LostFile[]>> {
  const copies = new Copies(all, outcome, prediction.context.history, (file) => prediction.zone(file) === 'scratch');
  const unkept = await tooLargeToKeep(changes, copies, prediction);
  const atRisk = await filterInTurns(changes, (change) => unkept.has(change) || isAtRisk(change, copies, prediction));
  const lost = new Map<string, LostFile[]>();
  if (atRisk.length === 0) return lost;

  // Only now is git asked, so that an ordinary edit starts no process.
  const asked = atRisk
    .map((change) => change.path)
    .filter((file) => !gitFolderOf(file) && (!standings.has(file) || outcome.real.entry(file)?.type === 'directory'));
  const untracked: UntrackedFiles = new Map();
  await gitStandings(prediction, asked, standings, untracked);
  for (const change of atRisk) {
    await giveWay();
    const isFolder = change.before?.type === 'directory';
    const standing = standings.get(change.path) ?? { state: 'untracked' };
    const losses = isFolder
      ? await lossesInFolder(change.path, standings, untracked, copies, outcome, prediction)
      : await lossOfFile(change, standing, prediction, unkept.has(change));
    if (losses.length === 0) continue;
    const noUndo =
      unkept.has(change) || (isFolder && (await prediction.context.workspace.canKeep?.([change.path])) === false);
    lost.set(change.path, noUndo ? losses.map((loss) => ({ ...loss, noUndo })) : losses);
  }
  return lost;
}

/** Undo is what makes an edit in place harmless. Where there can be none, any change of a file's bytes is a loss. */
async function tooLargeToKeep(
  changes: readonly StatedChange[],
  copies: Copies,
  prediction: Prediction,
): Promise<Set<StatedChange>> {
  const large = changes.filter((change) => prediction.disk.real.size(change.path) > LARGE_FILE);
  if (
    large.length === 0 ||
    (await prediction.context.workspace.canKeep?.(large.map((change) => change.path))) !== false
  )
    return new Set();
  const survives = (change: StatedChange) =>
    holdsOwnBytes(change) || copies.holdFile(change.path, change.states.before?.blob ?? undefined);
  return new Set(large.filter((change) => prediction.zone(change.path) !== 'scratch' && !survives(change)));
}

/** `subject` is the path that the effect's summary names. */
export function describeLoss(losses: readonly LostFile[], subject: string, prediction: Prediction): Loss {
  const names = (files: readonly LostFile[]) => listed(files.map((file) => excerpt(prediction.shown(file.path), 80)));
  const [commits = [], edits = [], untracked = []] = ['commits', 'edits', 'untracked'].map((of) =>
    losses.filter((loss) => loss.of === of && !loss.unread),
  );
  const unread = losses.reduce((sum, loss) => sum + (loss.unread ?? 0), 0);
  const lines = (files: readonly LostFile[]) => files.reduce((sum, file) => sum + (file.lines ?? 0), 0);
  const edited = lines(edits) > 0 ? count(lines(edits), 'uncommitted line') : 'uncommitted changes';
  const size = lines(untracked) > 0 ? `${count(lines(untracked), 'line')}, ` : '';
  const parts = [
    commits.length > 0 && `the git history in ${names(commits)}`,
    edits.length > 0 && `${edited} in ${names(edits)}`,
    untracked.length > 0 && `${names(untracked)} (${size}in no commit)`,
    unread > 0 && `up to ${count(unread, 'other file')}`,
  ];
  const of = (commits[0] ?? edits[0])?.of ?? 'untracked';
  const content = lines(untracked) > 0 ? count(lines(untracked), 'line') : 'content';
  const brief = { commits: 'the git history', edits: edited, untracked: `${content} that no commit holds` }[of];
  const warning = losses.some(({ noUndo }) => noUndo) ? ', with no undo, since Writ cannot keep that much' : '';
  return {
    of,
    what: parts.filter(Boolean).join(', and ') + warning,
    ...(losses.every(({ path }) => path === subject) && { brief: brief + warning }),
  };
}

/** Whether a person's uncommitted work is in any of these files, as the real disk has them. */
export async function holdsPeoplesWork(files: readonly string[], prediction: Prediction): Promise<boolean> {
  const { real } = prediction.disk;
  const present = files.filter((file) => real.entry(file)?.type === 'file');
  for (const [file, { state, committed }] of await gitStandings(prediction, present)) {
    if (state === 'clean' || isRebuildable(file, state, prediction.context.workspace.root, real)) continue;
    const bytes = real.read(file);
    if (!bytes || !(await onlyAgentsEdited(file, blobId(bytes), await committed?.(), prediction))) return true;
  }
  return false;
}

async function isAtRisk(change: StatedChange, copies: Copies, prediction: Prediction): Promise<boolean> {
  const { path: file, before, states } = change;
  const { real } = prediction.disk;
  if (!before || before.type === 'symlink') return false;
  if (prediction.zone(file) === 'scratch' && formerPlaces(change, prediction).length === 0) return false;
  // Moved aside, the history still exists, but the project no longer has it.
  if (file === path.join(prediction.context.workspace.root, '.git') && before.type === 'directory') return true;
  if (before.type === 'directory') return !isToolOutput(prediction.shown(file)) && !copies.holdFolder(file);
  const blob = states.before?.blob ?? undefined;
  if (real.size(file) === 0 || gitFolderOf(file) || holdsOwnBytes(change)) return false;
  if (blob && blob === states.after?.blob) return false;
  const replacement = await replacementOf(change, prediction);
  if (!replacement || !mayLoseWork(real.read(file), replacement)) return false;
  return !prediction.context.history.madeByAgent(file, blob) && !copies.holdFile(file, blob);
}

/** Nothing where the file is edited in place to bytes that are not known: Writ takes that for an ordinary edit. */
async function replacementOf(
  { path: file, after }: Pick<Change, 'path' | 'after'>,
  prediction: Prediction,
): Promise<Replacement | undefined> {
  if (after?.type !== 'file') return { how: 'replaced' };
  const { content } = after;
  if (content.from === 'git') return { how: 'reverted', load: () => content.load() };
  const bytes = await prediction.disk.load(content);
  if (content.from !== 'unknown') return { how: editsInPlace(content, file) ? 'edited' : 'replaced', bytes };
  // As in `jq . a > b && mv b a`.
  if (after.origins.some((origin) => origin.path === file)) return undefined;
  const kept = lastKnown(content);
  if (!kept) return { how: 'replaced' };
  if (kept.from === 'disk' && kept.path === file) return undefined;
  return replacementOf({ path: file, after: { ...after, content: kept } }, prediction);
}

function lastKnown(content: Content | undefined): Content | undefined {
  return content?.from === 'unknown' ? lastKnown(content.keeps) : content;
}

function editsInPlace(content: Content | undefined, file: string): boolean {
  if (!content || content.from === 'git') return false;
  return content.from === 'disk' ? content.path === file : editsInPlace(content.keeps, file);
}

async function lossOfFile(
  change: StatedChange,
  standing: GitStanding,
  prediction: Prediction,
  noUndo = false,
): Promise<LostFile[]> {
  const { path: file } = change;
  const { real } = prediction.disk;
  if (prediction.zone(file) === 'scratch') return lossOfMovedFile(change, prediction);
  if (standing.state === 'clean' || isRebuildable(file, standing.state, prediction.context.workspace.root, real))
    return [];
  const blob = change.states.before?.blob;
  if (blob && (await keptByGit(prediction, file, blob))) return [];
  const of = standing.state === 'modified' ? 'edits' : 'untracked';
  if (noUndo) return [{ path: file, of }];
  const committed = await standing.committed?.();
  if (blob && (await onlyAgentsEdited(file, blob, committed, prediction))) return [];
  const start = blob && prediction.context.history.editedFrom(file, blob);
  if (start && (await keptByGit(prediction, file, start))) return [];
  const replacement = await replacementOf(change, prediction);
  const lines = replacement ? await linesLost(real.read(file), committed, replacement) : 0;
  return lines === 0 ? [] : [{ path: file, of, lines }];
}

/** Where a file in a temp folder came from, if an agent moved or copied a person's content there. */
function formerPlaces({ path: file, states }: StatedChange, prediction: Prediction): string[] {
  const { history } = prediction.context;
  const blob = states.before?.blob ?? undefined;
  if (history.madeByAgent(file, blob)) return [];
  return history.displacedFrom(file, blob ?? '').filter((place) => prediction.zone(place) !== 'scratch');
}

/** It holds work if no place that it came from still does. A backup from before a small edit holds none. */
async function lossOfMovedFile(change: StatedChange, prediction: Prediction): Promise<LostFile[]> {
  const {
    disk,
    context: { workspace },
  } = prediction;
  const [bytes, blob] = [disk.real.read(change.path), change.states.before?.blob ?? ''];
  let lines: number | undefined = 0;
  for (const [place, { state, committed }] of await gitStandings(prediction, formerPlaces(change, prediction))) {
    const now = await disk.read(place);
    const base = state === 'clean' ? disk.real.read(place) : await committed?.();
    const isInGit = await (await workspace.repository(path.dirname(place)))?.blob(blob);
    if (
      isInGit ||
      isRebuildable(place, state, workspace.root, disk.real) ||
      (await onlyAgentsEdited(place, blob, base, prediction))
    )
      return [];
    lines = await linesLost(bytes, base, { how: 'replaced', bytes: now });
    if (lines === 0) return [];
  }
  return [{ path: change.path, of: 'untracked', lines }];
}

/** For a folder that is too large to list, git names what is not clean in it. */
async function lossesInFolder(
  folder: string,
  standings: ReadonlyMap<string, GitStanding>,
  untracked: UntrackedFiles,
  copies: Copies,
  outcome: Overlay,
  prediction: Prediction,
): Promise<LostFile[]> {
  const { real } = prediction.disk;
  const { history, workspace } = prediction.context;
  if (gitFolderOf(folder)) return (await holdsHistory(folder, prediction)) ? [{ path: folder, of: 'commits' }] : [];
  const lossesAt = async (file: string, standing: GitStanding): Promise<LostFile[]> => {
    await giveWay();
    // This comes before the file is read. In a temp folder, it is its former place that counts.
    const isJudgedHere = !gitFolderOf(file) && prediction.zone(folder) !== 'scratch';
    if (isJudgedHere && isRebuildable(file, standing.state, workspace.root, real)) return [];
    const before = real.entry(file);
    if (before?.type === 'directory' && gitFolderOf(file))
      return (await holdsHistory(file, prediction)) ? [{ path: file, of: 'commits' }] : [];
    if (before?.type === 'directory') {
      const isHarmless =
        standing.state === 'clean' ||
        isRebuildable(file, standing.state, workspace.root, real) ||
        history.madeByAgent(file);
      return isHarmless ? [] : [{ path: file, of: 'untracked' }];
    }
    if (before?.type !== 'file') return [];
    const change = await stated({ path: file, before, after: outcome.entry(file), cause: {} }, real);
    return (await isAtRisk(change, copies, prediction)) ? lossOfFile(change, standing, prediction) : [];
  };

  const others = await untrackedIn(folder, untracked);
  const losses: LostFile[] = [];
  let unread = others.count;
  for (const [file, standing] of await filterInTurns([...standings], ([file]) => isWithin(folder, file)))
    if (losses.length >= MOST_READ && standing.state !== 'modified' && !gitFolderOf(file)) unread++;
    else losses.push(...(await lossesAt(file, standing)));
  for (const file of others.paths) {
    if (losses.length >= MOST_READ) break;
    unread--;
    if (!standings.has(file)) losses.push(...(await lossesAt(file, { state: 'untracked' })));
  }
  return unread > 0 ? [...losses, { path: folder, of: 'untracked', unread }] : losses;
}

/** A clone inside the workspace may go once its remote has every commit. The workspace's own history never may. */
async function holdsHistory(gitFolder: string, prediction: Prediction): Promise<boolean> {
  const { history, workspace } = prediction.context;
  const top = path.dirname(gitFolder);
  if (path.basename(gitFolder) !== '.git' || isWithin(top, workspace.root)) return true;
  if (history.madeByAgent(top) || history.madeByAgent(gitFolder)) return false;
  return (await gitStandings(prediction, [top])).has(gitFolder);
}

/** Whether all that is uncommitted in the file is the work of agents. */
async function onlyAgentsEdited(file: string, blob: string, committed: Uint8Array | undefined, prediction: Prediction) {
  const { history, workspace } = prediction.context;
  const start = history.editedFrom(file, blob);
  if (!start) return start === null;
  if (committed && blobId(committed) === start) return true;
  const text = history.text(start);
  if (committed && text !== undefined && hasSameLines(Buffer.from(text), committed)) return true;
  // The agents' edits may have begun some commits ago.
  const earlier = committed && (await (await workspace.repository(path.dirname(file)))?.blob(start));
  return !!earlier && !sharesWork(earlier, prediction.disk.real.read(file), committed);
}

/** The copies of what is on the disk now that an outcome holds: those that it makes, and those that agents made earlier. */
class Copies {
  private readonly blobs = new Set<string>();
  private readonly paths = new Set<string>();
  private readonly written: Buffer[] = [];
  private readonly mirrors: DiskStep[];

  constructor(
    changes: readonly StatedChange[],
    private readonly outcome: Overlay,
    private readonly history: History,
    /** Deleting an archive or a large folder there does not ask, so neither counts as a copy. */
    private readonly isScratch: (file: string) => boolean,
  ) {
    this.mirrors = outcome
      .allSteps()
      .filter((step) => step.mirrors && !isScratch(step.path) && !outcome.real.doubtAbout(step.path));
    for (const { path: file, after, states } of changes) {
      if (after?.type !== 'file' || outcome.real.doubtAbout(file)) continue;
      if (states.after?.blob) this.blobs.add(states.after.blob);
      this.add(after.content, file);
    }
  }

  holdFile(file: string, blob: string | undefined): boolean {
    if (this.paths.has(file) || (blob && this.blobs.has(blob))) return true;
    if (this.mirrorsOf(file).some((mirror) => this.outcome.source(mirror) === file)) return true;
    if (blob && this.history.writtenWith(blob).some((copy) => this.keeps(copy, blob))) return true;
    // As after `cat a b > c`.
    const bytes = this.written.length > 0 && this.outcome.real.read(file);
    return !!bytes && this.written.some((whole) => whole.includes(Buffer.from(bytes)));
  }

  holdFolder(folder: string): boolean {
    return this.mirrorsOf(folder).some(
      (mirror) => this.outcome.source(mirror) === folder && this.outcome.stepsBelow(mirror).length === 0,
    );
  }

  /** Whether a file holds this content now, and is left alone. */
  private keeps(file: string, blob: string): boolean {
    const { real } = this.outcome;
    // A second name of the same file would change with it.
    const isLeft = !this.outcome.stepAt(file) && real.entry(file)?.type === 'file' && !real.doubtAbout(file);
    const bytes = isLeft ? real.read(file) : undefined;
    return bytes !== undefined && blobId(bytes) === blob;
  }

  /** Where the path would be in each folder that was copied or moved as a whole. */
  private mirrorsOf(file: string): string[] {
    return this.mirrors.flatMap(({ path: copy, mirrors }) =>
      mirrors && isWithin(mirrors, file) ? [path.join(copy, path.relative(mirrors, file))] : [],
    );
  }

  /** A file that was moved and then edited in place still counts. An edit where it lies is no copy of itself. */
  private add(content: Content, at: string): void {
    if (content.from === 'disk' && content.path !== at) this.paths.add(content.path);
    if (content.from === 'bytes')
      this.written.push(Buffer.from(content.bytes.buffer, content.bytes.byteOffset, content.bytes.length));
    if (content.from === 'unknown' && !this.isScratch(at)) for (const held of content.holds ?? []) this.add(held, at);
    if ('keeps' in content && content.keeps) this.add(content.keeps, at);
  }
}
