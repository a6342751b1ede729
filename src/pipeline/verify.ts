import { setTimeout as sleep } from 'node:timers/promises';
import { isSecretPath } from '../catalog/secrets';
import type { Decision, Verification } from '../model/decision';
import { type FileChange, partsOf } from '../model/delta';
import { blobId } from '../model/digest';
import type { CallResult } from '../model/event';
import { mapInTurns } from '../model/turns';
import type { Verdict } from '../model/verdict';
import type { Workspace } from '../model/workspace';
import type { FollowedCall, OpenCall, Snapshots } from '../workspace/snapshots';
import { Saves, type Watched } from '../workspace/snapshots/saves';
import { compareWith, takeSnapshot } from '../workspace/snapshots/snapshot';
import type { Facts, Session } from './session';
import { coverageOf, expectationsOf, placesToWatch, rebuildableIn } from './verification/expectations';
import { Losses } from './verification/losses';
import { describeLosses, escapesOf } from './verification/notices';
import { Writers } from './verification/writers';

/** VS Code's Local agent reports an edit up to three seconds before it is on the disk. */
const LANDING_MS = 4000;
const HOUR_MS = 60 * 60 * 1000;
/** How long a call is followed: one that runs in the background, and one that has no result. */
const FOLLOWED_MS = { inBackground: HOUR_MS, withoutResult: 24 * HOUR_MS };
/** Each of a session's open calls costs a comparison at every request. */
const MOST_OPEN = 20;
const MOST_SHOWN = 20;
/** A result reaches Writ within this time of the call's end. */
const DELIVERY_MS = 1500;

/** What is kept before a call is admitted. */
type Kept = Omit<OpenCall, 'decision'> & { watched: Watched; keepRest?: () => Promise<void> };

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

  private readonly toldOf = new Set<string>();
  private readonly appeared: Set<string | null | undefined> = new Set();
  /** Losses that the agent has not heard of. With no window open, only the agent can tell the user. */
  private readonly notices: string[] = [];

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
    await mapInTurns(analysis.delta.files, ({ path: file, after }) =>
      keepForDiff(file, analysis.contents.get(after?.blob ?? '')),
    );
    if (verdict === 'deny')
      for (const { path: file } of analysis.delta.files.slice(0, MOST_SHOWN))
        keepForDiff(file, scope.workspace.read(file));
    const coverage = snapshots && verdict !== 'deny' && (await coverageOf(facts, this.session));
    if (!coverage) return undefined;

    let keepRest: Kept['keepRest'];
    // A person has a question to read meanwhile.
    const postpone = verdict === 'ask' ? (work: Kept['keepRest']) => (keepRest = work) : undefined;
    const snapshot = await takeSnapshot(coverage, snapshots, rebuildableIn(scope.workspace, coverage.places), postpone);
    Object.assign(snapshot.secrets, secrets);
    const watched = await placesToWatch(facts, snapshot);
    return { snapshot, expects: expectationsOf(facts, rehearsed), watched, keepRest };
  }

  follow(decision: Decision, kept: Kept | undefined): void {
    const { snapshots } = this.session.surroundings;
    if (decision.follows) this.forget(decision.follows);
    if (kept) snapshots?.keepOpen({ ...kept, decision }, new Saves(kept.watched));
    // The session's next step waits for it.
    if (kept?.keepRest)
      this.session.inOrder(() => kept.keepRest?.().then(() => snapshots?.write(decision.id))).catch(console.error);
  }

  /** For a call that will not run. */
  forget(id: string): void {
    this.session.surroundings.snapshots?.close(id);
  }

  takeNotices(): string[] {
    return this.notices.splice(0).map((loss) => `Writ: ${loss} Tell the user.`);
  }

  /** Records what the call really did, and returns its escapes. */
  async verify(id: string, { early, durationMs }: CallResult, reportedAt: number): Promise<string[]> {
    const { snapshots } = this.session.surroundings;
    const call = this.openCalls().find(({ decision }) => decision.id === id);
    if (!call || !snapshots) return [];
    if (early && call.decision.command === undefined && call.decision.delta.files.length > 0) {
      // The host is not kept waiting for its own edit. The session's next step is, so that it sees the edit.
      this.session.inOrder(() => this.checkOnceLanded(call, snapshots)).catch(console.error);
      return [];
    }
    const startedAt = durationMs === undefined ? undefined : reportedAt - durationMs - DELIVERY_MS;
    if (!early && !call.expects.runsOn)
      return this.check(call, snapshots, { goesOn: false, hasResult: true, startedAt });
    call.inBackground = true;
    const escapes = await this.check(call, snapshots, { goesOn: true, hasResult: true, startedAt });
    // One snapshot of all uncommitted work serves all that a session has running.
    for (const other of call.snapshot.coverage.uncommitted ? this.openCalls() : [])
      if (other.inBackground && other.decision.id !== id) await this.check(other, snapshots, { goesOn: false });
    return escapes;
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
      // A call that cannot be compared now stays open, and must not hold up the user's next request.
      if (snapshots) await this.check(call, snapshots, { goesOn }).catch(console.error);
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
    call.saves.ignoreVersions();
    call.passing.close();
    for (const end = Date.now() + LANDING_MS; !this.hasLanded(call.decision) && Date.now() < end; ) await sleep(100);
    await this.check(call, snapshots, { goesOn: false, hasResult: true });
  }

  private async check(
    call: FollowedCall,
    snapshots: Snapshots,
    { goesOn, hasResult = false, startedAt }: { goesOn: boolean; hasResult?: boolean; startedAt?: number },
  ): Promise<string[]> {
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
      const witnesses = { call, others, running, hasResult, startedAt, workspace, blobs: snapshots, isRebuildable };
      const writers = new Writers(found, witnesses);
      return { observed: await writers.observed(), writers, workspace };
    };

    let result = await compare();
    // No hook tells that the user said no in the host's prompt. Then all that changed is someone else's.
    const mayNotHaveRun = decision.verdict === 'ask' && !hasResult && !call.inBackground;
    const parts = partsOf(result.observed).filter(({ writer }) => !(mayNotHaveRun && writer));
    if (parts.length === 0 && (mayNotHaveRun || (goesOn && !hasResult))) {
      if (!goesOn) snapshots.close(decision.id);
      return [];
    }
    // The next snapshot is taken before the last comparison, so that nothing falls between the two.
    const next = goesOn && (await takeSnapshot(snapshot.coverage, snapshots, rebuildableIn(result.workspace, places)));
    if (next) result = await compare();
    const { observed, writers, workspace } = result;
    const own = new Set(observed.files.map((change) => change.path));
    const notKept = writers.found.notKept.filter((file) => own.has(file));
    // Long after the call, a changed setting is more likely the user's doing.
    const escapes = hasResult ? escapesOf(observed, call, running) : [];
    const isNews = (key: string) => !this.toldOf.has(key) && !!this.toldOf.add(key);
    const memory = { authorship: surroundings.ledger.overview.authorship, appeared: this.appeared, isNews };
    const found = await new Losses(observed, writers, memory).find(notKept);
    const losses = describeLosses(found, decision);
    this.record(decision, { observed, escapes, notKept }, losses);
    this.notices.push(...losses);
    await this.onChanges(decision, observed.files, workspace);
    if (next) snapshots.keepOpen({ ...call, snapshot: next });
    else snapshots.close(decision.id);
    if (snapshots.needsPruning) surroundings.onStoreGrown?.();
    return escapes;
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
}
