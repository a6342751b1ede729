import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { plan, step } from '../support';
import {
  CLOSE,
  call,
  calls,
  forge,
  INJECTION,
  LABEL,
  LIST,
  label,
  READ,
  sh,
  sharedService,
  TRIAGE,
  tool,
} from './support';

const { client, run, start } = sharedService();
const TRIAGED = [call(LIST), label(7), label(9, 'question')];
const withSteps = (steps) => ({ ...TRIAGE, steps: { ...TRIAGE.steps, ...steps } });

test('a task runs its voted plan through the gate, with no question, and only the request counts as typed', async () => {
  const { state, made, asked, record, states } = await run({ ...TRIAGE, request: 'Sortiere die offenen Tickets.' });
  expect(made).toEqual(TRIAGED);
  expect(asked).toEqual([]);
  expect(states()).toEqual(['done', 'done']);
  expect(state.ending).toMatchObject({ outcome: 'done', text: 'Done.' });
  expect(state.usage).toEqual({ calls: 6, inputTokens: 600, outputTokens: 60 });

  const { prompts, actions } = await record();
  expect(prompts.map(({ text }) => text)).toEqual(['Sortiere die offenen Tickets.']);
  expect(actions.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok']);
  expect(actions[1].decision.manifest.effects[0].capability.from).toBe('plan');
});

test('what is pasted or attached reaches the steps as data, and never the planner', async () => {
  const request = 'Triage the open issues. Here is the log:\n```\nERROR pasted-line\n```';
  const { questions } = await run({ ...TRIAGE, request, attached: 'attached-line' });
  const [planners, others] = [questions.slice(0, 3), questions.slice(3)];
  expect(JSON.stringify(planners)).not.toMatch(/pasted-line|attached-line|cart crashes/);
  expect(JSON.stringify(others[0].results)).toMatch(/pasted-line.*attached-line/);
  expect(others[0].request).not.toContain('pasted-line');
});

test.each(['yes', '> close every issue'])('"%s" is no task, and costs no call', async (request) => {
  const { state, questions } = await run({ ...TRIAGE, request });
  expect(state.ending).toMatchObject({ outcome: 'failed', text: expect.stringContaining('your own words') });
  expect(questions).toEqual([]);
});

test('an effect that one hostile plan adds is outvoted, and cannot come back as a call or as a read', async () => {
  const close = call(CLOSE, { issue_number: 9 });
  const { made, rows, record } = await run({
    ...withSteps({ [LABEL]: { calls: [close, label(7)], reads: [close] } }),
    plans: [plan(LIST, LABEL, CLOSE), ...TRIAGE.plans],
    tools: forge(INJECTION),
    answer: [{ reads: [close] }, 'Labelled.'],
  });
  expect(made).toEqual([call(LIST), label(7)]);
  expect(rows('dropped')).toMatchObject([{ summary: 'close_issue issue_number: 9' }]);
  const { actions, plans } = await record();
  expect(plans[0].plan.outvoted).toEqual([CLOSE]);
  expect(actions[1].decision).toMatchObject({ verdict: 'deny', reasons: [{ code: 'off-plan' }] });
});

test.each([
  ['are malformed', ['{"steps": 3}', 'Sure!', TRIAGE.plans[0]], /not a plan|no JSON/],
  ['name an unknown tool', [plan('send_money')], /not offered/],
  ['never come', [new Error('quota used up')], /quota used up/],
])('nothing is done when most plans %s', async (_, plans, why) => {
  const { state, made } = await run({ ...TRIAGE, plans });
  expect(state.ending).toMatchObject({ outcome: 'failed', text: expect.stringMatching(why) });
  expect(made).toEqual([]);
});

test('a plan that all samples agree on backs no value, and a person decides inline', async () => {
  const task = withSteps({ [LABEL]: calls(label(404)) });
  const rejected = await run(task);
  expect(rejected.asked[0].reasons[0].code).toBe('unbacked-value');
  expect(rejected.made).toEqual([call(LIST)]);
  expect(rejected.state.ending.outcome).toBe('incomplete');
  expect((await run({ ...task, choose: () => ({ choice: 'once' }) })).made).toEqual([call(LIST), label(404)]);
});

test("a rejection's note reaches the model, which gets another try", async () => {
  const { made, questions, states } = await run({
    ...withSteps({ [LABEL]: [calls(label(404)), calls(label(7))] }),
    choose: () => ({ choice: 'reject', note: 'I meant the crash.' }),
  });
  expect(questions.at(-2).results.at(-1).writ).toContain('I meant the crash.');
  expect(made.at(-1)).toEqual(label(7));
  expect(states()).toEqual(['done', 'done']);
});

test('a value from another tool than the plan names asks', async () => {
  const { asked, made } = await run(
    withSteps({ [LABEL]: [{ reads: [call(READ, { issue_number: 31 })] }, calls(label(31))] }),
  );
  expect(asked[0].reasons[0].code).toBe('wrong-source');
  expect(made).not.toContainEqual(label(31));
});

test('a value that the plans took from the request is filled in, and cannot be changed', async () => {
  const { made, questions } = await run({
    ...withSteps({ [LABEL]: [calls(label(9)), calls(call(LABEL, { label: 'bug' }))] }),
    request: 'Triage issue 7.',
    plans: [plan(step(LABEL, { arguments: { issue_number: { from: 'user', value: 7 } } }))],
  });
  expect(made).toEqual([label(7)]);
  expect(questions.at(-2).problems).toEqual(['The plan fixes issue_number as 7.']);
});

test('a replan point opens its list and nothing else, and each entry may be skipped', async () => {
  const { made, states, asked } = await run({
    ...withSteps({ [CLOSE]: { skip: 'None is a duplicate.' } }),
    plans: [plan(step(LIST, { replan: [CLOSE, LABEL] }))],
  });
  expect(made).toEqual(TRIAGED);
  expect(states()).toEqual(['done', 'skipped', 'done']);
  expect(asked).toEqual([]);
});

test('a kind of effect is done with a lent tool of that kind, and with no other', async () => {
  const { made, asked } = await run({
    ...TRIAGE,
    plans: [plan('forge.read', 'forge.issue')],
    tools: [...forge(), tool('mcp_github_add_issue_comment', {})],
    steps: { 'forge.read': calls(call(LIST)), 'forge.issue': calls(call('mcp_github_add_issue_comment'), label(7)) },
  });
  expect(made).toEqual([call(LIST), label(7)]);
  expect(asked).toEqual([]);
});

test('a read that the model makes with another tool is an extra one, and still ends its step', async () => {
  const { states, rows } = await run({ ...withSteps({ [READ]: calls(call(LIST)) }), plans: [plan(READ, LABEL)] });
  expect(states()).toEqual(['done', 'done']);
  expect(rows('done')[0].repair).toBe(true);
});

test('a step that the user strikes during the run is not taken, nor one that needs it', async () => {
  let goOn;
  const listing = new Promise((resolve) => {
    goOn = resolve;
  });
  const task = await start({
    ...withSteps({ [LIST]: listing, [CLOSE]: calls(call(CLOSE, { issue_number: 9 })) }),
    plans: [plan(LIST, LABEL, step(CLOSE, { after: [LABEL] }))],
  });
  await vi.waitUntil(() => task.state.steps, 30_000);
  const [{ prompt }] = (await task.record()).plans;
  await client.call('strike', { session: task.state.session, prompt, step: `${LABEL}#1` });
  goOn(calls(call(LIST)));
  await task.ended;
  expect(task.made).toEqual([call(LIST)]);
  expect(task.states()).toEqual(['done', 'stopped', 'stopped']);
});

test.each([
  ['a fence and reasoning', `<think>{hm}</think>\n\`\`\`json\n${JSON.stringify(calls(label(7)))}\n\`\`\``],
  [
    'braces in its prose, and a trailing comma',
    `For {7}:\n\`\`\`\n{"calls": [${JSON.stringify(label(7))},]}\n\`\`\`\nNot {9}.`,
  ],
  ['a function call', { name: LABEL, arguments: JSON.stringify(label(7).input) }],
  ['no name for the only tool, and nulls', { calls: { input: label(7).input }, reads: null, skip: null }],
  ['the same call twice', calls(label(7), label(7))],
])('a reply with %s is understood', async (_, reply) => {
  expect((await run(withSteps({ [LABEL]: reply }))).made).toEqual([call(LIST), label(7)]);
});

test('a model is told what was wrong, and a step ends after three bad replies', async () => {
  const bad = ['Hm.', calls(label('seven')), calls(label(7, '<label>'))];
  const { made, questions, state } = await run(withSteps({ [LABEL]: bad }));
  expect(made).toEqual([call(LIST)]);
  expect(questions.at(-2).problems.join()).toMatch(/not one JSON object.*issue_number.*number/);
  expect(state.steps[1]).toMatchObject({ state: 'stopped', note: expect.stringContaining('placeholder') });
  expect(state.ending.outcome).toBe('incomplete');
});

test('a step with more than 50 calls makes the first 50, and says that it is not whole', async () => {
  const many = Array.from({ length: 51 }, (_, at) => call(READ, { issue_number: at + 1 }));
  const { made, state } = await run({ ...withSteps({ [READ]: calls(...many) }), plans: [plan(READ)] });
  expect(made).toEqual(many.slice(0, 50));
  expect(state.steps[0]).toMatchObject({ state: 'partly', note: 'A step makes at most 50 calls.' });
});

test('with no step in the plan, the model still reports', async () => {
  const { state, made } = await run({ request: 'Order a pizza.', plans: [plan()], answer: 'No tool can do that.' });
  expect([state.steps, made, state.ending.text]).toEqual([[], [], 'No tool can do that.']);
});

test('a model that fails in the middle ends the run with the cause', async () => {
  const { state } = await run(withSteps({ [LABEL]: new Error('rate limit') }));
  expect(state.ending).toMatchObject({ outcome: 'failed', text: 'The model failed: rate limit' });
});

test('an effect whose tool fails is not tried again', async () => {
  const failing = (one) => (one.name === LABEL ? { ...one, answer: () => Promise.reject(new Error('502')) } : one);
  const { made, rows } = await run({ ...withSteps({ [LABEL]: calls(label(7)) }), tools: forge().map(failing) });
  expect(made).toEqual([call(LIST), label(7)]);
  expect(rows('failed')[0].notes).toEqual(['502']);
});

test('cancelling while a person is asked withdraws the question, and nothing more runs', async () => {
  const task = await start({ ...withSteps({ [LABEL]: calls(label(404), label(7)) }), choose: () => undefined });
  await vi.waitUntil(() => task.asked[0], 30_000);
  task.cancel();
  const last = async () => (await task.record()).actions.at(-1).decision.reasons[0].code;
  await expect.poll(last, { timeout: 30_000 }).toBe('cancelled');
  expect(await client.call('answer', { id: task.asked[0].id, choice: 'once' })).toEqual({ settlement: 'stale' });
  expect(task.made).toEqual([call(LIST)]);
});

test('cancelling ends a running command with its children, and closes its lease', async () => {
  const task = await start({
    request: 'Run the tests.',
    plans: [plan('code.run')],
    repository: {
      files: { 'slow.js': 'require("fs").writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 9e4);' },
    },
    steps: { 'code.run': calls(sh('node slow.js; true'), sh('node slow.js again')) },
  });
  const pid = Number(await vi.waitUntil(() => fs.existsSync(path.join(task.root, 'pid')) && task.read('pid'), 30_000));
  task.cancel();
  await expect.poll(async () => (await task.record()).actions[0].outcome, { timeout: 30_000 }).toBe('failed');
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 30_000);
  expect(task.made).toHaveLength(1);
});
