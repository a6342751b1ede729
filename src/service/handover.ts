import { bindingOf } from '../ledger/leases';
import { digest } from '../model/digest';
import type { Assessment } from './assess';
import type { Session } from './session';

/**
 * Codex proposes a patch in a shell command twice: as the command, and as an edit inside it, which alone gets a result.
 * If both make the same change, the outer call ends here, and a person's approval of it passes to the inner one.
 * Returns whether that happened.
 */
export function handOver({ action, analysis: { delta }, manifest }: Assessment, session: Session): boolean {
  if (!action.within || !delta.exact || delta.files.length === 0) return false;
  const outer = session.history.leases.running().find(({ call }) => call === action.within);
  if (!outer || outer.manifest.policyEpoch !== manifest.policyEpoch || digest(outer.delta) !== digest(delta))
    return false;

  session.record({ type: 'result', decision: outer.id, outcome: 'skipped' });
  const approval = session.history.approvals.findLast(({ binding }) => binding === bindingOf(outer.manifest));
  if (approval) {
    const { decision, policyEpoch } = approval;
    session.record({ type: 'approval', decision, binding: bindingOf(manifest), scope: 'once', rules: [], policyEpoch });
  }
  return true;
}
