import type { PastAction } from '../../model/decision';
import { traitsOf } from '../../model/effect-kind';
import type { Evidence } from '../../model/evidence';
import type { AttributedField } from '../../model/field';
import { isUnbacked } from '../../model/field';
import { count, excerpt } from '../../model/text';
import type { MethodOutput } from '../../protocol/editor';
import type { GraphNode, GraphPage, GraphRow, GraphSection } from '../../protocol/graph';
import { describeAction } from '../../wording/headline';
import {
  type ActionState,
  actionState,
  backingOf,
  capitalized,
  describeOutcome,
  protectedFields,
  shownValue,
} from '../../wording/phrases';
import { oneLine } from '../../wording/safe-text';
import { sourceTarget } from '../wording/comment';

/** An action has a row for each of its values, and is never split between pages. */
const ROWS_ON_A_PAGE = 30;

const TONES: Record<ActionState, GraphNode['tone']> = {
  allowed: 'plain',
  undone: 'plain',
  approved: 'good',
  remembered: 'good',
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
    action.decision.manifest.effects.some(({ kind, plan }) => plan && traitsOf(kind).stakes !== 'ordinary') ||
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

export function graphNode(id: string, title: string, note: string, tone: GraphNode['tone'] = 'plain'): GraphNode {
  return { id, title: oneLine(excerpt(title, 300)), note: oneLine(note), tone };
}

function valueRow(field: AttributedField, evidence: Evidence[], targets: NodeTargets): GraphRow {
  const { source, authority } = field;
  const unbacked = isUnbacked(field);
  const note = source && unbacked ? `not from you: line ${source.line}` : backingOf(field);
  const id = `value ${authority} ${source?.evidence} ${field.value}`;
  const value = graphNode(id, shownValue(field), note, unbacked ? 'warning' : 'plain');
  // Without this node, the edge would lead from the request straight to a value that is not the user's.
  if (!source && unbacked)
    return { evidence: graphNode('no source', 'No source', 'in no text that Writ saw'), value, unbacked };
  if (!source) return { value };

  const known = evidence.find((one) => one.id === source.evidence);
  const read = known?.quarantined.length
    ? graphNode(`evidence ${source.evidence}`, source.name, 'tries to steer the agent', 'bad')
    : graphNode(`evidence ${source.evidence}`, source.name, known?.outside ? 'outside text' : 'the agent read it');
  targets.set(value.id, ['writ.showSource', sourceTarget(source, field.value)]);
  targets.set(read.id, ['writ.showSource', { evidence: source.evidence }]);
  return { evidence: read, value, unbacked };
}

function rowsOf(entry: GraphEntry, evidence: Evidence[], targets: NodeTargets): GraphRow[] {
  if ('ordinary' in entry) {
    const action = graphNode(`ordinary ${entry.prompt}`, count(entry.ordinary, 'ordinary action'), 'allowed');
    targets.set(action.id, ['writ.activity.focus', undefined]);
    return [{ action }];
  }
  const { decision } = entry.action;
  const title = capitalized(describeAction(decision));
  const action = graphNode(
    `action ${decision.id}`,
    title,
    describeOutcome(entry.action),
    TONES[actionState(entry.action)],
  );
  targets.set(action.id, ['writ.showReceipt', decision.id]);

  const fields = protectedFields(decision).toSorted((a, b) => Number(isUnbacked(b)) - Number(isUnbacked(a)));
  const rows = fields.slice(0, ROWS_ON_A_PAGE).map((field) => valueRow(field, evidence, targets));
  if (fields.length > rows.length) {
    const rest = graphNode(`rest ${decision.id}`, count(fields.length - rows.length, 'more value'), 'see the receipt');
    targets.set(rest.id, ['writ.showReceipt', decision.id]);
    rows.push({ value: rest });
  }
  return rows.length ? rows.map((row) => ({ ...row, action })) : [{ action }];
}

/** One page of the graph of these actions, which come oldest first. */
export function graphPage(
  title: string,
  { prompts, evidence, actions }: MethodOutput<'session'>,
  wanted: number,
): { graph: GraphPage; targets: NodeTargets } {
  const targets: NodeTargets = new Map();
  const pages: GraphSection[][] = [];
  let room = 0;
  for (const entry of entriesOf(actions).toReversed()) {
    const rows = rowsOf(entry, evidence, targets);
    if (rows.length > room) {
      pages.push([]);
      room = ROWS_ON_A_PAGE;
    }
    room -= rows.length;
    const sections = pages.at(-1) ?? [];
    const text = prompts.find(({ id }) => id === entry.prompt)?.text;
    const request = graphNode(`request ${entry.prompt}`, text ?? 'No request from you', text ? 'you asked' : '');
    if (sections[0]?.request.id === request.id) sections[0].rows.unshift(...rows);
    else sections.unshift({ request, rows });
  }
  const page = Math.max(Math.min(wanted, pages.length - 1), 0);
  return { graph: { title: oneLine(title), page, pages: pages.length, sections: pages[page] ?? [] }, targets };
}
