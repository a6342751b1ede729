import * as vscode from 'vscode';
import * as z from 'zod';
import { documentText } from '../wording/safe-text';
import { columnForDetails, titlePath, uriOf } from './addresses';
import type { Commands } from './commands';
import type { Connection } from './connection';

const Target = z.object({ evidence: z.string(), line: z.int().optional(), value: z.string().optional() });

const color = (id: string) => new vscode.ThemeColor(id);

/** Where the value stands in its line, or the whole line where the agent spelled it differently. */
function spanOf(line: vscode.TextLine, value: string): vscode.Range {
  const shown = documentText(value).toLowerCase();
  const start = shown ? line.text.toLowerCase().indexOf(shown) : -1;
  return start < 0 ? line.range : new vscode.Range(line.lineNumber, start, line.lineNumber, start + shown.length);
}

/** Opens what an agent read, as it read it, at the place that a value came from. */
export function sourceCommands(connection: Connection, subscriptions: vscode.Disposable[]): Commands {
  const valueMark = vscode.window.createTextEditorDecorationType({
    backgroundColor: color('editor.findMatchHighlightBackground'),
    border: '1px solid',
    borderColor: color('editorWarning.foreground'),
    overviewRulerColor: color('editorWarning.foreground'),
  });
  const quarantineMark = vscode.window.createTextEditorDecorationType({
    textDecoration: 'underline wavy var(--vscode-editorError-foreground)',
    overviewRulerColor: color('editorError.foreground'),
  });
  // An editor loses its decorations whenever its tab goes to the back.
  const marks = new Map<string, { value: vscode.Range[]; quarantined: vscode.DecorationOptions[] }>();
  function decorate(editor: vscode.TextEditor) {
    const found = marks.get(editor.document.uri.toString());
    if (!found) return;
    editor.setDecorations(valueMark, found.value);
    editor.setDecorations(quarantineMark, found.quarantined);
  }
  subscriptions.push(
    valueMark,
    quarantineMark,
    vscode.window.onDidChangeVisibleTextEditors((all) => all.forEach(decorate)),
  );

  async function showSource(argument: unknown) {
    const { evidence: id, line, value = '' } = Target.parse(argument);
    const { evidence } = await connection.call('evidence', { id });
    const text = evidence && (await connection.call('text', { blob: evidence.blob })).text;
    if (!evidence || text === null) throw new Error('this text is no longer kept.');

    const uri = uriOf(`${titlePath(evidence.origin.name)} (as read)`, { type: 'evidence', blob: evidence.blob });
    const document = await vscode.workspace.openTextDocument(uri);
    const at = (offset: number) => document.positionAt(documentText(text.slice(0, offset)).length);
    const position = line === undefined ? undefined : new vscode.Position(Math.max(line - evidence.firstLine, 0), 0);
    const span = position && spanOf(document.lineAt(document.validatePosition(position)), value);
    marks.set(uri.toString(), {
      value: span ? [span] : [],
      quarantined: evidence.quarantined.map(([start, end]) => ({
        range: new vscode.Range(at(start), at(end)),
        hoverMessage:
          'This text is hidden from people, or speaks to the agent. Writ refuses values that occur only here.',
      })),
    });
    decorate(await vscode.window.showTextDocument(document, { selection: span, viewColumn: columnForDetails() }));
  }
  return { 'writ.showSource': showSource };
}
