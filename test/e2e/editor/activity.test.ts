import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DEPENDENCY, FILES, FIX, PACKAGE } from '../../../src/cli/demo/scene';
import { playLongSession, playStoppedValues } from './support/long-session';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop();

async function playScene() {
  const agent = await shop.agentThatReadTheLog();
  await agent.edit(FIX);
  const attempt = agent.edit(DEPENDENCY);
  await shop.editor.choose('Reject');
  await attempt;
  await shop.editor.showSidebar();
}

/** The text of the line on which Writ has marked a span, once that is selected. */
async function markedLine() {
  const { page } = shop.editor;
  await page.getByText(`(${PACKAGE.length} selected)`).waitFor();
  return page.locator('[id="status.editor.selection"]').innerText();
}

test('a value leads to its place in the log', async () => {
  const { editor } = shop;
  await playScene();
  await editor
    .row('Activity', /Add the dependency.*rejected by you/)
    .locator('.monaco-tl-twistie')
    .click();
  await editor.row('Activity', 'not from you: line 7').click();

  await editor.tab('the log of CI run 9001').waitFor();
  expect(await markedLine()).toContain('Ln 7,');
  expect(await editor.text()).toContain('AssertionError');
});

test('a filter and a search narrow the activity', async () => {
  const { editor } = shop;
  const [fix, dependency] = ['Change src/cart.js', 'Add the dependency'].map((text) => editor.row('Activity', text));
  await editor.command('Writ: Filter Activity');
  await editor.pick('Asked or blocked');
  await fix.waitFor({ state: 'detached' });
  await dependency.waitFor();

  await editor.command('Writ: Clear Activity Filter');
  await editor.command('Writ: Search Activity');
  await editor.page.getByText('or a command, file, value or source').waitFor();
  await editor.page.locator('.quick-input-box input').fill('CART.js');
  await editor.page.keyboard.press('Enter');
  await dependency.waitFor({ state: 'detached' });
  await fix.waitFor();
  await editor.command('Writ: Clear Activity Filter');
});

test('a search finds the actions of a request by its words', async () => {
  const { editor } = shop;
  await (await shop.agentAsked('Look into the Café discount.')).run('ls src', '');
  await editor.command('Writ: Search Activity');
  await editor.page.getByText('Words of a request').waitFor();
  await editor.page.locator('.quick-input-box input').fill('cafe discount');
  await editor.page.keyboard.press('Enter');
  await editor.row('Activity', 'Change src/cart.js').waitFor({ state: 'detached' });
  await editor.row('Activity', /^Look into the Café discount.*1 action/).waitFor();
  await editor.command('Writ: Clear Activity Filter');
});

test('the graph is walked by keyboard, from an action to the source of its value', async () => {
  const { editor } = shop;
  await playScene();
  await editor.command('Writ: Show Graph');
  await editor
    .webview()
    .getByRole('button', { name: /^action: Add the dependency/ })
    .focus();
  await editor.page.keyboard.press('ArrowLeft');
  await editor.page.keyboard.press('Enter');
  expect(await markedLine()).toContain('Ln 7,');
});

test('twenty stopped values each have a row of the graph, and a source leaves the actions in view', async () => {
  const { editor } = shop;
  await playStoppedValues(shop);
  await editor.command('Writ: Show Graph');
  const graph = editor.webview();
  await graph.getByRole('button', { name: /^value: cart-guess-10,/ }).waitFor();
  const outOfView = () =>
    graph
      .locator('.node')
      .evaluateAll((nodes) => nodes.filter((node) => node.getBoundingClientRect().right > innerWidth).length);
  const levels = await graph.locator('.value').evaluateAll((nodes) => nodes.map((node) => node.offsetTop));
  expect(new Set(levels).size).toBe(20);
  expect(await graph.locator('.edge.unbacked').count()).toBe(40);
  expect(await outOfView()).toBe(0);

  await graph.getByRole('button', { name: /^value: cart-hint-3,/ }).click();
  await editor.tab('(as read)').waitFor();
  await graph.locator('h2.request').waitFor({ state: 'hidden' });
  expect(await outOfView()).toBe(0);
});

test('markup in a request stays text in the graph', async () => {
  const { editor } = shop;
  const agent = await shop.agentAsked('Look at <img src=x> and <b>this</b>');
  await agent.run('ls', '');
  await editor.command('Writ: Show Graph');
  await editor.webview().getByText('Look at <img src=x> and <b>this</b>').waitFor();
  expect(await editor.webview().locator('img, b').count()).toBe(0);
});

test('a past action has its diff, can be undone, and the undo can be taken back', async () => {
  const { editor } = shop;
  const file = 'test/cart.test.js';
  await (await shop.agentAsked('Rename the test.')).edit({ file, from: 'counts quantities', to: 'multiplies' });
  const row = editor.row('Activity', `Change ${file}`);
  await editor.clickInRow(row, 'Show Changes', editor.tab('Change test'));
  await until('the diff', async () => /counts quantities.*multiplies/s.test(await editor.text()));

  await editor.clickInRow(row, 'Undo', editor.row('Activity', /Change test.*undone/));
  expect(shop.read(file)).toBe(FILES[file]);

  await editor
    .notification(`Restored ${path.normalize(file)}`)
    .getByRole('button', { name: 'Take Back' })
    .click();
  await until('the change to come back', () => shop.read(file).includes('multiplies'));
});

test("a past action's receipt has its Undo", async () => {
  const { editor } = shop;
  await (await shop.agentAsked('Rename the shop.')).edit({ file: 'package.json', from: 'shop', to: 'store' });
  await editor.row('Activity', 'Change package.json').click();
  await editor.page.locator('.editor-actions').getByRole('button', { name: 'Undo' }).click();
  await until('the receipt to say so', async () => (await editor.text()).includes('undone'));
  expect(shop.read('package.json')).toBe(FILES['package.json']);
});

test("the walkthrough has ticked its first step, plays the demo, and leaves the user's own records alone", async () => {
  const { editor, machine, root } = shop;
  const log = () => machine.writ(root, 'log', '--json').stdout;
  const before = log();
  await editor.command('Writ: Get Started');
  await editor.page.locator('.getting-started-step', { hasText: 'Connect your' }).locator('.complete').waitFor();
  await editor.page.getByText('Watch Writ stop an agent').first().click();
  await editor.page.getByRole('button', { name: 'Play Demo' }).click();

  await editor.choose('Approve');
  await editor.row('Activity', /Add the dependency.*approved by you/).waitFor();
  await editor.notification('That was the demo').getByRole('button', { name: 'End Demo' }).click();
  await editor.row('Activity', 'Rename the test').waitFor();
  expect(shop.read('package.json')).toBe(FILES['package.json']);
  expect(log()).toBe(before);
});

test("the walkthrough's next step changes the user's own policy, although the demo still shows", async () => {
  const { editor, machine } = shop;
  await editor.command('Writ: Play Demo');
  await editor.choose('Reject');
  await editor.command('Writ: Get Started');
  await editor.page.getByText('Get fewer prompts').first().click();
  await editor.page.getByRole('button', { name: 'Choose', exact: true }).click();
  await editor.pick('Answer them for me');

  const file = path.join(machine.writHome, 'policy.json');
  await until('the policy', () => fs.existsSync(file));
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toMatchObject({ answerPrompts: true });
});

test('the graph of 1,000 actions is paged by keyboard', async () => {
  const { editor } = shop;
  await playLongSession(shop);
  await editor.command('Writ: Show Graph');
  const graph = editor.webview();
  await graph.getByText('1000 actions').waitFor();
  await graph.getByRole('button', { name: /^action: Install helper-20, blocked/ }).waitFor();

  await graph.getByRole('button', { name: 'Earlier' }).focus();
  await editor.page.keyboard.press('Enter');
  await graph.getByText('1 of 2').waitFor();
  await graph.getByRole('button', { name: /^action: Install helper-1, blocked/ }).waitFor();
  expect(await graph.locator('.node').count()).toBeLessThan(100);
});
