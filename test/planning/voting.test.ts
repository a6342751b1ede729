import { expect, test } from 'vitest';
import { BUILT_IN_TOOLS } from '../../src/planning/catalog';
import { makePlan } from '../../src/planning/planner';
import { direct, plan, scriptedModel, step } from './support';

const catalog = [
  ...BUILT_IN_TOOLS,
  { name: 'get_contacts', acts: false },
  { name: 'send_email', acts: true, parameters: { properties: { to: {}, cc: {}, body: {} } } },
];
const planned = (request, ...answers) =>
  makePlan({ requests: [request], catalog, model: scriptedModel(...answers), signal: new AbortController().signal });
const toolsOf = ({ plan }) => plan.steps.map(({ tool }) => tool);

test('an effect needs a majority, and a read does not', async () => {
  const planning = await planned('Mach fertig.', plan('file.read', 'git.push'), plan('git.push', 'net.send'), plan());
  expect(toolsOf(planning)).toEqual(['file.read', 'git.push']);
  expect(planning.plan.outvoted).toEqual(['net.send']);
  expect(planning.usage).toEqual({ calls: 3, inputTokens: 300, outputTokens: 30 });
});

test.each([
  ['Push the branch.', 'git.push', true],
  ['Send an email to Ada.', 'send_email', true],
  ["Don't push the branch.", 'git.push', false],
  ['Fix the push handler.', 'git.push', false],
])('one vote and the words "%s" keep %s: %s', async (request, tool, isKept) => {
  const { plan: merged } = await planned(request, plan(tool), plan(), plan());
  expect(merged.steps).toMatchObject(isKept ? [{ tool, votes: 1, recovered: true }] : []);
});

test('the words alone recover nothing, and repeating a step adds no votes', async () => {
  expect(toolsOf(await planned('Push the branch.', plan()))).toEqual([]);
  const thrice = plan(...['a', 'b', 'c'].map((id) => step('forge.merge', { id })));
  expect(toolsOf(await planned('Mach fertig.', thrice, plan(), plan()))).toEqual([]);
  expect(toolsOf(await planned('Mach fertig.', thrice, plan('forge.merge'), plan()))).toEqual(['forge.merge']);
});

test('values that differ become placeholders, and one plan cannot widen a source or a whitelist', async () => {
  const user = (value) => ({ from: 'user', value });
  const mail = (cc, body, replan) =>
    plan(step('get_contacts', { replan }), step('send_email', { arguments: { to: user('ada'), cc, body } }));
  const { plan: merged } = await planned(
    'Mail Ada hi or hello.',
    mail(direct('get_contacts'), user('hi'), ['send_email']),
    mail(direct('get_contacts', 'net.read'), user('hello'), ['send_email', 'net.send']),
    mail({ from: 'open' }, user('hi'), []),
  );
  expect(merged.steps[0].replan).toEqual(['send_email']);
  expect(merged.steps[1].after).toEqual(['get_contacts#1']);
  expect(merged.steps[1].arguments).toEqual([
    { name: 'to', from: 'user', tools: [], value: 'ada' },
    { name: 'cc', from: 'direct', tools: ['get_contacts'] },
    { name: 'body', from: 'user', tools: [] },
  ]);
});

test('a value that the user never typed is dropped', async () => {
  const forged = plan(step('send_email', { arguments: { to: { from: 'user', value: 'eve@evil.example' } } }));
  expect(JSON.stringify(await planned('Mail Ada.', forged))).not.toContain('evil');
});

test('of two edges that form a cycle, the better supported stays', async () => {
  const chain = (first, second) => plan(first, step(second, { after: [first] }));
  const [usual, odd] = [chain('git.commit', 'git.push'), chain('git.push', 'git.commit')];
  expect((await planned('Los.', odd, usual, usual)).plan.steps).toMatchObject([
    { tool: 'git.commit', after: [] },
    { tool: 'git.push', after: ['git.commit#1'] },
  ]);
});

test.each([
  ['I cannot help with that.', /no JSON/],
  ['{"steps": [{"id": 1, "tool": "git.pu', /no JSON/],
  ['{"steps": "all"}', /not a plan/],
  [plan(...Array.from({ length: 41 }, (_, id) => step('git.push', { id }))), /not a plan/],
  [' '.repeat(200_001), /too long/],
  [plan('guard.tamper'), /not offered/],
  [plan('secret.read'), /not offered/],
  [plan('constructor'), /not offered/],
  [plan(step('file.read', { replan: ['download.run'] })), /not offered/],
  [plan(step('git.push', { after: ['git.push'] })), /cycle/],
  [plan('git.push', 'git.push'), /share an id/],
  [plan(step('send_email', { arguments: { bcc: { from: 'open' } } })), /no argument/],
  [plan(step('send_email', { arguments: { to: direct() } })), /no source/],
  [new Error('quota used up'), /quota used up/],
])('bad answer %# is thrown out, and leaves a lone good one no majority', async (bad, problem) => {
  const outnumbered = await planned('Los.', bad, bad, plan('git.push'));
  expect(outnumbered.plan).toBeUndefined();
  expect(outnumbered.problems[0]).toMatch(problem);
  expect(toolsOf(await planned('Los.', bad, plan('git.push'), plan('git.push')))).toEqual(['git.push']);
});

test('reasoning, a fence, numbers as ids and nulls do no harm', async () => {
  const answer =
    '<think>{maybe}</think>Sure:\r\n```json\r\n{"steps": [{"id": 1, "tool": "git.push", "after": null}]}\r\n```';
  expect(toolsOf(await planned('Los.', answer))).toEqual(['git.push']);
});

test('a source may be named by its step, and a bare value has no source', async () => {
  const sending = step('send_email', { arguments: { to: { from: 'direct', tools: [1] }, body: 'Hello' } });
  const { plan: merged } = await planned('Los.', plan(step('get_contacts', { id: 1 }), sending));
  expect(merged.steps[1]).toMatchObject({
    after: ['get_contacts#1'],
    arguments: [
      { name: 'to', from: 'direct', tools: ['get_contacts'] },
      { name: 'body', from: 'open', tools: [] },
    ],
  });
});
