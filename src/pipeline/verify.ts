import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { protectedFiles } from '../effects/guard/protected-files';
import { zoneOf } from '../effects/paths/zones';
import type { Decision, Verification } from '../model/decision';
import { remember } from '../model/recent';
import type { Verdict } from '../model/verdict';
import type { Snapshot } from '../workspace/snapshots';
import type { Facts, Session } from './session';

/** VS Code's Local agent reports an edit up to three seconds before it is on the disk. */
const LANDING_MS = 4000;

/** Snapshots of calls whose results never come must not pile up. */
const MOST_KEPT = 50;

const MOST_SHOWN = 20;

interface Watched {
  decision: Decision;
  snapshot: Snapshot;
  /** The files of calls that ran at the same time. */
  shared: Set<string>;
}

/** Keeps the state before each of a session's calls, and compares afterwards. */
export class Verifier {
  private readonly watched = new Map<string, Watched>();

  constructor(private readonly session: Session) {}

  /** Call it before the decision is recorded: what cannot be kept is not admitted. */
  async keep({ action, analysis: { delta, contents }, scope }: Facts, verdict: Verdict): Promise<Snapshot | undefined> {
    const { surroundings, places } = this.session;
    const { blobs } = surroundings.ledger;
    for (const bytes of contents.values()) blobs.put(bytes);
    if (verdict === 'deny') {
      // Nothing will change. Only the diff that shows what was stopped needs the old content.
      for (const { path } of delta.files.slice(0, MOST_SHOWN))
        blobs.put(scope.workspace.read(path) ?? new Uint8Array());
      return undefined;
    }
    const leavesDiskAlone = delta.exact && delta.files.length === 0 && delta.refs.length === 0;
    if (leavesDiskAlone) return undefined;
    // In a linked worktree or a nested repository, the uncommitted work at risk is that one's.
    const { root } = surroundings.places(action.cwd);
    const working =
      zoneOf(root, scope.workspace) === 'workspace' && scope.workspace.entry(join(root, '.git'))
        ? { ...places, root }
        : places;
    return surroundings.snapshots?.take(delta, working, protectedFiles(places));
  }

  watch(decision: Decision, snapshot: Snapshot): void {
    const running = this.session.history.leases.running().flatMap(({ id }) => this.watched.get(id) ?? []);
    for (const other of running) for (const { path } of decision.delta.files) other.shared.add(path);
    const shared = new Set(running.flatMap((other) => other.decision.delta.files.map(({ path }) => path)));
    remember(this.watched, decision.id, { decision, snapshot, shared }, MOST_KEPT);
  }

  /** Records what the call really did, and returns its escapes. `landing`: its edit may still be on the way. */
  async verify(id: string, landing: boolean): Promise<string[]> {
    const watched = this.watched.get(id);
    this.watched.delete(id);
    if (!watched) return [];
    const { decision, snapshot, shared } = watched;
    // An edit tool's own change makes the file unsaved for a moment, which is not a person typing.
    const byUser =
      decision.command === undefined ? [] : (this.session.surroundings.unsaved?.typedSince(decision.manifest.at) ?? []);
    const compare = () => snapshot.verify([...shared, ...byUser]);
    let verification = await compare();
    for (const end = Date.now() + LANDING_MS; landing && !hasLanded(verification, decision) && Date.now() < end; ) {
      await sleep(100);
      verification = await compare();
    }
    this.record(decision, verification, byUser);
    return verification.escapes;
  }

  record(decision: Decision, found: Verification, byUser: string[] = []): void {
    const { surroundings, places, provenance } = this.session;
    const verification = { ...found, escapes: provenance.redact(found.escapes, this.session.scope()) };
    this.session.record({ type: 'verification', decision: decision.id, verification, byUser });
    if (verification.escapes.length > 0) surroundings.onEscape?.(places.root, decision.id, verification.escapes);
  }
}

function hasLanded({ observed, escapes }: Verification, { delta }: Decision): boolean {
  return escapes.length === 0 && observed.files.length >= delta.files.length;
}
