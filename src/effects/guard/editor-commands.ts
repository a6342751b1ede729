import { excerpt } from '../../model/text';
import type { Prediction } from '../prediction';
import { tampering } from './protected-files';

/** They show, find or save what is already there. */
const HARMLESS = [
  'vscode.open',
  'vscode.diff',
  'revealInExplorer',
  'markdown.showPreview',
  'markdown.showPreviewToSide',
  'editor.action.formatDocument',
  'editor.action.organizeImports',
  'typescript.restartTsServer',
  'workbench.action.files.save',
  'workbench.action.files.saveAll',
  'workbench.action.findInFiles',
  'workbench.actions.view.problems',
  'workbench.view.explorer',
  'workbench.view.scm',
];

const RUNS_CODE = new Map([
  ['testing.runAll', "run the project's tests"],
  ['notebook.cell.execute', 'run a notebook cell'],
]);

/** One of Writ's commands, its views or the extension's id, alone or in a link. */
const NAMES_WRIT = /("|command:|:\/\/|view\.extension\.)writ[."]/i;

/** They stop the extension, or press keys and buttons that may be its own. */
const REACHES_WRIT =
  /disableAll|disableExtensions|extension\.bisect|acceptSelectedQuickOpenItem|submitComment|acceptPrimaryAction|^list\.select/i;

/** A command that an agent runs through the editor. Arguments count too: `runCommands` and links can start others. */
export function predictEditorCommand(prediction: Prediction, { id, args }: { id: string; args: unknown }): void {
  const words = JSON.stringify([id, args]);
  const running = RUNS_CODE.get(id);
  if (NAMES_WRIT.test(words)) prediction.report(tampering("use Writ's own commands, which are for the user"));
  else if (words.split('"').some((word) => REACHES_WRIT.test(word)))
    prediction.report(tampering(`run ${excerpt(id)}, which can act on Writ`));
  else if (running) {
    prediction.report({ kind: 'code.run', summary: running, target: id });
    prediction.inexact("it runs the project's code");
  } else if (!HARMLESS.includes(id) || /command:|vscode(-\w+)?:/i.test(words))
    prediction.unknown(`run the editor command ${excerpt(`${id} ${JSON.stringify(args) ?? ''}`)}`);
}
