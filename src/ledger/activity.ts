import type { Decision, PastAction, PastUndo, Verification } from '../model/decision';
import { type Delta, type DeltaPart, nameOf, partsOf } from '../model/delta';
import type { LedgerEntry, RecordOf } from './records';

/** Something that undo can take back: an action, or an earlier undo. */
export interface UndoableChange {
  id: string;
  at: number;
  command?: string;
  workspace: string;
  prompt: string | null;
  /** What it changed and is not yet taken back, with what it pushed. */
  delta: Delta;
  isUndo: boolean;
  /** An undo has taken back all but build output and what may be the user's own. */
  undone: boolean;
}

type Undo = RecordOf<'undo'> & { at: number };
type RecordedAction = Pick<PastAction, 'decision' | 'outcome' | 'verification'>;

/** Tells the parts of one change apart. A file is in it twice if someone saved it while the action waited. */
export function keyOf(part: DeltaPart): string {
  const { after } = part;
  return `${after && typeof after === 'object' && 'blob' in after ? after.blob : after} ${nameOf(part)}`;
}

/** What happened, call by call, folded from records. */
export class Activity {
  private readonly steps = new Map<string, RecordedAction | Undo>();
  /** For each step and each part of it, the undos that took that part back. They may have been taken back in turn. */
  private readonly takers = new Map<string, Map<string, Undo[]>>();

  constructor(entries: Iterable<LedgerEntry> = []) {
    for (const entry of entries) this.apply(entry);
  }

  apply({ record, at }: LedgerEntry): void {
    if (record.type === 'decision') {
      this.steps.delete(record.decision.follows ?? '');
      this.steps.set(record.decision.id, { decision: record.decision });
    } else if (record.type === 'undo') {
      const undo = { ...record, at };
      this.steps.set(record.id, undo);
      for (const id of record.of) {
        const takers = this.takers.get(id) ?? new Map<string, Undo[]>();
        for (const key of this.takenBy(undo, id)) takers.set(key, [...(takers.get(key) ?? []), undo]);
        this.takers.set(id, takers);
      }
    } else if (record.type === 'result' || record.type === 'verification') {
      const call = this.steps.get(record.decision);
      if (!call || !('decision' in call)) return;
      if (record.type === 'result') call.outcome = record.outcome;
      else call.verification = joined(call.verification, record);
    }
  }

  calls(): PastAction[] {
    return [...this.steps].flatMap(([id, step]) => {
      if (!('decision' in step)) return [];
      const parts = partsOf(this.deltaOf(id));
      return {
        ...step,
        undone: this.isUndone(id) && !pushes(step.decision),
        takenBack: parts.filter((part) => this.isTaken(id, part)).map(nameOf),
        undoable: step.verification ? parts.filter((part) => !this.isTaken(id, part)).map(nameOf) : [],
      };
    });
  }

  /** The undos of actions. Those that took an undo back show as its state. */
  undos(): PastUndo[] {
    return [...this.steps].flatMap(([id, step]) => {
      const first = 'of' in step ? this.steps.get(step.of[0] ?? '') : undefined;
      if (!('of' in step) || !first || !('decision' in first)) return [];
      const names = [...step.delta.files, ...step.delta.refs].filter(({ writer }) => !writer);
      const shown = (names.length > 0 ? names : partsOf(step.delta)).map(nameOf);
      return { id, at: step.at, prompt: first.decision.prompt, names: shown, undone: this.isUndone(id) };
    });
  }

  /** Oldest first. */
  changes(): UndoableChange[] {
    return [...this.steps].map(([id, step]) => {
      const delta = this.standing(id);
      const undone = this.isUndone(id);
      if (!('decision' in step))
        return { id, at: step.at, workspace: step.workspace, prompt: null, delta, isUndo: true, undone };
      const { command, manifest, prompt } = step.decision;
      return { id, at: manifest.at, command, workspace: manifest.workspace, prompt, delta, isUndo: false, undone };
    });
  }

  private deltaOf(id: string): Delta {
    const step = this.steps.get(id);
    if (step && !('decision' in step)) return step.delta;
    // A call that was never verified is taken at its word. Undo leaves alone whatever does not match.
    const ran = step && step.outcome !== 'skipped' && (step.decision.verdict === 'allow' || step.outcome);
    return step?.verification?.observed ?? (ran ? step.decision.delta : NOTHING);
  }

  private standing(id: string): Delta {
    const delta = this.deltaOf(id);
    if (!this.takers.has(id)) return delta;
    const stands = (part: DeltaPart) => !this.isTaken(id, part);
    const { files, folders, refs } = delta;
    return { ...delta, files: files.filter(stands), folders: folders?.filter(stands), refs: refs.filter(stands) };
  }

  /** An undo holds for a file until that file is put back. If it had nothing to do there, until all of it is. */
  private isTaken(id: string, part: DeltaPart): boolean {
    return (this.takers.get(id)?.get(keyOf(part)) ?? []).some((undo) => {
      const own = partsByName(undo).get(nameOf(part));
      return own ? !this.isTaken(undo.id, own) : !this.isUndone(undo.id);
    });
  }

  private isUndone(id: string): boolean {
    const parts = this.takers.has(id) ? partsOf(this.deltaOf(id)) : [];
    const isTaken = (part: DeltaPart) => this.isTaken(id, part);
    return parts.every((part) => part.writer || isTaken(part)) && parts.some(isTaken);
  }

  /** A record of release 0.1 does not say which parts it took back, but its delta names them. */
  private takenBy(undo: Undo, id: string): string[] {
    if (undo.taken) return undo.taken[id] ?? [];
    return partsOf(this.deltaOf(id))
      .filter((part) => partsByName(undo).has(nameOf(part)))
      .map(keyOf);
  }
}

const NOTHING: Delta = { exact: true, gaps: [], files: [], refs: [] };

const indexes = new WeakMap<Undo, Map<string, DeltaPart>>();

function partsByName(undo: Undo): Map<string, DeltaPart> {
  const index = indexes.get(undo) ?? new Map(partsOf(undo.delta).map((part) => [nameOf(part), part]));
  indexes.set(undo, index);
  return index;
}

function pushes({ manifest }: Decision): boolean {
  return manifest.effects.some(({ kind }) => kind === 'git.push' || kind === 'git.force-push');
}

/** A call that runs on is verified several times, and each record has what is new. */
function joined(earlier: Verification | undefined, { verification, byUser = [] }: RecordOf<'verification'>) {
  const { observed: old = NOTHING, escapes = [], notKept = [] } = earlier ?? {};
  const { exact, gaps, files, folders = [], refs } = verification.observed;
  return {
    observed: {
      exact: old.exact && exact,
      gaps: [...old.gaps, ...gaps],
      files: [
        ...old.files,
        ...files.map((file) => (byUser.includes(file.path) ? { ...file, writer: 'unknown' as const } : file)),
      ],
      folders: [...(old.folders ?? []), ...folders],
      refs: [...old.refs, ...refs],
    },
    escapes: [...escapes, ...verification.escapes],
    notKept: [...notKept, ...verification.notKept],
  };
}
