import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod';
import { excerpt } from '../../model/text';
import type { StandingAnswer } from '../../protocol/editor';
import { agentName, ago, capitalized } from '../../wording/phrases';
import { label, oneLine } from '../../wording/safe-text';
import { type Commands, mention, setContext } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { createTree, icon, TIME_AN_ENDED_ROW_STAYS_MS, type TreeRow, withChildren } from './tree';

const REFRESH_DELAY_MS = 1000;

const AnswerRow = z.object({ answerId: z.string() });

/** The answers that still hold, for the project and for each session, each with a way to revoke it. */
export function createRememberedView(
  connection: Connection,
  records: Records,
  subscriptions: vscode.Disposable[],
): Commands {
  let answers: StandingAnswer[] = [];
  const revoked = new Set<string>();

  const answerRow = ({ id, about, at }: StandingAnswer): TreeRow => ({
    id,
    answerId: id,
    label: oneLine(capitalized(about)),
    description: revoked.has(id) ? 'revoked' : undefined,
    tooltip: oneLine(`Your answer of ${new Date(at).toLocaleString()} covers ${about}.`),
    iconPath: icon(revoked.has(id) ? 'dash' : 'check'),
    contextValue: revoked.has(id) ? undefined : 'answer',
  });

  function group(id: string, title: string, iconName: string, held: StandingAnswer[]): TreeRow[] {
    const rows = withChildren(held.map(answerRow), vscode.TreeItemCollapsibleState.Expanded);
    return held.length ? [{ id, label: oneLine(title), iconPath: icon(iconName), ...rows }] : [];
  }

  async function roots(): Promise<TreeRow[]> {
    const always = answers.filter(({ session }) => session === null);
    const projects = [...new Set(always.map(({ workspace }) => workspace))].flatMap((project) =>
      group(
        project,
        `Always in ${path.basename(project)}`,
        'repo',
        always.filter(({ workspace }) => workspace === project),
      ),
    );
    const summaries = answers.length > always.length ? await records.sessions() : [];
    const sessions = summaries.flatMap(({ session, host, title }) =>
      group(
        session,
        `${agentName(host)}${title && `: “${excerpt(title, 60)}”`}`,
        'hubot',
        answers.filter((answer) => answer.session === session),
      ),
    );
    return [...projects, ...sessions];
  }

  const { view, refresh } = createTree('writ.remembered', roots);

  async function load() {
    if (revoked.size) return;
    const loaded = await connection.call('answers', { folders: connection.folders });
    // A click that falls into a redraw is lost.
    if (isDeepStrictEqual(loaded, answers)) return;
    answers = loaded;
    setContext('writ.hasAnswers', answers.length > 0);
    refresh();
  }
  const loadSoon = connection.batched(REFRESH_DELAY_MS, load);
  connection.on(['connected', 'settled', 'activity'], loadSoon);
  // Another window may have revoked one meanwhile.
  subscriptions.push(view, vscode.window.onDidChangeWindowState(loadSoon));

  async function pickAnswer(): Promise<StandingAnswer | undefined> {
    const items = answers.map((answer) => ({
      label: label(capitalized(answer.about)),
      description: answer.session ? `for a session, ${ago(answer.at)}` : 'always',
      answer,
    }));
    return (await vscode.window.showQuickPick(items, { title: 'Revoke an answer' }))?.answer;
  }

  async function revoke(argument: unknown) {
    const id = AnswerRow.safeParse(argument).data?.answerId;
    const answer = id ? answers.find((one) => one.id === id) : await pickAnswer();
    if (!answer || revoked.has(answer.id)) return;
    revoked.add(answer.id);
    try {
      await connection.call('revoke', { id: answer.id, session: answer.session });
      mention(`Your answer no longer covers ${answer.about}`);
      refresh();
      await sleep(TIME_AN_ENDED_ROW_STAYS_MS);
    } finally {
      revoked.delete(answer.id);
      await load();
    }
  }
  return { 'writ.revoke': revoke };
}
