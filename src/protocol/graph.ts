/** What the extension and the graph's webview say to each other. All texts are plain. */

/** From left to right, after the request. */
export const GRAPH_COLUMNS = ['plan', 'evidence', 'value', 'action'] as const;
export type GraphColumn = (typeof GRAPH_COLUMNS)[number];

export interface GraphNode {
  id: string;
  title: string;
  note: string;
  tone: 'plain' | 'good' | 'warning' | 'bad';
}

/** One path from a request to an action. An action with several values has a row for each, so no two edges meet. */
export type GraphRow = Partial<Record<GraphColumn, GraphNode>> & {
  /** Nothing backs its value. */
  unbacked?: boolean;
};

export interface GraphSection {
  request: GraphNode;
  rows: GraphRow[];
}

/** One page of a graph. Page 0 is the newest. */
export interface GraphPage {
  title: string;
  page: number;
  pages: number;
  sections: GraphSection[];
}

export type GraphMessage = { type: 'page'; page: number } | { type: 'open'; node: string };
