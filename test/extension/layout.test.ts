import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut, NODE_HEIGHT, trailOf } from '../../src/webview/layout';

/** An action hangs on its request directly, through a value, or through evidence and a value. */
const step = fc.record({ request: fc.nat(2), evidence: fc.nat(2), value: fc.nat(3), through: fc.nat(2) });

function pageOf(steps) {
  const trails = steps.map(({ request, evidence, value, through }, index) => [
    `request ${request}`,
    ...[`evidence ${evidence}`, `value ${value}`].slice(2 - through),
    `action ${index}`,
  ]);
  const pairs = new Set(trails.flatMap((trail) => trail.slice(1).map((to, index) => `${trail[index]},${to}`)));
  return {
    nodes: [...new Set(trails.flat())].map((id) => ({ id, column: id.split(' ')[0] })),
    edges: [...pairs].map((pair) => ({ from: pair.split(',')[0], to: pair.split(',')[1] })),
  };
}

test('every edge stays on the page, and runs through no node', () => {
  const holds = (steps) => {
    const { nodes, edges, height, nodeWidth } = layOut(pageOf(steps), 1000);
    const covers = (node, { x, y }) => Math.abs(node.x - x) <= nodeWidth / 2 && Math.abs(node.y - y) < NODE_HEIGHT / 2;
    const bends = edges.flatMap(({ points }) => points.slice(1, -1));
    expect(bends.filter(({ y }) => y <= 0 || y >= height)).toEqual([]);
    expect(bends.filter((point) => nodes.some((node) => covers(node, point)))).toEqual([]);
    expect(new Set(nodes.map(({ x }) => x)).size).toBe(new Set(nodes.map(({ column }) => column)).size);
  };
  fc.assert(fc.property(fc.array(step, { minLength: 1, maxLength: 12 }), holds), { seed: 1, numRuns: 60 });
});

test("a node's trail leaves out its siblings", () => {
  const { edges } = pageOf([
    { request: 0, evidence: 0, value: 0, through: 2 },
    { request: 0, through: 0 },
  ]);
  expect([...trailOf(edges, 'value 0')].map(({ to }) => to).sort()).toEqual(['action 0', 'evidence 0', 'value 0']);
});
