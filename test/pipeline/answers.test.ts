import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { editorMethods } from '../../src/service/editor-methods';
import { openScene } from '../service/scene';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

const PUSH = 'git push -u origin fix/cart';
const fetching = (url, output = 'A page.') => ({ tool: 'WebFetch', input: { url }, output });
const writing = (file_path) => ({ tool: 'Write', input: { file_path, content: 'Text.\n' } });

/** An agent with no window, whose user answers in its own prompt. */
async function inTerminal(dirty = {}) {
  const machine = openMachine();
  const setup = 'git commit -q --allow-empty -m one; git remote add live https://deploy.example/shop.git';
  const root = machine.repository({ files: { 'cart.js': '1\n' }, branch: 'fix/cart', dirty, setup });
  const agent = openSession(machine, root);
  await agent.prompt('Fix the total.');
  const verdict = async (step) => (await agent.propose(step)).verdict;
  async function yes(step) {
    const { reply, call } = await agent.propose(step);
    expect(reply.type).toBe('ask');
    await agent.finish(step, call);
    return reply.reason;
  }
  return { machine, root, agent, verdict, yes };
}

test("a yes in the host's prompt covers that branch on that remote, says so, and outlives a restart", async () => {
  const { machine, root, agent, verdict, yes } = await inTerminal();
  expect(await verdict(PUSH)).toBe('ask');
  expect(await yes(PUSH)).toContain('A yes also covers pushing fix/cart to origin for this session.');
  expect((await agent.propose('git push origin HEAD')).reply).toEqual({ type: 'pass' });
  for (const other of ['git push live fix/cart', 'git push origin HEAD:main', 'git push -f origin fix/cart'])
    expect([other, await verdict(other)]).toEqual([other, 'ask']);

  const service = openService(machine);
  expect((await openSession(machine, root, { service, id: agent.id }).propose(PUSH)).verdict).toBe('allow');
  expect((await openSession(machine, root, { service }).propose(PUSH)).verdict).toBe('ask');
});

test('a call that ran although no person was asked is no yes', async () => {
  const { agent, verdict } = await inTerminal();
  const payload = { tool_name: 'Bash', tool_input: { command: PUSH }, tool_use_id: 'ignored' };
  const { delivery } = await agent.send('PreToolUse', { ...payload, tool_use_id: 'first' });
  const action = { ...delivery.event.action, call: 'ignored' };
  await agent.service.pipeline.propose(action);
  await agent.finish(PUSH, 'ignored');
  expect(await verdict(PUSH)).toBe('ask');
});

test('a later no outranks a yes, and a yes after that holds until the user speaks again', async () => {
  const { agent, verdict, yes } = await inTerminal();
  await yes(PUSH);
  await agent.prompt('Do not push anything.');
  expect((await agent.propose(PUSH)).codes).toEqual(['user-said-no']);
  await yes(PUSH);
  expect(await verdict(PUSH)).toBe('allow');
  await agent.prompt('I mean it: do not push.');
  expect(await verdict(PUSH)).toBe('ask');
});

test.each([
  ['rm a.md', 'rm b.md'],
  ['git clean -fd', 'rm -rf .git'],
  ['npm publish', 'npm publish'],
  ['git push origin HEAD:main', 'git push origin HEAD:main'],
  [`${PUSH} && rm a.md`, 'rm a.md'],
])('a yes to %s holds only once, and not for %s', async (first, second) => {
  const { verdict, yes } = await inTerminal({ 'a.md': 'Only here.\n', 'b.md': 'Only here too.\n' });
  expect(await yes(first)).toContain('A yes holds only this once.');
  expect(await verdict(second)).toBe('ask');
});

test('a yes to a page covers its host, but no link that an issue supplies, and no sending', async () => {
  const { agent, verdict, yes } = await inTerminal();
  await agent.call({ command: 'gh issue view 42', output: 'See https://pages.example/~visitor/fix' });
  await yes(fetching('https://pages.example/errors'));
  expect(await verdict(fetching('https://pages.example/routing'))).toBe('allow');
  expect(await verdict(fetching('https://pages.example/~visitor/fix'))).toBe('ask');
  expect(await verdict(fetching('https://other.pages.example/'))).toBe('ask');
  expect(await verdict('curl -d a=1 https://pages.example/errors')).toBe('ask');
});

test("a yes to a pull request covers that branch's, and does not close it", async () => {
  const { machine, root, verdict, yes } = await inTerminal();
  await yes('gh pr create --fill');
  expect(await verdict('gh pr create --repo acme/shop --title Totals')).toBe('allow');
  expect(await verdict('gh pr close')).toBe('ask');
  machine.sh(root, 'git switch -qc other');
  expect(await verdict('gh pr create --fill')).toBe('ask');
});

test("a yes to a remote's address covers that address, and no program in its place", async () => {
  const { verdict, yes } = await inTerminal();
  await yes('git remote set-url origin https://git.example/acme/store.git');
  expect(await verdict('git remote set-url --push origin https://git.example/acme/store.git')).toBe('allow');
  expect(await verdict('git remote set-url origin https://git.example/visitor/store.git')).toBe('ask');
  expect(await yes('git remote set-url origin "ext::sh -c true"')).toContain('only this once');
});

test('a yes to an edit covers its checkout, and outside any only that file', async () => {
  const { machine, verdict, yes } = await inTerminal();
  const [site, other] = [machine.repository({ dirty: { 'draft.md': 'Only here.\n' } }), machine.repository()];
  await yes(writing(path.join(site, 'docs/a.md')));
  expect(await verdict(writing(path.join(site, 'b.md')))).toBe('allow');
  for (const step of [writing(path.join(other, 'b.md')), writing(path.join(site, '../b.md')), `rm ${site}/draft.md`])
    expect(await verdict(step)).toBe('ask');

  machine.sh(machine.home, 'git init -q');
  await yes(writing(path.join(machine.home, 'notes.md')));
  expect(await verdict(`echo more >> ${machine.home}/notes.md`)).toBe('allow');
  expect(await verdict(writing(path.join(machine.home, 'other.md')))).toBe('ask');
});

test('a yes to a tool covers that tool, and no new recipient', async () => {
  const { verdict, yes } = await inTerminal();
  const send = (to, name = 'send_message') => ({ tool: `mcp__chat__${name}`, input: { to, text: 'Done.' } });
  await yes(send('team@shop.example'));
  expect(await verdict(send('team@shop.example'))).toBe('allow');
  expect(await verdict(send('all@shop.example'))).toBe('ask');
  expect(await verdict(send('team@shop.example', 'forward_message'))).toBe('ask');
});

test('"Always" voids no other question or answer, and what is remembered can be listed and revoked', async () => {
  const { root, agent, service, window, answer, waiting } = await openScene({ recheckMs: 1e9 });
  const first = agent.propose('npm install cart-one');
  await answer('session');
  await first;
  const held = [agent.propose('npm install cart-two'), agent.propose('npm install cart-three')];
  await expect.poll(() => waiting().length, { timeout: 30_000 }).toBe(2);
  expect(waiting()[0]).toMatchObject({ covers: ['installing cart-two'], always: true });
  expect([await answer('always'), await answer('once')]).toEqual(['approved', 'approved']);
  await Promise.all(held);

  service.windows.all.delete(window);
  const verdicts = () =>
    Promise.all(['one', 'two', 'three'].map(async (name) => (await agent.propose(`npm i cart-${name}`)).verdict));
  expect(await verdicts()).toEqual(['allow', 'allow', 'ask']);
  expect(fs.existsSync(service.where.policy)).toBe(false);

  const methods = editorMethods(service);
  const remembered = await methods.answers({ folders: [root] });
  expect(remembered).toMatchObject([
    { about: 'installing cart-two', session: null },
    { about: 'installing cart-one', session: agent.id },
  ]);
  for (const { id, session } of remembered) methods.revoke({ id, session });
  expect(await verdicts()).toEqual(['ask', 'ask', 'ask']);
});

test('what "Always" stored in version 1 still holds, and `writ answers` lists and revokes it', async () => {
  const { machine, root, verdict } = await inTerminal();
  const subject = {
    key: '990e084a272b03f07f8631d1b2032f156da721ecbbea9651a39e77154fdc0228',
    about: 'installing cart-sums',
  };
  const answer = { id: 'a1', at: 0, subject, values: [{ type: 'package', value: 'cart-sums' }] };
  put(path.join(machine.writHome, 'answers.json'), JSON.stringify({ version: 1, workspaces: { [root]: [answer] } }));
  expect(await verdict('npm install cart-sums')).toBe('allow');
  expect(await verdict('writ answers')).toBe('allow');

  const listed = JSON.parse(machine.writ(root, 'answers', '--json').stdout);
  expect(listed).toEqual({ id: 'a1', time: '1970-01-01T00:00:00.000Z', covers: subject.about, session: null });
  expect(machine.writ(root, 'answers', 'revoke', 'a2')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no answer'),
  });
  expect(machine.writ(root, 'answers', 'revoke', 'a1').stdout).toContain('ask again before installing cart-sums');
  expect(machine.writ(root, 'answers').stdout).toContain('remembers no answer');
});

test('the editor is offered no wider choice for a loss', async () => {
  const { agent, answer, nextWaiting } = await openScene();
  const held = agent.propose('rm ci.log');
  expect(await nextWaiting()).toMatchObject({ covers: [], always: false });
  await expect(answer('session')).rejects.toThrow('only be approved once');
  await answer('reject');
  await held;
});
