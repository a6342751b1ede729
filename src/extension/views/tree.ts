import * as vscode from 'vscode';
import type { AttributedField } from '../../model/field';
import { isUnbacked } from '../../model/field';
import { backingOf, shownValue } from '../../wording/phrases';
import { oneLine } from '../../wording/safe-text';
import { sourceTarget } from '../wording/comment';

/** A row is its own tree item, and is what the commands of its menu get. Its texts are plain, never Markdown. */
export interface TreeRow extends vscode.TreeItem {
  children?: () => TreeRow[] | Promise<TreeRow[]>;
  answerId?: string;
  decisionId?: string;
  /** When the row last changed its place. */
  movedAt?: number;
  undoId?: string;
  session?: string;
  host?: string;
}

/** A row that went at once would let the next one slide under the second half of a double click. */
export const TIME_AN_ENDED_ROW_STAYS_MS = 2000;

export const icon = (id: string, color?: string) =>
  new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
export const WARNING = 'list.warningForeground';
export const ERROR = 'list.errorForeground';
export const GOOD = 'charts.green';

export function createTree(id: string, roots: () => TreeRow[] | Promise<TreeRow[]>, { showCollapseAll = false } = {}) {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<TreeRow>(id, {
    showCollapseAll,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children?.() : roots()),
    },
  });
  return { view, refresh: () => changed.fire() };
}

/** Gives a row its children, if there are any. */
export function withChildren(rows: TreeRow[], state = vscode.TreeItemCollapsibleState.Collapsed): TreeRow {
  return rows.length ? { children: () => rows, collapsibleState: state } : {};
}

export function fieldRow(field: AttributedField): TreeRow {
  const backing = oneLine(backingOf(field));
  return {
    label: shownValue(field),
    description: backing,
    tooltip: `${oneLine(field.name)}: ${shownValue(field)}\n${backing}`,
    iconPath: isUnbacked(field) ? icon('warning', WARNING) : icon('verified'),
    command: field.source && {
      command: 'writ.showSource',
      title: 'Show Source',
      arguments: [sourceTarget(field.source, field.value)],
    },
  };
}
