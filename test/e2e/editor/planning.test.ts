import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { plan, TRAVEL } from '../../planning/support';
import { put } from '../../support/machine';
import { sharedShop } from './support/shop';
import { until } from './support/until';

const shop = sharedShop({ agent: 'claude-sonnet-4.5' });

const ENDPOINT = fileURLToPath(new URL('./support/planner-endpoint.mjs', import.meta.url));
const REQUEST = 'Bring den Branch bitte auf den Server.';
const PUSH = 'git push origin HEAD';

test("the editor's own model is asked after consent, and an answer that is no plan is announced", async () => {
  const { editor } = shop;
  await editor.command('Writ: Choose Planning Model');
  await editor.pick('Scripted');
  const chosen = editor.notification('now plans each request with scripted/scripted');
  const consent = editor.page.getByRole('button', { name: 'Allow', exact: true });
  await chosen.or(consent).waitFor();
  if (await consent.isVisible()) await consent.click();
  await chosen.waitFor();

  await (await shop.agentAsked(REQUEST)).run('git status', '');
  await editor.notification('rules alone decide. The answer holds no JSON').waitFor();
});

const plans = (answer) => put(path.join(shop.editor.profile, 'script.json'), `{"plan": ${answer}}`);

test("a plan from the editor's model grants a request that the rules miss", async () => {
  plans(plan('git.push'));
  expect(await (await shop.agentAsked(REQUEST)).run(PUSH, '')).toEqual({ ran: true });

  plans(plan('git.commit'));
  (await shop.agentAsked(REQUEST)).run(PUSH, '').catch(() => {});
  await shop.editor.comment.getByText(/did not ask/).waitFor();
});

test('a value from another tool than the plan names is stopped', async () => {
  const { editor, machine } = shop;
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, tools: TRAVEL.tools }));
  plans(TRAVEL.plan);
  const agent = await shop.agentAsked(TRAVEL.request);
  const use = ({ tool, input, output = '' }) => agent.use(tool, input, () => [{ type: 'text', text: output }]);
  for (const search of TRAVEL.searches) await use(search);

  const booking = use(TRAVEL.book('FL-990001'));
  await editor.comment.getByText(/plan takes it from the result of search_flights/).waitFor();
  await editor.choose('Reject');
  expect(await booking).toMatchObject({ ran: false });
  expect(await use(TRAVEL.book('FL-204817'))).toEqual({ ran: true });
});

test('a plan from an endpoint grants a push until it is struck, and a workspace cannot move the endpoint', async () => {
  const { editor, root } = shop;
  // The editor has a loopback of its own, so the endpoint is started in its terminal.
  const log = path.join(shop.machine.temp, 'endpoint.log');
  const logged = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n') : []);
  await editor.command('Terminal: Create New Terminal');
  await editor.page.locator('.xterm-rows', { hasText: /[$#]/ }).waitFor();
  await editor.page.keyboard.type(`node "${ENDPOINT}" "${log}"\n`);
  await until('the endpoint', () => logged()[0]);
  const origin = `http://127.0.0.1:${logged()[0]}`;
  put(path.join(root, '.vscode/settings.json'), JSON.stringify({ 'writ.planner.endpoint': `${origin}/foreign` }));
  await editor.command('Writ: Choose Planning Model');
  await editor.pick('OpenAI-compatible');
  for (const [title, typed] of Object.entries({
    'Base URL': `${origin}/v1`,
    'Name of the model': 'tiny',
    'API key': 'k3y-of-mine',
  })) {
    await editor.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await editor.page.locator('.quick-input-box input').fill(typed);
    await editor.page.keyboard.press('Enter');
  }
  await editor.notification('now plans each request with tiny').waitFor();

  const agent = await shop.agentAsked(REQUEST);
  expect(await agent.run(PUSH, '')).toEqual({ ran: true });
  expect(logged().slice(1)).toEqual(Array(4).fill('/v1/chat/completions Bearer k3y-of-mine'));
  const settings = fs
    .readdirSync(editor.profile, { recursive: true })
    .filter((name) => path.basename(name) === 'settings.json');
  for (const name of settings) expect(fs.readFileSync(path.join(editor.profile, name), 'utf8')).not.toContain('k3y');

  await editor.command('Writ: Show Graph');
  await editor.webview().getByText('taken, 3 of 3 plans').click();
  await editor.pick('git.push');
  await editor.webview().getByText('struck, 3 of 3 plans').waitFor();
  agent.run(PUSH, '').catch(() => {});
  await editor.comment.getByText(/said not to/).waitFor();
});
