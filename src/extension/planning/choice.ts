import * as vscode from 'vscode';
import type { LanguageModel } from '../../model/language-model';
import { messageOf } from '../../model/text';
import { completionsUrl, endpointModel } from '../../protocol/model-endpoint';
import { label } from '../../wording/safe-text';
import { notify } from '../commands';
import { editorModel, keyName, nameOf, plannerSettings } from './models';

const TRIAL_MS = 120_000;

const set = (key: string, value: string) => plannerSettings().update(key, value, vscode.ConfigurationTarget.Global);

/** Turns planning on only once the model has answered, which is also when VS Code asks for consent. */
export async function choosePlanner(secrets: vscode.SecretStorage): Promise<void> {
  const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem & { source: string; model?: string }>(
    vscode.lm.selectChatModels().then((models) => [
      { label: 'No model', description: 'the rules alone decide', source: 'off' },
      ...models.map((one) => ({
        label: label(one.name),
        description: label(one.vendor),
        source: 'editor',
        model: nameOf(one),
      })),
      { label: 'An OpenAI-compatible endpoint…', description: 'such as a local one', source: 'endpoint' },
    ]),
    {
      title: 'Which model may plan?',
      placeHolder: 'It gets what you type to any agent here, and never what an agent reads.',
    },
  );
  if (!chosen) return;
  if (chosen.source === 'off') return set('source', 'off');
  const model = chosen.model ? await tried(editorModel(chosen.model)) : await chooseEndpoint(secrets);
  if (!model) return;
  await set('model', model.name);
  await set('source', chosen.source);
  notify('information', `Writ now plans each request with ${model.name}.`);
}

async function chooseEndpoint(secrets: vscode.SecretStorage): Promise<LanguageModel | undefined> {
  const ask = (title: string, options: vscode.InputBoxOptions) =>
    vscode.window.showInputBox({ title, ignoreFocusOut: true, ...options }).then((typed) => typed?.trim());
  const endpoint = await ask('Base URL of the endpoint', {
    value: plannerSettings().get('endpoint'),
    placeHolder: 'http://localhost:11434/v1',
    validateInput: faultOfEndpoint,
  });
  const name = endpoint && (await ask('Name of the model', {}));
  if (!endpoint || !name) return undefined;
  const key = await ask('API key', {
    password: true,
    prompt: 'It is kept in secret storage. Leave it empty for none.',
  });
  if (key === undefined) return undefined;

  const model = await tried(endpointModel(endpoint, name, key));
  await (key ? secrets.store(keyName(endpoint), key) : secrets.delete(keyName(endpoint)));
  await set('endpoint', endpoint);
  return model;
}

function faultOfEndpoint(typed: string): string | undefined {
  try {
    completionsUrl(typed.trim());
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function tried(model: LanguageModel): Promise<LanguageModel> {
  const progress = { location: vscode.ProgressLocation.Notification, title: label(`Trying ${model.name}…`) };
  const question = { instructions: 'Answer with one word.', input: 'Are you there?' };
  await vscode.window.withProgress(progress, () => model.ask(question, AbortSignal.timeout(TRIAL_MS)));
  return model;
}
