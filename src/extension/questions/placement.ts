import type { Decision } from '../../model/decision';
import type { FileChange } from '../../model/delta';

export interface Placement {
  change: FileChange;
  /** The line of the proposed content that needs the decision, where a reason names one. */
  line?: number;
}

/** The diff in which an edit is put to the person. A command has none, nor has an edit whose result is unknown. */
export function placementOf({ command, delta, manifest, reasons }: Decision): Placement | undefined {
  if (command !== undefined) return undefined;
  const known = delta.files.filter((change) => change.before?.blob !== null && change.after?.blob !== null);
  const pointed = reasons.flatMap(({ effect: effectIndex = -1, field = -1 }) => {
    const effect = manifest.effects[effectIndex];
    const change = known.find(({ path }) => path === effect?.path);
    return change ? { change, line: effect?.fields[field]?.line ?? effect?.line } : [];
  });
  return pointed.find(({ line }) => line !== undefined) ?? pointed[0] ?? (known[0] && { change: known[0] });
}

/** Counts from 1. */
export function firstChangedLine(before: string, after: string): number {
  const old = before.split('\n');
  const lines = after.split('\n');
  return lines.findIndex((line, index) => line !== old[index]) + 1 || lines.length;
}
