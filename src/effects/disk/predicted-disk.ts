import path from 'node:path';
import type { DiskWrite } from '../../model/delta';
import type { Workspace } from '../../model/workspace';
import { decoded } from '../data';
import type { Effort } from '../effort';
import { childOf, folded, nativeSpelling, shortened } from '../paths/spelling';
import type { Content, Entry } from './entry';
import { type Cause, type DiskStep, Overlay } from './overlay';
import { RealDisk } from './real-disk';

/** Linux gives up after this many links in one path. */
const MOST_LINKS = 40;
const MOST_LISTED = 5000;
/** What the disk's work costs, in steps. */
const COST = { lookUp: 0.04, name: 0.01, change: 0.5, byte: 0.000_02 };

/** The disk as it would be after the steps so far: the real one, under the changes that they would make. */
export class PredictedDisk {
  readonly real: RealDisk;
  /** What the next changes are put down to. */
  cause: Cause = {};
  checkingOut = false;
  /** A path that the system would refuse and that was resolved all the same, such as `file/` or `missing/..`. */
  oddPath?: string;
  /** The conditions that the next changes run under, outermost first. */
  scope: readonly number[] = [];
  private readonly journal: DiskStep[] = [];
  private readonly permissions: DiskWrite[] = [];
  /** Each condition that changed something, with the journal's length when it ended. */
  private readonly branches: { scope: readonly number[]; end: number }[] = [];
  /** The journal's length each time that other code ran. */
  private readonly moments = new Set<number>();
  private conditions = 0;
  /** The disk if every step so far runs. */
  readonly allRan: Overlay;
  private view: Overlay;
  /** For each open condition that has changed something, the view from before it. */
  private readonly viewsBefore: Overlay[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly effort: Effort,
  ) {
    this.real = new RealDisk(workspace);
    this.view = new Overlay(this.real);
    this.allRan = new Overlay(this.real);
  }

  /** The absolute path that a command in `cwd` means, with links resolved: in the last part only if `follow`. */
  resolve(cwd: string, name: string, follow = true): string {
    const parts: string[] = [];
    let current = cwd;
    const enter = (spelling: string) => {
      const { root } = path.parse(spelling);
      if (root) current = this.unaliased(path.resolve(current, root));
      parts.push(...spelling.slice(root.length).split(path.sep).reverse());
    };
    const native = nativeSpelling(shortened(name), this.workspace);
    enter(native);
    if (!path.isAbsolute(native)) enter(nativeSpelling(cwd, this.workspace));
    let links = 0;
    for (let part = parts.pop(); part !== undefined; part = parts.pop()) {
      const isName = part !== '' && part !== '.' && part !== '..';
      if (links === MOST_LINKS || (!isName && this.refuses(current, part === '..' || links > 0))) this.oddPath = name;
      const isPlain = isName && !part.includes('/');
      const next = isPlain
        ? this.unaliased(childOf(current, this.nameOnDisk(current, part)))
        : path.join(current, part);
      const entry = follow || parts.length > 0 ? this.entry(next) : undefined;
      // On this disk `/proc/self` is the service, whose folder is not the command's.
      if (next === '/proc/self/cwd') current = cwd;
      else if (entry?.type === 'symlink' && next !== '/proc/self' && links++ < MOST_LINKS) enter(entry.target);
      else current = next;
    }
    return current;
  }

  entry(file: string): Entry | undefined {
    this.effort.note(COST.lookUp);
    return this.view.entry(file);
  }

  list(directory: string): string[] {
    const names = this.view.list(directory);
    this.effort.note(names.length * COST.name);
    return names;
  }

  /** Whether this is a file with the bytes that it has on the real disk. */
  isUntouched(file: string): boolean {
    const entry = this.entry(file);
    return entry?.type === 'file' && entry.content.from === 'disk' && entry.content.path === file;
  }

  /** All that is not a folder, at or below a path. Nothing where there is too much to list. */
  filesBelow(top: string, skip: (folder: string) => boolean = () => false): string[] | undefined {
    const files: string[] = [];
    const waiting = [top];
    let seen = 0;
    for (let file = waiting.pop(); file !== undefined; file = waiting.pop()) {
      if (seen++ > MOST_LISTED) return undefined;
      const type = this.entry(file)?.type;
      if (type === 'directory' && !skip(file))
        for (const name of this.list(file).reverse()) waiting.push(path.join(file, name));
      else if (type && type !== 'directory') files.push(file);
    }
    return files;
  }

  /** Nothing where the file is missing or its bytes cannot be known. */
  async read(file: string): Promise<Uint8Array | undefined> {
    const entry = this.entry(file);
    return entry?.type === 'file' ? this.load(entry.content) : undefined;
  }

  async readText(file: string): Promise<string | undefined> {
    const bytes = await this.read(file);
    return bytes && decoded(bytes);
  }

  async load(content: Content): Promise<Uint8Array | undefined> {
    const bytes = await this.real.load(content);
    this.effort.note((bytes?.length ?? 0) * COST.byte);
    return bytes;
  }

  /** Puts an entry at a resolved path, in place of whatever is there, and makes missing parent folders. */
  put(file: string, entry: Entry): void {
    if (entry.type !== 'directory' || this.entry(file)?.type !== 'directory') this.record({ path: file, entry });
  }

  /** Removes a resolved path, with all that is below it. */
  remove(file: string): void {
    this.record({ path: file, entry: null });
  }

  /** Puts a file, a link or a whole folder at `to` as well, in place of whatever is there. */
  copy(from: string, to: string): void {
    const entry = this.entry(from);
    if (!entry || from === to) return;
    const inner = this.view.stepsBelow(from);
    // Counted in full, since a folder that is copied into itself doubles each time.
    this.effort.spend(inner.length * COST.change);
    this.record({ path: to, entry, mirrors: entry.type === 'directory' ? this.view.source(from) : undefined });
    for (const step of inner) this.record({ ...step, path: path.join(to, path.relative(from, step.path)) });
  }

  move(from: string, to: string): void {
    if (from === to) return;
    this.copy(from, to);
    this.remove(from);
  }

  /** The paths that the steps so far have put or removed. */
  touched(): string[] {
    this.effort.note(this.view.size * COST.name);
    return this.view.allSteps().map((step) => step.path);
  }

  /** The delta has only the right to run a file, so other changes of permissions are noted here. */
  changePermissions(file: string, recursive: boolean): void {
    this.permissions.push({ path: file, kind: recursive ? 'folder' : 'permissions' });
  }

  /** One for each command and path, though a redirect opens its file in one step and fills it in others. */
  writes(): DiskWrite[] {
    const writes: DiskWrite[] = [];
    const latest = new Map<string, { cause: Cause; write: DiskWrite }>();
    for (const { path: file, entry, cause } of this.journal) {
      const content = entry?.type === 'file' ? entry.content : undefined;
      const isFolder = entry?.type === 'directory' || this.real.entry(file)?.type === 'directory';
      const isOutput = content?.from === 'unknown' && !isEditedInPlace(content);
      const kind = isFolder ? 'folder' : isOutput ? 'output' : 'file';
      const earlier = latest.get(file);
      const goesOn = earlier && (earlier.cause === cause || (isOutput && content.keeps));
      const write: DiskWrite = goesOn ? Object.assign(earlier.write, { kind }) : { path: file, kind };
      if (!goesOn) writes.push(write);
      latest.set(file, { cause, write });
    }
    return [...writes, ...this.permissions];
  }

  get hasNoSteps(): boolean {
    return this.journal.length === 0;
  }

  /** Whether some change so far may or may not have happened. */
  get uncertain(): boolean {
    return this.branches.length > 0;
  }

  /** Runs steps under a condition. Afterwards the disk shows all that may be there, so that a later delete finds it. */
  async conditionally<Result>(steps: () => Promise<Result>): Promise<Result> {
    const outer = this.scope;
    const scope = [...outer, this.conditions++];
    const start = this.journal.length;
    this.scope = scope;
    try {
      return await steps();
    } finally {
      this.scope = outer;
      const [before] = this.viewsBefore.splice(outer.length);
      if (before) {
        this.branches.push({ scope, end: this.journal.length });
        for (const step of this.journal.slice(start)) applyInDoubt(before, step);
        this.view = before;
      }
    }
  }

  /** The states that the action may leave: every step ran; then, if some may not, none of those or one branch alone. */
  *outcomes(): Generator<Overlay> {
    yield this.allRan;
    if (!this.uncertain) return;
    for (const { scope, end } of [{ scope: [], end: this.journal.length }, ...this.branches])
      yield new Overlay(
        this.real,
        this.journal.slice(0, end).filter((step) => runsIn(scope, step)),
      );
  }

  noteCodeRuns(): void {
    if (this.journal.length > 0) this.moments.add(this.journal.length);
  }

  /** What was new each time that other code ran. A hook that is written, run and removed again shows only there. */
  passingStates(): Overlay[] {
    const ends = [...this.moments].filter((end) => end < this.journal.length);
    return ends.map((end, index) => new Overlay(this.real, this.journal.slice(ends[index - 1] ?? 0, end)));
  }

  private record(change: Pick<DiskStep, 'path' | 'entry' | 'mirrors'>): void {
    const step = { ...change, scope: this.scope, cause: this.cause, checkout: this.checkingOut };
    this.effort.note(COST.change);
    while (this.viewsBefore.length < this.scope.length) {
      this.effort.note(this.view.size * COST.name);
      this.viewsBefore.push(this.view.clone());
    }
    this.journal.push(step);
    this.view.apply(step);
    this.allRan.apply(step);
  }

  private refuses(folder: string, mustExist: boolean): boolean {
    const type = this.entry(folder)?.type;
    return type === 'file' || (mustExist && !type);
  }

  /** macOS and Windows find a file whatever the letter case, and macOS whatever the Unicode form. */
  private nameOnDisk(directory: string, name: string): string {
    if (this.workspace.platform === 'linux' || !this.real.entry(path.join(directory, name))) return name;
    const names = this.real.list(directory);
    return names.includes(name) ? name : (names.find((other) => folded(other) === folded(name)) ?? name);
  }

  private unaliased(file: string): string {
    return this.workspace.unaliased?.(file) ?? file;
  }
}

/** Shows all that may be there, whether or not the step runs. */
function applyInDoubt(view: Overlay, step: DiskStep): void {
  const old = view.entry(step.path);
  const { entry } = step;
  if (entry?.type === 'file' && old?.type === 'file' && !sameContent(entry.content, old.content)) {
    const origins = [...old.origins, ...entry.origins];
    view.apply({ ...step, entry: { ...entry, origins, content: { from: 'unknown', keeps: old.content } } });
  } else if (entry && (!old || entry.type !== 'directory')) view.apply(step);
}

/** A redirect first opens its file, which leaves known bytes, and then appends to them. */
function isEditedInPlace(content: Content | undefined): boolean {
  return content?.from === 'unknown' ? isEditedInPlace(content.keeps) : !!content && content.from !== 'bytes';
}

function runsIn(scope: readonly number[], step: DiskStep): boolean {
  return step.scope.every((condition, depth) => scope[depth] === condition);
}

function sameContent(one: Content, other: Content): boolean {
  return one === other || (one.from === 'disk' && other.from === 'disk' && one.path === other.path);
}
