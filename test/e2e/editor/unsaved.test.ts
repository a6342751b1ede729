import path from 'node:path';
import { expect, test } from 'vitest';
import { DEPENDENCY, PACKAGE } from '../../../src/cli/demo/scene';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop({ agent: 'claude-sonnet-4.5', settings: { 'chat.saveBeforeSend': false }, prepare() {} });

test("one click connects VS Code's own agent, whose edit is shown on the unsaved text", async () => {
  const { editor, root } = shop;
  await editor.statusBar.getByText('connect agents').click();
  await editor.notification(/Connected .*Copilot/).waitFor();
  await editor.open('package.json');
  await editor.page.locator('.view-line', { hasText: '"name"' }).click();
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.insertText(' "private": true,');

  const input = { filePath: path.join(root, 'package.json'), oldString: DEPENDENCY.from, newString: DEPENDENCY.to };
  const turn = editor.play([{ name: 'replace_string_in_file', input }], 'Fix the cart.');
  await editor.comment.getByText(`VS Code's agent wants to add the dependency ${PACKAGE}`).waitFor();
  await editor.page.locator('.modified .view-line', { hasText: '"private"' }).waitFor();
  expect(shop.read('package.json')).not.toContain('private');

  await editor.choose('Approve');
  await turn;
  await until('the edit', () => shop.read('package.json').includes(PACKAGE));
  expect(shop.read('package.json')).toContain('"private": true');
});
