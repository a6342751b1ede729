import { GRAPH_COLUMNS, type GraphColumn, type GraphNode, type GraphPage } from '../protocol/graph';

/** A node in the grid, as tall as the rows that share it. Rows count through the whole page, and column 0 is the requests'. */
export interface GridNode extends GraphNode {
  kind: GraphColumn | 'request';
  column: number;
  row: number;
  rows: number;
}

/** A level line in one row. */
export interface GridEdge {
  from: GridNode;
  to: GridNode;
  row: number;
  unbacked: boolean;
}

export interface Grid {
  /** Those that this page uses. */
  columns: GraphColumn[];
  /** Each request is followed by its nodes, in reading order. */
  nodes: GridNode[];
  edges: GridEdge[];
}

export function layOut({ sections }: GraphPage): Grid {
  const columns = GRAPH_COLUMNS.filter((kind) => sections.some(({ rows }) => rows.some((path) => path[kind])));
  const nodes: GridNode[] = [];
  const edges: GridEdge[] = [];
  let row = 0;
  for (const section of sections) {
    const request: GridNode = { ...section.request, kind: 'request', column: 0, row, rows: section.rows.length };
    nodes.push(request);
    for (const path of section.rows) {
      let from = request;
      for (const [index, kind] of columns.entries()) {
        const node = path[kind];
        if (!node) continue;
        const above = nodes.find((one) => one.id === node.id && one.row >= request.row && one.row + one.rows === row);
        const to = above ?? { ...node, kind, column: index + 1, row, rows: 0 };
        to.rows++;
        if (!above) nodes.push(to);
        const unbacked = path.unbacked === true && (kind === 'value' || kind === 'action');
        if (!edges.some((edge) => edge.from === from && edge.to === to)) edges.push({ from, to, row, unbacked });
        from = to;
      }
      row++;
    }
  }
  return { columns, nodes, edges };
}

/** Where an arrow key leads: along an edge to the sides, and within the column up and down. */
export function neighbour({ nodes, edges }: Grid, from: GridNode, key: string): GridNode | undefined {
  const column = nodes.filter((node) => node.column === from.column);
  switch (key) {
    case 'ArrowLeft':
      return edges.find((edge) => edge.to === from)?.from;
    case 'ArrowRight':
      return edges.find((edge) => edge.from === from)?.to;
    case 'ArrowUp':
      return column.findLast((node) => node.row < from.row);
    case 'ArrowDown':
      return column.find((node) => node.row > from.row);
    default:
      return undefined;
  }
}
