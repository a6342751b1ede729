import * as vscode from 'vscode';
import type { PastAction } from '../../model/decision';
import type { Evidence } from '../../model/evidence';
import { count, excerpt } from '../../model/text';
import type { SessionSummary } from '../../protocol/editor';
import { describeAction } from '../../wording/headline';
import {
  type ActionState,
  actionState,
  agentName,
  ago,
  canUndo,
  capitalized,
  changesOf,
  describeOutcome,
  protectedFields,
  toYou,
} from '../../wording/phrases';
import { oneLine, unmasked } from '../../wording/safe-text';
import { type Commands, setContext } from '../commands';
import type { Connection } from '../connection';
import type { Records, SessionDetails } from '../records';
import { undoRow } from '../undo';
import { FILTERS, matchesSearch } from './activity-filter';
import { createTree, ERROR, fieldRow, GOOD, icon, type TreeRow, WARNING, withChildren } from './tree';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const REFRESH_DELAY_MS = 1500;

const STATE_ICONS: Record<ActionState, vscode.ThemeIcon> = {
  allowed: icon('check'),
  approved: icon('pass', GOOD),
  remembered: icon('check-all'),
  asked: icon('question', WARNING),
  rejected: icon('close', ERROR),
  void: icon('history', WARNING),
  cancelled: icon('dash'),
  unenforced: icon('eye', WARNING),
  denied: icon('circle-slash', ERROR),
  escaped: icon('warning', ERROR),
  undone: icon('discard'),
};

/** A narrow sidebar cuts off a row's description, so the icon also says how an allowed action ran. */
const REWRITE_ICONS = { confined: icon('lock'), applied: icon('beaker') };

function evidenceRow({ id, origin, quarantined }: Evidence): TreeRow {
  return {
    label: oneLine(origin.name),
    description: quarantined.length ? 'outside text that tries to steer the agent' : 'outside text',
    iconPath: icon('globe', quarantined.length ? ERROR : undefined),
    command: { command: 'writ.showSource', title: 'Show Source', arguments: [{ evidence: id }] },
  };
}

function actionRow(action: PastAction, outsideText: Evidence[]): TreeRow {
  const { decision } = action;
  const state = actionState(action);
  const outcome = describeOutcome(action);
  const changes = changesOf(action).length > 0;
  const read = outsideText.filter(({ call }) => call !== null && call === decision.call);
  const title = `${capitalized(outcome)}, ${new Date(decision.manifest.at).toLocaleString()}`;
  return {
    id: decision.id,
    decisionId: decision.id,
    label: oneLine(capitalized(describeAction(decision))),
    description: outcome.replace(/^allowed(, )?/, ''),
    tooltip: [
      excerpt(decision.command ?? describeAction(decision), 400),
      title,
      ...decision.reasons.map(({ message }) => toYou(message)),
    ]
      .map(oneLine)
      .join('\n'),
    iconPath: state === 'allowed' && decision.rewrite ? REWRITE_ICONS[decision.rewrite.how] : STATE_ICONS[state],
    contextValue: `action${changes ? ' changes' : ''}${canUndo(action) ? ' undo' : ''}`,
    command: { command: 'writ.showReceipt', title: 'Show Details', arguments: [decision.id] },
    ...withChildren([...protectedFields(decision).map(fieldRow), ...read.map(evidenceRow)]),
  };
}

/** The newest request comes first, and so does the newest action of each. */
function requestRows(session: string, record: SessionDetails, shown: PastAction[], expandAll: boolean): TreeRow[] {
  const outsideText = record.evidence.filter((evidence) => evidence.outside);
  const newestFirst = shown.toReversed();
  return [...new Set(newestFirst.map(({ decision }) => decision.prompt))].map((id, index) => {
    const prompt = record.prompts.find((candidate) => candidate.id === id);
    const actions = newestFirst.filter(({ decision }) => decision.prompt === id);
    return {
      id: `${session} ${id} ${expandAll}`,
      undoId: prompt?.id,
      label: prompt ? oneLine(excerpt(prompt.text)) : 'Without a request from you',
      description: count(actions.length, 'action'),
      tooltip: prompt && unmasked(prompt.text.slice(0, 1000)),
      iconPath: icon('comment'),
      contextValue: prompt && actions.some(canUndo) ? 'request review' : 'request',
      collapsibleState: expandAll || index === 0 ? Expanded : Collapsed,
      // Undos come last, so that a new one moves no row from under the pointer.
      children: () => [
        ...actions.map((action) => actionRow(action, outsideText)),
        ...(record.undos ?? []).filter((undo) => undo.prompt === id).map(undoRow),
      ],
    };
  });
}

/** Sessions, their requests, the actions for each, and the values in those. */
export function createActivityView(
  connection: Connection,
  records: Records,
  subscriptions: vscode.Disposable[],
): Commands {
  let filter: string | undefined;
  let search = '';
  const narrowed = () => Boolean(filter || search);
  const matching = ({ actions, prompts }: SessionDetails) =>
    actions.filter(
      (action) => (FILTERS.get(filter ?? '')?.(action) ?? true) && (!search || matchesSearch(action, search, prompts)),
    );

  function sessionRow({ session, host, lastAt, title, exposed }: SessionSummary, index: number): TreeRow {
    return {
      id: `${session} ${narrowed()}`,
      session,
      label: agentName(host),
      description: oneLine(`${ago(lastAt)}${title && ` · ${excerpt(title, 60)}`}`),
      tooltip: oneLine(`${excerpt(title, 400)}${exposed ? ' (This session has read outside text.)' : ''}`),
      iconPath: icon('hubot'),
      contextValue: 'session',
      collapsibleState: narrowed() || index === 0 ? Expanded : Collapsed,
      async children() {
        const record = await records.session(session);
        return requestRows(session, record, matching(record), narrowed());
      },
    };
  }

  async function roots(): Promise<TreeRow[]> {
    // Without a service the status bar says so, and the view stays empty.
    const sessions = await records.sessions().catch(() => []);
    if (!narrowed()) return sessions.map(sessionRow);
    const found: SessionSummary[] = [];
    for (const summary of sessions) if (matching(await records.session(summary.session)).length) found.push(summary);
    return found.map(sessionRow);
  }

  const { view, refresh } = createTree('writ.activity', roots, { showCollapseAll: true });
  connection.on(['activity', 'connected', 'disconnected'], connection.batched(REFRESH_DELAY_MS, refresh));
  subscriptions.push(view);

  function narrow(newFilter: string | undefined, newSearch: string) {
    [filter, search] = [newFilter, newSearch.trim()];
    view.description = [filter, search && `“${search}”`].filter(Boolean).join(', ');
    setContext('writ.activityNarrowed', narrowed());
    refresh();
    return vscode.commands.executeCommand('writ.activity.focus');
  }

  return {
    'writ.filterActivity': async () => {
      const names = [...FILTERS.keys()];
      const chosen = await vscode.window.showQuickPick(names, { title: 'Show in Activity' });
      if (chosen) await narrow(chosen === names[0] ? undefined : chosen, search);
    },
    'writ.searchActivity': async () => {
      const text = await vscode.window.showInputBox({
        title: 'Search Activity',
        prompt: 'Words of a request, or a command, file, value or source.',
        value: search,
      });
      if (text !== undefined) await narrow(filter, text);
    },
    'writ.clearActivityFilter': () => narrow(undefined, ''),
  };
}
