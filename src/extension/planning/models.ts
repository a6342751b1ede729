import * as vscode from 'vscode';
import type { LanguageModel } from '../../model/language-model';
import { completionsUrl, endpointModel } from '../../protocol/model-endpoint';

/** All of these have the scope `machine`, so VS Code ignores them in a workspace's settings. */
export const plannerSettings = () => vscode.workspace.getConfiguration('writ.planner');

/** A key belongs to one origin. Whoever changes the endpoint's setting does not get the key with it. */
export const keyName = (endpoint: string) => `planner key for ${completionsUrl(endpoint).origin}`;

/** The model that the user chose, if they chose one. */
export async function chosenModel(secrets: vscode.SecretStorage): Promise<LanguageModel | undefined> {
  const settings = plannerSettings();
  const [source, name, endpoint] = [settings.get('source'), settings.get('model', ''), settings.get('endpoint', '')];
  if (source !== 'editor' && source !== 'endpoint') return undefined;
  if (!name) throw new Error('The setting writ.planner.model is empty.');
  return source === 'editor' ? editorModel(name) : endpointModel(endpoint, name, await secrets.get(keyName(endpoint)));
}

export const nameOf = ({ vendor, id }: vscode.LanguageModelChat) => `${vendor}/${id}`;

/** Looked up for each question, because providers come and go. VS Code asks for the user's consent at the first. */
export function editorModel(name: string): LanguageModel {
  return {
    name,
    async ask({ instructions, input }, signal) {
      const offered = await vscode.lm.selectChatModels({ vendor: name.split('/')[0] });
      const model = offered.find((one) => nameOf(one) === name);
      if (!model) throw new Error(`the editor has no model ${name}`);
      signal.throwIfAborted();
      const cancellation = new vscode.CancellationTokenSource();
      signal.addEventListener('abort', () => cancellation.cancel());
      const messages = [instructions, input].map((text) => vscode.LanguageModelChatMessage.User(text));
      const justification =
        'Writ plans what each request to an agent allows. The model sees your words and a list of tools.';
      const response = await model.sendRequest(messages, { justification }, cancellation.token);
      let text = '';
      for await (const part of response.text) text += part;
      const tokensIn = (counted: string) => Promise.resolve(model.countTokens(counted)).then(Math.round, () => 0);
      return { text, inputTokens: await tokensIn(instructions + input), outputTokens: await tokensIn(text) };
    },
  };
}
