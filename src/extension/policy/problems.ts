import * as vscode from 'vscode';
import type { Connection } from '../connection';
import type { Status } from '../status';
import { oneLine } from '../wording/safe-text';

/** Shows what the service could not read in a policy file as errors. VS Code's own schema check gives only warnings. */
export function reportPolicyProblems(connection: Connection, status: Status): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('writ');
  status.onDidChange(() => {
    // Every folder reports the problems of the user's own file.
    const all = [...status.policies.values()].flatMap((policy) => policy.problems);
    const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
    diagnostics.clear();
    diagnostics.set(
      [...distinct.values()].map(({ file, line, message }) => {
        const index = Math.max(line - 1, 0);
        const diagnostic = new vscode.Diagnostic(new vscode.Range(index, 0, index, 1000), oneLine(message));
        diagnostic.source = 'Writ';
        return [vscode.Uri.file(file), [diagnostic]];
      }),
    );
  });

  const refresh = () => connection.inBackground(status.refresh());
  const watcher = vscode.workspace.createFileSystemWatcher('**/.writ/policy.json');
  for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(refresh);
  // A document that is reloaded from the disk moves the marks that were set on it before.
  const whenSaved = ({ uri, isDirty }: vscode.TextDocument) =>
    uri.path.endsWith('/policy.json') && !isDirty && refresh();
  return vscode.Disposable.from(
    diagnostics,
    watcher,
    vscode.workspace.onDidSaveTextDocument(whenSaved),
    vscode.workspace.onDidChangeTextDocument(({ document }) => whenSaved(document)),
  );
}
