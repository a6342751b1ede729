import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isUnbacked } from '../../model/field';
import { count } from '../../model/text';
import type { Settlement, WaitingQuestion } from '../../protocol/editor';
import { describeAction, headlineOf } from '../../wording/headline';
import { capitalized, protectedFields, toYou } from '../../wording/phrases';
import { oneLine } from '../../wording/safe-text';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { describeAsker, describeReach } from '../wording/comment';
import { createTree, fieldRow, icon, TIME_AN_ENDED_ROW_STAYS_MS, type TreeRow, WARNING, withChildren } from './tree';

const ENDED_WORDS: Record<Settlement, string> = {
  approved: 'approved',
  rejected: 'rejected',
  stale: 'out of date',
  cancelled: 'cancelled',
  released: 'let through',
};

interface ListedQuestion {
  question: WaitingQuestion;
  /** When its row last moved up. */
  movedAt: number;
  ended?: Settlement;
}

function waitingRow({ question, movedAt, ended }: ListedQuestion): TreeRow {
  const { decision, held, covers, always } = question;
  const asker = oneLine(describeAsker(question));
  const row = {
    id: decision.id,
    label: oneLine(capitalized(describeAction(decision))),
    // A narrow sidebar cuts off a description, so who asks has a row of its own.
    ...withChildren(
      [
        { label: asker, tooltip: asker, iconPath: icon('hubot') },
        ...protectedFields(decision).filter(isUnbacked).map(fieldRow),
      ],
      vscode.TreeItemCollapsibleState.Expanded,
    ),
  };
  if (ended) return { ...row, description: ENDED_WORDS[ended], iconPath: icon(ended === 'approved' ? 'pass' : 'dash') };
  const reasons = decision.reasons.map(({ message }) => toYou(message));
  return {
    ...row,
    decisionId: decision.id,
    movedAt,
    description: held ? undefined : 'the agent stopped waiting',
    tooltip: [headlineOf(decision), ...reasons, asker, describeReach(question)].map(oneLine).join('\n'),
    iconPath: icon(decision.command ? 'terminal' : decision.delta.files.length ? 'diff' : 'tools', WARNING),
    contextValue: `waiting${covers.length ? ' routine' : ''}${always ? ' always' : ''}`,
    command: { command: 'writ.review', title: 'Review', arguments: [decision.id] },
  };
}

export function createWaitingView(connection: Connection, records: Records): vscode.Disposable {
  const listed = new Map<string, ListedQuestion>();
  const { view, refresh } = createTree('writ.waiting', () => [...listed.values()].map(waitingRow));

  async function end(id: string, settlement: Settlement) {
    const entry = listed.get(id);
    if (!entry || entry.ended) return;
    entry.ended = settlement;
    await sleep(TIME_AN_ENDED_ROW_STAYS_MS);
    if (listed.get(id) !== entry) return;
    const entries = [...listed.values()];
    for (const below of entries.slice(entries.indexOf(entry))) below.movedAt = Date.now();
    listed.delete(id);
    refresh();
  }

  connection.on(['settled'], ({ id, settlement }) => end(id, settlement));
  connection.on(['waiting', 'disconnected'], () => {
    for (const id of listed.keys()) if (!records.question(id)) connection.inBackground(end(id, 'cancelled'));
    for (const question of records.waiting) {
      const { id } = question.decision;
      listed.set(id, { question, movedAt: listed.get(id)?.movedAt ?? 0 });
    }
    const value = records.waiting.length;
    view.badge = { value, tooltip: value ? `${count(value, 'question')} waiting` : '' };
    refresh();
  });
  return view;
}
