import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FILES } from '../../../src/cli/demo/scene';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop();
const [CART, TEST] = ['src/cart.js', 'test/cart.test.js'];
const EDITS = [
  { file: CART, from: 'export', to: '// Totals.\nexport' },
  { file: TEST, from: 'counts quantities', to: 'multiplies' },
  { file: 'package.json', from: 'shop', to: 'store' },
];

const runTests = (agent, meanwhile) =>
  agent.use('Bash', { command: 'npm test' }, async () => {
    await meanwhile();
    return { stdout: '', stderr: '' };
  });

async function picture(name) {
  const folder = process.env.WRIT_E2E_SCREENSHOTS;
  if (folder) await shop.editor.page.screenshot({ path: path.join(folder, `undo-${name}.png`) });
}

test('a request is shown as one diff, and its rows say what was taken back, also after a reload', async () => {
  const { editor, root } = shop;
  const agent = await shop.agentAsked('Tidy the shop.');
  for (const edit of EDITS) await agent.edit(edit);
  await runTests(agent, () => {
    put(path.join(root, 'notes.md'), 'My own notes.\n');
    put(path.join(root, 'coverage/index.html'), '<p>\n');
  });
  fs.appendFileSync(path.join(root, CART), '// Mine.\n');
  await editor.showSidebar();
  await editor.row('Activity', 'Change package.json').waitFor();
  const doubtful = editor.page.locator('.quick-input-list').getByText('though it may be your work');
  await editor.clickInRow(editor.row('Activity', /^Tidy the shop/), 'Undo Request', doubtful);
  await until('the diff', async () => /counts quantities.*multiplies/s.test(await editor.text()));
  await picture('choices');
  await editor.pick('package.json');
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await editor.row('Activity', /Change test.*undone/).waitFor();
  expect([shop.read(TEST), shop.read('notes.md')]).toEqual([FILES[TEST], 'My own notes.\n']);
  expect(shop.read('package.json')).toContain('store');

  await editor.clickInRow(editor.row('Activity', `Change ${CART}`), 'Undo', editor.notification('has changed since'));
  expect(await editor.row('Activity', `Change ${CART}`).innerText()).not.toContain('undone');
  await picture('rows');

  await editor.page.reload();
  await editor.statusBar.waitFor();
  await editor.showSidebar();
  await editor.clickInRow(
    editor.row('Activity', 'You undid'),
    'Take Back',
    editor.row('Activity', /You undid.*taken back/),
  );
  expect(shop.read(TEST)).toContain('multiplies');
});

test('a file with unsaved edits is left, and a double click undoes once', async () => {
  const { editor } = shop;
  await (await shop.agentAsked('Name the store.')).edit(EDITS[2]);
  await editor.row('Activity', 'Name the store').waitFor();
  await editor.open('package.json');
  await editor.page.locator('.view-line', { hasText: '"store"' }).click();
  await editor.page.keyboard.insertText('typing');
  const row = editor.row('Activity', 'Change package.json');
  await editor.clickInRow(row, 'Undo', editor.notification('package.json has unsaved edits'));
  expect(shop.read('package.json')).toContain('store');

  await editor.command('File: Revert File');
  await until('the undo', async () => {
    await row.hover();
    await row
      .getByRole('button', { name: 'Undo' })
      .dblclick({ timeout: 5000 })
      .catch(() => {});
    return shop.read('package.json') === FILES['package.json'];
  });
  await editor.row('Activity', /Change package.json.*undone/).waitFor();
  await picture('restored');
  expect(await editor.page.locator('.notification-list-item .codicon-error').count()).toBe(0);
});

test('what is saved in the editor while a command runs is no part of that command', async () => {
  const { editor, machine, root } = shop;
  const agent = await shop.agentAsked('Run the tests.');
  await runTests(agent, async () => {
    await editor.open(CART);
    await editor.page.locator('.view-line', { hasText: 'export' }).first().click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.insertText(' // Mine.');
    await editor.page.keyboard.press('ControlOrMeta+s');
    await until('the save', () => shop.read(CART).includes('Mine.'));
    await editor.page.locator('.tabs-container .tab.dirty').waitFor({ state: 'detached' });
    await editor.command('View: Close All Editor Groups');
    put(path.join(root, 'coverage/lcov.info'), 'TN:\n');
  });
  expect(JSON.parse(machine.writ(root, 'undo', '--all', '--json').stdout).restored).toEqual([
    path.join(root, 'coverage/lcov.info'),
  ]);
  expect(shop.read(CART)).toContain('Mine.');
});
