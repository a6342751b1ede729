import type { GraphMessage, GraphNode, GraphPage } from '../protocol/graph';
import { type Layout, layOut, NODE_HEIGHT, neighbour, type PlacedNode, type Point, trailOf } from './layout';

declare function acquireVsCodeApi(): { postMessage(message: GraphMessage): void };

const SVG = 'http://www.w3.org/2000/svg';
const SIDE_MARGINS = 48;
const HEADINGS: Record<GraphNode['column'], string> = {
  request: 'Your request',
  plan: 'The plan',
  evidence: 'What the agent read',
  value: 'Values',
  action: 'Actions',
};

const editor = acquireVsCodeApi();
let current: GraphPage | undefined;

/** Children that are strings become text nodes, so nothing here is ever parsed as HTML. */
function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className: string, ...children: (Node | string)[]) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...children);
  return created;
}

function place(target: HTMLElement, box: Partial<Record<'left' | 'top' | 'width' | 'height', number>>): HTMLElement {
  for (const [side, pixels] of Object.entries(box)) target.style.setProperty(side, `${pixels}px`);
  return target;
}

function curveThrough(points: Point[]): string {
  const segments = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  });
  return `${segments.join(' ')} m-6,-4 l6,4 l-6,4`;
}

function drawEdges({ edges }: Layout): SVGElement {
  const drawing = document.createElementNS(SVG, 'svg');
  drawing.ariaHidden = 'true';
  for (const { points, unbacked } of edges) {
    const path = drawing.appendChild(document.createElementNS(SVG, 'path'));
    path.setAttribute('d', curveThrough(points));
    path.classList.toggle('unbacked', unbacked);
  }
  return drawing;
}

/** Fades the edges that have nothing to do with a node, so that its own can be followed across a full page. */
function trace({ edges }: Layout, id?: string): void {
  const trail = id === undefined ? undefined : trailOf(edges, id);
  const paths = document.querySelectorAll('path');
  for (const [index, edge] of edges.entries()) paths[index]?.classList.toggle('faded', trail?.has(edge) === false);
}

function drawNode(node: PlacedNode, layout: Layout): HTMLElement {
  const button = element(
    'button',
    `node ${node.tone}`,
    element('span', 'title', node.title),
    element('span', 'note', node.note),
  );
  const sources = layout.nodes.filter(({ id }) => layout.edges.some(({ from, to }) => from === id && to === node.id));
  button.id = node.id;
  button.title = `${node.title}\n${node.note}`;
  button.ariaLabel = [`${node.column}: ${node.title}`, node.note, ...sources.map(({ title }) => `from ${title}`)].join(
    ', ',
  );
  button.onclick = () => editor.postMessage({ type: 'open', node: node.id });
  button.onfocus = button.onmouseenter = () => trace(layout, node.id);
  button.onblur = button.onmouseleave = () => trace(layout);
  button.onkeydown = (event) => {
    const next = neighbour(layout, node, event.key);
    if (!next) return;
    event.preventDefault();
    document.getElementById(next.id)?.focus();
  };
  const { nodeWidth: width } = layout;
  return place(button, { left: node.x - width / 2, top: node.y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT });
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

function draw(): void {
  if (!current) return;
  const focused = document.activeElement?.id;
  const layout = layOut(current, window.innerWidth - SIDE_MARGINS);
  const columns = new Map(layout.nodes.map(({ column, x }) => [column, x - layout.nodeWidth / 2]));
  const headings = [...columns].map(([column, left]) => place(element('h2', '', HEADINGS[column]), { left }));
  const graph = element('main', '', drawEdges(layout), ...layout.nodes.map((node) => drawNode(node, layout)));
  graph.ariaLabel = 'Graph. The arrow keys move along it, and Enter opens a source or an action.';
  document.body.replaceChildren(
    element('header', '', element('h1', '', current.title), ...drawPager(current)),
    element('div', 'headings', ...headings),
    place(graph, { width: layout.width, height: layout.height }),
  );
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

window.addEventListener('message', ({ data }: MessageEvent<GraphPage>) => {
  current = data;
  draw();
});
window.addEventListener('keydown', (event) => {
  if (event.target !== document.body || !event.key.startsWith('Arrow')) return;
  event.preventDefault();
  document.querySelector<HTMLElement>('.node')?.focus();
});
window.addEventListener('resize', draw);
editor.postMessage({ type: 'page', page: 0 });
