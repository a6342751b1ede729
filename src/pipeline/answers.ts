import { bindingOf } from '../ledger/leases';
import type { Approval, SessionHistory } from '../ledger/session';
import type { Capability } from '../model/capability';
import type { AttributedField } from '../model/field';
import type { AttributedEffect, Manifest } from '../model/manifest';
import { ruleMatches } from '../policy/matching';
import { meets, type Policy } from '../policy/policy';

/** An approval that the agent has not used by then has lapsed. */
const APPROVAL_LIFE_MS = 30 * 60_000;

/** Gives the effects what a person's approvals grant: one use for this exact action, or a rule for the session. */
export function withApprovals(manifest: Manifest, history: SessionHistory, policy: Policy): Manifest {
  if (history.approvals.length === 0) return manifest;
  const binding = bindingOf(manifest);
  const exact = history.approvals
    .filter((approval) => approval.binding === binding)
    .map((approval) => once(approval, manifest, history))
    .findLast(({ sequence, expiresAt = 0 }) => sequence === 0 && manifest.at < expiresAt);
  const standing = history.approvals.filter(
    ({ scope, policyEpoch }) => scope === 'session' && policyEpoch === policy.epoch,
  );

  const effects = manifest.effects.map((effect) => {
    const covering = standing.find(({ rules }) => rules.some((rule) => ruleMatches(rule, effect, policy)));
    const capability = exact ?? (covering && forSession(covering, history));
    return capability ? approved(effect, capability, policy) : effect;
  });
  return { ...manifest, effects };
}

function once({ decision, at, policyEpoch }: Approval, { snapshot }: Manifest, history: SessionHistory): Capability {
  const id = `approval:${decision}`;
  const expiresAt = at + APPROVAL_LIFE_MS;
  return {
    id,
    from: 'approval',
    budget: 1,
    sequence: history.uses(id),
    coversLoss: true,
    expiresAt,
    snapshot,
    policyEpoch,
  };
}

function forSession({ decision, policyEpoch }: Approval, history: SessionHistory): Capability {
  const id = `session-approval:${decision}`;
  return { id, from: 'approval', budget: null, sequence: history.uses(id), coversLoss: true, policyEpoch };
}

function approved(effect: AttributedEffect, capability: Capability, policy: Policy): AttributedEffect {
  const back = (field: AttributedField): AttributedField =>
    field.role === 'protected' && !meets(field.authority, policy.minimumAuthority[field.type] ?? 'release')
      ? { ...field, authority: 'approval' }
      : field;
  return { ...effect, capability, fields: effect.fields.map(back), introduces: effect.introduces?.map(back) };
}
