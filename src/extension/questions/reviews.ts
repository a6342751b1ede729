import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Settlement, WaitingQuestion } from '../../protocol/editor';
import { headlineOf } from '../../wording/headline';
import { decisionOfUri, isMultiDiff, uriOfTab } from '../addresses';
import { mention, notify, setContext } from '../commands';
import type { Comments } from '../comments';
import type { Connection } from '../connection';
import { ENDINGS, Review } from './review';

const TYPING_PAUSE_MS = 1500;
const TIME_TO_READ_AN_ENDING_MS = 8000;

const { tabGroups } = vscode.window;

/**
 * Brings waiting questions on the screen one at a time, and clears them away.
 * Only the person's own answer closes a tab while they type, or one that may have their focus: it would fall into a file.
 */
export class Reviews implements vscode.Disposable {
  /** Those that wait, and those that ended and whose tab may still say why. */
  private readonly all = new Map<string, Review>();
  /** The person has been shown these. One that they closed stays in the Waiting view. */
  private readonly announced = new WeakSet<Review>();
  /** These ended in plain view a moment ago. */
  private readonly beingRead = new Set<Review>();
  private readonly listeners: vscode.Disposable;
  private inView: (Review | undefined)[] = [];
  private arranging = Promise.resolve();
  private closing = Promise.resolve();
  private nextIsDue = false;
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
      comments.onDidType((text) => {
        this.lastKeystroke = Date.now();
        const review = this.inTab(tabGroups.activeTabGroup.activeTab);
        if (review) review.draft = text;
      }),
      tabGroups.onDidChangeTabs(({ closed }) => this.tabsChanged(closed)),
      tabGroups.onDidChangeTabGroups(() => this.tabsChanged([])),
    );
  }

  get(id: string): Review | undefined {
    return this.all.get(id);
  }

  /** Oldest first. */
  get waiting(): Review[] {
    return [...this.all.values()].filter(({ ending }) => !ending);
  }

  /** The waiting review that the person can see: in the active group, or else in another. */
  get onScreen(): Review | undefined {
    return this.visible.find((review) => review && !review.ending);
  }

  /** Shows it where it already has a tab, or else in the active group. */
  async reveal(review: Review, { preserveFocus = false } = {}): Promise<void> {
    this.announced.add(review);
    await review.show({ viewColumn: this.tabOf(review)?.group.viewColumn, preserveFocus });
  }

  /** The person is done with it. */
  close(review: Review): void {
    this.all.delete(review.question.decision.id);
    this.closing = review.close().catch(this.reportUnshown);
    // Another one may take its place under the pointer, or as the one that a key answers.
    for (const other of this.all.values()) other.appearedAt = Date.now();
    this.arrangeSoon({ nextIsDue: true });
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private get visible(): (Review | undefined)[] {
    return [tabGroups.activeTabGroup, ...tabGroups.all].map((group) => this.inTab(group.activeTab));
  }

  private inTab(tab: vscode.Tab | undefined): Review | undefined {
    return this.all.get(decisionOfUri(uriOfTab(tab)) ?? '');
  }

  private tabOf(review: Review): vscode.Tab | undefined {
    return tabGroups.all.flatMap(({ tabs }) => tabs).find((tab) => this.inTab(tab) === review);
  }

  private update(questions: WaitingQuestion[]): void {
    for (const { id } of this.waiting.map(({ question }) => question.decision))
      if (!questions.some(({ decision }) => decision.id === id))
        this.connection.inBackground(this.settle(id, 'cancelled'));
    for (const question of questions) {
      const { id } = question.decision;
      const review = this.all.get(id) ?? new Review(question, this.comments, this.connection.demo !== undefined);
      review.update(question);
      this.all.set(id, review);
    }
    setContext('writ.waiting', questions.length > 0);
    setContext(
      'writ.questionDocuments',
      this.waiting.flatMap((review) => review.documents.map(String)),
    );
    this.offerTitleButtons();
    this.arrangeSoon({ nextIsDue: true });
  }

  private async settle(id: string, settlement: Settlement): Promise<void> {
    const review = this.all.get(id);
    if (!review || review.ending) return;
    if (review.answered && (settlement === 'approved' || settlement === 'rejected')) return this.close(review);
    if (review === this.onScreen) for (const other of this.all.values()) other.appearedAt = Date.now();
    review.end(settlement);
    mention(ENDINGS[settlement].title);
    if (this.visible.includes(review)) {
      this.beingRead.add(review);
      await sleep(TIME_TO_READ_AN_ENDING_MS);
      this.beingRead.delete(review);
    }
    this.arrangeSoon();
  }

  private tabsChanged(closed: readonly vscode.Tab[]): void {
    const { visible } = this;
    for (const review of visible) if (review && !this.inView.includes(review)) review.appearedAt = Date.now();
    this.inView = visible;
    this.offerTitleButtons();
    if (this.all.size) this.arrangeSoon({ nextIsDue: closed.some((tab) => this.inTab(tab)) });
  }

  /** A menu cannot tell one multi-file diff from another, so the buttons show only while all on the screen are one review's. */
  private offerTitleButtons(): void {
    const diffs = tabGroups.all.map(({ activeTab }) => activeTab).filter(isMultiDiff);
    const { onScreen } = this;
    const offered = onScreen !== undefined && diffs.length > 0 && diffs.every((tab) => this.inTab(tab) === onScreen);
    if (offered !== this.changesInFront) setContext('writ.changesInFront', offered);
    this.changesInFront = offered;
  }

  private readonly reportUnshown = (error: unknown) => {
    this.connection.inBackground(Promise.reject(error));
    if (this.waiting.length) notify('warning', 'An agent waits for your answer.', { Review: ['writ.review'] });
  };

  private arrangeSoon({ nextIsDue = false } = {}): void {
    this.nextIsDue ||= nextIsDue;
    this.arranging = this.arranging.then(() => this.arrange()).catch(this.reportUnshown);
  }

  private async arrange(): Promise<void> {
    const isTyping = () =>
      Date.now() - this.lastKeystroke < TYPING_PAUSE_MS || [...this.all.values()].some(({ noteBox }) => noteBox);
    while (isTyping()) await sleep(TYPING_PAUSE_MS / 5);
    await this.closing;
    if (this.nextIsDue && !this.inTab(tabGroups.activeTabGroup.activeTab)?.draft) {
      this.nextIsDue = false;
      await this.announceNext();
    }
    for (const [id, review] of this.all) {
      if (!review.ending || this.isInUse(review)) continue;
      this.all.delete(id);
      await review.close();
    }
  }

  /** Whether the tab of a review that has ended must stay. */
  private isInUse(review: Review): boolean {
    if (!this.tabOf(review)) return false;
    if (review.draft || review.noteBox) return true;
    const hasOtherTabs = tabGroups.all.some(({ tabs }) => tabs.some((tab) => this.inTab(tab) !== review));
    const [inFront] = this.visible;
    return (inFront === review && hasOtherTabs) || (this.beingRead.has(review) && this.visible.includes(review));
  }

  private async announceNext(): Promise<void> {
    // Never swap the review under the pointer of someone who is about to answer it.
    const { onScreen } = this;
    // Its tab has outlived a restart of the extension, and its comment has not.
    if (onScreen && !this.announced.has(onScreen)) return this.reveal(onScreen, { preserveFocus: true });
    const review = this.waiting.find((candidate) => !this.announced.has(candidate));
    if (!review || onScreen) return;
    this.announced.add(review);

    const { decision } = review.question;
    if (!vscode.workspace.getConfiguration('writ').get('openRequests'))
      return notify('information', `${headlineOf(decision)}.`, { Review: ['writ.review', decision.id] });

    // It takes the place of one that has ended. In the active group it would cover the editor that has the cursor.
    const ended = tabGroups.all.find(({ activeTab }) => this.inTab(activeTab)?.ending);
    const free = tabGroups.activeTabGroup.activeTab ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    await review.show({ viewColumn: ended?.viewColumn ?? free, preserveFocus: true });
  }
}
