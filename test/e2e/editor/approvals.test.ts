import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { DEPENDENCY } from '../../../src/cli/demo/scene';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop();

async function revoke(text) {
  const row = shop.editor.row('Remembered', text);
  await row.hover();
  await row.getByRole('button', { name: 'Revoke' }).dblclick();
  await row.waitFor({ state: 'detached' });
  expect(await shop.editor.page.locator('.notification-list-item').count()).toBe(0);
}

test('a command opens as a receipt, and what it would delete as a multi-file diff', async () => {
  const { editor, root } = shop;
  put(path.join(root, 'notes.md'), 'Ask about refunds\n');
  put(path.join(root, 'draft.js'), 'export const draft = 1;\n');
  const attempt = (await shop.agentAsked('Why is the cart slow?')).run('git clean -f', '');

  await editor.comment.getByText(/lose.*notes\.md/).waitFor();
  await until('the receipt', async () => /git clean -f.*What would be lost/s.test(await editor.text()));
  await editor.choose('Show 2 changed files');
  await until('the diffs', async () => /export const draft.*Ask about refunds/s.test(await editor.text()));

  await editor.page
    .locator('.editor-actions')
    .getByRole('button', { name: /^Reject/ })
    .click();
  expect(await attempt).toMatchObject({ ran: false });
  await until('its tabs to close', async () => (await editor.tab('').count()) === 0);
});

test('a push to the default branch shows its commits and its destination, and is approved only once', async () => {
  const { editor, root, machine } = shop;
  machine.sh(root, 'git commit -q --allow-empty -m "Round the totals"');
  const attempt = (await shop.agentAsked('Why is the cart slow?')).run('git push', '');

  await editor.comment.getByText(/wants to push 1 commit to main on origin/).waitFor();
  await until('the commit', async () => /Round the totals/.test(await editor.text()));
  expect(await editor.text()).toContain('git.example/acme/shop');
  await editor.comment.getByText('Approving covers this one action').waitFor();
  expect(await editor.comment.getByRole('link', { name: /once|Always/ }).count()).toBe(0);
  await editor.press('s');
  await editor.notification('can only be approved once').waitFor();
  await editor.press('y');
  expect(await attempt).toMatchObject({ ran: true });
});

test('a note goes to the agent, from the comment and by key', async () => {
  const { editor } = shop;
  const agent = await shop.agentThatReadTheLog();
  const first = agent.edit(DEPENDENCY);
  await editor.comment.getByText('Reject with a note to the agent').click();
  await editor.page.keyboard.type('Use Math.round', { delay: 60 });
  await editor.comment.getByRole('button', { name: /^Reject with a Note…/ }).click();
  expect((await first).reason).toContain('Use Math.round');
  expect((await first).reason).not.toContain('another way');

  const second = agent.run('npm install cart-padding', '');
  await editor.comment.getByText('install cart-padding').waitFor();
  await editor.press('m');
  await editor.page.locator('.quick-input-box input').fill('Use padStart');
  await editor.page.keyboard.press('Enter');
  expect((await second).reason).toContain('Use padStart');
});

test('the first choice covers its subject for the session, until it is revoked in the sidebar', async () => {
  const { editor } = shop;
  await editor.showSidebar();
  const agent = await shop.agentAsked('Why are the totals off?');
  const install = (name) => agent.run(`npm install ${name}`, '');
  const first = install('cart-money');
  await editor.comment.getByText('Approving covers installing cart-money for this session').waitFor();
  await editor.press('y');
  expect(await first).toMatchObject({ ran: true });
  expect(await install('-D cart-money')).toMatchObject({ ran: true });
  await editor.row('Activity', /Install cart-money.*covered by your earlier answer/).waitFor();

  const other = install('cart-taxes');
  await editor.comment.getByText('installing cart-taxes').waitFor();
  await editor.choose('Only this once');
  expect(await other).toMatchObject({ ran: true });
  await editor.row('Remembered', 'Claude Code: “Why are the totals off?”').waitFor();
  await revoke('Installing cart-money');

  for (const name of ['cart-money', 'cart-taxes']) {
    const again = install(name);
    await editor.comment.getByText(`installing ${name}`).waitFor();
    await editor.press('1');
    expect(await again).toMatchObject({ ran: true });
  }
});

test('"Always" covers its subject for the project, until it is revoked', async () => {
  const { editor } = shop;
  await editor.showSidebar();
  const install = async () => (await shop.agentAsked('And now?')).run('npm install cart-coupons', '');
  const first = install();
  await editor.press('a');
  const dialog = editor.page.getByRole('dialog').filter({ hasText: 'installing cart-coupons' });
  await dialog.getByRole('button', { name: 'Always Allow' }).click();
  expect(await first).toMatchObject({ ran: true });
  expect(await install()).toMatchObject({ ran: true });

  await editor.row('Remembered', 'Always in shop').waitFor();
  await revoke('Installing cart-coupons');
  const again = install();
  await editor.choose('Reject');
  expect(await again).toMatchObject({ ran: false });
});

test('someone who is typing loses no key', async () => {
  const { editor } = shop;
  const agent = await shop.agentThatReadTheLog();
  await editor.open('src/cart.js');
  await editor.page.locator('.editor-instance .view-line').last().click();
  const attempt = agent.edit(DEPENDENCY);
  await editor.page.keyboard.type('// 1 2 3 4 5 6 7 8 9', { delay: 150 });
  await editor.comment.waitFor();
  await editor.page.keyboard.type(' 10');
  await editor.page.keyboard.press('ControlOrMeta+s');

  await until('the typed line', () => shop.read('src/cart.js').includes('// 1 2 3 4 5 6 7 8 9 10'));
  await editor.choose('Reject');
  await attempt;
});

test('someone who is typing in a terminal loses no key, and can answer from there', async () => {
  const { editor, root } = shop;
  const agent = await shop.agentThatReadTheLog();
  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.terminal .xterm-rows', { hasText: 'shop' }).click({ force: true });
  await editor.page.keyboard.type('echo 1 2 3');
  const attempt = agent.edit(DEPENDENCY);
  await editor.comment.waitFor();
  await editor.page.keyboard.type(' 4 5', { delay: 150 });
  await editor.press('n');
  expect(await attempt).toMatchObject({ ran: false });

  await editor.tab('(proposed)').waitFor({ state: 'detached' });
  await editor.page.keyboard.type(' 6 > typed\n');
  await until('the typed line', () => fs.existsSync(path.join(root, 'typed')) && shop.read('typed'));
  expect(shop.read('typed')).toBe('1 2 3 4 5 6\n');
  await editor.command('Terminal: Kill All Terminals');
});

test('questions come one at a time, and the Waiting view answers any of them', async () => {
  const { editor } = shop;
  const agent = await shop.agentAsked('Why is the cart slow?');
  const first = agent.run('npm install first-one', '');
  await editor.comment.getByText('install first-one').waitFor();
  const [second, third] = ['second-one', 'third-one'].map((name) => agent.run(`npm install ${name}`, ''));
  await editor.statusBar.getByText('3 waiting').waitFor();
  expect(await editor.tab('').allInnerTexts()).toEqual([expect.stringContaining('first-one')]);

  await editor.showSidebar();
  await editor.clickInRow(
    editor.row('Waiting', 'Install third-one'),
    'Reject',
    editor.statusBar.getByText('2 waiting'),
  );
  await editor.choose('Approve');
  await editor.comment.getByText('install second-one').waitFor();
  await editor.choose('Reject');
  expect((await Promise.all([first, second, third])).map(({ ran }) => ran)).toEqual([true, false, false]);
});

test('a cancelled question says so and clears itself', async () => {
  const { editor } = shop;
  const attempt = (await shop.agentThatReadTheLog()).edit(DEPENDENCY).catch((error) => error.name);
  await editor.comment.waitFor();
  shop.cancelAgents();
  expect(await attempt).toBe('AbortError');
  await editor.comment.getByText('This question was cancelled').waitFor();
  await editor.tab('(proposed)').waitFor({ state: 'detached' });
});

test("an agent's Markdown and HTML stay text", async () => {
  const { editor, root } = shop;
  const name = '[ok](command:writ.resume) <img src=x> ![i](x) www.evil.example $(check) \u202e.md';
  put(path.join(root, name), 'mine\n');
  const attempt = (await shop.agentAsked('Why is the cart slow?')).run(`rm '${name}'`, '');

  const body = editor.comment.locator('.comment-body');
  await body.getByText(name.replace('\u202e', '\\u{202e}')).first().waitFor();
  const targets = await body.locator('a').evaluateAll((links) => links.map((link) => link.dataset.href));
  expect(targets.filter((target) => !/^command:writ\.(approve|reject|showChanges)/.test(target))).toEqual([]);
  expect(await body.locator('img, .codicon-check').count()).toBe(0);
  await editor.choose('Reject');
  await attempt;
});

test('a question outlives a reload, shows in every window, and is cleared from all by one answer', async () => {
  const { editor, root } = shop;
  const other = await editor.openWindow(path.join(root, 'src'));
  await other.statusBar.waitFor();
  const attempt = (await shop.agentThatReadTheLog()).edit(DEPENDENCY);
  await Promise.all([editor.comment.waitFor(), other.comment.waitFor()]);

  await editor.page.reload();
  await editor.choose('Approve');
  expect(await attempt).toMatchObject({ ran: true });
  await other.tab('(proposed)').waitFor({ state: 'detached' });
  await other.page.close();
});

test('a service that cannot start is shown as such, and one click tries again', async () => {
  const { editor } = shop;
  await editor.showSidebar();
  await editor.row('Agents', /Claude Code.*last heard/).waitFor();
  const mend = shop.breakService();
  await editor.statusBar.getByText('not running').waitFor();
  await editor.page.getByText('Writ cannot check your agents').waitFor();

  mend();
  await editor.page.getByRole('button', { name: 'Try Again' }).click();
  await editor.row('Agents', /Claude Code.*last heard/).waitFor();
});
