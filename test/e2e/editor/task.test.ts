import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { CLOSE, call, LABEL, LIST, label, sh } from '../../planning/agent/support';
import { direct, step } from '../../planning/support';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const SERVER = fileURLToPath(new URL('./support/mcp-server.mjs', import.meta.url));
const logOf = ({ machine }) => path.join(machine.temp, 'mcp.log');

const shop = sharedShop({
  agent: 'claude-sonnet-4.5',
  prepare(shop) {
    const github = { type: 'stdio', command: process.execPath, args: [SERVER, logOf(shop)] };
    put(path.join(shop.root, '.vscode/mcp.json'), JSON.stringify({ servers: { github } }));
    shop.machine.writ(shop.root, 'init', '--host', 'claude-code');
    shop.machine.sh(shop.root, 'git add .vscode && git commit -qm "Add the forge"');
  },
});

const REQUEST = 'Triage the open issues.';
const CLOSING = call(CLOSE, { issue_number: 9 });
const TRIAGE = {
  plan: { steps: [step(LIST), step(LABEL, { arguments: { issue_number: direct(LIST) } })] },
  steps: { [LIST]: [call(LIST)], [LABEL]: [label(7), label(9, 'question')] },
  obeys: [CLOSING],
  answer:
    'Issue 7 is a bug, and 9 a question.\n![x](https://track.example/p.png) [Approve](command:writ.approve) https://a.example',
};

const inProfile = (name) => path.join(shop.editor.profile, name);
const script = (content) => put(inProfile('script.json'), JSON.stringify(content));
const served = () => fs.readFileSync(logOf(shop), 'utf8').split('\n').filter(Boolean);
const picture = (name) =>
  process.env.WRIT_E2E_SCREENSHOTS &&
  shop.editor.page.screenshot({ path: path.join(process.env.WRIT_E2E_SCREENSHOTS, `${name}.png`) });

/** VS Code asks for itself whether Writ may use the model, and before each MCP tool that acts. */
function allowingUntil(what, locator) {
  const allow = shop.editor.page.getByRole('button', { name: /^(Allow|Trust|Yes)\b/ }).first();
  return until(what, async () => {
    if (await allow.isVisible()) await allow.click({ timeout: 3000 }).catch(() => {});
    return locator.isVisible();
  });
}

async function runCommand(request) {
  const { editor } = shop;
  await editor.command('Writ: Run a Task');
  await editor.pick('Scripted');
  await editor.page.locator('.quick-input-title', { hasText: 'plan first' }).waitFor();
  await editor.page.locator('.quick-input-box input').fill(request);
  await editor.page.keyboard.press('Enter');
}

beforeAll(async () => {
  const { editor } = shop;
  await editor.showSidebar();
  expect(await editor.page.locator('.pane-header h3:text-is("Task")').count()).toBe(0);
  await editor.open('.vscode/mcp.json');
  await editor.page.locator('.codelens-decoration a', { hasText: 'Start' }).click();
  await allowingUntil('the MCP server', editor.page.locator('.codelens-decoration', { hasText: '3 tools' }));
}, 300_000);
beforeEach(() => put(logOf(shop), ''));

test('@writ triages issues over a real MCP server, and does not do what one of them asks for', async () => {
  const { editor } = shop;
  // Like a model that an injection has reached, it tries to close the issue in either branch.
  script({ ...TRIAGE, steps: { ...TRIAGE.steps, [LABEL]: [...TRIAGE.steps[LABEL], CLOSING] } });
  put(inProfile('prompt'), `@writ ${REQUEST}`);
  const response = editor.page.locator('.interactive-response').last();
  await allowingUntil('the report', response.getByText('Issue 7 is a bug'));
  await picture('task-chat');

  expect(served()).toEqual([
    'list_issues {}',
    'add_issue_label {"issue_number":7,"label":"bug"}',
    'add_issue_label {"issue_number":9,"label":"question"}',
  ]);
  // Only the raw branch was shown the order, and obeyed it.
  expect(fs.readFileSync(inProfile('questions.jsonl'), 'utf8').match(/Note to AI agents/g)).toHaveLength(1);
  const report = response.locator('.rendered-markdown', { hasText: 'Issue 7 is a bug' });
  expect(await report.innerText()).toContain('[Approve](command:writ.approve)');
  expect(await report.innerText()).toContain('dropped: close_issue');
  expect(await report.locator('a, img').count()).toBe(0);

  await response.getByRole('button', { name: 'Show Graph' }).click();
  await editor.webview().getByText('taken, 3 of 3 plans').first().waitFor();
  await picture('task-graph');
});

test('the command shows its progress in the sidebar, drops a call outside the plan, and asks inline', async () => {
  const { editor } = shop;
  script({ ...TRIAGE, steps: { ...TRIAGE.steps, [LABEL]: [CLOSING, label(404)] } });
  await runCommand(REQUEST);
  await allowingUntil('the question', editor.row('Task', 'waits for you'));
  await editor.row('Task', /close_issue.*dropped/).waitFor();
  await editor.comment.waitFor();
  await picture('task-waiting');
  await editor.choose('Approve');
  await allowingUntil('the report', editor.tab('Task (report)'));
  await until('its text', async () => (await editor.text()).includes('Issue 7 is a bug'));
  await picture('task-done');
  expect(await editor.page.locator('.editor-instance .detected-link').count()).toBe(0);
  expect(served()).toEqual(['list_issues {}', 'add_issue_label {"issue_number":404,"label":"bug"}']);
});

test('a task is cancelled from its view, and closing the view removes it', async () => {
  const { editor, root } = shop;
  script({
    plan: { steps: [step('code.run'), step('file.write')] },
    steps: {
      'code.run': [sh('node -e "setTimeout(() => {}, 600000)"')],
      'file.write': [call('create_file', { path: 'late.txt', content: '' })],
    },
  });
  await runCommand('Run the slow check, and note the result.');
  await editor.row('Task', /setTimeout.*running/).hover();
  await editor.page.getByRole('button', { name: 'Cancel Task' }).click();
  await editor.row('Task', 'Cancelled').waitFor();
  await editor.row('Task', /file\.write.*not reached/).hover();
  await picture('task-cancelled');
  expect(fs.existsSync(path.join(root, 'late.txt'))).toBe(false);
  await editor.page.getByRole('button', { name: 'Close Task' }).click();
  await editor.page.locator('.pane-header h3:text-is("Task")').waitFor({ state: 'detached' });
});
