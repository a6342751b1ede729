import path from 'node:path';
import type { Effect } from '../../model/effect';
import { below } from '../paths/spelling';
import type { Entry } from './entry';
import type { RealDisk } from './real-disk';

export type Cause = Pick<Effect, 'commands' | 'parsed' | 'remotes' | 'script' | 'span' | 'needs' | 'startsIn'>;

/** One change of one path, and of all that is below it. */
export interface DiskStep {
  path: string;
  /** Null removes it. */
  entry: Entry | null;
  /** The real folder whose files a new folder holds. Copying a large tree thus costs one step. */
  mirrors?: string;
  /** The conditions that it runs under, outermost first. */
  scope: readonly number[];
  cause: Cause;
  /** Git puts a committed state in place. */
  checkout?: boolean;
}

/** The real disk after some steps. */
export class Overlay {
  private readonly steps = new Map<string, DiskStep>();
  /** For each folder, the names in it that have a step at or below them. */
  private readonly branches = new Map<string, Set<string>>();

  constructor(
    readonly real: RealDisk,
    steps: readonly DiskStep[] = [],
  ) {
    for (const step of steps) this.apply(step);
  }

  get size(): number {
    return this.steps.size;
  }

  clone(): Overlay {
    const copy = new Overlay(this.real);
    for (const [file, step] of this.steps) copy.steps.set(file, step);
    for (const [folder, names] of this.branches) copy.branches.set(folder, new Set(names));
    return copy;
  }

  apply(step: DiskStep): void {
    const parent = path.dirname(step.path);
    if (step.entry && parent !== step.path && this.entry(parent)?.type !== 'directory')
      this.apply({ ...step, path: parent, entry: { type: 'directory' }, mirrors: undefined });
    for (const inner of this.stepsBelow(step.path)) {
      this.steps.delete(inner.path);
      this.branches.delete(inner.path);
    }
    this.branches.delete(step.path);
    this.steps.set(step.path, step);
    for (let file = step.path, folder = parent; file !== folder; file = folder, folder = path.dirname(file))
      this.branches.set(folder, (this.branches.get(folder) ?? new Set<string>()).add(below(folder, file)));
  }

  entry(file: string): Entry | undefined {
    const step = this.steps.get(file);
    if (step) return step.entry ?? undefined;
    const source = this.source(file);
    return source === undefined ? undefined : this.real.entry(source);
  }

  list(directory: string): string[] {
    const source = this.source(directory);
    const names = new Set(source === undefined ? [] : this.real.list(source));
    for (const name of this.branches.get(directory) ?? [])
      if (this.entry(path.join(directory, name))) names.add(name);
      else names.delete(name);
    return [...names].sort();
  }

  /** The real path that shows through at this one, if any does. */
  source(file: string): string | undefined {
    const step = this.stepAt(file);
    return step ? step.mirrors && path.join(step.mirrors, path.relative(step.path, file)) : file;
  }

  /** The step that decides what is at this path: its own, or that of the nearest folder above. */
  stepAt(file: string): DiskStep | undefined {
    if (this.steps.size === 0) return undefined;
    for (let current = file; ; current = path.dirname(current)) {
      const step = this.steps.get(current);
      if (step || current === path.dirname(current)) return step;
    }
  }

  /** Folders come before what is in them. */
  stepsBelow(directory: string): DiskStep[] {
    return [...(this.branches.get(directory) ?? [])].flatMap((name) => {
      const file = path.join(directory, name);
      const step = this.steps.get(file);
      return step ? [step, ...this.stepsBelow(file)] : this.stepsBelow(file);
    });
  }

  allSteps(): DiskStep[] {
    return [...this.steps.values()];
  }
}
