import { Activity } from '../ledger/activity';
import type { Ledger } from '../ledger/ledger';
import { readLedger } from '../ledger/segments';
import type { UndoReport } from '../protocol/editor';
import type { Snapshots } from '../workspace/snapshots';
import { newId } from './session';

/** Takes back an action, all that was done for a prompt, or an earlier undo. */
export async function undo(
  id: string,
  ledgerFolder: string,
  ledger: Ledger,
  snapshots: Snapshots,
): Promise<UndoReport> {
  const named = new Activity(readLedger(ledgerFolder))
    .changes()
    .filter((change) => change.id === id || change.prompt === id);
  const changes = named.filter(({ undone }) => !undone);
  const [first] = changes;
  if (!first)
    throw new Error(named.length > 0 ? `${id} is already undone.` : `Writ knows no change with the id ${id}.`);

  const { delta, skipped } = await snapshots.undo(changes.map((change) => change.delta));
  const restored = [...delta.files.map(({ path }) => path), ...delta.refs.map(({ name }) => name)];
  if (restored.length === 0) return { id: null, restored, skipped };
  const record = { id: newId(), workspace: first.workspace, of: changes.map((change) => change.id), delta };
  ledger.record({ type: 'undo', ...record });
  return { id: record.id, restored, skipped };
}
