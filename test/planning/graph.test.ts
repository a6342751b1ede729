import { expect, test } from 'vitest';
import { graphPage } from '../../src/extension/graph/pages';
import { withPlans } from '../../src/extension/graph/plans';
import { editorMethods } from '../../src/service/editor-methods';
import { layOut } from '../../src/webview/layout';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';
import { plan, scriptedModel } from './support';

test('the graph shows each plan beside what happened, and marks what deviates', async () => {
  const machine = openMachine();
  const root = machine.repository({ branch: 'fix-cart' });
  const agent = openSession(machine, root);
  const principal = { host: 'claude-code', session: agent.id };
  const { plans } = agent.service.pipeline.session({ principal, cwd: root });
  async function say(text, answer) {
    agent.service.pipeline.surroundings.planner = () => ({ model: scriptedModel(answer), samples: 3 });
    await agent.prompt(text);
    plans.start(principal);
    await plans.settled();
  }
  await say('Bring den Branch auf den Server.', plan('git.commit', 'git.push'));
  const push = await agent.call('git push origin fix-cart');
  await agent.call('npm publish');
  await say('Und jetzt noch einmal.', 'Sorry.');
  await agent.call('ls');

  const record = editorMethods(agent.service).session({ session: agent.id });
  const { graph, targets } = withPlans(graphPage('', record, 0), record);
  const { nodes, edges } = layOut(graph);
  const column = (name) => nodes.filter(({ kind }) => kind === name);
  expect(column('plan').map(({ title, note }) => `${title} / ${note}`)).toEqual([
    'Planned by scripted / 3 calls, 300 tokens in and 30 out',
    'git.commit / not taken, 3 of 3 plans',
    'git.push / taken, 3 of 3 plans',
    'No plan: the rules decide / The answer holds no JSON.',
  ]);
  const pushStep = column('plan')[2];
  expect(edges.find(({ to }) => to.id === `action ${push.id}`).row).toBe(pushStep.row);
  expect(targets.get(pushStep.id)[0]).toBe('writ.strikeStep');
  expect(column('action').filter(({ note }) => note.includes('not in the plan'))).toMatchObject([
    { title: expect.stringContaining('publish') },
  ]);
});
