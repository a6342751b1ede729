import { Activity } from '../ledger/activity';
import type { Ledger } from '../ledger/ledger';
import { readLedger } from '../ledger/segments';
import type { PastAction } from '../model/decision';
import type { Evidence } from '../model/evidence';
import { remember } from '../model/recent';
import type { UndoReport } from '../protocol/editor';
import type { Snapshots } from '../workspace/snapshots';
import { newId } from './session';

const MOST_FOLLOWED_SESSIONS = 4;

/** What sessions did, read back from the ledger for the editor and for undo. */
export class ActivityLog {
  /** A window asks about a running session again and again, so only its new records are read. */
  private readonly followed = new Map<string, { activity: Activity; seq: number }>();

  constructor(
    private readonly folder: string,
    private readonly ledger: Ledger,
    private readonly snapshots: Snapshots,
  ) {}

  calls(session: string): PastAction[] {
    return this.activityOf(session).calls();
  }

  evidence(id: string): Evidence | undefined {
    for (const { record } of readLedger(this.folder, { mentioning: [id] }))
      if (record.type === 'evidence' && record.evidence.id === id) return record.evidence;
    return undefined;
  }

  /** Takes back an action, all that was done for a prompt, or an earlier undo. */
  async undo(id: string): Promise<UndoReport> {
    const [first] = readLedger(this.folder, { mentioning: [id] });
    const session = first && 'session' in first.record ? first.record.session : undefined;
    const named = (session ? this.activityOf(session).changes() : []).filter(
      (change) => change.id === id || change.prompt === id,
    );
    const changes = named.filter(({ undone }) => !undone);
    if (!session || changes.length === 0)
      throw new Error(named.length > 0 ? `${id} is already undone.` : `Writ knows no change with the id ${id}.`);

    const { delta, skipped } = await this.snapshots.undo(changes.map((change) => change.delta));
    const restored = [...delta.files.map(({ path }) => path), ...delta.refs.map(({ name }) => name)];
    if (restored.length === 0) return { id: null, restored, skipped };
    const undo = {
      id: newId(),
      session,
      workspace: changes[0]?.workspace ?? '',
      of: changes.map((change) => change.id),
      delta,
    };
    this.ledger.record({ type: 'undo', ...undo });
    return { id: undo.id, restored, skipped };
  }

  private activityOf(session: string): Activity {
    const known = this.followed.get(session) ?? { activity: new Activity(), seq: 0 };
    const since = this.ledger.overview.sessions.get(session)?.startedAt;
    for (const line of readLedger(this.folder, { mentioning: [session], since, after: known.seq })) {
      if ('session' in line.record && line.record.session === session) known.activity.apply(line);
      known.seq = line.seq;
    }
    remember(this.followed, session, known, MOST_FOLLOWED_SESSIONS);
    return known.activity;
  }
}
