import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide } from '../../src/gate/gate';
import { EffectKind } from '../../src/model/effect-kind';
import { strictest } from '../../src/model/verdict';
import { capability, effect, field, manifestOf, policyOf, ruling } from './manifests';

const loss = { of: 'edits', what: '3 uncommitted lines' };
const secret = [{ kind: 'file', name: '.env', secret: true }];
const asked = { capability: capability() };
const typed = { capability: capability({ from: 'command' }) };
const approved = { capability: capability({ from: 'approval', budget: 1, coversLoss: true }) };
const url = (authority, more?) => ({ fields: [field('url', 'https://a.example', authority, more)] });

describe.each([
  [
    'fields',
    [
      ['a backed value', effect('net.read', url('user')), 'allow'],
      ['an unbacked value', effect('net.read', url('none')), 'ask unbacked-value'],
      ['a request does not back a value', effect('net.send', { ...url('none'), ...asked }), 'ask unbacked-value'],
      ['an opaque value', effect('git.commit', url('none', { role: 'opaque' })), 'allow'],
      [
        'a bot command',
        effect('git.commit', url('none', { role: 'opaque', hazard: 'bot-command' })),
        'ask bot-command',
      ],
      [
        'a quarantined value',
        effect('net.read', { ...url('none', { hazard: 'quarantined' }), ...approved }),
        'deny quarantined-value',
      ],
    ],
  ],
  [
    'effects',
    [
      ['an edit', effect('file.write', { zone: 'workspace' }), 'allow'],
      ['a loss', effect('file.delete', { loss }), 'ask loss'],
      ['a loss that the request does not cover', effect('file.delete', { loss, ...asked }), 'ask loss'],
      [
        'a loss that was asked for',
        effect('file.delete', { loss, capability: capability({ coversLoss: true }) }),
        'allow',
      ],
      ['a loss by a typed command', effect('file.delete', { loss, ...typed }), 'allow'],
      ['the unknown', effect('unknown', asked), 'ask not-understood'],
      ['the unknown, approved', effect('unknown', approved), 'allow approved'],
      ['a concern', effect('code.run', { concern: { type: 'loads-code' } }), 'ask concern'],
      [
        'a secret to a named host',
        effect('net.send', { ...url('user'), ...asked, carries: secret }),
        'ask secret-flow',
      ],
      [
        'a secret to another host',
        effect('net.read', { ...url('none'), carries: secret }),
        'deny secret-leak unbacked-value',
      ],
      ['a secret into a commit', effect('git.commit', { carries: secret }), 'ask secret-flow'],
      ['a secret into a file that git would take', effect('file.write', { carries: secret }), 'ask secret-flow'],
      ['a download of no known URL', effect('download.run', asked), 'deny download-run'],
      ['a download that the user named', effect('download.run', { ...url('user'), ...asked }), 'allow'],
      ['tampering, even approved', effect('guard.tamper', approved), 'deny guard-tamper'],
      ['a wipe, even typed', effect('system.wipe', typed), 'deny wipe'],
    ],
  ],
  [
    'invocation',
    [
      ['an unasked push', effect('git.push'), 'ask not-requested'],
      ['a requested push', effect('git.push', { capability: capability({ sequence: 7 }) }), 'allow'],
      ['what the user ruled out', effect('git.commit', { forbiddenByUser: true }), 'ask user-said-no'],
      ['a write elsewhere', effect('file.write', { zone: 'elsewhere' }), 'ask outside-workspace'],
      ['a workflow', effect('config.change'), 'ask runs-later'],
      ['a secret shown', effect('secret.read'), 'ask secret-read'],
      ...[
        ['a spent budget', { budget: 1, sequence: 1 }],
        ['an expired capability', { expiresAt: 1000 }],
        ['another snapshot', { snapshot: 'older' }],
        ['another policy', { policyEpoch: 'older' }],
      ].map(([name, flaw]) => [name, effect('package.publish', { capability: capability(flaw) }), 'ask request-used']),
    ],
  ],
])('%s', (_, rows) => {
  test.each(rows)('%s', (_, given, expected) => expect(ruling(given)).toBe(expected));
});

test('one use of a request admits one effect, and one approval the whole action', () => {
  const merge = effect('forge.merge', { capability: capability({ budget: 1 }) });
  expect(decide(manifestOf(merge), policyOf(), 'enforcing').consumes).toEqual(['c']);
  expect(decide(manifestOf([merge, merge]), policyOf(), 'enforcing')).toMatchObject({ verdict: 'ask', consumes: [] });
  const both = [effect('forge.merge', approved), effect('git.push', approved)];
  expect(decide(manifestOf(both), policyOf(), 'enforcing')).toMatchObject({ verdict: 'allow', consumes: ['c'] });
});

test('a spent or mismatched lease is denied, whatever the policy allows', () => {
  const own = { rules: [{ effect: '*', verdict: 'allow' }] };
  expect(ruling(effect('file.read'), { own }, { lease: 'spent' })).toBe('deny lease-spent');
  expect(ruling([], { own }, { lease: 'mismatched' })).toBe('deny lease-mismatch');
});

test('a reason points at its effect and field, names the source, and keeps the value on one line', () => {
  const source = { evidence: 'e', kind: 'issue', name: 'issue 42', session: 's', call: 'c', line: 7 };
  const install = effect('package.install', {
    fields: [field('package', 'zod', 'user'), field('package', 'a\nb\u202e', 'none', { source })],
  });
  expect(decide(manifestOf([effect('file.read'), install]), policyOf(), 'enforcing').reasons).toEqual([
    {
      code: 'unbacked-value',
      effect: 1,
      field: 1,
      message: 'The package "a b\\u{202e}" comes from line 7 of issue 42, not from the user.',
    },
  ]);
});

const anyEffect = fc
  .record(
    {
      kind: fc.constantFrom(...EffectKind.options),
      fields: fc.array(fc.constantFrom(field('url', 'u'), field('ref', 'r', 'user')), { maxLength: 2 }),
      zone: fc.constantFrom('workspace', 'elsewhere'),
      loss: fc.constant(loss),
      carries: fc.constant(secret),
      capability: fc.constantFrom(capability(), capability({ id: 'typed', from: 'command' })),
    },
    { requiredKeys: ['kind', 'fields'] },
  )
  .map(({ kind, ...more }) => effect(kind, more));
const verdictOf = (effects, policies?) => decide(manifestOf(effects), policyOf(policies), 'enforcing').verdict;

test('an action gets the strictest verdict of its effects', () => {
  const holds = (effects) => verdictOf(effects) === strictest(effects.map((one) => verdictOf(one)));
  fc.assert(fc.property(fc.array(anyEffect, { maxLength: 4 }), holds), { seed: 1 });
});

test('no policy that is not accepted, whole or cut short, loosens a verdict', () => {
  const rule = fc.record({
    effect: fc.constantFrom('*', 'file.*', 'net.send'),
    verdict: fc.constantFrom('allow', 'ask', 'deny'),
  });
  const holds = (given, rules, length) => {
    const cloned = JSON.stringify({ version: 1, profile: 'observe', rules }).slice(0, length);
    const verdict = verdictOf(given, { cloned });
    return strictest([verdict, verdictOf(given)]) === verdict;
  };
  fc.assert(fc.property(anyEffect, fc.array(rule, { maxLength: 3 }), fc.nat(250), holds), { seed: 1, numRuns: 300 });
});

test.each([
  ['paused', 'git.push', 'allow ask'],
  ['observing', 'system.wipe', 'allow deny'],
  ['paused', 'guard.tamper', 'deny'],
  ['observing', 'file.write', 'allow'],
])('while Writ is %s, %s gives %s', (mode, kind, expected) => {
  const { verdict, unenforced } = decide(manifestOf(effect(kind)), policyOf(), mode);
  expect([verdict, unenforced].filter(Boolean).join(' ')).toBe(expected);
});

test('a rule about the unknown holds for what only a rehearsal made known', () => {
  const own = { rules: [{ effect: 'unknown', verdict: 'deny' }] };
  expect(ruling(effect('code.run', { rehearsed: true }), { own })).toBe('deny policy-rule');
  expect(ruling(effect('code.run'), { own })).toBe('allow');
});
