import * as vscode from 'vscode';
import type { LanguageModel } from '../../model/language-model';
import { sumOf, Usage } from '../../model/plan';
import { completionsUrl, endpointModel } from '../../protocol/model-endpoint';
import { Samples } from '../../protocol/planning';

const ASSUMED_WINDOW = 32_000;
const JUSTIFICATION =
  'Writ plans from your words and a list of tools. Only in a task that you give Writ does the model also see what is read.';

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

export const sampleCount = () => Samples.catch(3).parse(plannerSettings().get('samples'));

export function tokenFor(signal: AbortSignal): vscode.CancellationToken {
  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  signal.addEventListener('abort', () => cancellation.cancel());
  return cancellation.token;
}

async function lookUp(name: string): Promise<vscode.LanguageModelChat | undefined> {
  const offered = await vscode.lm.selectChatModels({ vendor: name.split('/')[0] });
  return offered.find((one) => nameOf(one) === name);
}

/** Looked up for each call, because providers come and go. */
export function editorModel(name: string): LanguageModel {
  return {
    name,
    async ask(question, signal) {
      const model = await lookUp(name);
      if (!model) throw new Error(`the editor has no model ${name}`);
      return chatModel(model).ask(question, signal);
    },
  };
}

/** VS Code asks for the user's consent at the first call. */
export function chatModel(model: vscode.LanguageModelChat): LanguageModel {
  return {
    name: nameOf(model),
    async ask({ instructions, input }, signal) {
      const messages = [instructions, input].map((text) => vscode.LanguageModelChatMessage.User(text));
      const response = await model.sendRequest(messages, { justification: JUSTIFICATION }, tokenFor(signal));
      let text = '';
      for await (const part of response.text) text += part;
      const tokensIn = (counted: string) => Promise.resolve(model.countTokens(counted)).then(Math.round, () => 0);
      return { text, inputTokens: await tokensIn(instructions + input), outputTokens: await tokensIn(text) };
    },
  };
}

/** How many characters of results to show a model: about a third of its window. An endpoint does not tell its size. */
export async function roomOf({ name }: LanguageModel): Promise<number> {
  const tokens = (await lookUp(name))?.maxInputTokens ?? ASSUMED_WINDOW;
  return Math.max(4000, Math.min(Math.round(tokens), 150_000));
}

/** The editor's MCP tools and these others, as the service is told of them. */
export function lentTools(others: readonly string[] = []) {
  return vscode.lm.tools
    .filter(({ name }) => name.startsWith('mcp_') || others.includes(name))
    .map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema }));
}

const SPENT = 'planner.usage';

export const spent = (state: vscode.Memento): Usage => Usage.safeParse(state.get(SPENT)).data ?? sumOf([]);

export const addUsage = (state: vscode.Memento, usage: Usage) => state.update(SPENT, sumOf([spent(state), usage]));
