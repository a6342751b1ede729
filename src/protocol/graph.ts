/** What the extension and the graph's webview say to each other. All texts are plain. */

/** From left to right. */
export const GRAPH_COLUMNS = ['request', 'plan', 'evidence', 'value', 'action'] as const;

export interface GraphNode {
  id: string;
  column: (typeof GRAPH_COLUMNS)[number];
  title: string;
  note: string;
  tone: 'plain' | 'good' | 'warning' | 'bad';
}

export interface GraphEdge {
  from: string;
  to: string;
  /** It carries a value that nothing backs. */
  unbacked: boolean;
}

/** One page of a graph. Page 0 is the newest. */
export interface GraphPage {
  title: string;
  page: number;
  pages: number;
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export type GraphMessage = { type: 'page'; page: number } | { type: 'open'; node: string };
