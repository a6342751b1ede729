// npm run screenshots: the README's pictures. With WRIT_E2E_SCREENSHOTS=FOLDER, also every screen in every theme.
import path from 'node:path';
import { test } from 'vitest';
import { DEPENDENCY, FIX } from '../../../src/cli/demo/scene';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';

const everyScreenTo = process.env.WRIT_E2E_SCREENSHOTS;
const IN_README = ['approval', 'receipt', 'graph'];
const THEMES = [
  ['dark', 'Dark Modern', 'vs-dark'],
  ['light', 'Light Modern', 'vs'],
  ['contrast', 'Dark High Contrast', 'hc-black'],
];

const shop = sharedShop({
  viewport: { width: 1200, height: 680 },
  settings: { 'diffEditor.renderSideBySide': false, 'editor.minimap.enabled': false, 'window.commandCenter': false },
});

test.for(everyScreenTo ? THEMES : THEMES.slice(0, 1))('%s', async ([theme, name, className]) => {
  const { editor, root } = shop;
  const { page } = editor;
  async function shoot(screen, ready) {
    await ready.first().waitFor();
    await page.getByText('Activating Extensions').waitFor({ state: 'hidden' });
    await page.mouse.move(600, 0);
    await page.waitForTimeout(2500);
    if (everyScreenTo) await page.screenshot({ path: path.join(everyScreenTo, `${screen}-${theme}.png`) });
    if (theme === 'dark' && IN_README.includes(screen)) await page.screenshot({ path: `docs/images/${screen}.png` });
  }
  await editor.command('Preferences: Color Theme');
  await page.getByPlaceholder('Select Color Theme').fill(name);
  await editor.pick(name);
  await page.locator(`.monaco-workbench.${className}`).waitFor();
  await editor.showSidebar();

  const agent = await shop.agentThatReadTheLog();
  await agent.edit(FIX);
  const adding = agent.edit(DEPENDENCY);
  await shoot('approval', editor.comment);
  await editor.choose('line 7 of the log of CI run 9001');
  await shoot('source', editor.tab('the log of'));
  await editor.choose('Always…');
  await shoot('always', page.getByRole('button', { name: 'Add Rule' }));
  await page.keyboard.press('Escape');
  await editor.choose('Reject');
  await adding;
  await editor.command('View: Close All Editor Groups');

  put(path.join(root, 'notes.md'), '# Refunds\n\nRound once, at the end.\n');
  const cleaning = agent.run('git clean -fd', '');
  await shoot('receipt', editor.comment);
  await editor.choose('Show 1 changed file');
  await shoot('changes', page.getByText('Round once'));
  await editor.command('Writ: Review Waiting Action');
  put(path.join(root, 'notes.md'), '# Refunds\n');
  await shoot('void', editor.comment.getByText('This request is void'));
  await cleaning;
  await editor.command('View: Close All Editor Groups');

  await editor.command('Writ: Show Graph');
  await shoot('graph', editor.webview().getByText('Your request'));
  await editor.command('View: Close Primary Side Bar');
  await editor.command('Writ: Get Started');
  await page.getByText('Watch Writ stop an agent').first().click();
  await shoot('walkthrough', page.getByRole('button', { name: 'Play Demo' }));

  put(path.join(root, '.writ/policy.json'), '{\n  "version": 1,\n  "trust": { "packages": ["@acme/*"] }\n}\n');
  await editor.notification('loosens Writ').getByRole('button', { name: 'Review' }).click();
  await shoot('policy', editor.comment);
});
