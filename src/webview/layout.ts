import { Graph, layout } from '@dagrejs/dagre';
import { GRAPH_COLUMNS, type GraphEdge, type GraphNode, type GraphPage } from '../protocol/graph';

export const NODE_HEIGHT = 60;
const COLUMN_GAP = 44;
const EDGE_MARGIN = 4;
const NODE_WIDTHS = { least: 140, most: 260 };

export interface Point {
  x: number;
  y: number;
}

/** The point is the middle of the node. */
export type PlacedNode = GraphNode & Point;

export interface Layout {
  width: number;
  height: number;
  nodeWidth: number;
  /** Column by column, from the top. */
  nodes: PlacedNode[];
  edges: (GraphEdge & { points: Point[] })[];
}

/** Puts each node into the column of its kind, in as much of `availableWidth` as stays readable. */
export function layOut({ nodes, edges }: GraphPage, availableWidth: number): Layout {
  const columns = GRAPH_COLUMNS.filter((column) => nodes.some((node) => node.column === column));
  const rank = new Map(nodes.map((node) => [node.id, columns.indexOf(node.column)]));
  const share = (availableWidth + COLUMN_GAP) / columns.length - COLUMN_GAP;
  const nodeWidth = Math.floor(Math.min(Math.max(share, NODE_WIDTHS.least), NODE_WIDTHS.most));

  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: COLUMN_GAP, nodesep: 12, edgesep: 12 });
  for (const { id } of nodes) graph.setNode(id, { width: nodeWidth, height: NODE_HEIGHT });
  for (const { from, to } of edges) graph.setEdge(from, to, { minlen: (rank.get(to) ?? 0) - (rank.get(from) ?? 0) });
  // The order of the nodes is the order in time, which says more than the fewest crossings would.
  layout(graph, { disableOptimalOrderHeuristic: true });

  // The size that dagre reports covers the nodes alone, and an edge can pass above or below them all.
  const bendsOf = ({ from, to }: GraphEdge): Point[] => graph.edge(from, to).points;
  const { width = 0, height = 0 } = nodes.length ? graph.graph() : {};
  const levels = edges.flatMap(bendsOf).map(({ y }) => y);
  const top = Math.min(0, ...levels.map((y) => y - EDGE_MARGIN));
  const bottom = Math.max(height, ...levels.map((y) => y + EDGE_MARGIN));

  const middleOf = (id: string): Point => ({ x: graph.node(id).x, y: graph.node(id).y - top });
  function route(edge: GraphEdge): Point[] {
    const [start, end] = [middleOf(edge.from), middleOf(edge.to)];
    // An edge that skips a column runs straight through the gap that the layout left for it there.
    const passed = columns.flatMap((_, index) => {
      const x = start.x + (index + 1) * (nodeWidth + COLUMN_GAP);
      const bend = x < end.x - 1 && bendsOf(edge).find((point) => Math.abs(point.x - x) < 1);
      return bend ? [-1, 1].map((side) => ({ x: x + (side * nodeWidth) / 2, y: bend.y - top })) : [];
    });
    return [{ x: start.x + nodeWidth / 2, y: start.y }, ...passed, { x: end.x - nodeWidth / 2, y: end.y }];
  }

  return {
    width,
    height: bottom - top,
    nodeWidth,
    nodes: nodes.map((node) => ({ ...node, ...middleOf(node.id) })).sort((a, b) => a.x - b.x || a.y - b.y),
    edges: edges.map((edge) => ({ ...edge, points: route(edge) })),
  };
}

/** The edges that lead to a node, and those that lead on from it. */
export function trailOf<Edge extends GraphEdge>(edges: Edge[], id: string): Set<Edge> {
  const follow = (at: string, near: 'from' | 'to', far: 'from' | 'to'): Edge[] =>
    edges.filter((edge) => edge[near] === at).flatMap((edge) => [edge, ...follow(edge[far], near, far)]);
  return new Set([...follow(id, 'to', 'from'), ...follow(id, 'from', 'to')]);
}

/** Where an arrow key leads: along an edge to the sides, and within the column up and down. */
export function neighbour({ nodes, edges }: Layout, from: PlacedNode, key: string): PlacedNode | undefined {
  const reachable = new Map<string, (node: PlacedNode) => boolean>([
    ['ArrowLeft', (node) => edges.some((edge) => edge.from === node.id && edge.to === from.id)],
    ['ArrowRight', (node) => edges.some((edge) => edge.from === from.id && edge.to === node.id)],
    ['ArrowUp', (node) => node.column === from.column && node.y < from.y],
    ['ArrowDown', (node) => node.column === from.column && node.y > from.y],
  ]).get(key);
  const distance = (node: PlacedNode) => Math.hypot(node.x - from.x, node.y - from.y);
  return reachable && nodes.filter(reachable).sort((a, b) => distance(a) - distance(b))[0];
}
