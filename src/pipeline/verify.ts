import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSecretPath } from '../catalog/secrets';
import { RealDisk } from '../effects/disk/real-disk';
import { protectedFiles } from '../effects/guard/protected-files';
import { isRebuildable } from '../effects/paths/rebuildable';
import { zoneOf } from '../effects/paths/zones';
import type { Decision, Verification } from '../model/decision';
import {
  type Delta,
  type DiskWrite,
  type FileChange,
  isStaged,
  isStash,
  partsOf,
  type RefChange,
} from '../model/delta';
import { blobId } from '../model/digest';
import type { Analysis } from '../model/effect';
import { excerpt, listed } from '../model/text';
import type { Verdict } from '../model/verdict';
import type { Places, Workspace } from '../model/workspace';
import { isInside, statOf } from '../workspace/disk';
import { realPath } from '../workspace/places';
import type { OpenCall, Snapshots } from '../workspace/snapshots';
import { Saves } from '../workspace/snapshots/saves';
import { type Coverage, compareWith, takeSnapshot } from '../workspace/snapshots/snapshot';
import type { IsRebuildable } from '../workspace/snapshots/uncommitted';
import type { Facts, Session } from './session';
import { type Attributed, attribute, changesGit, runsCode } from './writers';

/** VS Code's Local agent reports an edit up to three seconds before it is on the disk. */
const LANDING_MS = 4000;
const HOUR_MS = 60 * 60 * 1000;
/** How long a call is followed: one that runs in the background, and one that has no result. */
const FOLLOWED_MS = { inBackground: HOUR_MS, withoutResult: 24 * HOUR_MS };
/** Each of a session's open calls costs a comparison at every request. */
const MOST_OPEN = 20;
const MOST_SHOWN = 20;
/** These discard whatever is uncommitted when they run, which may be more than Writ saw. */
const DISCARDS = ['reset', 'restore', 'switch', 'clean'];

/** What is kept before a call is admitted. */
type Kept = Omit<OpenCall, 'decision'> & { saves: Saves };
type FollowedCall = OpenCall & { saves: Saves };

/** What the agent and the user are told after a call. */
export interface Findings {
  escapes: string[];
  /** Work that the call destroyed and Writ had not foreseen. */
  losses: string[];
}

const NOTHING_FOUND: Findings = { escapes: [], losses: [] };

/** Keeps the state before each of a session's calls, and compares afterwards. */
export class Verifier {
  constructor(
    private readonly session: Session,
    private readonly onChanges: (
      decision: Decision,
      files: readonly FileChange[],
      workspace: Workspace,
    ) => Promise<void>,
  ) {}

  /** Call it before the decision is recorded: what cannot be kept is not admitted. */
  async keep(facts: Facts, verdict: Verdict, rehearsed: readonly FileChange[]): Promise<Kept | undefined> {
    const { analysis, scope } = facts;
    const { snapshots, ledger } = this.session.surroundings;
    const secrets: Record<string, string> = {};
    const keepForDiff = (file: string, bytes: Uint8Array | undefined) => {
      if (bytes && snapshots && isSecretPath(file, () => Buffer.from(bytes).toString()))
        secrets[blobId(bytes)] = Buffer.from(bytes).toString('base64');
      else if (bytes) ledger.blobs.put(bytes);
    };
    for (const { path: file, after } of analysis.delta.files)
      keepForDiff(file, analysis.contents.get(after?.blob ?? ''));
    if (verdict === 'deny')
      for (const { path: file } of analysis.delta.files.slice(0, MOST_SHOWN))
        keepForDiff(file, scope.workspace.read(file));
    const coverage = snapshots && verdict !== 'deny' && this.coverageOf(facts);
    if (!coverage) return undefined;

    const snapshot = await takeSnapshot(coverage, snapshots, rebuildableIn(scope.workspace, coverage.places));
    Object.assign(snapshot.secrets, secrets);
    const expects = expectationsOf(analysis, facts.action.cwd, rehearsed);
    const folders = Object.keys(snapshot.folders).filter(
      (folder) => snapshot.folders[folder] && coverage.trees.some((top) => isInside(top, folder)),
    );
    const discards = analysis.effects.some(({ kind, verb = '' }) => kind === 'git.change' && DISCARDS.includes(verb));
    if (discards) folders.push(...(await foldersInGit(scope.workspace, coverage.places.root)));
    const existing = expects.writtenOnce.filter((file) => snapshot.files[file]?.state);
    return { snapshot, expects, saves: new Saves(existing, analysis.delta.exact ? folders : []) };
  }

  follow(decision: Decision, kept: Kept | undefined): void {
    if (decision.follows) this.forget(decision.follows);
    if (kept) this.session.surroundings.snapshots?.keepOpen({ ...kept, decision }, kept.saves);
  }

  /** For a call that will not run. */
  forget(id: string): void {
    this.session.surroundings.snapshots?.close(id);
  }

  /** Records what the call really did. `early`: the host reports it before it has ended. */
  async verify(id: string, early: boolean): Promise<Findings> {
    const { snapshots } = this.session.surroundings;
    const call = this.openCalls().find(({ decision }) => decision.id === id);
    if (!call || !snapshots) return NOTHING_FOUND;
    if (early && call.decision.command === undefined && call.decision.delta.files.length > 0) {
      // The host is not kept waiting for its own edit. The session's next step is, so that it sees the edit.
      this.session.inOrder(() => this.checkOnceLanded(call, snapshots)).catch(console.error);
      return NOTHING_FOUND;
    }
    if (!early && !call.expects.runsOn) return this.check(call, snapshots, { goesOn: false, hasResult: true });
    call.inBackground = true;
    const findings = await this.check(call, snapshots, { goesOn: true, hasResult: true });
    // One snapshot of all uncommitted work serves all that a session has running.
    for (const other of call.snapshot.coverage.uncommitted ? this.openCalls() : [])
      if (other.inBackground && other.decision.id !== id) await this.check(other, snapshots, { goesOn: false });
    return findings;
  }

  /** Records what the calls that have no result, or run in the background, have done so far. */
  async catchUp({ turnEnded = false } = {}): Promise<void> {
    const { snapshots } = this.session.surroundings;
    const calls = this.openCalls();
    for (const [index, call] of calls.entries()) {
      const { decision, inBackground } = call;
      const isOld = Date.now() - decision.manifest.at > FOLLOWED_MS[inBackground ? 'inBackground' : 'withoutResult'];
      const hasEnded = turnEnded && !inBackground && !decision.manifest.principal.subagent;
      const goesOn = !isOld && !hasEnded && calls.length - index <= MOST_OPEN;
      if (snapshots) await this.check(call, snapshots, { goesOn });
    }
  }

  record(decision: Decision, found: Verification, losses: readonly string[] = []): void {
    const { surroundings, places, provenance } = this.session;
    const verification = { ...found, escapes: provenance.redact(found.escapes, this.session.scope()) };
    this.session.record({ type: 'verification', decision: decision.id, verification, byUser: [] });
    const messages = [...verification.escapes, ...losses];
    if (messages.length > 0) surroundings.onEscape?.(places.root, decision.id, messages);
  }

  private async checkOnceLanded(call: FollowedCall, snapshots: Snapshots): Promise<void> {
    // The editor saves such an edit in several steps, none of which is a person's.
    call.saves.close();
    call.saves.versions.clear();
    for (const end = Date.now() + LANDING_MS; !this.hasLanded(call.decision) && Date.now() < end; ) await sleep(100);
    await this.check(call, snapshots, { goesOn: false, hasResult: true });
  }

  private async check(
    call: FollowedCall,
    snapshots: Snapshots,
    { goesOn, hasResult = false }: { goesOn: boolean; hasResult?: boolean },
  ): Promise<Findings> {
    const { surroundings } = this.session;
    const { decision, snapshot } = call;
    const { places } = snapshot.coverage;
    const running = snapshots
      .openCalls()
      .filter((other) => other.decision.id !== decision.id && other.decision.verdict === 'allow' && !other.inBackground)
      .map((other) => other.decision);
    const compare = async () => {
      const workspace = surroundings.workspace(places);
      const isRebuildable = rebuildableIn(workspace, places);
      const found = await compareWith(snapshot, snapshots, isRebuildable);
      const others = surroundings.ledger.overview.authorship
        .seenSince(snapshot.at)
        .filter(({ id }) => id !== decision.id);
      const isFresh = hasResult || Date.now() - snapshot.at < 2 * HOUR_MS;
      const witnesses = { call, others, running, isFresh, workspace, blobs: snapshots, isRebuildable };
      return { ...(await attribute(found, witnesses)), notKept: found.notKept, workspace };
    };

    let result = await compare();
    // No hook tells that the user said no in the host's prompt. Then all that changed is someone else's.
    const mayNotHaveRun = decision.verdict === 'ask' && !hasResult && !call.inBackground;
    const parts = partsOf(result.observed).filter(({ writer }) => !(mayNotHaveRun && writer));
    if (parts.length === 0 && (mayNotHaveRun || (goesOn && !hasResult))) {
      if (!goesOn) snapshots.close(decision.id);
      return NOTHING_FOUND;
    }
    // The next snapshot is taken before the last comparison, so that nothing falls between the two.
    const next = goesOn && (await takeSnapshot(snapshot.coverage, snapshots, rebuildableIn(result.workspace, places)));
    if (next) result = await compare();
    const { observed, overtaken, workspace } = result;
    const notKept = result.notKept.filter((file) => observed.files.some((change) => change.path === file));
    // Long after the call, a changed setting is more likely the user's doing.
    const escapes = hasResult ? await this.escapesOf(observed, decision, running, workspace) : [];
    const losses = this.lossesOf(overtaken, notKept, decision);
    this.record(decision, { observed, escapes, notKept }, losses);
    await this.onChanges(decision, observed.files, workspace);
    if (next) snapshots.keepOpen({ ...call, snapshot: next });
    else snapshots.close(decision.id);
    if (snapshots.needsPruning) surroundings.onStoreGrown?.();
    return { escapes, losses: losses.map((loss) => `Writ: ${loss} Tell the user.`) };
  }

  private coverageOf({ action, analysis: { delta, effects, writes = [] }, scope }: Facts): Coverage | undefined {
    const usesGit = effects.some(changesGit);
    if (delta.exact && delta.files.length + delta.refs.length + writes.length === 0 && !usesGit) return undefined;
    // In a linked worktree or a nested repository, the uncommitted work at risk is that one's.
    const { root } = this.session.surroundings.places(action.cwd);
    const isOwnTree = zoneOf(root, scope.workspace) === 'workspace' && scope.workspace.entry(path.join(root, '.git'));
    const places = isOwnTree ? { ...this.session.places, root } : this.session.places;
    const isFolder = ({ before, after }: FileChange) => before?.mode === '040000' || after?.mode === '040000';
    const written = (kind: DiskWrite['kind']) => writes.filter((each) => each.kind === kind).map((each) => each.path);
    return {
      places,
      paths: [...delta.files.filter((each) => !isFolder(each)).map((each) => each.path), ...written('permissions')],
      trees: [...new Set([...written('folder'), ...delta.files.filter(isFolder).map((each) => each.path)])],
      watched: delta.exact ? [] : this.watchedFiles(),
      repositories: [
        ...new Set([...delta.refs.map((ref) => ref.repository), ...(delta.exact && !usesGit ? [] : [places.root])]),
      ],
      uncommitted: !delta.exact,
    };
  }

  /** Both the link and what it leads to, for settings that live in a folder of dotfiles. */
  private watchedFiles(): string[] {
    return protectedFiles(this.session.places).flatMap((file) => [
      path.join(realPath(path.dirname(file)), path.basename(file)),
      realPath(file),
    ]);
  }

  private openCalls(): FollowedCall[] {
    const calls = this.session.surroundings.snapshots?.openCalls() ?? [];
    return calls.filter(({ decision }) => decision.manifest.principal.session === this.session.history.session);
  }

  private hasLanded({ delta }: Decision): boolean {
    const workspace = this.session.surroundings.workspace(this.session.places);
    return delta.files.every(({ path: file, before, after }) => {
      const bytes = workspace.read(file);
      const blob = bytes && blobId(bytes);
      return after?.blob === null ? !!bytes?.length && blob !== before?.blob : blob === after?.blob;
    });
  }

  /** What did not happen is no escape, and nor is a change of a file that another running call names. */
  private async escapesOf(observed: Delta, { delta }: Decision, running: readonly Decision[], workspace: Workspace) {
    const watched = delta.exact ? [] : this.watchedFiles();
    const shared = new Set(running.flatMap((other) => other.delta.files.map((each) => each.path)));
    const promised = new Set(delta.files.map((each) => each.path));
    const last = new Map(observed.files.map((change) => [change.path, change]));
    const escapes: string[] = [];
    for (const { path: file, after, writer } of last.values()) {
      const what = `${this.shown(file)} was ${after ? 'changed' : 'deleted'}`;
      const isAsPromised = !writer && !!after === !!delta.files.find((each) => each.path === file)?.after;
      if (shared.has(file)) continue;
      if (delta.exact && promised.has(file) && !isAsPromised) escapes.push(`${what}, but not as Writ had admitted.`);
      else if (watched.includes(file) && !promised.has(file))
        escapes.push(`${what}. It is a protected file, and Writ had admitted no change of it.`);
    }
    for (const change of delta.exact ? observed.refs : [])
      if (!isStash(change.name) && !isStaged(change.name) && !(await isAsPromised(change, delta, workspace)))
        escapes.push(
          `${excerpt(change.name)} was ${change.after ? 'moved' : 'deleted'}, but not as Writ had admitted.`,
        );
    return escapes;
  }

  private lossesOf(
    overtaken: Attributed['overtaken'],
    notKept: readonly string[],
    { reasons, id }: Decision,
  ): string[] {
    const names = (files: readonly string[]) => listed(files.map((file) => this.shown(file)));
    const [kept = [], missed = []] = [true, false].map((is) =>
      overtaken.filter((each) => each.kept === is).map((each) => each.path),
    );
    const wasWarned = reasons.some(({ code }) => code === 'loss');
    const meanwhile = 'while this call waited, and the call then removed that text';
    return [
      kept.length > 0 && `Someone saved ${names(kept)} ${meanwhile}. \`writ undo ${id}\` brings it back.`,
      missed.length > 0 && `Someone saved ${names(missed)} ${meanwhile}. Undo has only the text from before.`,
      notKept.length > 0 &&
        !wasWarned &&
        `This call changed or deleted ${names(notKept)}, too large for Writ to keep. There is no undo for that.`,
    ].filter((sentence) => sentence !== false);
  }

  private shown(file: string): string {
    const { root } = this.session.places;
    return excerpt(isInside(root, file) ? path.relative(root, file) : file);
  }
}

function expectationsOf(
  { delta, effects, writes = [], commandLine }: Analysis,
  cwd: string,
  rehearsed: readonly FileChange[],
): OpenCall['expects'] {
  const steps = new Map<string, number>();
  // Output arrives bit by bit.
  for (const { path: file, kind } of writes) steps.set(file, (steps.get(file) ?? 0) + (kind === 'output' ? 2 : 1));
  const stepsAt = (file: string): number =>
    (steps.get(file) ?? 0) + (file === path.dirname(file) ? 0 : stepsAt(path.dirname(file)));
  const promised = new Set(delta.files.map((each) => each.path));
  const words = effects
    .filter((effect) => runsCode([effect]))
    .flatMap(({ commands }) => commands?.at(-1)?.slice(1) ?? []);
  const outputs = words
    .slice(0, 50)
    .map((word) => word.replace(/^--?[\w-]+(=|$)/, ''))
    .filter((word) => /^[^\s]{1,200}$/.test(word))
    .map((word) => path.resolve(cwd, word));
  return {
    writtenOnce: [...promised].filter((file) => stepsAt(file) === 1),
    passing: [...steps.keys()].filter((file) => !promised.has(file)),
    runsOn: commandLine?.background ?? false,
    outputs: outputs.filter((file) => !statOf(file)),
    rehearsed: Object.fromEntries(rehearsed.map((change) => [change.path, change.after?.blob ?? null])),
  };
}

function rebuildableIn(workspace: Workspace, { root }: Places): IsRebuildable {
  const disk = new RealDisk(workspace);
  return (file, ignored) => isRebuildable(file, ignored ? 'ignored' : 'untracked', root, disk);
}

async function foldersInGit(workspace: Workspace, root: string): Promise<string[]> {
  const index = await (await workspace.repository(root))?.index().catch(() => undefined);
  const folders = new Set([...(index?.keys() ?? [])].map((name) => path.posix.dirname(name)));
  return [root, ...[...folders].map((folder) => path.join(root, folder))];
}

async function isAsPromised(change: RefChange, { refs }: Delta, workspace: Workspace): Promise<boolean> {
  const promised = refs.find((ref) => ref.repository === change.repository && ref.name === change.name)?.after;
  if (typeof promised !== 'object' || !promised || typeof change.after !== 'string') return promised === change.after;
  return (await (await workspace.repository(change.repository))?.resolve(`${change.after}^{tree}`)) === promised.tree;
}
