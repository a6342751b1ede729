import * as vscode from 'vscode';
import { toolName } from '../../model/plan';
import type { CallProgress } from '../../protocol/agent';
import { toYou } from '../../wording/phrases';
import { documentText, oneLine } from '../../wording/safe-text';
import { describeStep } from '../graph/plans';
import { createTree, ERROR, GOOD, icon, type TreeRow, WARNING, withChildren } from '../views/tree';
import { callState, EMPTY_PLAN, type RunState, type StepState, stepState } from './state';

const SCHEME = 'writ-report';
const REPORT = vscode.Uri.from({ scheme: SCHEME, path: '/Task (report)' });
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type RowState = StepState['state'] | CallProgress['state'] | NonNullable<RunState['ending']>['outcome'];

const ICONS: Record<RowState, [id: string, color?: string]> = {
  pending: ['circle-large-outline'],
  running: ['loading~spin'],
  waiting: ['bell-dot', WARNING],
  done: ['check', GOOD],
  skipped: ['debug-step-over'],
  partly: ['warning', WARNING],
  incomplete: ['warning', WARNING],
  failed: ['error', ERROR],
  stopped: ['circle-slash', ERROR],
  dropped: ['circle-slash', ERROR],
  cancelled: ['debug-stop'],
};

const noteRow = (note: string): TreeRow => ({ label: oneLine(toYou(note)), tooltip: oneLine(toYou(note)) });

function callRow(call: CallProgress, { session, steps }: RunState): TreeRow {
  const { id, summary, state, notes, decision } = call;
  // The sidebar is narrow, and the row above names the step's tool already.
  const prefix = `${toolName(steps?.find((step) => step.id === call.step)?.tool ?? '')} `;
  const command = state === 'waiting' ? 'writ.review' : 'writ.showReceipt';
  return {
    id: `${session} call ${id}`,
    label: oneLine(summary.startsWith(prefix) ? summary.slice(prefix.length) : summary),
    description: state === 'done' && !call.repair ? undefined : callState(call),
    tooltip: [summary, ...notes.map(toYou)].map(oneLine).join('\n'),
    iconPath: icon(...ICONS[state]),
    command: decision ? { command, title: 'Show Details', arguments: [decision] } : undefined,
    ...withChildren(notes.map(noteRow)),
  };
}

function rowsOf(run: RunState): TreeRow[] {
  const { steps, ending } = run;
  const callsOf = (step?: string) =>
    [...run.calls.values()].filter((call) => call.step === step).map((call) => callRow(call, run));
  const stepRow = (step: StepState): TreeRow => {
    const children = [...callsOf(step.id), ...(step.note ? [noteRow(step.note)] : [])];
    const isSmooth =
      step.state === 'done' && [...run.calls.values()].every((call) => call.step !== step.id || call.state === 'done');
    return {
      // The editor keeps a row folded by its id, so one that should fold or unfold needs a new id.
      id: `${run.session} step ${step.id} ${children.length > 0} ${isSmooth}`,
      label: oneLine(toolName(step.tool)),
      description: ending && step.state === 'pending' ? 'not reached' : stepState(step),
      tooltip: oneLine([step.tool, describeStep(step)].filter(Boolean).join(': ')),
      iconPath: icon(...ICONS[step.state]),
      ...withChildren(children, isSmooth ? Collapsed : Expanded),
    };
  };
  return [
    {
      label: oneLine(run.activity),
      description: oneLine(ending?.text.slice(0, 200) ?? ''),
      tooltip: oneLine(run.cost),
      iconPath: icon(...ICONS[ending?.outcome ?? 'running']),
      command: ending && { command: 'writ.showTaskReport', title: 'Show Report' },
    },
    ...(steps?.length === 0 ? [noteRow(EMPTY_PLAN)] : (steps ?? []).map(stepRow)),
    ...callsOf(undefined),
  ];
}

/** The latest run in the sidebar, and its report as a document whose language has no links. */
export function createTaskView(latest: () => RunState | undefined, subscriptions: vscode.Disposable[]) {
  const tree = createTree('writ.task', () => {
    const run = latest();
    return run ? rowsOf(run) : [];
  });
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const report = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent() {
      const run = latest();
      return documentText(run ? [run.activity, run.ending?.text, run.cost].filter(Boolean).join('\n\n') : '');
    },
  });
  subscriptions.push(tree.view, changed, report);
  return {
    refresh() {
      tree.view.description = oneLine(latest()?.request.slice(0, 200) ?? '');
      tree.refresh();
      changed.fire(REPORT);
    },
    showReport: () => vscode.window.showTextDocument(REPORT, { preserveFocus: true }),
  };
}
