import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Settlement, WaitingQuestion } from '../../protocol/editor';
import { decisionOfUri, isMultiDiff, uriOfTab } from '../addresses';
import { notify, setContext } from '../commands';
import type { Comments } from '../comments';
import type { Connection } from '../connection';
import { headlineOf } from '../wording/phrases';
import { ENDINGS, Review } from './review';

const TYPING_PAUSE_MS = 1500;
const TIME_TO_READ_AN_ENDING_MS = 8000;

/** Brings waiting questions on the screen one at a time, without taking the keyboard, and clears them away. */
export class Reviews implements vscode.Disposable {
  private readonly open = new Map<string, Review>();
  /** The person has been shown these. One that they closed stays in the Waiting view. */
  private readonly announced = new WeakSet<Review>();
  private readonly ending = new Set<Review>();
  private readonly listeners: vscode.Disposable;
  private announcing = Promise.resolve();
  private lastKeystroke = 0;
  private changesInFront = false;

  constructor(
    private readonly connection: Connection,
    private readonly comments: Comments,
  ) {
    connection.on(['waiting'], ({ questions }) => this.update(questions));
    connection.on(['disconnected'], () => this.update([]));
    connection.on(['settled'], ({ id, settlement }) => this.settle(id, settlement));
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.lastKeystroke = Date.now();
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => this.offerTitleButtons()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.offerTitleButtons()),
    );
  }

  get(id: string): Review | undefined {
    return this.open.get(id);
  }

  get oldest(): Review | undefined {
    return [...this.open.values()][0];
  }

  /** The review that the person can see: in the active group, or else in another. */
  get onScreen(): Review | undefined {
    const { activeTabGroup, all } = vscode.window.tabGroups;
    return [activeTabGroup, ...all].map((group) => this.inTab(group.activeTab)).find(Boolean);
  }

  /** Shows it where it already has a tab, or else in the active group. */
  async reveal(review: Review, { preserveFocus = false } = {}): Promise<void> {
    this.announced.add(review);
    const group = vscode.window.tabGroups.all.find(({ tabs }) => tabs.some((tab) => this.inTab(tab) === review));
    await review.show({ viewColumn: group?.viewColumn, preserveFocus });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private inTab(tab: vscode.Tab | undefined): Review | undefined {
    return this.open.get(decisionOfUri(uriOfTab(tab)) ?? '');
  }

  private update(questions: WaitingQuestion[]): void {
    for (const id of this.open.keys())
      if (!questions.some(({ decision }) => decision.id === id))
        this.connection.inBackground(this.settle(id, 'cancelled'));
    for (const question of questions) {
      const review = this.open.get(question.decision.id) ?? new Review(question, this.comments);
      review.update(question);
      this.open.set(question.decision.id, review);
    }
    setContext('writ.waiting', questions.length > 0);
    setContext(
      'writ.questionDocuments',
      [...this.open.values()].flatMap((review) => review.documents.map(String)),
    );
    this.offerTitleButtons();
    this.announcing = this.announcing.then(() => this.announceNext()).catch(this.reportUnshown);
  }

  /** A menu cannot tell one multi-file diff from another, so the buttons show only while all on the screen are one review's. */
  private offerTitleButtons(): void {
    const diffs = vscode.window.tabGroups.all.map(({ activeTab }) => activeTab).filter(isMultiDiff);
    const { onScreen } = this;
    const offered = onScreen !== undefined && diffs.length > 0 && diffs.every((tab) => this.inTab(tab) === onScreen);
    if (offered !== this.changesInFront) setContext('writ.changesInFront', offered);
    this.changesInFront = offered;
  }

  private readonly reportUnshown = (error: unknown) => {
    this.connection.inBackground(Promise.reject(error));
    if (this.open.size) notify('warning', 'An agent waits for your answer.', { Review: ['writ.review'] });
  };

  private async settle(id: string, settlement: Settlement): Promise<void> {
    const review = this.open.get(id);
    if (!review) return;
    const wasOnScreen = review === this.onScreen;
    this.open.delete(id);
    const ending = ENDINGS[settlement];
    if (ending && !wasOnScreen)
      vscode.window.setStatusBarMessage(`Writ: ${ending.title.toLowerCase()}`, TIME_TO_READ_AN_ENDING_MS);
    if (ending && wasOnScreen) {
      review.showEnding(ending);
      this.ending.add(review);
      await sleep(TIME_TO_READ_AN_ENDING_MS);
      this.ending.delete(review);
    }
    await review.close();
  }

  private async announceNext(): Promise<void> {
    while (Date.now() - this.lastKeystroke < TYPING_PAUSE_MS) await sleep(TYPING_PAUSE_MS / 5);
    // Never swap the review under the pointer of someone who is about to answer it.
    const { onScreen } = this;
    // Its tab has outlived a restart of the extension, and its comment has not.
    if (onScreen && !this.announced.has(onScreen)) return this.reveal(onScreen, { preserveFocus: true });
    const review = [...this.open.values()].find((candidate) => !this.announced.has(candidate));
    if (!review || onScreen) return;
    this.announced.add(review);

    const { decision } = review.question;
    if (!vscode.workspace.getConfiguration('writ').get('openRequests'))
      return notify('information', `${headlineOf(decision)}.`, { Review: ['writ.review', decision.id] });

    await Promise.all([...this.ending].map((ended) => ended.close()));
    // Opening in the active group would cover the editor that has the cursor.
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const viewColumn = activeTab ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    review.appearedAt = Date.now();
    await review.show({ viewColumn, preserveFocus: true });
    review.appearedAt = Date.now();
  }
}
