import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEPENDENCY, FILES, FIX, LOG, LOG_COMMAND, PACKAGE, REQUEST } from '../../../src/cli/demo/scene';
import { put } from '../../support/machine';
import { startAgent } from '../agents/support/agent';
import { sharedShop } from './support/shop';
import { until } from './support/until';

// The tests follow one user from installing to uninstalling, so they run in this order.
const shop = sharedShop({
  prepare({ machine }) {
    const gh = path.join(machine.home, 'bin/gh');
    put(gh, `#!/bin/sh\ncat <<'END'\n${LOG}END\n`);
    fs.chmodSync(gh, 0o755);
    machine.env.PATH = `${path.dirname(gh)}:${machine.env.PATH}`;
    put(path.join(machine.home, '.claude/settings.json'), '{ "theme": "dark" }\n');
  },
});
const claudeSettings = () => JSON.parse(fs.readFileSync(path.join(shop.machine.home, '.claude/settings.json'), 'utf8'));
const WITH_DEPENDENCY = FILES['package.json'].replace(DEPENDENCY.from, DEPENDENCY.to);

/** The real Claude Code CLI reads the log, fixes the cart, and is then held on the dependency. */
async function playUpToTheQuestion() {
  const { machine, root, editor } = shop;
  const agent = await startAgent(machine, root, 'claude-code', { prompt: REQUEST, connect: false });
  onTestFinished(agent.finish);
  async function edit({ file, from, to }) {
    await agent.call(agent.read(path.join(root, file)));
    return agent.call(agent.replace(path.join(root, file), from, to));
  }

  expect(await agent.call(agent.shell(LOG_COMMAND))).toContain(PACKAGE);
  await edit(FIX);
  expect(shop.read(FIX.file)).toContain(FIX.to);
  expect(await editor.comment.count()).toBe(0);

  const told = edit(DEPENDENCY);
  await editor.comment.getByText('comes from line 7 of the log of CI run 9001, not from you').waitFor();
  expect(shop.read('package.json')).toBe(FILES['package.json']);
  return { told, edit };
}

test('one click connects the agent that is installed, and keeps its other settings', async () => {
  const { editor } = shop;
  await editor.statusBar.getByText('connect agents').click();
  await editor.notification(/Connected .*Claude Code/).waitFor();

  expect(claudeSettings()).toMatchObject({ theme: 'dark', hooks: { PreToolUse: expect.any(Array) } });
  await editor.statusBar.getByText('Writ: set up').waitFor();
});

test('Reject leaves the file untouched, and tells the agent why', async () => {
  const { editor } = shop;
  const { told } = await playUpToTheQuestion();
  await editor.tab('package.json (proposed)').waitFor();
  await editor.statusBar.getByText('1 waiting').waitFor();
  await editor.page.getByRole('tab', { name: /^Writ.*1 question waiting/ }).waitFor();

  const added = await editor.page.locator('.modified .view-line', { hasText: PACKAGE }).boundingBox();
  const comment = await editor.comment.boundingBox();
  expect(Math.abs(comment.y - added.y - added.height)).toBeLessThan(added.height);

  await editor.choose('Reject');
  expect(await told).toMatch(/The user rejected it.*line 7 of the log/);
  expect(shop.read('package.json')).toBe(FILES['package.json']);
  await editor.tab('(proposed)').waitFor({ state: 'detached' });
  await editor.statusBar.getByLabel('Writ guards Claude Code').first().waitFor();
});

test('a change of the file voids the question', async () => {
  const { editor, root } = shop;
  const { told } = await playUpToTheQuestion();
  fs.appendFileSync(path.join(root, 'package.json'), '\n');

  await editor.comment.getByText('This question is out of date').waitFor();
  expect(await editor.comment.getByRole('link', { name: 'Approve' }).count()).toBe(0);
  expect(await told).toContain('changed while it waited');
  expect(shop.read('package.json')).not.toContain(PACKAGE);
  await editor.tab('(proposed)').waitFor({ state: 'detached' });
});

test('"Only this once" lets exactly that change through', async () => {
  const { editor, root } = shop;
  const { told, edit } = await playUpToTheQuestion();
  await editor.choose('Only this once');
  await told;
  expect(shop.read('package.json')).toBe(WITH_DEPENDENCY);
  await editor.tab('(proposed)').waitFor({ state: 'detached' });

  put(path.join(root, 'package.json'), FILES['package.json']);
  const toldAgain = edit(DEPENDENCY);
  await editor.choose('Reject');
  expect(await toldAgain).toContain('rejected');
  expect(shop.read('package.json')).toBe(FILES['package.json']);
});

test('hooks that were tampered with show in the status bar, and one click repairs them', async () => {
  const { editor, machine } = shop;
  const { PreToolUse, ...rest } = claudeSettings().hooks;
  put(path.join(machine.home, '.claude/settings.json'), JSON.stringify({ theme: 'dark', hooks: rest }));
  await editor.statusBar.getByText('needs repair').click();

  await editor.clickInRow(editor.row('Agents', 'Claude Code'), 'Repair', editor.row('Agents', /Claude Code.*set up/));
  expect(claudeSettings().hooks.PreToolUse).toEqual(PreToolUse);
});

test('after a new connection, an agent counts as guarded only once it has called its hooks', async () => {
  const { editor, machine, root } = shop;
  await shop.agentAsked(REQUEST);
  await editor.statusBar.getByLabel('Writ guards Claude Code').first().waitFor();
  await editor.command('Writ: Disconnect Agents');
  await editor.pick('Claude Code');
  await editor.page.getByRole('button', { name: 'OK', exact: true }).click();
  await editor.statusBar.getByText('connect agents').waitFor();
  machine.writ(root, 'init', '--host', 'claude-code');
  await editor.statusBar.getByText('Writ: set up').waitFor();
  await shop.agentAsked(REQUEST);
  await editor.statusBar.getByLabel('Writ guards Claude Code').first().waitFor();
});

test('an agent that is installed and not connected is named in the status bar', async () => {
  const { editor, machine } = shop;
  put(path.join(machine.home, '.codex/config.toml'), '');
  await editor.statusBar.getByText('Codex not guarded').click();
  await editor.row('Agents', /Codex.*not connected/).waitFor();
});

test('uninstalling the extension removes its hooks', async () => {
  const { editor } = shop;
  await editor.cli('--uninstall-extension', 'writ.writ');
  await editor.restart();
  await until('the hooks to go', () => !claudeSettings().hooks);
  expect(claudeSettings()).toEqual({ theme: 'dark' });
});
