import * as vscode from 'vscode';
import { toolName } from '../../model/plan';
import { listed, messageOf } from '../../model/text';
import type { RunEvent } from '../../protocol/agent';
import { markdown } from '../../wording/safe-text';
import { chatModel } from '../planning/models';
import type { TaskRunner } from './runner';
import { callMarkdown, EMPTY_PLAN, type RunState, stepMarkdown, textAsMarkdown } from './state';

const LONGEST_ATTACHMENT = 200_000;

const HELP = `Give me a task that is mostly other people's text, such as triaging issues or acting on a failed run. \
I plan from your words before I read anything, and then do only what that plan has.`;

/** `@writ`. Each message is a task of its own: no earlier turn of the chat reaches the plan. */
export async function respond(
  runner: TaskRunner,
  request: vscode.ChatRequest,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<void> {
  if (request.prompt.trim() === '') return stream.markdown(HELP);
  let activity = '';

  function onEvent(event: RunEvent, run: RunState): void {
    const tools = event.type === 'plan' && event.steps.map(({ tool }) => toolName(tool));
    if (tools)
      stream.markdown(tools[0] ? `**Plan:** ${markdown(listed(tools, 12))}\n\n` : `${markdown(EMPTY_PLAN)}\n\n`);
    if (event.type === 'call' && event.state === 'done') stream.markdown(callMarkdown(event));
    if (run.ending || run.activity === activity) return;
    activity = run.activity;
    stream.progress(markdown(activity));
  }

  try {
    const attached = await attachedTo(request);
    if (token.isCancellationRequested) return;
    const input = { request: request.prompt, attached, model: chatModel(request.model), folder: runner.folder() };
    const run = await runner.run({ ...input, toolToken: request.toolInvocationToken, token, onEvent });
    // The chat folds away what came before the last part, and these must stay in view.
    const notDone = [
      ...[...run.calls.values()].filter(({ state }) => state !== 'done').map(callMarkdown),
      ...(run.steps ?? []).filter(({ note }) => note).map(stepMarkdown),
    ].join('');
    const verdict = run.ending?.outcome === 'done' ? '' : `**${run.activity}.** `;
    stream.markdown(`\n\n${verdict}${textAsMarkdown(run.ending?.text ?? '')}\n\n${notDone}\n*${markdown(run.cost)}*`);
    if (run.calls.size > 0)
      stream.button({ command: 'writ.showGraph', title: 'Show Graph', arguments: [{ session: run.session }] });
  } catch (error) {
    stream.markdown(markdown(messageOf(error)));
  }
}

/** The files, selections and texts that the user attached, and none that VS Code adds by itself. */
async function attachedTo({ references }: vscode.ChatRequest): Promise<string | undefined> {
  const texts = references
    .filter(({ id }) => !/^vscode\.(?:implicit|instructions|prompt|customizations)/.test(id))
    .map(async ({ value }) => {
      if (typeof value === 'string') return value;
      const { uri, range } = value instanceof vscode.Location ? value : { uri: value, range: undefined };
      if (!(uri instanceof vscode.Uri)) return '';
      const name = vscode.workspace.asRelativePath(uri);
      return vscode.workspace.openTextDocument(uri).then(
        (document) => `${name}:\n${document.getText(range)}`,
        () => `${name}: a folder, or not text`,
      );
    });
  const attached = (await Promise.all(texts)).filter(Boolean).map((text) => text.slice(0, LONGEST_ATTACHMENT));
  return attached.join('\n\n') || undefined;
}
