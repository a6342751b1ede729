import * as vscode from 'vscode';
import { digest } from '../model/digest';
import { canUndo } from '../wording/phrases';
import { type ReceiptLine, receiptOf } from '../wording/receipt';
import { documentText } from '../wording/safe-text';
import { documentAt, SCHEME, uriOf } from './addresses';
import { setContext } from './commands';
import type { Connection } from './connection';
import type { Records } from './records';
import { commandUri, sourceTarget } from './wording/comment';

const REDRAW_DELAY_MS = 1500;

/** The content of Writ's read-only documents: the sides of diffs, receipts, evidence and reports. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.DocumentLinkProvider {
  private readonly texts = new Map<string, string>();
  private readonly receipts = new Map<string, ReceiptLine[]>();
  private readonly undoable = new Set<string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly connection: Connection,
    private readonly records: Records,
  ) {
    // VS Code keeps a document for minutes after its tab has closed, and the action is run or undone meanwhile.
    const redrawReceipts = () => {
      for (const { uri } of vscode.workspace.textDocuments)
        if (documentAt(uri)?.type === 'receipt') this.changed.fire(uri);
    };
    connection.on(['activity'], connection.batched(REDRAW_DELAY_MS, redrawReceipts));
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME, language: 'writ-receipt' }, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.receipts.delete(uri.toString());
        this.undoable.delete(uri.toString());
      }),
    );
  }

  /** A document for text that the window already has. */
  holding(path: string, text: string): vscode.Uri {
    const key = digest(text);
    this.texts.set(key, documentText(text));
    return uriOf(path, { type: 'text', key });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string | undefined> {
    const address = documentAt(uri);
    switch (address?.type) {
      case 'text':
        return this.texts.get(address.key);
      case 'evidence':
        return this.blob(address.blob);
      case 'receipt':
        return this.receipt(uri.toString(), address.decision);
      default:
        if (address?.blob === null) return '(Writ does not know this content.)\n';
        return address?.blob ? this.blob(address.blob) : '';
    }
  }

  provideDocumentLinks({ uri }: vscode.TextDocument): vscode.DocumentLink[] {
    return (this.receipts.get(uri.toString()) ?? []).flatMap(({ text, link }, line) => {
      if (!link) return [];
      const start = text.lastIndexOf(link.text);
      const range = new vscode.Range(line, start, line, start + link.text.length);
      const target =
        'source' in link
          ? commandUri('writ.showSource', sourceTarget(link.source, link.value))
          : commandUri('writ.showChanges', link.changesOf);
      return { range, target: vscode.Uri.parse(target), tooltip: 'Open' };
    });
  }

  private async receipt(key: string, id: string): Promise<string> {
    try {
      const { decision, past } = await this.records.find(id);
      this.receipts.set(key, receiptOf(decision, past));
      if (past && canUndo(past)) this.undoable.add(key);
      else this.undoable.delete(key);
      setContext('writ.undoableReceipts', [...this.undoable]);
    } catch (error) {
      // An answer is a new decision, and the receipt of the question stays as it was.
      if (!this.receipts.has(key)) throw error;
    }
    return (this.receipts.get(key) ?? []).map(({ text }) => `${text}\n`).join('');
  }

  private async blob(blob: string): Promise<string> {
    const { text } = await this.connection.call('text', { blob });
    return text === null ? `(Content ${blob.slice(0, 8)} is binary, or Writ did not keep it.)\n` : documentText(text);
  }
}
