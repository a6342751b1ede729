import * as vscode from 'vscode';
import type { Connection } from './connection';

const DELAY_MS = 250;
const LONGEST_TEXT = 2_000_000;

/** Tells the service what a person saves, and where a buffer differs from its file, since VS Code's own agent edits the buffer. */
export function reportUnsavedFiles(connection: Connection): vscode.Disposable {
  const reported = new Set<string>();
  const changed = new Set<vscode.TextDocument>();
  const flushSoon = connection.batched(DELAY_MS, flush);

  async function flush() {
    const documents = [...changed];
    changed.clear();
    for (const document of documents) {
      const path = document.uri.fsPath;
      const text = document.isDirty && !document.isClosed ? document.getText() : null;
      if (text !== null && text.length <= LONGEST_TEXT) {
        reported.add(path);
        await connection.call('unsaved', { path, text });
      } else if (reported.delete(path)) await connection.call('unsaved', { path, text: null });
    }
  }

  function note(document: vscode.TextDocument) {
    if (document.uri.scheme !== 'file') return;
    changed.add(document);
    flushSoon();
  }

  connection.on(['connected'], () => vscode.workspace.textDocuments.forEach(note));
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => note(document)),
    vscode.workspace.onDidSaveTextDocument((document) => {
      note(document);
      // At once: a running command may be about to overwrite it. Without a service no command is running.
      if (document.uri.scheme === 'file') connection.call('saved', { path: document.uri.fsPath }).catch(() => {});
    }),
    vscode.workspace.onDidCloseTextDocument(note),
  );
}
