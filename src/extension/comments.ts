import * as vscode from 'vscode';
import { LINKED_COMMANDS } from './wording/comment';

/** Writ's comment threads: each one stands on the line that needs a decision. */
export class Comments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('writ', 'Writ');

  constructor(private readonly extensionUri: vscode.Uri) {
    this.controller.options = {
      prompt: 'Reject with a note to the agent…',
      placeHolder: 'What should the agent do instead?',
    };
  }

  /** `line` counts from 1. */
  open(
    document: vscode.TextDocument,
    line: number,
    kind: 'question' | 'policy',
    title: string,
    body: string,
  ): vscode.CommentThread {
    // Anywhere but at its end, the comment would cut a wrapped line in two.
    const { end } = document.lineAt(Math.min(line, document.lineCount) - 1).range;
    const thread = this.controller.createCommentThread(document.uri, new vscode.Range(end, end), [this.comment(body)]);
    thread.label = title;
    thread.contextValue = kind;
    thread.canReply = kind === 'question';
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }

  /** `body` is trusted Markdown: all that others wrote in it has been through `markdown`. */
  comment(body: string): vscode.Comment {
    const text = new vscode.MarkdownString(body);
    text.isTrusted = { enabledCommands: LINKED_COMMANDS };
    text.supportHtml = true;
    const author = { name: 'Writ', iconPath: vscode.Uri.joinPath(this.extensionUri, 'media/icon.png') };
    return { body: text, author, mode: vscode.CommentMode.Preview };
  }

  /** Hears what stands in a reply box of Writ's after each key. VS Code keeps that as a document, named after the controller. */
  onDidType(listener: (text: string) => void): vscode.Disposable {
    return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const { scheme, authority } = document.uri;
      if (scheme === 'comment' && authority === this.controller.id && contentChanges.length)
        listener(document.getText());
    });
  }

  dispose(): void {
    this.controller.dispose();
  }
}
