import { decide } from '../../src/gate/gate';
import { layerPolicies } from '../../src/policy/policy';

export const ANCHORS = { root: '/shop', home: '/home/dev' };

export const field = (type, value, authority = 'none', more = {}) => ({
  name: type,
  type,
  value,
  role: 'protected',
  authority,
  ...more,
});
export const effect = (kind, more = {}) => ({ kind, summary: `do ${kind}`, fields: [], ...more });
export const capability = (more = {}) => ({
  id: 'c',
  from: 'request',
  budget: null,
  sequence: 0,
  coversLoss: false,
  ...more,
});

/** The user's own policy, and a workspace's that is not accepted. Each is a policy's keys, or its whole text. */
export function policyOf({ managed, own, cloned, accepted = false }: { managed?; own?; cloned?; accepted? } = {}) {
  const text = (policy) => (typeof policy === 'string' ? policy : JSON.stringify({ version: 1, ...policy }));
  const sources = [
    managed !== undefined && { file: 'managed.json', layer: 'managed', text: text(managed), accepted: true },
    own !== undefined && { file: 'own.json', layer: 'user', text: text(own), accepted: true },
    cloned !== undefined && { file: 'cloned.json', layer: 'workspace', text: text(cloned), accepted },
  ];
  return layerPolicies(sources.filter(Boolean), ANCHORS);
}

export function manifestOf(effects, more = {}) {
  return {
    action: 'action',
    nonce: 'nonce',
    at: 1000,
    principal: { host: 'claude-code', session: 'session' },
    workspace: ANCHORS.root,
    snapshot: 'snapshot',
    policyEpoch: 'epoch',
    adapterRevision: '1',
    effects: [effects].flat(),
    effectDigest: 'effects',
    lease: 'none',
    ...more,
  };
}

/** "allow", or the verdict and its reason codes: "ask loss". */
export function ruling(effects, policies = {}, more = {}) {
  const { verdict, reasons } = decide(manifestOf(effects, more), policyOf(policies), 'enforcing');
  return [verdict, ...reasons.map(({ code }) => code)].join(' ');
}
