import { expect, test } from 'vitest';
import { FILES, LOG, LOG_COMMAND, PACKAGE, REQUEST } from '../../src/cli/demo/scene';
import { graphPage } from '../../src/extension/graph/pages';
import { editorMethods } from '../../src/service/editor-methods';
import { layOut, neighbour } from '../../src/webview/layout';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';

async function recordedScene() {
  const machine = openMachine();
  const session = openSession(machine, machine.repository({ files: FILES }));
  await session.prompt(REQUEST);
  await session.call({ command: LOG_COMMAND, output: LOG });
  await session.call('ls');
  await session.call(`npm install ${PACKAGE}`);
  return editorMethods(session.service).session({ session: session.id });
}

test('the arrow keys lead from an action back through its value and evidence to the request', async () => {
  const { graph, targets } = graphPage('', await recordedScene(), 0);
  const layout = layOut(graph);
  const trail = [layout.nodes.find(({ title }) => title === `Install ${PACKAGE}`)];
  while (trail.length < 4) trail.push(neighbour(layout, trail.at(-1), 'ArrowLeft'));

  expect(trail.map(({ title }) => title).slice(1)).toEqual([PACKAGE, 'the log of CI run 9001', REQUEST]);
  expect(targets.get(trail[1].id)).toMatchObject(['writ.showSource', { line: 7, value: PACKAGE }]);
});

test('a session of 1,000 actions comes in small pages that leave out no action that Writ asked about', async () => {
  const scene = await recordedScene();
  const [, ordinary, asked] = scene.actions;
  const actions = Array.from({ length: 1000 }, (_, index) => {
    const action = index % 10 ? ordinary : asked;
    return { ...action, decision: { ...action.decision, id: `${index}`, prompt: `${Math.floor(index / 50)}` } };
  });
  const pageAt = (page) => graphPage('', { ...scene, actions }, page).graph;
  const pages = Array.from({ length: pageAt(0).pages }, (_, page) => pageAt(page));

  const drawn = pages.flatMap(({ sections }) => sections.flatMap(({ rows }) => rows.map(({ action }) => action)));
  expect(drawn.filter(({ note }) => note === 'asked')).toHaveLength(100);
  expect(drawn.filter(({ title }) => title === '45 ordinary actions')).toHaveLength(20);
  for (const page of pages) expect(layOut(page).nodes.length).toBeLessThan(60);
});

test('a value with no source hangs on no request, and those that do not fit are counted', async () => {
  const machine = openMachine();
  const session = openSession(machine, machine.repository({ files: FILES }));
  await session.prompt(REQUEST);
  await session.call(`npm install ${Array.from({ length: 33 }, (_, index) => `cart-helper-${index}`).join(' ')}`);
  const record = editorMethods(session.service).session({ session: session.id });

  const [{ rows }] = graphPage('', record, 0).graph.sections;
  expect(rows[0]).toMatchObject({
    evidence: { title: 'No source' },
    value: { title: 'cart-helper-0' },
    unbacked: true,
  });
  expect(rows.at(-1).value.title).toBe('3 more values');
});
