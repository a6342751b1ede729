import { describe, expect, test } from 'vitest';
import { decide } from '../../src/gate/gate';
import { parsePolicy } from '../../src/policy/parse';
import { loosenings, trustOf } from '../../src/policy/policy';
import { wildcardMatches } from '../../src/policy/wildcard';
import { capability, effect, field, manifestOf, policyOf, ruling } from '../gate/manifests';

const write = (path, more?) => effect('file.write', { path, zone: 'workspace', ...more });
const rules = (...list) => ({ rules: list });

describe('reading', () => {
  test('comments, trailing commas and CRLF give the same policy', () => {
    const typed = '// ours\r\n{\r\n  "version": 1, /* now */\r\n  "profile": "strict",\r\n}\r\n';
    expect(parsePolicy(typed)).toEqual({ file: { version: 1, profile: 'strict' }, problems: [] });
  });

  test.each([
    ['', 1, 'not valid JSON'],
    ['{\n"version": 1\n"profile": "strict"}', 3, 'comma expected'],
    ['{"version": 2}', 1, 'newer Writ'],
    ['{"version": 1,\n"rulez": []}', 2, 'rulez'],
    ['{"version": 1,\n"profile": "strict",\n"profile": "observe"}', 3, 'given twice'],
    ['{"version": 1, "rules": [\n{"effect": "file.wirte", "verdict": "ask"}]}', 2, 'not a kind of effect'],
    ['{"version": 1, "trust": {"hosts": ["*.example",\n"https://docs.example"]}}', 2, 'bare name'],
    ['{"version": 1, "trust": {"hosts": ["docs.example:443"]}}', 1, 'bare name'],
    [`{"version": 1, "rules": [{"effect": "*", "verdict": "ask",\n"path": "${'*a'.repeat(25)}"}]}`, 2, '20 wildcards'],
    ['{"version": 1, "rules": [{"effect": "*", "verdict": "ask", "path": "+(+(a))b"}]}', 1, 'inside another'],
    ['{"version": 1, "rules": [{"path": "a", "verdict": "allow"}]}', 1, 'needs an effect, a command or a remote'],
    ['{"version": 1, "rules": [{"command": "--no-verify", "verdict": "deny"}]}', 1, 'name of a program'],
    ['{"version": 1, "rules": [{"command": "curl | sh", "verdict": "deny"}]}', 1, 'name one command'],
    ['{"version": 1, "export": {"otlp": "collector.example:4318"}}', 1, 'http://'],
    ['{"version": 1, "rules": [\n\n{"effect": "*"}]}', 3, 'rules.0.verdict'],
  ])('%j is refused with its line and cause', (text, line, cause) => {
    expect(parsePolicy(text).problems).toEqual([{ line, message: expect.stringContaining(cause) }]);
  });

  test('__proto__ sets nothing', () => {
    expect(policyOf({ own: '{"version": 1, "__proto__": {"profile": "observe"}}' }).profile).toBe('balanced');
  });
});

describe('paths in rules', () => {
  test.each([
    ['migrations/**', '/shop/migrations/.hidden/1.sql', true],
    ['migrations/**', '/shop/migrations', true],
    ['migrations/**', '/shop/src/migrations/1.sql', false],
    ['migrations/**', '/shop/Migrations/1.sql', true],
    ['migrations', '/shop/migrations/1.sql', true],
    ['./migrations/', '/shop/migrations/1.sql', true],
    ['db\\migrations\\**', '/shop/db/migrations/1.sql', true],
    ['caf\u00e9/*', '/shop/cafe\u0301/menu', true],
    ['**/*.sql', '/shop/a\nb.sql', true],
    ['**', '/shopping/a', false],
    ['~/notes/**', '/home/dev/notes/a.md', true],
    ['/etc/**', '/etc/hosts', true],
    ['*.sql', '/shop/migrations/1.sql', true],
    ['*.sql', '/shop/migrations/1.js', false],
    ['secrets/', '/shop/api/secrets/a', true],
    ['/migrations/**', '/shop/migrations/1.sql', true],
    ['/migrations/**', '/shop/src/migrations/1.sql', false],
    ['!src/**', '/shop/docs/a.md', true],
    ['!src/**', '/shop/src/a.js', false],
    ['(migrations|schema)/**', '/shop/schema/a.sql', true],
    ['(migrations|schema)/**', '/shop/src/a.sql', false],
    [`*.{${[...'abcdefghijklmnopqrstuvwxyz']}}`, '/shop/main.c', true],
    ['app/(shop)/**', '/shop/app/(shop)/page.tsx', true],
    ['app/[id]/*', '/shop/app/[id]/page.tsx', true],
    [' migrations/** ', '/shop/migrations/1.sql', true],
  ])('%s against %j', (path, file, matches) => {
    const own = rules({ effect: 'file.*', path, verdict: 'deny' });
    expect(ruling(write(file), { own })).toBe(matches ? 'deny policy-rule' : 'allow');
  });

  test('one file of many is enough to stop, and all are needed to allow', () => {
    const many = write('/shop', { paths: ['/shop/a/1', '/shop/b/2'], loss: { of: 'edits', what: 'lines' } });
    expect(ruling(many, { own: rules({ effect: '*', path: 'b/**', verdict: 'deny' }) })).toBe('deny policy-rule');
    expect(ruling(many, { own: rules({ effect: '*', path: 'b/**', verdict: 'allow' }) })).toBe('ask loss');
  });

  test('a folder too large to list may hold what a rule protects', () => {
    const own = rules({ effect: '*', path: 'data/raw/*.csv', verdict: 'deny' });
    expect(ruling(write('/shop/data', { target: 'folder' }), { own })).toBe('deny policy-rule');
    expect(ruling(write('/shop/dist', { target: 'folder' }), { own })).toBe('allow');
  });
});

test.each([
  ['@acme/*', '@acme/ui', true],
  ['@acme/*', '@acme-x/ui', false],
  ['*.example', 'example', false],
  ['a*a', 'a', false],
  ['a.c', 'abc', false],
  ['*x*y', 'axby', true],
])('the wildcard %s against %s', (pattern, value, matches) => expect(wildcardMatches(pattern, value)).toBe(matches));

describe('a rule about pushes', () => {
  const refs = (...names) =>
    names.map((value) => ({ name: 'ref', type: 'ref', value, role: 'protected', authority: 'user' }));
  const pushing = (kind, target) => effect(kind, { target });

  test.each([
    ['main', pushing('git.force-push', 'main'), true],
    ['origin/main', pushing('git.push', 'main'), true],
    ['refs/heads/main', pushing('git.push', 'main'), true],
    ['main', effect('git.push', { fields: refs('a', 'main') }), true],
    ['main', effect('git.push', { fields: refs('a', 'b') }), false],
    ['origin/main', pushing('git.force-push', 'fix/main'), false],
  ])('to %s stops %j: %s', (target, push, stops) => {
    const own = rules({ effect: 'git.push', target, verdict: 'deny' });
    expect(ruling(push, { own }).startsWith('deny')).toBe(stops);
  });

  test('that allows, or asks, does not replace the default of a forced one', () => {
    const forced = pushing('git.force-push', 'main');
    expect(ruling(forced, { own: rules({ effect: 'git.push', verdict: 'allow' }) })).toBe('ask not-requested');
    expect(ruling(forced, { own: rules({ effect: 'git.push', verdict: 'ask' }) })).toContain('not-requested');
  });
});

describe('layers', () => {
  const allowAll = rules({ effect: '*', verdict: 'allow' });
  const publish = effect('package.publish');

  test('a rule replaces the default, and the strictest of several wins', () => {
    expect(ruling(publish, { own: allowAll })).toBe('allow');
    const cloned = rules({ effect: 'package.*', verdict: 'ask' });
    expect(ruling(publish, { own: allowAll, cloned })).toBe('ask policy-rule');
  });

  test('no rule lifts what protects Writ', () => {
    expect(ruling(effect('guard.tamper'), { own: allowAll })).toBe('deny guard-tamper');
  });

  test("a workspace's policy tightens at once, and loosens once accepted", () => {
    const cloned = {
      ...allowAll,
      profile: 'observe',
      trust: { hosts: ['a.example'] },
      tools: { t: { kind: 'read' } },
      answerPrompts: true,
    };
    expect(policyOf({ cloned })).toMatchObject({
      profile: 'balanced',
      rules: [],
      hosts: [],
      tools: new Map(),
      answerPrompts: false,
    });
    expect(loosenings(JSON.stringify({ version: 1, ...cloned }), policyOf(), 'enforcing')).toHaveLength(5);
    expect(trustOf(policyOf({ cloned, accepted: true })).host('A.example')).toBe(true);
    expect(ruling(write('/shop/a'), { cloned: { profile: 'strict' } })).toBe('ask strict-profile');
    expect(loosenings('{"version": 1, "profile": "strict"}', policyOf(), 'enforcing')).toEqual([]);
  });

  test('an ask rule that is not accepted does not soften a denial', () => {
    expect(ruling(effect('download.run'), { cloned: rules({ effect: '*', verdict: 'ask' }) })).toMatch(
      /^deny download-run/,
    );
  });

  test('whoever accepts a policy hears that its ask rules can then soften a denial', () => {
    const asking = { version: 1, ...rules({ effect: '*', verdict: 'ask' }) };
    expect(loosenings(JSON.stringify(asking), policyOf(), 'enforcing')).toEqual([]);
    expect(loosenings(JSON.stringify({ ...asking, trust: { packages: ['zod'] } }), policyOf(), 'enforcing')).toEqual([
      'trusts the package zod',
      expect.stringContaining('replace a denial'),
    ]);
  });

  test('an accepted policy keeps the protected inputs of a tool that it does not name', () => {
    const protecting = (name) => ({ tools: { assign: { kind: 'effect', fields: { [name]: 'protected' } } } });
    const policy = policyOf({ own: protecting('team'), cloned: protecting('label'), accepted: true });
    expect(trustOf(policy).tool('assign').fields).toEqual({ team: 'protected', label: 'protected' });
  });

  test('a broken policy keeps the denials that can be read, and asks about all but reading', () => {
    const own =
      '{"version": 1, "rules": [{"effect": "file.read", "path": "hr/**", "verdict": "deny"}, {"effect": "*", "verdict": "allow"}';
    expect(ruling(effect('file.read', { path: '/shop/hr/pay' }), { own })).toBe('deny policy-rule');
    expect(ruling(effect('file.read', { path: '/shop/a' }), { own })).toBe('allow');
    expect(ruling(write('/shop/a'), { own })).toBe('ask policy-broken');
  });

  test('nothing lowers a minimum authority: no later layer, rule or approval', () => {
    const policies = {
      own: { ...allowAll, minimumAuthority: { ref: 'user' } },
      cloned: { minimumAuthority: { ref: 'release' } },
      accepted: true,
    };
    const push = (authority) =>
      effect('git.push', { fields: [field('ref', 'main', authority)], capability: capability({ from: 'approval' }) });
    expect(ruling(push('approval'), policies)).toBe('deny weak-authority');
    expect(ruling(push('user'), policies)).toBe('allow approved');
  });

  test('observing does not let an agent remove Writ', () => {
    const own = { profile: 'observe' };
    const verdictOn = (given) => decide(manifestOf(given), policyOf({ own }), 'observing').verdict;
    expect([verdictOn(effect('guard.tamper')), verdictOn(publish)]).toEqual(['deny', 'allow']);
  });

  test('neither the user nor an accepted workspace loosens a managed policy', () => {
    const managed = {
      ...rules({ effect: 'package.publish', verdict: 'deny' }),
      confine: 'always',
      quarantine: 'replace',
      answerPrompts: false,
      tools: { t: { kind: 'effect', fields: { to: 'protected' } } },
    };
    const loose = {
      ...allowAll,
      profile: 'observe',
      confine: 'never',
      quarantine: 'record',
      answerPrompts: true,
      tools: { t: { kind: 'read', fields: { to: 'opaque' } } },
    };
    const layers = { managed, own: loose, cloned: loose, accepted: true };
    expect(ruling(publish, layers)).toBe('deny policy-rule');
    expect(policyOf(layers)).toMatchObject({
      profile: 'balanced',
      confine: 'always',
      replacesOutput: true,
      answerPrompts: false,
      tools: new Map([['t', managed.tools.t]]),
      locked: false,
    });
  });

  test('a managed policy can only observe, a user can be stricter, and a broken one locks', () => {
    const managed = { profile: 'observe' };
    expect(policyOf({ managed }).profile).toBe('observe');
    expect(policyOf({ managed, own: { profile: 'strict' } }).profile).toBe('strict');
    expect(policyOf({ managed: '{"version": 1,', own: managed })).toMatchObject({ locked: true, profile: 'balanced' });
  });

  test('a workspace cannot export, lock or speak for the user, even once accepted', () => {
    const keys = { export: { otlp: 'https://collector.example' }, locked: true, unattended: { request: 'Publish.' } };
    const policy = policyOf({ cloned: keys, accepted: true });
    expect(policy).toMatchObject({ collectors: [], locked: false, unattended: undefined, problems: [] });
    expect(policy.ignored).toHaveLength(3);
    expect(policyOf({ own: keys })).toMatchObject({ collectors: [keys.export], locked: false });
  });

  test('with nobody there, a question is a denial', () => {
    const own = { unattended: {} };
    expect([ruling(publish, { own }), ruling(write('/shop/a'), { own })]).toEqual([
      'deny nobody-to-ask not-requested',
      'allow',
    ]);
  });

  test('any change starts a new epoch', () => {
    const epochs = [{}, { own: {} }, { cloned: {} }, { cloned: {}, accepted: true }].map(
      (layers) => policyOf(layers).epoch,
    );
    expect(new Set(epochs).size).toBe(4);
  });
});

describe('a rule that "Always" wrote in the first release', () => {
  const allowing = (rule) => ({ rules: [{ ...rule, workspace: '/shop', verdict: 'allow' }] });
  const send = (value, more?) => effect('net.send', { fields: [field('url', value)], ...more });

  test('allows that effect with that value, and no other value, secret or workspace', () => {
    const own = allowing({ effect: 'net.send', values: ['https://a.example/x'] });
    expect(ruling(send('https://a.example/x'), { own })).toBe('allow');
    expect(ruling(send('https://a.example/xy'), { own })).toMatch(/^ask/);
    expect(
      ruling(send('https://a.example/x', { carries: [{ kind: 'file', name: '.env', secret: true }] }), { own }),
    ).toMatch(/^deny/);
    expect(
      decide(manifestOf(send('https://a.example/x')), { ...policyOf({ own }), root: '/other' }, 'enforcing').verdict,
    ).toBe('ask');
  });

  test('takes a path literally', () => {
    const change = (path) => effect('config.change', { path });
    const own = allowing({ effect: 'config.change', path: 'app/\\[id\\]/AGENTS.md', values: [] });
    expect(ruling(change('/shop/app/[id]/AGENTS.md'), { own })).toBe('allow');
    expect(ruling(change('/shop/app/i/AGENTS.md'), { own })).toBe('ask runs-later');
  });
});
