import * as vscode from 'vscode';
import { agentCommands } from './agents';
import { createApi, type WritApi } from './api';
import { registerCommands } from './commands';
import { Comments } from './comments';
import { Connection } from './connection';
import { demoCommands } from './demo';
import { Documents } from './documents';
import { graphCommands } from './graph/panel';
import { actionCommands } from './past-actions';
import { planningCommands } from './planning/commands';
import { policyFileCommands, reportPolicyProblems } from './policy/files';
import { switchCommands } from './policy/switches';
import { answerCommands } from './questions/answers';
import { notifyDesktop } from './questions/desktop';
import { Reviews } from './questions/reviews';
import { Records } from './records';
import { sourceCommands } from './sources';
import { Status } from './status';
import { taskCommands } from './task/commands';
import { undoCommands } from './undo';
import { reportUnsavedFiles } from './unsaved';
import { createActivityView } from './views/activity';
import { createAgentsView } from './views/agents';
import { createRememberedView } from './views/remembered';
import { createStatusBar } from './views/status-bar';
import { createWaitingView } from './views/waiting';

/** Only registers things: the service is started and asked afterwards, in the background. */
export function activate(context: vscode.ExtensionContext): WritApi {
  const { subscriptions, extensionUri } = context;
  const log = vscode.window.createOutputChannel('Writ', { log: true });
  const connection = new Connection(log);
  // Listeners run in the order of their making, and all the others read the records.
  const records = new Records(connection);
  const status = new Status(connection, context.globalState);
  const documents = new Documents(connection, records);
  const comments = new Comments(extensionUri);
  const reviews = new Reviews(connection, comments);

  subscriptions.push(
    log,
    connection,
    status,
    comments,
    reviews,
    documents.register(),
    createWaitingView(connection, records),
    notifyDesktop(connection, records),
    createAgentsView(status),
    reportPolicyProblems(status),
    reportUnsavedFiles(connection),
    vscode.workspace.onDidChangeWorkspaceFolders(() => connection.open()),
    ...registerCommands(
      {
        ...agentCommands(connection, status, context),
        ...answerCommands(connection, reviews),
        ...actionCommands(connection, records),
        ...undoCommands(connection),
        ...sourceCommands(connection, subscriptions),
        ...graphCommands(connection, records, extensionUri),
        ...policyFileCommands(connection, status, documents, comments),
        ...switchCommands(connection, status),
        ...planningCommands(connection, records, context),
        ...taskCommands(connection, context),
        ...demoCommands(connection, records, subscriptions),
        ...createActivityView(connection, records, subscriptions),
        ...createRememberedView(connection, records, subscriptions),
        ...createStatusBar(connection, records, status, subscriptions),
        'writ.showLog': () => log.show(),
        'writ.openWalkthrough': () =>
          vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`),
      },
      context.extension,
    ),
  );
  setImmediate(() => connection.open());
  return createApi();
}
