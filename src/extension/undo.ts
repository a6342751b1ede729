import * as vscode from 'vscode';
import * as z from 'zod';
import type { PastUndo } from '../model/decision';
import { count, listed } from '../model/text';
import type { UndoItem, UndoReport, UndoRequest } from '../protocol/undo';
import { label, oneLine } from '../wording/safe-text';
import { closeTabs, decisionIdOf, documentAt, shownFile, uriOf } from './addresses';
import { type Commands, mention, notify } from './commands';
import type { Connection } from './connection';
import { icon, type TreeRow } from './views/tree';

/** More than this in one multi-file diff would stall the window. */
export const MOST_FILES_IN_A_DIFF = 500;
const DOUBLE_CLICK_MS = 700;

/** A request or an undo in the Activity view, or a notification's button. */
const UndoTarget = z.object({ undoId: z.string() });

interface UndoChoice extends vscode.QuickPickItem {
  names?: string[];
  mayBeYours?: true;
}

/** Taking back an action at once, a request after a look at its whole change, and an undo. */
export function undoCommands(connection: Connection): Commands {
  const underWay = new Set<string>();

  /** The second click of a double click does nothing. */
  async function once(id: string | undefined, run: (id: string) => Promise<void>) {
    if (id === undefined) throw new Error('choose an action in the Activity view first.');
    if (underWay.has(id)) return;
    underWay.add(id);
    await run(id).finally(() => setTimeout(() => underWay.delete(id), DOUBLE_CLICK_MS));
  }

  function call(request: UndoRequest): Promise<UndoReport> {
    const unsaved = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri.fsPath);
    return connection.call('undo', { ...request, unsaved });
  }

  async function undo(request: UndoRequest) {
    const { id, items } = await call(request);
    if (items.length === 0) return mention('nothing is left to undo');
    notify(items.some(({ why }) => why) ? 'warning' : 'information', describeUndo(items), {
      ...(items.some(({ mayBeYours }) => mayBeYours) && {
        'Choose Files': ['writ.undoRequest', { undoId: request.id }],
      }),
      ...(id && { 'Take Back': ['writ.takeBackUndo', { undoId: id }] }),
    });
  }

  async function review(id: string) {
    const [usual, whole] = [await call({ id, dryRun: true }), await call({ id, dryRun: true, pick: 'all' })];
    const choices = choicesFor(usual.items, whole.items);
    if (!choices.some(({ names }) => names)) return undo({ id });
    await showDiff(whole.items);
    const stays = whole.items.filter(({ why }) => why);
    const picked = await vscode.window.showQuickPick(choices, {
      title: 'Choose what to undo',
      placeHolder: stays.length > 0 ? label(describeUndo(stays)) : 'Press Enter to take back what is checked',
      canPickMany: true,
      // The diff behind the list can be read meanwhile.
      ignoreFocusOut: true,
    });
    await closeTabs((uri) => documentAt(uri)?.type === 'version');
    if (!picked?.length) return;
    const namesOf = (some: readonly UndoChoice[]) => some.flatMap(({ names = [] }) => names);
    const pick = namesOf(picked.filter(({ mayBeYours }) => mayBeYours));
    const isAll = choices.every((choice) => !choice.picked || picked.includes(choice));
    await undo({ id, pick, only: isAll ? undefined : namesOf(picked) });
  }

  const idOf = (argument: unknown) => UndoTarget.safeParse(argument).data?.undoId;
  return {
    'writ.undo': (argument) => once(decisionIdOf(argument), (id) => undo({ id })),
    'writ.undoRequest': (argument) => once(idOf(argument), review),
    'writ.takeBackUndo': (argument) => once(idOf(argument), (id) => undo({ id })),
  };
}

export function undoRow({ id, at, names, undone }: PastUndo): TreeRow {
  return {
    id,
    undoId: id,
    label: oneLine(`You undid ${listed(names.map(shownName), 2)}`),
    description: undone ? 'taken back' : '',
    tooltip: oneLine(`${listed(names.map(shownName), 20)}, ${new Date(at).toLocaleString()}`),
    iconPath: icon('history'),
    contextValue: undone ? 'reverted' : 'reversal',
  };
}

/** "Restored a and b. Removed c. Left alone: d has changed since." */
function describeUndo(items: readonly UndoItem[]): string {
  const named = (outcome: UndoItem['outcome']) =>
    listed(
      items
        .filter((item) => item.outcome === outcome && !item.built)
        .map(({ name, why }) => [shownName(name), why].filter(Boolean).join(' ')),
    );
  const built = items.filter((item) => item.built).length;
  return [
    named('restored') && `Restored ${named('restored')}.`,
    named('removed') && `Removed ${named('removed')}.`,
    named('left') && `Left alone: ${named('left')}.`,
    built > 0 && `Took back ${count(built, 'file')} of caches and build output.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `usual` is what undo takes back by itself, and `whole` what it could with all that may be the user's. */
function choicesFor(usual: readonly UndoItem[], whole: readonly UndoItem[]): UndoChoice[] {
  const choiceOf = ({ name, outcome }: UndoItem): UndoChoice => ({
    label: label(shownName(name)),
    description: outcome === 'removed' ? 'remove' : 'restore',
    names: [name],
  });
  const doubtful = new Set(usual.filter(({ mayBeYours }) => mayBeYours).map(({ name }) => name));
  const yours = whole.filter(({ name, why }) => doubtful.has(name) && !why);
  const built = usual.filter((item) => item.built).map(({ name }) => name);
  return [
    ...usual.filter((item) => !item.why && !item.built).map((item) => ({ ...choiceOf(item), picked: true })),
    ...(built.length > 0
      ? [{ label: 'Caches and build output', description: count(built.length, 'file'), names: built, picked: true }]
      : []),
    ...yours.map((item): UndoChoice => {
      const choice = choiceOf(item);
      return { ...choice, description: `${choice.description}, though it may be your work`, mayBeYours: true };
    }),
  ];
}

/** From what undo would bring back to what is there now, so that it reads as the agent's change. */
async function showDiff(items: readonly UndoItem[]): Promise<void> {
  const changes = items.flatMap(({ change, built }) => (change && !built ? change : []));
  const resources = changes.slice(0, MOST_FILES_IN_A_DIFF).map((change) => {
    const file = shownFile(change);
    return [
      file,
      ...[change.after, change.before].map((side) => uriOf(file.path, { type: 'version', blob: side?.blob })),
    ];
  });
  if (resources.length > 0) await vscode.commands.executeCommand('vscode.changes', 'Changes to undo', resources);
}

function shownName(name: string): string {
  return vscode.workspace
    .asRelativePath(name)
    .replace(/^refs\/heads\//, 'the branch ')
    .replace(/^refs\/(remotes\/)?/, '');
}
