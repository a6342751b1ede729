import { expect, test } from 'vitest';
import { summaryOf } from '../../src/extension/wording/status';

const AGENT = { label: 'Codex', present: true, connected: true, probed: true, lastHeard: 1, problems: [] };
const POLICY = { profile: 'balanced', pausedUntil: null, problems: [], unaccepted: null };

function summary({ agent = {}, policy = {}, ...rest }) {
  const situation = { agents: [{ ...AGENT, ...agent }], policies: [{ ...POLICY, ...policy }] };
  return summaryOf({ waiting: 0, inDemo: false, ...situation, ...rest });
}

test('the status bar claims a guard for an agent that was probed and heard, and for no other', () => {
  const agents = [
    AGENT,
    { ...AGENT, label: 'Cursor', lastHeard: null },
    { ...AGENT, label: 'Copilot', connected: false },
  ];
  expect(summary({ agents })).toMatchObject({
    state: 'Copilot not guarded',
    sentence: 'Writ guards Codex. Installed, and not connected: Copilot.',
  });
  expect(summary({ agents: [AGENT, { ...agents[2], present: false }] }).state).toBe('');
});

test.each([
  [{ policy: { profile: 'observe', problems: [{}] } }, 'observing, policy error'],
  [{ policy: { profile: 'observe' }, agent: { probed: false } }, 'observing, needs repair'],
  [{ agent: { probed: false }, waiting: 1 }, '1 waiting, needs repair'],
  [{ inDemo: true, waiting: 1 }, '1 waiting, demo'],
])('with %j one state does not hide the other', (change, state) => expect(summary(change).state).toBe(state));

test.each([
  [{ agent: { lastHeard: null } }, 'set up'],
  [{ agent: { probed: null } }, 'set up'],
  [{ agent: { probed: false } }, 'needs repair'],
  [{ agent: { problems: ['Hooks are off.'] } }, 'needs repair'],
  [{ agent: { connected: false } }, 'connect agents'],
  [{ policy: { profile: 'observe' } }, 'observing'],
  [{ policy: { pausedUntil: 1 } }, 'paused until'],
  [{ policy: { problems: [{}] } }, 'policy error'],
  [{ policy: { unaccepted: {} } }, 'review policy'],
  [{ failure: 'no socket' }, 'not running'],
  [{ inDemo: true }, 'demo'],
])('with %j it says "%s"', (change, state) => {
  expect(summary(change).state).toContain(state);
  expect(summary(change).sentence).not.toContain('Writ guards Codex');
});
