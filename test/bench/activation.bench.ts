import { expect, test } from 'vitest';
import { sharedShop } from '../e2e/editor/support/shop';

const STARTS = 7;
const TARGET_MS = 100;

const shop = sharedShop();

/** VS Code's own figure: the time to load the extension's code and to run `activate`. */
async function activationMs({ page, statusBar, command }) {
  await page.reload();
  await statusBar.waitFor();
  await command('Developer: Show Running Extensions');
  const row = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Writ' });
  return Number((await row.locator('.activation-time').innerText()).match(/(\d+)ms/)[1]);
}

test('activation in real VS Code', async () => {
  const times = [];
  while (times.length < STARTS) times.push(await activationMs(shop.editor));
  const median = times.toSorted((a, b) => a - b)[Math.floor(STARTS / 2)];
  console.log(`Activation: median ${median} ms of ${STARTS} starts (${times.join(', ')})`);
  expect(median).toBeLessThan(TARGET_MS);
});
