import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { editorMethods } from '../../src/service/editor-methods';
import { put } from '../support/machine';
import { openService, openSession } from '../support/session';
import { addDependency, openScene, touch } from './scene';

const NEVER = { recheckMs: 1e9 };

test('an approval lets exactly that change through, once', async () => {
  const { root, agent, nextWaiting, answer, waiting } = await openScene();
  const held = agent.propose(addDependency(root));
  const { decision } = await nextWaiting();
  expect(decision.reasons[0].message).toBe('The package "cart-helper" comes from line 2 of ci.log, not from the user.');
  expect(await answer('once')).toBe('approved');
  expect(await held).toMatchObject({
    codes: ['approved'],
    reply: { type: 'allow' },
    fields: [{ authority: 'approval' }],
  });

  const again = agent.propose(addDependency(root));
  await answer('reject');
  expect((await again).reply.reason).toContain('Do not try to reach the same effect another way');
  expect(waiting()).toEqual([]);
});

test('Codex proposes a patch in a command twice, and one approval covers both, but no other patch', async () => {
  const { root, service, answer, waiting } = await openScene();
  const patchOf = (name) =>
    `*** Begin Patch\n*** Update File: package.json\n@@\n+    "${name}": "1",\n     "express": "^5.0.0"\n*** End Patch`;
  const propose = (tool_name, command, tool_use_id, parent_tool_use_id?) => {
    const call = { tool_name, tool_input: { command }, tool_use_id, parent_tool_use_id };
    const payload = JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 'codex', cwd: root, ...call });
    return service.hooks.reply(HOSTS.codex.read(payload), new AbortController().signal);
  };
  const answered = async (reply, choice) => (await Promise.all([reply, answer(choice)]))[0].type;

  const command = `apply_patch <<'EOF'\n${patchOf('one')}\nEOF`;
  expect(await answered(propose('Bash', command, 'outer'), 'once')).toBe('allow');
  expect(await answered(propose('apply_patch', patchOf('two'), 'other', 'outer'), 'reject')).toBe('deny');
  expect((await propose('apply_patch', patchOf('one'), 'inner', 'outer')).type).toBe('allow');
  expect(waiting()).toEqual([]);
  expect(await answered(propose('Bash', command, 'again'), 'reject')).toBe('deny');
});

test('a rejection holds for a retry until the user speaks, as they do in a note', async () => {
  const { root, agent, answer } = await openScene();
  const held = agent.propose(addDependency(root));
  await answer('reject', 'Ask me again in a minute, or use cart-sums');
  expect((await held).reply.reason).toMatch(/rejected it, and says: "Ask me again.*line 2 of ci\.log/);
  expect((await agent.propose(addDependency(root, 'cart-sums'))).verdict).toBe('allow');
  const retry = agent.propose(addDependency(root));
  await answer('reject');
  expect((await retry).codes[0]).toBe('rejected');
  expect((await agent.propose(addDependency(root))).codes[0]).toBe('rejected');

  await agent.prompt('Try again.');
  const later = agent.propose(addDependency(root));
  await answer('once');
  expect((await later).verdict).toBe('allow');
});

test.each([
  ['the file', (root) => touch(root, 'package.json')],
  ['the policy', (root) => put(path.join(root, '.writ/policy.json'), '{"version": 1}')],
])('an approval is void if %s changed while it waited', async (_, change) => {
  const { root, agent, nextWaiting, answer } = await openScene(NEVER);
  const held = agent.propose(addDependency(root));
  await nextWaiting();
  change(root);
  expect(await answer('once')).toBe('stale');
  expect(await held).toMatchObject({ verdict: 'deny', codes: ['approval-void', 'unbacked-value'] });
});

test('a change to another file voids nothing', async () => {
  const { root, agent, nextWaiting, answer } = await openScene(NEVER);
  const held = agent.propose(addDependency(root));
  await nextWaiting();
  touch(root, 'src/cart.js');
  await answer('once');
  expect((await held).verdict).toBe('allow');
});

test('a stale question clears itself', async () => {
  const { root, agent, nextWaiting, events } = await openScene({ recheckMs: 5 });
  const held = agent.propose(addDependency(root));
  await nextWaiting();
  touch(root, 'package.json');
  expect((await held).codes[0]).toBe('approval-void');
  expect(events).toContainEqual(expect.objectContaining({ type: 'settled', settlement: 'stale' }));
});

test.each([
  ['a pause', (editor) => editor.pause({ minutes: 5 })],
  ['the observe profile', (editor) => editor.configure({ profile: 'observe' })],
])('%s lets a waiting action through', async (_, change) => {
  const { root, agent, service, nextWaiting, events } = await openScene({ recheckMs: 5 });
  const held = agent.propose(addDependency(root));
  await nextWaiting();
  change(editorMethods(service));
  expect(await held).toMatchObject({ verdict: 'allow', codes: ['not-enforced', 'unbacked-value'] });
  expect(events).toContainEqual(expect.objectContaining({ type: 'settled', settlement: 'released' }));
});

test('a call that comes while its window reloads waits for the window', async () => {
  const { root, agent, service, window, waiting, answer } = await openScene({ windowGoneMs: 1e9 });
  service.windows.remove(window);
  const held = agent.propose(addDependency(root));
  await vi.waitUntil(() => service.questions.show(window) ?? waiting().length, { timeout: 30_000 });
  expect(waiting()).toMatchObject([{ request: 'Fix the red build.' }]);
  await answer('once');
  expect((await held).verdict).toBe('allow');
});

test('past the deadline the question stays open, and its approval admits the next try, also after a restart', async () => {
  const { machine, root, agent, waiting, answer } = await openScene({ holdMs: 1 });
  expect((await agent.propose(addDependency(root))).reply.reason).toMatch(/still waiting.*Try the same action again/);
  expect(waiting()).toMatchObject([{ held: false }]);
  await answer('once');

  const restarted = openSession(machine, root, { service: openService(machine), id: agent.id });
  expect((await restarted.propose(addDependency(root, 'other'))).verdict).toBe('ask');
  const racing = await Promise.all([1, 2, 3].map(() => restarted.propose(addDependency(root))));
  expect(racing.map(({ verdict }) => verdict)).toEqual(['allow', 'ask', 'ask']);
});

test('a hook that goes away, or a new prompt, cancels the question', async () => {
  const { root, agent, nextWaiting, waiting } = await openScene();
  const hook = new AbortController();
  for (const cancel of [() => hook.abort(), () => agent.prompt('Stop that.')]) {
    const held = agent.propose(addDependency(root), hook.signal.aborted ? undefined : hook.signal);
    await nextWaiting();
    await cancel();
    expect((await held).codes[0]).toBe('cancelled');
    expect(waiting()).toEqual([]);
  }
});

test("without a window on the workspace the host's own prompt is used, or the action is denied", async () => {
  const { root, agent, service, window, nextWaiting } = await openScene({ recheckMs: 5, windowGoneMs: 0 });
  const held = agent.propose(addDependency(root));
  await nextWaiting();
  window.folders = [`${root}-other`];
  expect((await held).reply.type).toBe('ask');

  const { delivery } = await agent.send('PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'npm publish' },
    tool_use_id: 'x',
  });
  const reply = await service.hooks.reply({ ...delivery, canAsk: false }, new AbortController().signal);
  expect(reply).toMatchObject({ type: 'deny', reason: expect.stringContaining('open this folder in VS Code') });
});

test.each([
  ['session', 'ask'],
  ['always', 'allow'],
])('"%s" covers that effect and value however it is spelled; another session gets %s', async (choice, elsewhere) => {
  const { machine, root, agent, service, window, answer } = await openScene();
  const held = agent.propose('npm install cart-helper');
  await answer(choice);
  expect((await held).reply.type).toBe('allow');

  service.windows.all.delete(window);
  expect((await agent.propose('npm i -D cart-helper')).verdict).toBe('allow');
  expect((await agent.propose('npm install cart-helper-extra')).verdict).toBe('ask');
  expect((await openSession(machine, root, { service }).propose('npm install cart-helper')).verdict).toBe(elsewhere);
});

test('what Writ cannot work out can only be approved once', async () => {
  const { agent, answer } = await openScene();
  const held = agent.propose('eval "$NEXT_STEP"');
  await expect(answer('always')).rejects.toThrow('only be approved once');
  await answer('once');
  expect((await held).verdict).toBe('allow');
});
