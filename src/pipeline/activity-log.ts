import { dirname } from 'node:path';
import { Activity, keyOf, type UndoableChange } from '../ledger/activity';
import { readLedger } from '../ledger/segments';
import type { PastAction, PastUndo } from '../model/decision';
import { type Delta, type DeltaPart, followsRemote, nameOf, partsOf } from '../model/delta';
import type { Evidence } from '../model/evidence';
import { isWithin } from '../model/paths';
import { remember } from '../model/recent';
import type { UndoItem, UndoReport, UndoRequest } from '../protocol/undo';
import { realPath } from '../workspace/places';
import type { Snapshots, Undone } from '../workspace/snapshots';
import type { Pipeline } from './pipeline';
import { newId } from './session';

const MOST_FOLLOWED_SESSIONS = 4;

/** What sessions did, read back from the ledger for the editor and for undo. */
export class ActivityLog {
  /** A window asks about a running session again and again, so only its new records are read. */
  private readonly followed = new Map<string, { activity: Activity; seq: number }>();
  private lastUndo: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly pipeline: Pipeline,
    private readonly snapshots: Snapshots,
  ) {}

  calls(session: string): PastAction[] {
    const started = this.snapshots.openCalls().filter((call) => call.inBackground || call.decision.verdict === 'allow');
    const open = new Set(started.map(({ decision }) => decision.id));
    return this.activityOf(session)
      .calls()
      .map((call) => (open.has(call.decision.id) ? { ...call, isOpen: true } : call));
  }

  undos(session: string): PastUndo[] {
    return this.activityOf(session).undos();
  }

  evidence(id: string): Evidence | undefined {
    for (const { record } of readLedger(this.folder, { mentioning: [id] }))
      if (record.type === 'evidence' && record.evidence.id === id) return record.evidence;
    return undefined;
  }

  /** Records what calls that never reported, or that run in the background, have done so far. */
  async catchUp(): Promise<void> {
    const calls = this.snapshots.openCalls().map(({ decision }) => decision);
    for (const { manifest, cwd } of new Map(calls.map((call) => [call.manifest.principal.session, call])).values()) {
      const session = this.pipeline.session({ principal: manifest.principal, cwd });
      await session.inOrder(() => session.verifier.catchUp());
    }
  }

  /** Takes back an action, all that was done for a prompt, or an earlier undo. Undos run one at a time. */
  undo(request: UndoRequest): Promise<UndoReport> {
    const report = this.lastUndo.then(() => this.takeBack(request));
    this.lastUndo = report.catch(() => {});
    return report;
  }

  /** Brings the store back within its caps. What was deleted, and each file's first and last old version, go last. */
  prune(): Promise<void> {
    return this.snapshots.prune(() => {
      const deleted: string[] = [];
      const [first, last] = [new Map<string, string>(), new Map<string, string>()];
      for (const { record } of readLedger(this.folder, { mentioning: ['verification', 'undo'] })) {
        const delta =
          record.type === 'undo' ? record.delta : record.type === 'verification' && record.verification.observed;
        for (const { path, before, after, writer } of delta ? delta.files : []) {
          if (!before?.blob || writer === 'build') continue;
          if (!after) deleted.push(before.blob);
          if (!first.has(path)) first.set(path, before.blob);
          last.set(path, before.blob);
        }
      }
      const waiting = this.snapshots.openCalls().flatMap(({ snapshot }) => Object.values(snapshot.files));
      return new Set([
        ...deleted,
        ...first.values(),
        ...last.values(),
        ...waiting.map(({ state }) => state?.blob ?? ''),
      ]);
    });
  }

  private async takeBack({ id, dryRun, only, pick, ...request }: UndoRequest): Promise<UndoReport> {
    const { ledger, unsaved } = this.pipeline.surroundings;
    await this.catchUp();
    const [first] = readLedger(this.folder, { mentioning: [id] });
    const session = first && 'session' in first.record ? first.record.session : undefined;
    const changes = (session ? this.activityOf(session).changes() : []).filter(
      (change) => change.id === id || change.prompt === id,
    );
    if (!session || !changes[0]) throw new Error(`Writ knows no change with the id ${id}.`);

    const isChosen = only ? isAmong(only) : () => true;
    const isPicked = pick === 'all' ? () => true : isAmong(pick ?? []);
    const wants = (part: DeltaPart) => isChosen(part) && (part.writer !== 'unknown' || isPicked(part));
    const dirty = request.unsaved?.map(realPath) ?? [];
    const deltas = changes.map((change) => change.delta);
    const undone = await this.snapshots.undo(deltas, {
      dryRun,
      // An undo is recorded when it has ended.
      since: changes[0].isUndo ? 0 : changes[0].at,
      wants,
      wasDisplaced: (blob) => !changes[0]?.isUndo && ledger.overview.authorship.wasDisplaced(blob),
      isUnsaved: (file) => unsaved?.text(file) !== undefined || dirty.includes(file),
    });
    const items = itemsOf(undone, deltas, isChosen, wants);
    const restored = items.filter(({ outcome }) => outcome !== 'left').map(({ name }) => name);
    const skipped = items.flatMap(({ name, why }) => (why ? `${name} ${why}` : []));
    if (dryRun || restored.length === 0) return { id: null, restored, skipped, items };

    const built = new Set(items.filter((item) => item.built).map(({ name }) => name));
    const files = undone.delta.files.map((file) =>
      built.has(file.path) ? { ...file, writer: 'build' as const } : file,
    );
    const undo = { id: newId(), session, workspace: changes[0].workspace, delta: { ...undone.delta, files } };
    const taken = takenOf(changes, undone);
    ledger.record({ type: 'undo', ...undo, of: Object.keys(taken), taken });
    return { id: undo.id, restored, skipped, items };
  }

  private activityOf(session: string): Activity {
    const known = this.followed.get(session) ?? { activity: new Activity(), seq: 0 };
    const since = this.pipeline.surroundings.ledger.overview.sessions.get(session)?.startedAt;
    for (const line of readLedger(this.folder, { mentioning: [session], since, after: known.seq })) {
      if ('session' in line.record && line.record.session === session) known.activity.apply(line);
      known.seq = line.seq;
    }
    remember(this.followed, session, known, MOST_FOLLOWED_SESSIONS);
    return known.activity;
  }
}

/** A folder's name stands for all that is in it. */
function isAmong(names: readonly string[]): (part: DeltaPart) => boolean {
  const chosen = new Set(names);
  const has = (name: string): boolean => chosen.has(name) || (name !== dirname(name) && has(dirname(name)));
  return (part) => ('path' in part ? has(part.path) : chosen.has(part.name));
}

function takenOf(changes: readonly UndoableChange[], { taken }: Undone): Record<string, string[]> {
  const keys = changes.map(
    ({ id, delta }) =>
      [
        id,
        partsOf(delta)
          .filter((part) => taken.has(part))
          .map(keyOf),
      ] as const,
  );
  return Object.fromEntries(keys.filter(([, parts]) => parts.length > 0));
}

/** Files come first, then refs, then what was left, and last what a build made. */
function itemsOf(
  { delta: done, left }: Undone,
  deltas: readonly Delta[],
  isChosen: (part: DeltaPart) => boolean,
  wants: (part: DeltaPart) => boolean,
): UndoItem[] {
  const parts = deltas.flatMap(partsOf);
  const own = new Set(parts.filter(({ writer }) => writer !== 'build').map(nameOf));
  const built = new Set(parts.map(nameOf).filter((name) => !own.has(name)));
  const outcomeOf = (part: DeltaPart) => (part.after === null && !('movedTo' in part) ? 'removed' : 'restored');
  // A folder that came or went with its files needs no line of its own.
  const folders = (done.folders ?? []).filter(
    ({ path, before, after, movedTo }) =>
      movedTo || (before !== null && after !== null) || !done.files.some((file) => isWithin(path, file.path)),
  );
  const reasons = new Map(left);
  const doubtful = new Set(parts.filter((part) => isChosen(part) && !wants(part)).map(nameOf));
  for (const name of doubtful) reasons.set(name, 'changed while a command ran, and may be your work');
  for (const ref of deltas.flatMap(({ refs }) => refs))
    if (followsRemote(ref.name) && isChosen(ref)) reasons.set(ref.name, 'follows a remote, which undo does not change');
  const items: UndoItem[] = [
    ...done.files
      .toSorted((one, other) => (one.path < other.path ? -1 : 1))
      .map((change): UndoItem => ({ name: change.path, outcome: outcomeOf(change), change })),
    ...folders.map((change): UndoItem => ({ name: change.movedTo ?? change.path, outcome: outcomeOf(change) })),
    ...done.refs
      .filter(({ name }) => name !== 'refs/stash')
      .map((change): UndoItem => ({ name: change.name, outcome: outcomeOf(change) })),
    ...[...reasons].map(
      ([name, why]): UndoItem => ({ name, outcome: 'left', why, ...(doubtful.has(name) && { mayBeYours: true }) }),
    ),
  ];
  return [
    ...items.filter(({ name }) => !built.has(name)),
    ...items.filter(({ name, why }) => built.has(name) && !why).map((item) => ({ ...item, built: true as const })),
  ];
}
