// A language model that makes the tool calls in turn-N.json when the prompt names turn-N,
// and writes what it saw of them to turn-N.out.
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const answerTo = require('./questions.cjs');

const file = (name) => path.join(process.env.MODEL_SCRIPTS, name);
const textOf = (part) => (typeof part.value === 'string' ? part.value : '');

async function respond(_model, messages, options, progress) {
  const parts = messages.flatMap((message) => message.content);
  const answer = answerTo(textOf(parts.at(-1) ?? {}), file);
  if (answer) return progress.report(new vscode.LanguageModelTextPart(answer));
  const turn = parts.flatMap((part) => textOf(part).match(/turn-\d+/g) ?? []).at(-1);
  if (!turn || !options.tools?.length) return progress.report(new vscode.LanguageModelTextPart('ok'));

  const results = parts.filter((part) => part.callId?.startsWith(`${turn}_`) && part.content);
  const call = JSON.parse(fs.readFileSync(file(`${turn}.json`), 'utf8'))[results.length];
  if (call)
    return progress.report(new vscode.LanguageModelToolCallPart(`${turn}_${results.length}`, call.name, call.input));

  fs.writeFileSync(file(`${turn}.tmp`), JSON.stringify(results.map((part) => part.content.map(textOf).join(''))));
  fs.renameSync(file(`${turn}.tmp`), file(`${turn}.out`));
  progress.report(new vscode.LanguageModelTextPart('Done.'));
}

function sendPrompt() {
  const query = fs.existsSync(file('prompt')) && fs.readFileSync(file('prompt'), 'utf8');
  if (!query) return;
  fs.rmSync(file('prompt'));
  const modelSelector = { vendor: 'scripted' };
  vscode.commands.executeCommand('workbench.action.chat.open', { query, mode: 'agent', modelSelector });
}

exports.activate = (context) => {
  const model = {
    id: 'scripted',
    // VS Code picks a contributed model's edit tools by its name.
    name: process.env.MODEL_FAMILY,
    family: process.env.MODEL_FAMILY,
    version: '1',
    maxInputTokens: 900_000,
    maxOutputTokens: 8000,
    capabilities: { toolCalling: true },
  };
  vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [model],
    provideTokenCount: async () => 1,
    provideLanguageModelChatResponse: respond,
  });
  const timer = setInterval(sendPrompt, 100);
  context.subscriptions.push({ dispose: () => clearInterval(timer) });
};
