import path from 'node:path';
import * as vscode from 'vscode';
import type { Settlement, WaitingQuestion } from '../../protocol/editor';
import { closeTabs, decisionOfUri, receiptUri, sideUri } from '../addresses';
import type { Comments } from '../comments';
import { commentOf } from '../wording/comment';
import { commentLineOf } from '../wording/receipt';
import { label } from '../wording/safe-text';
import { firstChangedLine, type Placement, placementOf } from './placement';

const TITLE = 'Waiting for your answer';
const LINES_ABOVE_THE_COMMENT = 2;

export const ENDINGS: Partial<Record<Settlement, { title: string; text: string }>> = {
  stale: {
    title: 'This question is out of date',
    text: 'The files or the policy changed while the question waited, so nothing was done. The agent can ask again.',
  },
  cancelled: { title: 'This question was cancelled', text: 'The agent no longer waits for it, and nothing was done.' },
};

/** One waiting question on the screen: a diff or a receipt, with the comment that asks. */
export class Review {
  /** When it last came on the screen without the person asking for it. */
  appearedAt = 0;
  private readonly placement: Placement | undefined;
  private thread?: vscode.CommentThread;
  private ended = false;

  constructor(
    public question: WaitingQuestion,
    private readonly comments: Comments,
  ) {
    this.placement = placementOf(question.decision);
  }

  /** Those in whose title bar the review can be answered. */
  get documents(): vscode.Uri[] {
    const { decision } = this.question;
    return [receiptUri(decision), ...(this.placement ? [sideUri(decision, this.placement.change, 'after')] : [])];
  }

  update(question: WaitingQuestion): void {
    const changed = question.held !== this.question.held;
    this.question = question;
    if (changed && this.thread) this.thread.comments = [this.comments.comment(this.explanation)];
  }

  async show(options: vscode.TextDocumentShowOptions): Promise<void> {
    const { decision } = this.question;
    const { placement } = this;
    const uri = placement ? sideUri(decision, placement.change, 'after') : receiptUri(decision);
    const document = await vscode.workspace.openTextDocument(uri);
    let line = commentLineOf(decision);
    if (placement) {
      const before = await vscode.workspace.openTextDocument(sideUri(decision, placement.change, 'before'));
      line = placement.line ?? firstChangedLine(before.getText(), document.getText());
      const title = label(`${path.basename(placement.change.path)} (proposed)`);
      const selection = new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.commands.executeCommand('vscode.diff', before.uri, uri, title, {
        ...options,
        preview: false,
        selection,
      });
    } else await vscode.window.showTextDocument(document, { ...options, preview: false });

    if (this.ended) return this.close();
    this.thread ??= this.comments.open(document, line, 'question', TITLE, this.explanation);
    this.thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    // A line that is merely in view can have its comment, and so the choices, below the edge.
    const top = new vscode.Position(Math.max(line - 1 - LINES_ABOVE_THE_COMMENT, 0), 0);
    const editor = vscode.window.visibleTextEditors.find((candidate) => candidate.document === document);
    if (placement) editor?.revealRange(new vscode.Range(top, top), vscode.TextEditorRevealType.AtTop);
  }

  /** Takes the choices away, and says why. */
  showEnding({ title, text }: { title: string; text: string }): void {
    if (!this.thread) return;
    Object.assign(this.thread, { label: title, contextValue: 'ended', canReply: false });
    this.thread.comments = [this.comments.comment(text)];
  }

  async close(): Promise<void> {
    this.ended = true;
    this.thread?.dispose();
    await closeTabs((uri) => decisionOfUri(uri) === this.question.decision.id);
  }

  private get explanation(): string {
    return commentOf(this.question, this.placement?.change.path);
  }
}
