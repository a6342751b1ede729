import * as vscode from 'vscode';
import * as z from 'zod';
import type { Decision } from '../../model/decision';
import { count } from '../../model/text';
import type { GraphMessage } from '../../protocol/graph';
import { agentName } from '../../wording/phrases';
import { decisionIdOf } from '../addresses';
import { type Commands, notify } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { graphPage, type NodeTargets } from './pages';
import { withPlans } from './plans';

const REDRAW_DELAY_MS = 1000;

const Message: z.ZodType<GraphMessage> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('page'), page: z.int() }),
  z.strictObject({ type: z.literal('open'), node: z.string() }),
]);
const SessionRow = z.object({ session: z.string() });

/** A session, or one action of it. */
interface GraphScope {
  session: string;
  decision?: Decision;
}

/** The answer to a question is a new decision on the same call. */
const onSameCall = (a: Decision, b: Decision) => a.id === b.id || (a.call !== null && a.call === b.call);

/** No text of an agent is in the page: it arrives as a message, and the script sets it as text. */
function pageFor(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const file = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, name));
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
<title>Writ graph</title>
<link rel="stylesheet" href="${file('media/graph.css')}">
</head>
<body><script src="${file('dist/webview.js')}"></script></body>
</html>`;
}

/** The graph of requests, evidence, values and actions. One panel shows whatever was asked for last. */
export function graphCommands(connection: Connection, records: Records, extensionUri: vscode.Uri): Commands {
  let shown: { panel: vscode.WebviewPanel; scope: GraphScope; page: number; targets?: NodeTargets } | undefined;

  async function draw() {
    const current = shown;
    if (!current) return;
    const { session, decision } = current.scope;
    const record = await records.session(session);
    const actions = record.actions.filter((action) => !decision || onSameCall(decision, action.decision));
    const agent = agentName(record.actions[0]?.decision.manifest.principal.host ?? 'Session');
    const { graph, targets } = withPlans(
      graphPage(`${agent}: ${count(actions.length, 'action')}`, { ...record, actions }, current.page),
      record,
    );
    current.targets = targets;
    if (shown === current) await current.panel.webview.postMessage(graph);
  }

  async function receive(data: unknown) {
    const message = Message.parse(data);
    if (!shown) return;
    if (message.type === 'page') {
      shown.page = message.page;
      return draw();
    }
    const target = shown.targets?.get(message.node);
    if (target) await vscode.commands.executeCommand(...target);
  }

  function createPanel(): vscode.WebviewPanel {
    const localResourceRoots = ['dist', 'media'].map((name) => vscode.Uri.joinPath(extensionUri, name));
    const options = { enableScripts: true, enableForms: false, retainContextWhenHidden: true, localResourceRoots };
    const panel = vscode.window.createWebviewPanel('writ.graph', 'Writ Graph', vscode.ViewColumn.Active, options);
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media/icon.png');
    panel.webview.onDidReceiveMessage((data) => connection.inBackground(receive(data)));
    panel.onDidDispose(() => {
      shown = undefined;
    });
    panel.webview.html = pageFor(panel.webview, extensionUri);
    return panel;
  }

  async function scopeOf(argument: unknown): Promise<GraphScope | undefined> {
    const id = decisionIdOf(argument);
    if (!id) return SessionRow.safeParse(argument).data ?? (await records.sessions())[0];
    const { decision } = await records.find(id);
    return { session: decision.manifest.principal.session, decision };
  }

  async function showGraph(argument: unknown) {
    const scope = await scopeOf(argument);
    if (!scope) return notify('information', 'No agent has worked in this workspace yet.');
    shown = { panel: shown?.panel ?? createPanel(), scope, page: 0 };
    shown.panel.reveal();
    await draw();
  }

  const redraw = connection.batched(REDRAW_DELAY_MS, draw);
  connection.on(['activity'], ({ session }) => session === shown?.scope.session && redraw());
  return { 'writ.showGraph': showGraph };
}
