import type { GraphMessage, GraphPage } from '../protocol/graph';
import { type Grid, type GridNode, layOut, neighbour } from './layout';

declare function acquireVsCodeApi(): { postMessage(message: GraphMessage): void };

const HEADINGS: Record<GridNode['kind'], string> = {
  request: 'Your request',
  plan: 'The plan',
  evidence: 'Sources',
  value: 'Values',
  action: 'Actions',
};

const editor = acquireVsCodeApi();

/** Children that are strings become text nodes, so nothing here is ever parsed as HTML. */
function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

/** The grid has two tracks for each column after the request's: a gap for edges, and the nodes. */
function place(target: HTMLElement, firstTrack: number, lastTrack: number, row = 0, rows = 1): HTMLElement {
  target.style.gridArea = `${row + 1} / ${firstTrack} / span ${rows} / ${lastTrack + 1}`;
  return target;
}

const elementId = ({ column, row }: GridNode) => `node-${column}-${row}`;

function drawNode(node: GridNode, grid: Grid): HTMLElement {
  const text = element('span', 'text', element('span', 'title', node.title), element('span', 'note', node.note));
  const button = element('button', `node ${node.kind} ${node.tone}`, text);
  const sources = grid.edges.filter(({ to }) => to === node).map(({ from }) => `from ${from.title}`);
  button.id = elementId(node);
  button.title = `${node.title}\n${node.note}`;
  button.ariaLabel = [`${node.kind}: ${node.title}`, node.note, ...sources].join(', ');
  button.onclick = () => editor.postMessage({ type: 'open', node: node.id });
  button.onkeydown = (event) => {
    const next = neighbour(grid, node, event.key);
    if (!next) return;
    event.preventDefault();
    document.getElementById(elementId(next))?.focus();
  };
  return button;
}

function drawSection(request: GridNode, grid: Grid): HTMLElement {
  const isWithin = ({ row }: { row: number }) => row >= request.row && row < request.row + request.rows;
  const nodes = grid.nodes
    .filter((node) => node !== request && isWithin(node))
    .map((node) => place(drawNode(node, grid), 2 * node.column, 2 * node.column, node.row - request.row, node.rows));
  const edges = grid.edges
    .filter(isWithin)
    .map(({ from, to, row, unbacked }) =>
      place(
        element('i', unbacked ? 'edge unbacked' : 'edge'),
        2 * from.column + 1,
        2 * to.column - 1,
        row - request.row,
      ),
    );
  return element('section', '', drawNode(request, grid), element('div', 'grid', ...edges, ...nodes));
}

function drawHeadings({ columns }: Grid): HTMLElement {
  const headings = columns.map((kind, index) => place(element('h2', '', HEADINGS[kind]), 2 * index + 2, 2 * index + 2));
  return element(
    'section',
    'headings',
    element('h2', 'request', HEADINGS.request),
    element('div', 'grid', ...headings),
  );
}

function drawPager({ page, pages }: GraphPage): HTMLElement[] {
  function turn(text: string, to: number) {
    const button = element('button', 'turn', text);
    button.id = text;
    // A button that is really disabled would drop the keyboard's focus on the first and the last page.
    if (to < 0 || to >= pages) button.ariaDisabled = 'true';
    else button.onclick = () => editor.postMessage({ type: 'page', page: to });
    return button;
  }
  return pages > 1
    ? [turn('Earlier', page + 1), element('span', '', `${pages - page} of ${pages}`), turn('Later', page - 1)]
    : [];
}

function draw(page: GraphPage): void {
  const focused = document.activeElement?.id;
  const grid = layOut(page);
  const requests = grid.nodes.filter(({ kind }) => kind === 'request');
  const graph = element('main', '', drawHeadings(grid), ...requests.map((request) => drawSection(request, grid)));
  graph.style.setProperty('--columns', String(grid.columns.length));
  graph.ariaLabel = 'Graph. The arrow keys move along it, and Enter opens a source or an action.';
  document.body.replaceChildren(element('header', '', element('h1', '', page.title), ...drawPager(page)), graph);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

window.addEventListener('message', ({ data }: MessageEvent<GraphPage>) => draw(data));
window.addEventListener('keydown', (event) => {
  if (event.target !== document.body || !event.key.startsWith('Arrow')) return;
  event.preventDefault();
  document.querySelector<HTMLElement>('.node')?.focus();
});
// A source that opens beside the graph narrows it, and its rows grow.
window.addEventListener('resize', () => document.querySelector('.node:focus')?.scrollIntoView({ block: 'nearest' }));
editor.postMessage({ type: 'page', page: 0 });
