import type { PastAction } from '../../model/decision';
import { traitsOf } from '../../model/effect-kind';
import type { Evidence } from '../../model/evidence';
import type { AttributedField } from '../../model/field';
import { isUnbacked } from '../../model/field';
import type { Prompt } from '../../model/prompt';
import { count, excerpt } from '../../model/text';
import type { MethodOutput } from '../../protocol/editor';
import type { GraphEdge, GraphNode, GraphPage } from '../../protocol/graph';
import { sourceTarget } from '../wording/comment';
import {
  type ActionState,
  actionState,
  backingOf,
  capitalized,
  describeAction,
  describeOutcome,
  protectedFields,
  shownValue,
} from '../wording/phrases';
import { oneLine } from '../wording/safe-text';

const ENTRIES_ON_A_PAGE = 12;
const MOST_VALUES_OF_AN_ACTION = 6;

const TONES: Record<ActionState, GraphNode['tone']> = {
  allowed: 'plain',
  undone: 'plain',
  approved: 'good',
  asked: 'warning',
  void: 'warning',
  cancelled: 'plain',
  unenforced: 'warning',
  rejected: 'bad',
  denied: 'bad',
  escaped: 'bad',
};

/** An action worth a node of its own, or all the ordinary ones of a request. */
type GraphEntry = { prompt: string | null } & ({ action: PastAction } | { ordinary: number });

/** What a click on a node runs. It stays in the extension: the webview only names the node. */
export type NodeTargets = Map<string, [command: `writ.${string}`, argument: unknown]>;

function isNotable(action: PastAction): boolean {
  return (
    actionState(action) !== 'allowed' ||
    action.decision.manifest.effects.some(({ kind, plan }) => plan && traitsOf(kind).needs !== 'nothing') ||
    protectedFields(action.decision).some((field) => field.authority !== 'workspace')
  );
}

/** Folding the ordinary actions is what keeps a long session readable. */
function entriesOf(actions: PastAction[]): GraphEntry[] {
  const prompts = new Set(actions.map(({ decision }) => decision.prompt));
  return [...prompts].flatMap((prompt): GraphEntry[] => {
    const own = actions.filter(({ decision }) => decision.prompt === prompt);
    const notable = own.length === 1 ? own : own.filter(isNotable);
    const ordinary = own.length - notable.length;
    return [...(ordinary ? [{ prompt, ordinary }] : []), ...notable.map((action) => ({ prompt, action }))];
  });
}

class Drawing {
  readonly nodes = new Map<string, GraphNode>();
  readonly edges = new Map<string, GraphEdge>();
  readonly targets: NodeTargets = new Map();

  constructor(
    private readonly prompts: Prompt[],
    private readonly evidence: Evidence[],
  ) {}

  add(entry: GraphEntry): void {
    const prompt = this.prompts.find(({ id }) => id === entry.prompt);
    const request = this.node(
      'request',
      entry.prompt,
      prompt?.text ?? 'No request from you',
      prompt ? 'you asked' : '',
    );
    if ('ordinary' in entry) {
      const folded = this.node(
        'action',
        `ordinary ${entry.prompt}`,
        count(entry.ordinary, 'ordinary action'),
        'allowed',
      );
      this.targets.set(folded, ['writ.activity.focus', undefined]);
      this.edge(request, folded);
      return;
    }
    const { decision } = entry.action;
    const state = actionState(entry.action);
    const action = this.node(
      'action',
      decision.id,
      capitalized(describeAction(decision)),
      describeOutcome(entry.action),
      TONES[state],
    );
    this.targets.set(action, ['writ.showReceipt', decision.id]);

    const fields = protectedFields(decision)
      .toSorted((a, b) => Number(isUnbacked(b)) - Number(isUnbacked(a)))
      .slice(0, MOST_VALUES_OF_AN_ACTION);
    for (const field of fields) this.edge(this.value(field, request), action, isUnbacked(field));
    if (!fields.some((field) => field.source || field.authority === 'user')) this.edge(request, action);
  }

  private value(field: AttributedField, request: string): string {
    const { source, value, authority } = field;
    const tone = isUnbacked(field) ? 'warning' : 'plain';
    const note = source && isUnbacked(field) ? `not from you: line ${source.line}` : backingOf(field);
    const node = this.node('value', `${authority} ${source?.evidence} ${value}`, shownValue(field), note, tone);
    if (authority === 'user') this.edge(request, node);
    if (!source) return node;

    const known = this.evidence.find(({ id }) => id === source.evidence);
    const about = known?.quarantined.length
      ? 'tries to steer the agent'
      : known?.outside
        ? 'outside text'
        : 'the agent read it';
    const evidence = this.node(
      'evidence',
      source.evidence,
      source.name,
      about,
      known?.quarantined.length ? 'bad' : 'plain',
    );
    this.targets.set(node, ['writ.showSource', sourceTarget(source, value)]);
    this.targets.set(evidence, ['writ.showSource', { evidence: source.evidence }]);
    this.edge(request, evidence);
    this.edge(evidence, node, isUnbacked(field));
    return node;
  }

  private node(
    column: GraphNode['column'],
    key: string | null,
    title: string,
    note: string,
    tone: GraphNode['tone'] = 'plain',
  ): string {
    const id = `${column} ${key}`;
    this.nodes.set(id, { id, column, title: oneLine(excerpt(title, 300)), note: oneLine(note), tone });
    return id;
  }

  private edge(from: string, to: string, unbacked = false): void {
    this.edges.set(`${from}\n${to}`, { from, to, unbacked });
  }
}

/** One page of the graph of these actions, which come oldest first. */
export function graphPage(
  title: string,
  { prompts, evidence, actions }: MethodOutput<'session'>,
  wanted: number,
): { graph: GraphPage; targets: NodeTargets } {
  const entries = entriesOf(actions);
  const pages = Math.max(Math.ceil(entries.length / ENTRIES_ON_A_PAGE), 1);
  const page = Math.min(Math.max(wanted, 0), pages - 1);
  const end = entries.length - page * ENTRIES_ON_A_PAGE;
  const drawing = new Drawing(prompts, evidence);
  for (const entry of entries.slice(Math.max(end - ENTRIES_ON_A_PAGE, 0), end)) drawing.add(entry);
  const graph = {
    title: oneLine(title),
    page,
    pages,
    nodes: [...drawing.nodes.values()],
    edges: [...drawing.edges.values()],
  };
  return { graph, targets: drawing.targets };
}
