import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedShop } from '../e2e/editor/support/shop';
import { median, report } from './measure';

const STARTS = 5;

async function reportMedian(title, measure, target?) {
  const times = [];
  while (times.length < STARTS) times.push(await measure());
  expect(median(times)).toBeGreaterThan(0);
  report(`activation, ${title}`, median(times), 'ms', target);
}

test('processor time of the extension alone', () => {
  const args = ['test/bench/activation-alone.cjs', path.join(DIST_FOLDER, 'extension.cjs')];
  return reportMedian('processor time without an editor', () => Number(execFileSync(process.execPath, args)), 100);
});

describe('in real VS Code', () => {
  const shop = sharedShop();

  // Elapsed time, so it includes waiting for a core while the editor starts everything else.
  test('the time that it reports for loading the code and running activate', () =>
    reportMedian('as VS Code reports it', async () => {
      const { page, statusBar, command } = shop.editor;
      await page.reload();
      await statusBar.waitFor();
      await command('Developer: Show Running Extensions');
      const row = page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Writ' });
      return Number((await row.locator('.activation-time').innerText()).match(/(\d+)ms/)[1]);
    }));
});
