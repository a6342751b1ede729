import fs from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { put } from '../../../support/machine';
import { startCodeServer } from './code-server';
import { startDesktop } from './desktop';
import { PATIENCE_MS, until } from './until';

const CHECKOUT = path.dirname(DIST_FOLDER);
const SCRIPTED_MODEL = path.join(CHECKOUT, 'test/e2e/editor/support/scripted-model');
const READING_TIME_MS = 1500;
const onDesktop = process.platform !== 'linux' || process.env.WRIT_E2E_EDITOR === 'desktop';

const SETTINGS = {
  'telemetry.telemetryLevel': 'off',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'files.autoSave': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'window.dialogStyle': 'custom',
};

async function pack(cwd, packagePath) {
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    rewriteRelativeLinks: false,
  });
  return packagePath;
}

/** What a person can do in one window. */
function driving(page) {
  page.setDefaultTimeout(PATIENCE_MS);
  const row = (text) => page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
  const comment = page.locator('.review-widget:visible');
  // The list does not pick up what was registered after it opened, so a miss opens it again.
  const quickOpen = (prefix, text) =>
    until(`"${text}" in the palette`, async () => {
      try {
        await page.keyboard.press('F1');
        await page.locator('.quick-input-box input').fill(prefix + text, { timeout: 10_000 });
        await row(path.basename(text)).click({ timeout: 10_000 });
        return true;
      } catch {
        await page.keyboard.press('Escape');
      }
    });
  return {
    page,
    command: (title) => quickOpen('>', title),
    open: (file) => quickOpen('', file),
    pick: (text) => row(text).click(),
    statusBar: page.locator('[id$="writ.status"]'),
    comment,
    /** Clicks a link of the comment. Writ ignores an answer that comes too soon for anyone to have read the question. */
    async choose(name) {
      const link = comment.getByRole('link', { name, exact: true });
      await link.waitFor();
      await page.waitForTimeout(READING_TIME_MS);
      await link.click();
    },
    /** Answers the question on the screen by its key. */
    async press(key) {
      await comment.getByRole('link', { name: 'Reject', exact: true }).waitFor();
      await page.waitForTimeout(READING_TIME_MS);
      await page.keyboard.press('Shift+Alt+w');
      await page.keyboard.press(key);
    },
    /** Asks for completions until this one is among them: the language server starts late. */
    suggest: (text) =>
      until(`the suggestion ${text}`, async () => {
        await page.keyboard.press('Escape');
        await page.keyboard.press('Control+Space');
        await page.waitForTimeout(2000);
        return page.locator('.suggest-widget').getByText(text).count();
      }),
    notification: (text) => page.locator('.notification-list-item', { hasText: text }).first(),
    tab: (name) => page.locator('.tabs-container .tab', { hasText: name }),
    /** The lines on the screen in the editors. */
    text: async () =>
      (await page.locator('.editor-instance .view-line').allInnerTexts()).join('\n').replaceAll('\u00a0', ' '),
    /** A row in one of Writ's views, which `showSidebar` opens. */
    row: (view, text) =>
      page
        .locator('.pane', { has: page.locator(`.pane-header h3:text-is("${view}")`) })
        .getByRole('treeitem')
        .filter({ hasText: text })
        .first(),
    /** Clicks a row's button and waits for `outcome`. A click that falls into a redraw is lost, and is then repeated. */
    async clickInRow(treeRow, name, outcome) {
      const lost = page.locator('.part.statusbar').getByText('that click did nothing');
      do {
        await lost.waitFor({ state: 'hidden' });
        await treeRow.hover();
        await treeRow.getByRole('button', { name }).click();
        await until(`the outcome of ${name}`, async () => (await outcome.isVisible()) || lost.isVisible());
      } while (!(await outcome.isVisible()) && (await lost.isVisible()));
    },
    showSidebar: () => quickOpen('>', 'Focus on Waiting View'),
    webview: () => page.frameLocator('iframe.webview').last().frameLocator('#active-frame'),
  };
}

/**
 * Real VS Code on a fresh profile, as the user of `machine`, with the packaged extension installed.
 * `agent` turns on VS Code's Local agent with a scripted model of that family, such as "gpt-5" or "claude-sonnet-4.5".
 * The workbench appears well before extensions activate: wait for something that Writ itself draws.
 */
export async function launchEditor(machine, folder, options = {}) {
  const { settings = {}, trusted = true, agent = '', viewport = { width: 1400, height: 860 } } = options;
  const profile = fs.mkdtempSync(path.join(machine.temp, 'editor-'));
  const user = path.join(profile, 'data/User');
  const switches = { 'security.workspace.trust.enabled': !trusted, 'chat.disableAIFeatures': !agent };
  put(path.join(user, 'settings.json'), JSON.stringify({ ...SETTINGS, ...switches, ...settings }));

  const packages = [await pack(CHECKOUT, path.join(profile, 'writ.vsix'))];
  if (agent) {
    packages.push(await pack(SCRIPTED_MODEL, path.join(profile, 'scripted-model.vsix')));
    put(path.join(user, 'chatLanguageModels.json'), JSON.stringify([{ name: 'scripted', vendor: 'scripted' }]));
  }
  const start = (extensions) =>
    (onDesktop ? startDesktop : startCodeServer)({
      profile,
      extensions,
      viewport,
      flags: [
        ...['--user-data-dir', path.join(profile, 'data'), '--extensions-dir', path.join(profile, 'extensions')],
        ...(trusted ? ['--disable-workspace-trust'] : []),
      ],
      env: { ...machine.env, MODEL_SCRIPTS: profile, MODEL_FAMILY: agent },
    });
  let host = await start(packages);

  async function openWindow(target) {
    const window = driving(await host.openWindow(target));
    await window.page.locator('.monaco-workbench .part.statusbar').waitFor();
    return window;
  }

  let turns = 0;
  /** One turn of the Local agent: it makes these `{ name, input }` calls. Returns what the model saw of each. */
  async function play(calls, prompt = '') {
    const turn = path.join(profile, `turn-${++turns}`);
    put(`${turn}.json`, JSON.stringify(calls));
    put(path.join(profile, 'prompt'), `${prompt} (turn-${turns})`);
    await until("the agent's turn", () => fs.existsSync(`${turn}.out`));
    return JSON.parse(fs.readFileSync(`${turn}.out`, 'utf8'));
  }

  try {
    const window = await openWindow(folder);
    if (agent) {
      // A new profile starts with the bundled chat extension off, and the model manager turns it on.
      await window.command('Chat: Manage Language Models');
      await window.page.getByText('Add Models').first().waitFor();
      await window.page.keyboard.press('Escape');
    }
    const editor = {
      ...window,
      profile,
      openWindow,
      play,
      cli: (...args) => host.cli(...args),
      close: () => host.close(),
      async restart() {
        await host.close();
        host = await start([]);
        Object.assign(editor, await openWindow(folder));
      },
    };
    return editor;
  } catch (error) {
    await host.close();
    throw error;
  }
}
