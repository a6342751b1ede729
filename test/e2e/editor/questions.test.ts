import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEPENDENCY, FILES, PACKAGE } from '../../../src/cli/demo/scene';
import { EditorClient } from '../../../src/protocol/editor-client';
import { locations } from '../../../src/protocol/locations';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop({
  prepare({ machine, root }) {
    const notifier = path.join(machine.home, 'bin/notify-send');
    put(notifier, '#!/bin/sh\necho "$*" >> "$HOME/desktop.log"\n');
    fs.chmodSync(notifier, 0o755);
    // VS Code gives extensions the PATH of a login shell.
    put(path.join(machine.home, '.profile'), 'PATH="$HOME/bin:$PATH"\n');
    machine.writ(root, 'init', '--host', 'claude-code');
  },
});

/** A new session tries to delete a file of the user's. Resolves once its question waits, as the `place`th. */
async function deleting(name, place = 1, request = 'Why is the cart slow?') {
  put(path.join(shop.root, name), `My notes in ${name}\n`);
  const attempt = (await shop.agentAsked(request)).run(`rm ${name}`, '').catch(() => ({ cancelled: true }));
  await shop.editor.statusBar.getByText(`${place} waiting`).waitFor();
  return { attempt };
}

const makeStale = (name) => fs.appendFileSync(path.join(shop.root, name), 'More\n');

test('a double click on a tick approves one question, at any speed', async () => {
  const { editor } = shop;
  const { mouse } = editor.page;
  await editor.showSidebar();
  const questions = [await deleting('a.md', 1), await deleting('b.md', 2), await deleting('c.md', 3)];
  await editor.row('Waiting', 'Delete c.md').waitFor();
  const row = editor.row('Waiting', 'Delete b.md');
  await row.hover();
  await row.getByRole('button', { name: 'Approve' }).hover();
  for (const pause of [80, 400, 0]) {
    await mouse.down();
    await mouse.up();
    await editor.page.waitForTimeout(pause);
  }
  expect(await questions[1].attempt).toMatchObject({ ran: true });
  await row.waitFor({ state: 'detached' });
  expect(await editor.page.locator('.notification-list-item').count()).toBe(0);

  shop.cancelAgents();
  for (const { attempt } of [questions[0], questions[2]]) expect(await attempt).toEqual({ cancelled: true });
});

test('a note in the comment is kept when its question goes stale, and no key reaches a file', async () => {
  const { editor } = shop;
  const { keyboard } = editor.page;
  await editor.open('src/cart.js');
  await editor.tab('cart.js').waitFor();
  await deleting('a.md', 1);
  await deleting('b.md', 2);
  await editor.comment.getByText('Reject with a note to the agent').click();
  await keyboard.type('Keep my ', { delay: 60 });
  await editor.comment.getByText('Keep my').waitFor();
  makeStale('a.md');
  await editor.comment.getByText('This question is out of date').waitFor();
  // Longer than an ended question stays when nobody needs it.
  await editor.page.waitForTimeout(9000);
  await keyboard.type('notes please', { delay: 60 });

  await editor.comment.getByText('Keep my notes please').waitFor();
  expect(await editor.page.locator('.tab.dirty').count()).toBe(0);
  await editor.comment.getByRole('button', { name: 'Copy Note' }).click();
  await editor.comment.getByText('wants to delete b.md').waitFor();
});

test('a note that was begun by key is kept too', async () => {
  const { editor } = shop;
  const { keyboard } = editor.page;
  await editor.open('src/cart.js');
  await editor.tab('cart.js').waitFor();
  await deleting('a.md', 1);
  await deleting('b.md', 2);
  await editor.press('m');
  await editor.page.getByText('tell the agent what to do instead').waitFor();
  await keyboard.type('Keep my ');
  makeStale('a.md');
  await editor.page.getByText('the agent will not get this note').waitFor();
  await keyboard.type('notes please\n', { delay: 150 });

  await editor.notification('“Keep my notes please”').waitFor();
  expect(await editor.page.locator('.tab.dirty').count()).toBe(0);
  await editor.comment.getByText('wants to delete b.md').waitFor();
});

test('with nothing waiting, the chord types nothing into the terminal', async () => {
  const { editor, root } = shop;
  const { keyboard } = editor.page;
  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.terminal .xterm-rows', { hasText: 'shop' }).click({ force: true });
  await keyboard.type('echo 1');
  await keyboard.press('Shift+Alt+w');
  await keyboard.press('y');
  await editor.page.getByText('Writ: No agent is waiting for you').waitFor();
  await keyboard.type(' 2 > typed\n');
  expect(await until('the typed line', () => fs.existsSync(path.join(root, 'typed')) && shop.read('typed'))).toBe(
    '1 2\n',
  );
  await editor.command('Terminal: Kill All Terminals');
});

test('a question leads with what would be lost, and names its keys', async () => {
  const { editor, root } = shop;
  put(path.join(root, 'src/cart.js'), `${FILES['src/cart.js']}// mine\n`);
  const attempt = (await shop.agentAsked('Why is the cart slow?')).run('git reset --hard', '');
  await editor.comment.getByText('Claude Code wants to discard uncommitted changes to src/cart.js').waitFor();
  await editor.comment.getByText(/Shift\+Alt\+W.*Y approve.*N reject/).waitFor();
  await editor.press('n');
  expect((await attempt).reason).toContain('another way');
});

test('the same action of three sessions is told apart by its request, and closing one opens the next', async () => {
  const { editor } = shop;
  await editor.showSidebar();
  const requests = ['Why is the cart slow?', 'Explain the totals.', 'What does the test cover?'];
  for (const [index, request] of requests.entries()) await deleting('a.md', index + 1, request);
  for (const request of requests) {
    await editor.row('Waiting', new RegExp(`^Claude Code: “${request.slice(0, -1)}`)).waitFor();
    await editor.comment.getByText(request).waitFor();
    await editor.tab('(receipt)').getByRole('button', { name: 'Close' }).click();
  }
  await editor.tab('(receipt)').waitFor({ state: 'detached' });
  await editor.statusBar.getByText('3 waiting').waitFor();
});

test('a pause lets a waiting action through', async () => {
  const { editor } = shop;
  const { attempt } = await deleting('a.md');
  await editor.command('Writ: Pause');
  await editor.pick('5 minutes');
  expect(await attempt).toMatchObject({ ran: true });
  await editor.tab('(receipt)').waitFor({ state: 'detached' });
  await editor.command('Writ: Resume');
  await editor.statusBar.getByText('paused').waitFor({ state: 'detached' });
});

test('the demo says what it is, and gives way to a real question', async () => {
  const { editor } = shop;
  await editor.command('Writ: Play Demo');
  await editor.comment.getByText('This is the demo').waitFor();
  await editor.statusBar.getByText('1 waiting, demo').waitFor();

  const { attempt } = await deleting('a.md');
  await editor.comment.getByText('wants to delete a.md').waitFor();
  await editor.command('Writ: Play Demo');
  await editor.notification('Answer it before you play the demo').waitFor();
  await editor.press('y');
  expect(await attempt).toMatchObject({ ran: true });
});

test.runIf(process.platform === 'linux')(
  'a question raises one desktop notification while the window is not focused',
  async () => {
    const { editor, machine } = shop;
    const log = path.join(machine.home, 'desktop.log');
    const notifications = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n') : []);
    // A page under test always has the focus, so it is told otherwise.
    const setFocus = (focused) =>
      editor.page.evaluate((has) => {
        document.hasFocus = () => has;
        document.dispatchEvent(new Event('visibilitychange'));
      }, focused);
    onTestFinished(() => setFocus(true));
    expect(notifications()).toEqual([]);

    await setFocus(false);
    await deleting('a.md', 1);
    await until('the notification', () => notifications().length);
    await deleting('b.md', 2);
    await until('the second notification', () => notifications().length > 1);
    expect(notifications()).toEqual(
      ['a.md', 'b.md'].map((name) => `--app-name=Writ -- Writ: 1 question in shop Claude Code wants to delete ${name}`),
    );

    await setFocus(true);
    await editor.command('Preferences: Open Settings (UI)');
    await editor.page.locator('.settings-editor .suggest-input-container').click();
    await editor.page.keyboard.type('writ.desktopNotifications');
    await editor.page.getByRole('checkbox', { name: 'writ.desktopNotifications' }).click();
    await editor.page.locator('.setting-item-contents.is-configured').waitFor();
    await editor.page.keyboard.press('Escape');
    await setFocus(false);
    await deleting('c.md', 3);
    // Longer than Writ waits before it tells the desktop.
    await editor.page.waitForTimeout(4000);
    expect(notifications()).toHaveLength(2);
  },
);

test('a call that is made while the window reloads waits for the window', async () => {
  const { editor, machine, root } = shop;
  const agent = await shop.agentThatReadTheLog();
  const service = new EditorClient(locations(machine.env));
  const address = editor.page.url();
  await editor.page.goto('about:blank');
  await until('the window to go', async () => (await service.call('windows', { folder: root })).count === 0);
  const attempt = agent.edit(DEPENDENCY);
  await until('the question', () => machine.writ(root, 'log', '--json').stdout.includes(`dependency ${PACKAGE}`));
  await editor.page.goto(address);
  await editor.press('y');
  expect(await attempt).toMatchObject({ ran: true });
});
