import type { Action } from '../model/action';
import type { Analysis } from '../model/effect';
import { excerpt, messageOf } from '../model/text';
import type { AnalysisContext } from './context';
import { conclude } from './disk/outcome';
import { predictEdits } from './edit/edits';
import { TooComplex } from './effort';
import { predictEditorCommand, tamperingByCommands } from './guard/programs';
import { Prediction } from './prediction';
import { predictSearch } from './programs/files/secret-lines';
import { predictFetch, predictWebSearch } from './programs/network/request';
import { predictShell } from './shell/shell';
import { inEitherShell, type ShellDialect } from './shell/zsh';
import { predictToolCall } from './tools/tool-call';

/** What an action would do. An adapter that fails adds an unknown effect, which asks. */
export function analyze(action: Action, context: AnalysisContext): Promise<Analysis> {
  return inEitherShell(context.workspace, (dialect) => analyzeIn(dialect, action, context));
}

async function analyzeIn(dialect: ShellDialect, action: Action, context: AnalysisContext): Promise<Analysis> {
  const prediction = new Prediction(context);
  try {
    await predict(action, prediction, dialect);
  } catch (error) {
    prediction.unknown(
      error instanceof TooComplex
        ? `make a call that ${error.message}, which is more than Writ follows; split it into simpler ones`
        : `run ${excerpt(action.tool)}, which Writ failed to analyse (${excerpt(messageOf(error), 400)})`,
    );
  }
  const analysis = await conclude(prediction);
  for (const finding of tamperingByCommands(analysis.effects, context.workspace))
    analysis.effects.push({ ...finding, fields: finding.fields ?? [] });
  return analysis;
}

async function predict(action: Action, prediction: Prediction, dialect: ShellDialect): Promise<void> {
  const { operation } = action;
  const cwd = prediction.disk.resolve('/', action.cwd);
  switch (operation.type) {
    case 'shell':
      return predictShell(prediction, operation, cwd, { isAction: true, dialect });
    case 'search':
      return predictSearch(prediction, operation, cwd);
    case 'read':
      for (const file of operation.paths) prediction.shows(prediction.open(prediction.toolPath(cwd, file)));
      return;
    case 'edit':
      return predictEdits(prediction, operation.edits, cwd, action.principal.host);
    case 'fetch':
      return predictFetch(prediction, operation.urls);
    case 'web-search':
      return predictWebSearch(prediction, operation.query);
    case 'tool':
      return predictToolCall(prediction, action.tool, operation);
    case 'editor-command':
      return predictEditorCommand(prediction, operation);
    case 'delegate':
      return prediction.shows([{ kind: 'agent', name: "a subagent's report" }]);
    case 'memory':
      return prediction.report({
        kind: 'config.change',
        topic: 'agent-instructions',
        summary: 'change its memory, which later sessions read',
        target: 'memory',
      });
    case 'unknown':
      return prediction.unknown(`call ${excerpt(action.tool)}: ${operation.why}`);
    case 'plan':
    case 'question':
    case 'bookkeeping':
      return;
  }
}
