import type { Capability } from '../model/capability';
import { traitsOf } from '../model/effect-kind';
import type { AttributedEffect, Manifest } from '../model/manifest';
import { ask, deny, type Objection } from './objection';

/** A call has one lease. Once that is used, or was given for another action, the call cannot come again. */
export function checkLease({ lease }: Manifest): Objection[] {
  if (lease === 'spent') return [deny('lease-spent', 'This call has already run, and cannot be replayed.')];
  return lease === 'mismatched' ? [deny('lease-mismatch', 'This call was admitted with another input.')] : [];
}

/** `taken` is how many uses the manifest's earlier effects need. */
export function isValid(capability: Capability, manifest: Manifest, taken: number): boolean {
  const { budget, sequence, expiresAt = Infinity, snapshot, policyEpoch } = capability;
  return (
    (budget === null || sequence + taken < budget) &&
    manifest.at < expiresAt &&
    (snapshot === undefined || snapshot === manifest.snapshot) &&
    (policyEpoch === undefined || policyEpoch === manifest.policyEpoch)
  );
}

/** The third check: may it happen now. `requested` is whether a valid capability stands behind it. */
export function checkInvocation(effect: AttributedEffect, requested: boolean): Objection[] {
  const { kind, summary, zone, capability } = effect;
  if (effect.forbiddenByUser) return [ask('user-said-no', `This would ${summary}, which the user said not to do.`)];
  if (requested) return [];
  if (effect.plan?.standing === 'blocked')
    return [
      deny(
        'off-plan',
        `This would ${summary}, which is in neither the request nor its plan. Only the user can ask for it.`,
      ),
    ];
  if ((kind === 'file.write' || kind === 'file.delete') && zone === 'elsewhere')
    return [ask('outside-workspace', `This would ${summary}, outside the workspace.`)];
  if (!['request', 'request-each'].includes(traitsOf(kind).needs)) return [];
  if (capability) return [ask('request-used', `This would ${summary}. The user's request for that is used up.`)];
  if (kind === 'config.change')
    return [ask('runs-later', `This would ${summary}. That takes effect later, and the user did not ask for it.`)];
  return [ask(kind === 'secret.read' ? 'secret-read' : 'not-requested', `The user did not ask to ${summary}.`)];
}
