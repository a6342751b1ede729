import * as vscode from 'vscode';
import type { LanguageModel } from '../../model/language-model';
import { messageOf } from '../../model/text';
import type { RunEvent } from '../../protocol/agent';
import { runTask } from '../../protocol/editor-client';
import { label } from '../../wording/safe-text';
import { openClient } from '../client';
import { setContext } from '../commands';
import type { Connection } from '../connection';
import { addUsage, chatModel, chosenModel, roomOf, sampleCount } from '../planning/models';
import { editorTools, invoker } from './editor-tools';
import { RunState } from './state';
import { createTaskView } from './view';

export interface TaskInput {
  /** What a person typed. */
  request: string;
  attached?: string;
  folder: string;
  model: LanguageModel;
  toolToken?: vscode.ChatParticipantToolToken;
  token?: vscode.CancellationToken;
  onEvent?(event: RunEvent, run: RunState): void;
}

/** The window's side of the plan-first agent: it lends a model and tools to the service, and shows one run at a time. */
export class TaskRunner {
  latest?: RunState;
  readonly view;
  private running?: AbortController;

  constructor(
    private readonly connection: Connection,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.view = createTaskView(() => this.latest, context.subscriptions);
    context.subscriptions.push({ dispose: () => this.cancel() });
  }

  /** The folder that a task would work in. Throws, with the remedy, where none can start. */
  folder(): string {
    const { folders, demo } = this.connection;
    const file = vscode.window.activeTextEditor?.document.uri;
    const active = file && vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath;
    const folder = folders.find((one) => one === active) ?? folders[0];
    if (demo) throw new Error('The demo is playing. End it with "Writ: End Demo", and ask again.');
    if (!folder) throw new Error('A task needs a folder to work in. Open one, and ask again.');
    if (!vscode.workspace.isTrusted) throw new Error('A task can run commands. Trust this workspace, and ask again.');
    if (this.running) throw new Error('A task is still running. Wait for it, or run "Writ: Cancel Task".');
    return folder;
  }

  /** The command. It takes no argument, because only what a person types may count as their request. */
  async ask(): Promise<void> {
    this.folder();
    const model = (await chosenModel(this.context.secrets)) ?? (await pickModel());
    const request =
      model &&
      (await vscode.window.showInputBox({
        title: 'Run a task, plan first',
        placeHolder: 'Label each open issue as a bug or a question',
        prompt: label(`${model.name} plans from these words, and then gets what the task reads.`),
        ignoreFocusOut: true,
      }));
    if (!model || !request?.trim()) return;
    const running = this.run({ request, model, folder: this.folder() });
    await vscode.commands.executeCommand('writ.task.focus');
    const { ending } = await running;
    if (ending?.outcome !== 'cancelled') await this.view.showReport();
  }

  /** The run ends in a state that says how. It never rejects. */
  async run({ request, attached, folder, model, toolToken, token, onEvent }: TaskInput): Promise<RunState> {
    const run = new RunState(request, model.name);
    const running = new AbortController();
    const { signal } = running;
    const listener = token?.onCancellationRequested(() => running.abort());
    [this.latest, this.running] = [run, running];
    this.show();
    try {
      const client = await openClient(this.connection.where);
      const room = await roomOf(model);
      const task = { folder, request, attached, room, samples: sampleCount(), tools: editorTools() };
      const lent = { model, invoke: invoker(folder, toolToken) };
      for await (const event of runTask(client, task, lent, signal)) {
        run.apply(event);
        onEvent?.(event, run);
        this.view.refresh();
      }
      if (!run.ending) throw new Error('it ended the connection');
    } catch (error) {
      const text = `The task broke off, because Writ's service failed: ${messageOf(error)}. "Writ: Show Log" may say more.`;
      run.end(
        signal.aborted ? { outcome: 'cancelled', text: 'What was done stays done.' } : { outcome: 'failed', text },
      );
    }
    listener?.dispose();
    this.running = undefined;
    this.show();
    this.connection.inBackground(addUsage(this.context.globalState, run.usage));
    return run;
  }

  cancel(): void {
    this.running?.abort();
  }

  close(): void {
    if (!this.running) this.latest = undefined;
    this.show();
  }

  private show(): void {
    setContext('writ.hasTask', this.latest !== undefined);
    setContext('writ.taskRunning', this.running !== undefined);
    this.view.refresh();
  }
}

/** For this task alone: it does not turn on planning for other agents. */
async function pickModel(): Promise<LanguageModel | undefined> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0)
    throw new Error('A task needs a model, and the editor has none. Run "Writ: Choose Planning Model" to add one.');
  const chosen = await vscode.window.showQuickPick(
    models.map((model) => ({ label: label(model.name), description: label(model.vendor), model })),
    { title: 'Which model shall run the task?' },
  );
  return chosen && chatModel(chosen.model);
}
