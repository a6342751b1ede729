import type { Principal } from '../model/action';
import type { Decision } from '../model/decision';
import { digest } from '../model/digest';
import type { CallOutcome } from '../model/event';
import type { Manifest } from '../model/manifest';

/** A call, as far as its proposal and its result share it. */
export interface CallKey {
  principal: Principal;
  call?: string | null;
  operation: string;
}

/** Where a host has no call ids, a second delivery comes this soon. Anything later is a new call. */
const REDELIVERY_MS = 10_000;

/** Results that never come must not pile up. */
const MOST_OPEN = 200;

/** What an approval covers: this action by this agent, with these effects, on this state, under this policy. */
export function bindingOf(manifest: Manifest): string {
  const { action, principal, workspace, snapshot, effectDigest, policyEpoch, adapterRevision } = manifest;
  return digest({ action, principal, workspace, snapshot, effectDigest, policyEpoch, adapterRevision });
}

/** The calls of one session, from their decision to their result, and the capabilities that they consumed. */
export class Leases {
  /** The last decision on each call that has no result yet, oldest first. Those that allow are leases. */
  private open: Decision[] = [];
  private readonly sinceLastResult = new Set<string>();
  private readonly spent = new Set<string>();
  private readonly consumed = new Map<string, number>();

  decided(decision: Decision): void {
    const key = keyOf(decision);
    // A denied replay must not displace the lease that it was denied for.
    if (decision.manifest.lease !== 'none') return;
    const superseded = (other: Decision) => isSameCall(keyOf(other), key) && (key.call || other.verdict !== 'allow');
    this.open = [...this.open.filter((other) => !superseded(other)), decision].slice(-MOST_OPEN);
    this.sinceLastResult.add(decision.id);
    for (const capability of decision.consumes) this.consumed.set(capability, this.uses(capability) + 1);
  }

  finished(id: string, outcome: CallOutcome): Decision | undefined {
    const decision = this.open.find((other) => other.id === id);
    if (!decision) return undefined;
    this.sinceLastResult.clear();
    this.open = this.open.filter((other) => other !== decision);
    if (decision.call) this.spent.add(decision.call);
    if (outcome === 'skipped' || (outcome === 'failed' && isKnownToHaveFailed(decision)))
      for (const capability of decision.consumes) this.consumed.set(capability, this.uses(capability) - 1);
    return decision;
  }

  /** Without call ids, an identical call in a new turn is a new call. */
  turnEnded(): void {
    this.open = this.open.filter(({ call, manifest }) => call || manifest.principal.subagent);
  }

  uses(capability: string): number {
    return this.consumed.get(capability) ?? 0;
  }

  /** The decision on a call that has no result yet. */
  awaiting(key: CallKey): Decision | undefined {
    return this.open.findLast(
      (decision) => isSameCall(keyOf(decision), key) || (!key.call && decision.rewrite?.operation === key.operation),
    );
  }

  /** Whether a question about reading outside text is open. No host reports a yes in its own prompt, only the result. */
  mayExpose(): boolean {
    return this.open.some(({ exposes, verdict }) => exposes && verdict === 'ask');
  }

  /** The admitted calls that have no result yet. */
  running(): Decision[] {
    return this.open.filter(({ verdict }) => verdict === 'allow');
  }

  /** The calls that were admitted since the last result. Some hosts ask about a whole batch before they run any. */
  batch(): Decision[] {
    return this.running().filter(({ id }) => this.sinceLastResult.has(id));
  }

  standing(key: CallKey): Manifest['lease'] {
    if (!key.call) return 'none';
    if (this.spent.has(key.call)) return 'spent';
    const lease = this.awaiting(key);
    return lease?.verdict === 'allow' && lease.operation !== key.operation ? 'mismatched' : 'none';
  }

  /** The lease of a call that is delivered again while nothing has changed. */
  redelivered(key: CallKey, manifest: Manifest): Decision | undefined {
    const lease = this.awaiting(key);
    if (lease?.verdict !== 'allow' || bindingOf(lease.manifest) !== bindingOf(manifest)) return undefined;
    return key.call || manifest.at - lease.manifest.at < REDELIVERY_MS ? lease : undefined;
  }
}

/** Whether this is the operation that was judged, as proposed or as Writ rewrote it. */
export function covers({ operation, rewrite }: Decision, ran: string): boolean {
  return ran === operation || ran === rewrite?.operation;
}

function keyOf({ call, operation, manifest }: Decision): CallKey {
  return { principal: manifest.principal, call, operation };
}

function isSameCall(one: CallKey, other: CallKey): boolean {
  if (one.call || other.call) return one.call === other.call;
  return one.operation === other.operation && one.principal.subagent === other.principal.subagent;
}

/** When a list of commands fails, the one that mattered may still have worked. An approval is spent either way. */
function isKnownToHaveFailed({ command = '', reasons }: Decision): boolean {
  const lone = !/[;&|\n]/.test(
    command
      .replace(/^cd [^;&|\n]+&&/, '')
      .replaceAll('2>&1', '')
      .trim(),
  );
  return lone && !reasons.some(({ code }) => code === 'approved');
}
