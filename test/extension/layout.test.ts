import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut, neighbour } from '../../src/webview/layout';

const nodeOf = (kind) => fc.nat(2).map((number) => ({ id: `${kind} ${number}` }));
const row = fc.record(
  { evidence: nodeOf('evidence'), value: nodeOf('value'), action: nodeOf('action') },
  { requiredKeys: ['action'] },
);
const section = fc.record({ request: nodeOf('request'), rows: fc.array(row, { minLength: 1, maxLength: 12 }) });

test('no two nodes or edges share a place, and every edge meets both its nodes', () => {
  const holds = (sections) => {
    const { nodes, edges } = layOut({ sections });
    const range = (start, length) => Array.from({ length }, (_, index) => start + index);
    const places = [
      ...nodes.flatMap(({ column, row, rows }) => range(row, rows).map((at) => `${2 * column} ${at}`)),
      ...edges.flatMap(({ from, to, row }) =>
        range(2 * from.column + 1, 2 * (to.column - from.column) - 1).map((track) => `${track} ${row}`),
      ),
    ];
    expect(new Set(places).size).toBe(places.length);
    for (const { from, to, row } of edges)
      for (const end of [from, to]) expect(range(end.row, end.rows)).toContain(row);
  };
  fc.assert(fc.property(fc.array(section, { maxLength: 3 }), holds), { seed: 1, numRuns: 200 });
});

test('rows that follow each other share a node, and the arrow keys move along edges and columns', () => {
  const [log, install] = [{ id: 'log' }, { id: 'install' }];
  const rows = ['a', 'b'].map((id) => ({ evidence: log, value: { id }, action: install }));
  const grid = layOut({ sections: [{ request: { id: 'request' }, rows }] });
  expect(grid.nodes.map(({ id, rows }) => `${id} ${rows}`)).toEqual(['request 2', 'log 2', 'a 1', 'install 2', 'b 1']);

  const walk = (...keys) => keys.reduce((node, key) => neighbour(grid, node, `Arrow${key}`), grid.nodes[0])?.id;
  expect(walk('Right', 'Right', 'Down')).toBe('b');
  expect(walk('Right', 'Right', 'Down', 'Right')).toBe('install');
  expect(walk('Right', 'Right', 'Down', 'Left', 'Left')).toBe('request');
  expect(walk('Up')).toBeUndefined();
});
