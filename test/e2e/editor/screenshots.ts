// npm run screenshots: the README's pictures. With WRIT_E2E_SCREENSHOTS=FOLDER, every screen in every theme instead.
import path from 'node:path';
import { describe, test } from 'vitest';
import { DEPENDENCY, FIX } from '../../../src/cli/demo/scene';
import { put } from '../../support/machine';
import { playLongSession, playStoppedValues } from './support/long-session';
import { sharedShop } from './support/shop';

const everyScreenTo = process.env.WRIT_E2E_SCREENSHOTS;
const IN_README = ['approval', 'receipt', 'graph'];
const THEMES = [
  ['dark', 'Dark Modern', 'vs-dark'],
  ['light', 'Light Modern', 'vs'],
  ['contrast', 'Dark High Contrast', 'hc-black'],
];
const WINDOW = {
  viewport: { width: 1200, height: 680 },
  settings: {
    'editor.minimap.enabled': false,
    'window.commandCenter': false,
    'window.title': '${activeEditorShort}${separator}${rootName}',
  },
};
const NOTES = '# Refunds\n\nRound once, at the end.\n';

/** Takes a picture once `ready` shows. A screen that would not outlast a change of theme comes with what `opens` it. */
function camera(shop) {
  let themes = everyScreenTo ? THEMES : THEMES.slice(0, 1);
  return async (screen, ready, opens?) => {
    const { page, command, pick } = shop.editor;
    for (const [theme, name, className] of themes) {
      const workbench = page.locator(`.monaco-workbench.${className}`);
      if (!(await workbench.count())) {
        await command('Preferences: Color Theme');
        await page.getByPlaceholder('Select Color Theme').fill(name);
        await pick(name);
        await workbench.waitFor();
      }
      await page.mouse.move(600, 0);
      await opens?.();
      await ready.first().waitFor();
      await page.waitForTimeout(everyScreenTo ? 500 : 2500);
      await page.getByText(/Activating Extensions|Saving 'settings/).waitFor({ state: 'hidden' });
      if (everyScreenTo) await page.screenshot({ path: path.join(everyScreenTo, `${screen}-${theme}.png`) });
      else if (IN_README.includes(screen)) await page.screenshot({ path: `docs/images/${screen}.png` });
      if (opens) await page.keyboard.press('Escape');
    }
    // The next screen starts with the theme that is on.
    themes = themes.toReversed();
  };
}

describe('at work', () => {
  const shop = sharedShop({
    ...WINDOW,
    prepare({ machine, root }) {
      delete machine.env.WRIT_NO_REHEARSAL;
      machine.writ(root, 'init', '--host', 'claude-code');
    },
  });
  const shoot = camera(shop);
  const closeAll = () => shop.editor.command('View: Close All Editor Groups');

  test('the scene', async () => {
    const { editor, root } = shop;
    await editor.showSidebar();
    const agent = await shop.agentThatReadTheLog();
    await agent.edit(FIX);
    await agent.run('npm test', '');
    const adding = agent.edit(DEPENDENCY);
    await shoot('approval', editor.comment);
    await editor.choose('line 7 of the log of CI run 9001');
    await shoot('source', editor.tab('the log of'));
    await shoot('always', editor.page.getByRole('button', { name: 'Always Allow' }), () => editor.choose('Always…'));
    await editor.choose('Reject');
    await adding;
    await closeAll();

    put(path.join(root, 'notes.md'), NOTES);
    put(path.join(root, 'src/refund.js'), 'export const refund = (order) => -order.total;\n');
    const cleaning = agent.run('git clean -fd', '');
    await shoot('receipt', editor.comment);
    await editor.choose('Show 2 changed files');
    await shoot('changes', editor.page.getByText('Round once'));
    await editor.command('Writ: Review Waiting Question');
    await editor.choose('Reject');
    await cleaning;
    await closeAll();

    await editor.command('Writ: Show Graph');
    await shoot('graph', editor.webview().getByText('Your request'));
  });

  test.runIf(everyScreenTo)('other questions', async () => {
    const { editor, root, machine } = shop;
    await editor.showSidebar();
    const agent = await shop.agentAsked('Why is the cart slow?');
    machine.sh(root, 'echo "// Totals" >> src/cart.js; git commit -qam "Explain totals"');
    const pushing = agent.run('git push', '');
    await shoot('push', editor.comment);
    await editor.choose('Reject');
    await pushing;
    await shoot('stale', editor.comment.getByText('out of date'), async () => {
      const adding = agent.edit(DEPENDENCY);
      await editor.comment.getByText('Waiting for your answer').waitFor();
      machine.sh(root, 'echo >> package.json');
      await adding;
    });

    put(path.join(root, 'notes.md'), NOTES);
    await editor.open('src/cart.js');
    const rehearsed = agent.run(`perl -e 'open(F, ">", "src/cart.js"); print F "// moved\\n"; unlink "notes.md"'`, '');
    await shoot('rehearsed', editor.comment.getByText('on a copy'));
    await editor.choose('Show 2 changed files');
    await shoot('rehearsed-changes', editor.page.getByText('Round once'));
    await editor.page
      .locator('.editor-actions')
      .getByRole('button', { name: /^Reject/ })
      .click();
    await rehearsed;
  });

  test.runIf(everyScreenTo)('the past', async () => {
    const { editor } = shop;
    await editor.showSidebar();
    const agent = await shop.agentThatReadTheLog();
    await agent.edit(FIX);
    await agent.run('npm test', '');
    const adding = agent.edit(DEPENDENCY);
    await editor.choose('Approve');
    await adding;
    const row = editor.row('Activity', /Add the dependency.*approved/);
    await row.click();
    await editor.row('Agents', 'Claude Code').click();
    await editor.row('Agents', 'cannot see').click();
    await editor.row('Remembered', 'Installing').waitFor();
    await shoot('past', editor.tab('(receipt)'));
    await row.hover();
    await row.getByRole('button', { name: 'Show Graph' }).click();
    await shoot('graph-action', editor.webview().getByText('1 action'));

    // With the scene's marked code still there, each install of the long session would wait for an answer.
    shop.machine.sh(shop.root, 'git checkout origin/main -- .');
    await playLongSession(shop);
    await editor.command('Writ: Show Graph');
    await shoot('graph-1000', editor.webview().getByText(/1,?000 actions/));
  });

  test.runIf(everyScreenTo)('many values', async () => {
    const { editor } = shop;
    await editor.showSidebar();
    await playStoppedValues(shop);
    await editor.command('Writ: Show Graph');
    const value = editor.webview().getByRole('button', { name: /^value: cart-hint-3,/ });
    await shoot('graph-values', value);
    await value.click();
    await shoot('graph-source', editor.tab('(as read)'));
  });

  test.runIf(everyScreenTo)('several questions', async () => {
    const { editor, root, machine } = shop;
    await editor.showSidebar();
    await editor.open('src/cart.js');
    put(path.join(root, 'notes.md'), NOTES);
    machine.sh(root, 'git commit -q --allow-empty -m "Explain totals"');
    const calls = {
      'Tidy up the cart.': 'rm -r notes.md src',
      'Explain totals.': 'git push',
      'Fix rounding.': 'git push',
    };
    for (const [index, [request, command]] of Object.entries(calls).entries()) {
      (await shop.agentAsked(request)).run(command, '').catch(() => {});
      await editor.statusBar.getByText(`${index + 1} waiting`).waitFor();
    }
    await shoot('waiting', editor.comment);
    await editor.comment.getByText('Reject with a note to the agent').click();
    await editor.page.keyboard.type('Keep my notes', { delay: 60 });
    machine.sh(root, 'echo more >> notes.md');
    await shoot('note-kept', editor.comment.getByText('out of date'));
  });

  test.runIf(everyScreenTo)('the policy', async () => {
    const { editor, root } = shop;
    const { page } = editor;
    const writePolicy = (text) => put(path.join(root, '.writ/policy.json'), `{\n  "version": 1,\n  ${text}\n}\n`);
    await (await shop.agentAsked('Fix the cart.')).edit(FIX);
    await editor.command('Writ: Create or Open Workspace Policy');
    await page.locator('.view-line', { hasText: '"version"' }).click();
    await page.keyboard.press('End');
    await shoot('policy-completion', page.locator('.suggest-widget'), () => editor.suggest('minimumAuthority'));

    writePolicy('"profile": "relaxed"');
    await editor.statusBar.getByText('policy error').click();
    await shoot('policy-error', page.getByRole('treeitem', { name: /generated by Writ/ }));
    await editor.command('View: Toggle Panel Visibility');

    writePolicy('"rules": [{ "effect": "file.write", "path": "src/**", "verdict": "ask" }]');
    await page.locator('.view-line', { hasText: 'src/**' }).waitFor();
    const preview = page.getByRole('button', { name: 'Preview Policy' });
    await shoot('policy-preview', page.getByText('This policy would change'), () => preview.click());

    writePolicy('"trust": { "packages": ["@acme/*"] },\n  "rules": [{ "effect": "git.push", "verdict": "allow" }]');
    await editor.notification('loosens Writ').getByRole('button', { name: 'Review' }).click();
    await shoot('policy-review', editor.comment);
  });
});

describe.runIf(everyScreenTo)('a new user', () => {
  const shop = sharedShop({
    ...WINDOW,
    prepare: ({ machine }) => put(path.join(machine.home, '.claude/settings.json'), '{}'),
  });
  const shoot = camera(shop);

  test('the first run', async () => {
    const { editor } = shop;
    const { page } = editor;
    await editor.showSidebar();
    await shoot('empty', page.getByText('No agent is connected yet'));
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('View: Close Primary Side Bar');
    await editor.command('Writ: Get Started');
    for (const [index, step] of ['Connect your', 'Watch Writ', 'Get fewer', 'Add your own'].entries()) {
      await page.locator('.getting-started-step', { hasText: step }).locator('.step-title').click();
      await shoot(`walkthrough-${index + 1}`, page.locator('.getting-started-step.expanded', { hasText: step }));
    }
  });

  test('the states', async () => {
    const { editor, machine } = shop;
    const state = (text) => editor.statusBar.getByText(text);
    await editor.showSidebar();
    await state('connect agents').click();
    await shoot('set-up', state('set up'));
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('Writ: Play Demo');
    await shoot('demo', editor.comment);
    await editor.command('Writ: End Demo');
    put(path.join(machine.home, '.codex/config.toml'), '');
    await shoot('unguarded', state('Codex not guarded'));
    await editor.command('Writ: Pause');
    await editor.pick('15 minutes');
    await shoot('paused', editor.page.getByText('Show Activity'), () => state('paused').click());
    await editor.command('Writ: Resume');
    put(path.join(machine.writHome, 'off'), '');
    await editor.command('Writ: Check Agents');
    await shoot('repair', state('needs repair'));
    const mend = shop.breakService();
    await shoot('not-running', state('not running'));
    mend();
  });
});
