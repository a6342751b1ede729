import path from 'node:path';
import * as vscode from 'vscode';
import type { Settlement, WaitingQuestion } from '../../protocol/editor';
import { headlineOf } from '../../wording/headline';
import { commentLineOf } from '../../wording/receipt';
import { label } from '../../wording/safe-text';
import { closeTabs, decisionOfUri, receiptUri, sideUri } from '../addresses';
import type { Comments } from '../comments';
import { commentOf } from '../wording/comment';
import { firstChangedLine, type Placement, placementOf } from './placement';

const LINES_ABOVE_THE_COMMENT = 2;

const CHORDS = { mac: 'Control+Shift+W', other: 'Shift+Alt+W' };
/** The extension of a remote window cannot tell what the keyboard is attached to. */
const CHORD = vscode.env.remoteName
  ? `${CHORDS.other} (Mac: ${CHORDS.mac})`
  : CHORDS[process.platform === 'darwin' ? 'mac' : 'other'];

/** Why a question went away, for someone who did not answer it here. */
export const ENDINGS: Record<Settlement, { title: string; text: string }> = {
  stale: {
    title: 'This question is out of date',
    text: 'The files or the policy changed while the question waited, so nothing was done. The agent can ask again.',
  },
  cancelled: { title: 'This question was cancelled', text: 'The agent no longer waits for it, and nothing was done.' },
  released: { title: 'This question needs no answer now', text: 'Writ no longer stops this action.' },
  approved: { title: 'This question was approved', text: 'That was done in another window.' },
  rejected: { title: 'This question was rejected', text: 'That was done in another window.' },
};

/** One question on the screen: a diff or a receipt, with the comment that asks. */
export class Review {
  /** When it last came into view, or what was around it moved. */
  appearedAt = 0;
  /** The person has given an answer in this window. */
  answered = false;
  /** How it ended, if that was not by their answer. */
  ending?: { title: string; text: string };
  /** What stands in the comment's reply box. */
  draft = '';
  /** Open while the person types a note outside the comment. */
  noteBox?: vscode.InputBox;
  private readonly placement: Placement | undefined;
  private thread?: vscode.CommentThread;
  private closed = false;

  constructor(
    public question: WaitingQuestion,
    private readonly comments: Comments,
    private readonly inDemo: boolean,
  ) {
    this.placement = placementOf(question.decision);
  }

  /** Those in whose title bar the review can be answered. */
  get documents(): vscode.Uri[] {
    const { decision } = this.question;
    return [receiptUri(decision), ...(this.placement ? [sideUri(decision, this.placement.change, 'after')] : [])];
  }

  /** A broken connection ends a review here, though its question may go on waiting. */
  update(question: WaitingQuestion): void {
    const changed = question.held !== this.question.held || this.ending;
    [this.question, this.ending] = [question, undefined];
    if (!changed || !this.thread) return;
    Object.assign(this.thread, { label: this.title, contextValue: 'question' });
    this.thread.comments = [this.comments.comment(this.body)];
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

    if (this.closed || this.ending) return this.close();
    this.thread ??= this.comments.open(document, line, 'question', this.title, this.body);
    this.appearedAt = Date.now();
    this.thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    // A line that is merely in view can have its comment, and so the choices, below the edge.
    const top = new vscode.Position(Math.max(line - 1 - LINES_ABOVE_THE_COMMENT, 0), 0);
    const editor = vscode.window.visibleTextEditors.find((candidate) => candidate.document === document);
    if (placement) editor?.revealRange(new vscode.Range(top, top), vscode.TextEditorRevealType.AtTop);
  }

  /** Nothing if the person thinks better of it. */
  askForNote(): Promise<string | undefined> {
    const box = Object.assign(vscode.window.createInputBox(), {
      title: label(headlineOf(this.question.decision)),
      prompt: 'Reject it, and tell the agent what to do instead.',
      ignoreFocusOut: true,
    });
    this.noteBox = box;
    box.show();
    return new Promise<string | undefined>((resolve) => {
      box.onDidAccept(() => resolve(box.value));
      box.onDidHide(() => resolve(undefined));
    }).finally(() => {
      this.noteBox = undefined;
      box.dispose();
    });
  }

  /** Takes the choices away, and says why. The boxes for a note stay, because someone may be typing in them. */
  end(settlement: Settlement): void {
    this.ending = ENDINGS[settlement];
    const { title, text } = this.ending;
    const message = `${title}, so the agent will not get this note. Press Enter to keep it.`;
    if (this.noteBox) this.noteBox.validationMessage = { message, severity: vscode.InputBoxValidationSeverity.Warning };
    if (!this.thread) return;
    Object.assign(this.thread, { label: title, contextValue: 'ended' });
    const kept = this.draft ? ' Your note was not sent. It stays here until you close this tab.' : '';
    this.thread.comments = [this.comments.comment(text + kept)];
  }

  async close(): Promise<void> {
    this.closed = true;
    this.thread?.dispose();
    await closeTabs((uri) => decisionOfUri(uri) === this.question.decision.id);
  }

  private get title(): string {
    return this.inDemo ? 'Demo: waiting for your answer' : 'Waiting for your answer';
  }

  private get body(): string {
    return commentOf(this.question, { file: this.placement?.change.path, chord: CHORD, inDemo: this.inDemo });
  }
}
