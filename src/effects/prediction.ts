import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { mayBeSecretPath } from '../catalog/secrets';
import type { CommandLine, Span } from '../model/command-line';
import type { FileChange, RefChange } from '../model/delta';
import { fingerprint } from '../model/digest';
import type { Analysis, Effect, Need, Zone } from '../model/effect';
import { type EffectKind, traitsOf } from '../model/effect-kind';
import type { Origin } from '../model/origin';
import { isWithin } from '../model/paths';
import { excerpt, messageOf } from '../model/text';
import type { AnalysisContext } from './context';
import { type Data, literal, unresolved } from './data';
import type { Content, Entry } from './disk/entry';
import type { Cause } from './disk/overlay';
import { PredictedDisk } from './disk/predicted-disk';
import { distinct, mergeReads, originsAt, secretReads, secretsBelow } from './disk/reads';
import { Effort } from './effort';
import type { Finding } from './finding';
import { ownFileIn, tampering, tamperingByRead } from './guard/protected-files';
import { below, isDiskDevice, refuseLongPath, slashed } from './paths/spelling';
import { standInFor } from './paths/unresolved';
import { zoneOf } from './paths/zones';

const RUNS_CODE = new Set<EffectKind>(['code.run', 'package.install', 'git.commit', 'git.push', 'agent.start']);

/** What the predicted disk's changes amount to. */
export interface DiskReport {
  files: FileChange[];
  contents: Map<string, Uint8Array>;
  effects: Effect[];
}

/**
 * What an action would do, built up step by step. Adapters change `disk` as the action would and report what is
 * not a file change. File effects are derived from the disk alone, so every tool gets the same answer for the same change.
 */
export class Prediction {
  readonly disk: PredictedDisk;
  commandLine?: CommandLine;
  /** Inline code uses something that is neither its own nor its language's: a library, or what its caller hands it. */
  usesForeignNames = false;
  private readonly effects: Effect[] = [];
  private readonly ran: Cause[] = [];
  private readonly gaps = new Set<string>();
  private readonly refs = new Map<string, RefChange>();
  private readonly premises: Record<string, string> = {};
  private readonly outputs: Origin[] = [];
  private readonly zones = new Map<string, Zone>();
  private readonly opened: Origin[][] = [];
  private readonly workTrees: string[] = [];
  private tolerant = false;
  private readonly deferred: { cause: Cause; step: () => Promise<void> }[] = [];

  constructor(
    readonly context: AnalysisContext,
    readonly effort = new Effort(),
  ) {
    this.disk = new PredictedDisk(context.workspace, effort);
  }

  /** Whether the predicted disk is sure to be right so far. If not, a file that it lacks may exist, and no exit status is known. */
  get settled(): boolean {
    return this.gaps.size === 0 && !this.disk.uncertain && !this.disk.oddPath;
  }

  /** The ids of the calls of `maybe` that are open, outermost first. */
  get scope(): readonly number[] {
    return this.disk.scope;
  }

  /** Whether the current step may not run. */
  get uncertain(): boolean {
    return this.scope.length > 0;
  }

  /** What the steps so far reported. */
  get reported(): readonly Effect[] {
    return this.effects;
  }

  report(finding: Finding): void {
    if (RUNS_CODE.has(finding.kind)) this.disk.noteCodeRuns();
    this.effects.push({ ...this.disk.cause, ...finding, fields: finding.fields ?? [] });
  }

  /** Writ cannot tell what this step does, so a person is asked. `summary` fits after "wants to". */
  unknown(summary: string, carries?: readonly Origin[]): void {
    if (!this.tolerant) this.report({ kind: 'unknown', summary, carries: carries && [...carries] });
    this.inexact(`Writ cannot tell what it changes to ${summary}`);
  }

  /** The agent's own text has what Writ takes for a syntax error. The agent can mend that, so no person is asked. */
  unparsed(summary: string): void {
    this.report({ kind: 'unknown', summary, unparsed: true });
    this.inexact(`Writ cannot tell what it changes to ${summary}`);
  }

  /** Git could not say how things stand, so nobody knows what would be lost. */
  failed(error: unknown): void {
    this.unknown(`change what git could not report on (${excerpt(messageOf(error))})`);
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
    for (const origin of origins) this.outputs.push(origin);
    for (const finding of secretReads(origins, this.effects)) this.report(finding);
  }

  moveRef(change: RefChange): void {
    const key = `${change.repository}\0${change.name}`;
    const earlier = this.refs.get(key);
    this.refs.set(key, earlier ? { ...change, before: earlier.before } : change);
    if (this.uncertain) this.inexact('a step may or may not run');
  }

  /** Runs the steps of one simple command, which may stand in a script. What they report or change is put down to these words. */
  async during<Result>(
    command: string[],
    steps: () => Promise<Result>,
    { script, span }: { script?: string; span?: Span } = {},
  ): Promise<Result> {
    const outer = this.disk.cause;
    const commands = [...(outer.commands ?? []), command];
    const { parsed, remotes, ...inherited } = outer;
    this.disk.cause = { ...inherited, commands, script: script ?? outer.script, span: span ?? outer.span };
    try {
      return await steps();
    } finally {
      this.ran.push(this.disk.cause);
      this.disk.cause = outer;
    }
  }

  /** The current simple command needs this, for all that it reports from here on. */
  needs(need: Need): void {
    const { cause } = this.disk;
    this.disk.cause = { ...cause, needs: [...new Set(cause.needs).add(need)] };
  }

  /** Runs steps that may or may not happen. What they destroy counts as destroyed; what they save may not be saved. */
  maybe<Result>(steps: () => Promise<Result>): Promise<Result> {
    return this.disk.conditionally(steps);
  }

  /** Runs steps, and says what they reported and read. */
  async watch<Result>(steps: () => Promise<Result>): Promise<{ result: Result; effects: Effect[]; read: Origin[] }> {
    const [reported, opened] = [this.effects.length, this.opened.length];
    const result = await steps();
    return { result, effects: this.effects.slice(reported), read: this.opened.slice(opened).flat() };
  }

  /** Runs the steps of a script that counts as the project's own. What Writ cannot tell in there asks nobody. */
  async tolerating<Result>(steps: () => Promise<Result>, tolerant = true): Promise<Result> {
    const outer = this.tolerant;
    this.tolerant = tolerant;
    try {
      return await steps();
    } finally {
      this.tolerant = outer;
    }
  }

  /** Runs steps in which git puts committed files in place. What those files mean is not the agent's doing. */
  async checkingOut(steps: () => void | Promise<void>): Promise<void> {
    const outer = this.disk.checkingOut;
    this.disk.checkingOut = true;
    try {
      await steps();
    } finally {
      this.disk.checkingOut = outer;
    }
  }

  /** Puts a step off until the action's final state is known. What it reports is put down to the current command. */
  later(step: () => Promise<void>): void {
    this.deferred.push({ cause: this.disk.cause, step });
  }

  /** The path that a command would write or delete. For a word that could be any path, it reports so and gives nothing. */
  locate(cwd: string, word: Data, use: 'write' | 'delete', { follow = use === 'write' } = {}): string | undefined {
    refuseLongPath(word.text);
    if (word.known) return this.disk.resolve(cwd, word.text, follow);
    const own = ownFileIn(word.text, this.context.workspace);
    if (own) this.report(tampering(`${use} Writ's own files (${this.shown(own)})`));
    const standIn = standInFor(word, cwd, this.disk, this.context.workspace);
    if (standIn) this.inexact(`the path ${excerpt(word.text)} is not known`);
    else this.unknown(`${use} ${excerpt(word.text) || 'a file'}, a path that is known only when it runs`);
    return standIn;
  }

  /** The path that a host's own tool means. Those expand `~` themselves. */
  toolPath(cwd: string, name: string): string {
    refuseLongPath(name);
    const expanded = name.replace(/^~(?=[/\\]|$)/, () => this.context.workspace.home);
    return this.disk.resolve(cwd, expanded);
  }

  /** Reads a resolved path (a folder: searches it) without looking at the bytes. The origins say if it is a secret. */
  open(file: string): Origin[] {
    const entry = this.disk.entry(file);
    if (entry?.type === 'special') return [];
    this.report({ kind: 'file.read', summary: `read ${excerpt(this.shown(file))}`, path: file });
    for (const finding of tamperingByRead(file, this.context.workspace)) this.report(finding);
    const origins = originsAt(file, entry, this);
    this.opened.push(origins);
    return origins;
  }

  /** Like `open`, with the text where that is known and loses no byte. */
  async read(file: string): Promise<Data> {
    const origins = this.open(file);
    const bytes = file === '/dev/null' ? new Uint8Array() : await this.disk.read(file);
    const isKnown =
      bytes && isUtf8(bytes) && this.effort.mayRead(bytes.length, !this.disk.isUntouched(file) && bytes.length > 0);
    return isKnown ? literal(Buffer.from(bytes).toString(), origins) : unresolved('', origins);
  }

  /** Reads the file that a word names. Of an unresolved word, the known part can still give a secret away: `$DIR/.env`. */
  async readWord(cwd: string, word: Data): Promise<Data> {
    if (word.content) return word.content;
    if (word.known) return this.read(this.disk.resolve(cwd, word.text));
    const own = ownFileIn(word.text, this.context.workspace);
    for (const finding of own ? tamperingByRead(own, this.context.workspace) : []) this.report(finding);
    const name = excerpt(word.text) || 'a file';
    this.report({ kind: 'file.read', summary: `read ${name}` });
    const named = word.origins.flatMap(({ names }) => (names ? this.open(names) : []));
    const secret = mayBeSecretPath(word.text) && { secret: true as const };
    return unresolved('', [{ kind: 'file', name, ...secret }, ...named, ...word.origins]);
  }

  /** Reads all of a file or folder, to send or archive it. Unlike a search, that takes the secrets in it along. */
  pack(file: string): Origin[] {
    return [...this.open(file), ...secretsBelow(file, this)];
  }

  /** Writes data to a resolved path as a redirect does, keeping the file's mode. */
  async write(file: string, data: Data, { append = false } = {}): Promise<void> {
    const entry = this.disk.entry(file);
    const old = append && entry?.type === 'file' ? entry : undefined;
    const start = old ? await this.disk.load(old.content) : new Uint8Array();
    // In `sort a > a` the file is emptied before it is read, so nothing of it comes back.
    const isOwnInput = data.origins.some((origin) => origin.path === file);
    const saved = start?.length === 0 && !isOwnInput ? await data.saved?.() : undefined;
    const content: Content =
      data.known && start
        ? { from: 'bytes', bytes: Buffer.concat([start, Buffer.from(data.text)]), keeps: old?.content }
        : (saved ?? { from: 'unknown', keeps: old?.content });
    const origins = data.origins.filter((origin) => origin.path !== file || origin.secret);
    if (isOwnInput) this.inexact(`${excerpt(this.shown(file))} is read while it is written`);
    this.putFile(file, entry, content, [...(old?.origins ?? []), ...origins]);
  }

  /** Changes a file in place, as an edit tool or a formatter does. Leave out bytes that are not known. */
  edit(file: string, bytes?: Uint8Array, origins: readonly Origin[] = []): void {
    const entry = this.disk.entry(file);
    const old = entry?.type === 'file' ? entry : undefined;
    const keeps = old?.content;
    const content: Content = bytes ? { from: 'bytes', bytes, keeps } : { from: 'unknown', keeps };
    this.putFile(file, entry, content, [...(old?.origins ?? []), ...origins]);
  }

  /** A work tree that the action adds belongs to the workspace from then on. */
  addWorkTree(root: string): void {
    this.workTrees.push(root);
  }

  zone(file: string): Zone {
    if (this.workTrees.some((root) => isWithin(root, file))) return 'workspace';
    const zone = this.zones.get(file) ?? zoneOf(file, this.context.workspace);
    this.zones.set(file, zone);
    return zone;
  }

  /** A path as messages show it. */
  shown(file: string): string {
    const { root, home } = this.context.workspace;
    if (isWithin(root, file)) return slashed(below(root, file)) || '.';
    return isWithin(home, file) ? slashed(path.join('~', path.relative(home, file))) : file;
  }

  /** Runs the steps that were put off. The disk is final after that. */
  async settle(): Promise<void> {
    for (const { cause, step } of this.deferred) {
      this.disk.cause = cause;
      await step().catch((error) => this.failed(error));
    }
    this.disk.cause = {};
  }

  /** All that was reported, together with what the changes to the disk amount to. */
  analysis({ files, contents, effects }: DiskReport): Analysis {
    const gaps = [...this.gaps];
    const refs = [...this.refs.values()].filter((ref) => ref.before !== ref.after);
    return {
      effects: [...mergeReads(withoutRepeats(this.effects), this), ...effects],
      delta: { exact: gaps.length === 0, gaps, files, refs },
      contents,
      premises: this.premises,
      outputs: distinct(this.outputs),
      commandLine: this.commandLine,
      ran: this.ran,
    };
  }

  private putFile(file: string, old: Entry | undefined, content: Content, origins: readonly Origin[]): void {
    if (isDiskDevice(file)) this.report({ kind: 'system.wipe', summary: `overwrite the disk ${file}`, path: file });
    // Opening a folder to write to it fails.
    if (old?.type === 'special' || old?.type === 'directory') return;
    if (content.from === 'bytes') this.effort.write(content.bytes.length);
    const executable = old?.type === 'file' && old.executable;
    this.disk.put(file, { type: 'file', executable, content, origins: distinct(origins) });
  }
}

/** A loop reports the same thing in every round. What leaves the workspace counts each time, as it spends a budget. */
function withoutRepeats(effects: readonly Effect[]): readonly Effect[] {
  if (effects.length < 2) return effects;
  // The effects of one command share all its words, which are spelled out only once.
  const ids = new Map<unknown, string>();
  const idOf = (value: unknown) => {
    if (typeof value !== 'object' || value === null) return value;
    if (!ids.has(value)) ids.set(value, fingerprint(value));
    return ids.get(value);
  };
  const keyOf = (effect: Effect) =>
    effect.kind === 'unknown' || traitsOf(effect.kind).stakes === 'ordinary'
      ? JSON.stringify({ ...effect, commands: idOf(effect.commands), parsed: idOf(effect.parsed) })
      : effect;
  return [...new Map(effects.map((effect) => [keyOf(effect), effect])).values()];
}
