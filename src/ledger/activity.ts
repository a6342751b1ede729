import type { PastAction } from '../model/decision';
import type { Delta } from '../model/delta';
import type { LedgerEntry, RecordOf } from './records';

/** Something that undo can take back: an action, or an earlier undo. */
export interface UndoableChange {
  id: string;
  at: number;
  command?: string;
  workspace: string;
  prompt: string | null;
  delta: Delta;
  isUndo: boolean;
  undone: boolean;
}

/** What happened, call by call, folded from records. */
export class Activity {
  private readonly steps = new Map<string, PastAction | (RecordOf<'undo'> & { at: number; undone: boolean })>();

  constructor(entries: Iterable<LedgerEntry> = []) {
    for (const entry of entries) this.apply(entry);
  }

  apply({ record, at }: LedgerEntry): void {
    if (record.type === 'decision') {
      this.steps.delete(record.decision.follows ?? '');
      this.steps.set(record.decision.id, { decision: record.decision, undone: false });
    } else if (record.type === 'undo') {
      this.steps.set(record.id, { ...record, at, undone: false });
      for (const id of record.of) this.mark(id, true);
    } else if (record.type === 'result' || record.type === 'verification') {
      const call = this.steps.get(record.decision);
      if (!call || !('decision' in call)) return;
      if (record.type === 'result') call.outcome = record.outcome;
      else call.verification = record.verification;
    }
  }

  calls(): PastAction[] {
    return [...this.steps.values()].filter((step) => 'decision' in step);
  }

  /** Oldest first. */
  changes(): UndoableChange[] {
    const changes = [...this.steps.values()].flatMap((step): UndoableChange | [] => {
      const { undone } = step;
      if (!('decision' in step)) return { ...step, prompt: null, isUndo: true };
      const { decision, outcome, verification } = step;
      if (outcome === 'skipped' || (decision.verdict !== 'allow' && !outcome)) return [];
      // A call that was never verified is taken at its word. Undo leaves alone whatever does not match.
      const delta = verification?.observed ?? decision.delta;
      return {
        id: decision.id,
        at: decision.manifest.at,
        command: decision.command,
        workspace: decision.manifest.workspace,
        prompt: decision.prompt,
        delta,
        isUndo: false,
        undone,
      };
    });
    return changes.filter(({ delta }) => delta.files.length + delta.refs.length > 0);
  }

  /** Undoing an undo brings back what that one took back. */
  private mark(id: string, undone: boolean): void {
    const step = this.steps.get(id);
    if (!step) return;
    step.undone = undone;
    if ('of' in step) for (const earlier of step.of) this.mark(earlier, !undone);
  }
}
