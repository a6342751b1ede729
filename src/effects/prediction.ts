import path from 'node:path';
import type { RefChange } from '../model/delta';
import type { Analysis, Effect } from '../model/effect';
import type { Origin } from '../model/origin';
import type { AnalysisContext } from './context';
import { type Data, literal, unresolved } from './data';
import type { Content } from './disk/entry';
import { PredictedDisk } from './disk/predicted-disk';

/** An effect as an adapter reports it. */
export type Finding = Omit<Effect, 'fields'> & Partial<Pick<Effect, 'fields'>>;

/**
 * What an action would do, built up step by step. Adapters change `disk` as the action would and report what is
 * not a file change. File effects are derived from the disk alone, so every tool gets the same answer for the same change.
 */
export class Prediction {
  readonly disk: PredictedDisk;
  private readonly effects: Effect[] = [];
  private readonly gaps = new Set<string>();
  private readonly refs = new Map<string, RefChange>();
  private readonly premises: Record<string, string> = {};
  private readonly outputs: Origin[] = [];
  private cause: Pick<Effect, 'commands' | 'script'> = {};

  constructor(readonly context: AnalysisContext) {
    this.disk = new PredictedDisk(context.workspace);
  }

  report(finding: Finding): void {
    this.effects.push({ ...this.cause, fields: [], ...finding });
  }

  /** Writ cannot tell what this step does, so a person is asked. `summary` fits after "wants to". */
  unknown(summary: string, carries?: readonly Origin[]): void {
    this.report({ kind: 'unknown', summary, carries: carries && [...carries] });
    this.inexact(`Writ cannot tell what it changes to ${summary}`);
  }

  /** The step may change files or refs in ways that the delta does not show. */
  inexact(why: string): void {
    this.gaps.add(why);
  }

  /** The effects rest on this state. If it changes, an approval of them is void. */
  assume(name: string, state: string): void {
    this.premises[name] = state;
  }

  /** The agent will see data of these origins. */
  shows(origins: readonly Origin[]): void {
    this.outputs.push(...origins);
  }

  moveRef(change: RefChange): void {
    const key = `${change.repository}\0${change.name}`;
    const earlier = this.refs.get(key);
    this.refs.set(key, earlier ? { ...change, before: earlier.before } : change);
  }

  /** Runs the steps of one simple command, which may stand in a script. What they report or change is put down to these words. */
  async during<Result>(command: string[], steps: () => Promise<Result>, script?: string): Promise<Result> {
    const outer = this.cause;
    this.cause = { commands: [...(outer.commands ?? []), command], script: script ?? outer.script };
    try {
      return await steps();
    } finally {
      this.cause = outer;
    }
  }

  /** Runs steps that may or may not happen. What they destroy counts as destroyed; what they save may not be saved. */
  async maybe<Result>(steps: () => Promise<Result>): Promise<Result> {
    this.inexact('a step may or may not run');
    return steps();
  }

  /** Reads a resolved path (a folder: searches it). The data carries the file's origin, and says if it is a secret. */
  async read(file: string): Promise<Data> {
    const origins: Origin[] = [{ kind: 'file', name: this.shown(file), path: file }];
    this.report({ kind: 'file.read', summary: `read ${this.shown(file)}`, path: file });
    const text = await this.disk.readText(file);
    return text === undefined ? unresolved('', origins) : literal(text, origins);
  }

  /** Writes data to a resolved path as a redirect does, keeping the file's mode. */
  async write(file: string, data: Data, { append = false } = {}): Promise<void> {
    const entry = this.disk.entry(file);
    if (entry?.type === 'special') return;
    const old = entry?.type === 'file' ? entry : undefined;
    const start = append && old ? await this.disk.load(old.content) : new Uint8Array();
    const content: Content =
      data.known && start
        ? { from: 'bytes', bytes: Buffer.concat([start, Buffer.from(data.text)]) }
        : { from: 'unknown', keeps: append ? old?.content : undefined };
    this.disk.put(file, { type: 'file', executable: old?.executable ?? false, content, origins: data.origins });
  }

  /** A path as messages show it. */
  shown(file: string): string {
    const relative = path.relative(this.context.workspace.root, file);
    return relative.startsWith('..') ? file : relative || '.';
  }

  async finish(): Promise<Analysis> {
    for (const file of this.disk.touched()) this.unknown(`change ${this.shown(file)}`);
    const gaps = [...this.gaps];
    return {
      effects: this.effects,
      delta: { exact: gaps.length === 0, gaps, files: [], refs: [...this.refs.values()] },
      contents: new Map(),
      premises: this.premises,
      outputs: this.outputs,
    };
  }
}
