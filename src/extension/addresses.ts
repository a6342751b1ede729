import * as vscode from 'vscode';
import * as z from 'zod';
import type { Decision } from '../model/decision';
import type { FileChange } from '../model/delta';
import { excerpt } from '../model/text';
import { describeAction } from '../wording/headline';
import { capitalized } from '../wording/phrases';
import { unmasked } from '../wording/safe-text';

export const SCHEME = 'writ';

/** What a read-only document of Writ shows. It is the query of its URI, whose path gives the title and the language. */
const DocumentAddress = z.discriminatedUnion('type', [
  z.object({ type: z.literal('before'), decision: z.string(), blob: z.string().nullable().optional() }),
  z.object({ type: z.literal('after'), decision: z.string(), blob: z.string().nullable().optional() }),
  z.object({ type: z.literal('version'), blob: z.string().nullable().optional() }),
  z.object({ type: z.literal('receipt'), decision: z.string() }),
  z.object({ type: z.literal('evidence'), blob: z.string() }),
  z.object({ type: z.literal('text'), key: z.string() }),
]);
type DocumentAddress = z.infer<typeof DocumentAddress>;

export function uriOf(path: string, address: DocumentAddress): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify(address) });
}

export function documentAt(uri: vscode.Uri): DocumentAddress | undefined {
  return uri.scheme === SCHEME ? DocumentAddress.parse(JSON.parse(uri.query)) : undefined;
}

/** A title as the last part of a path; the manifest picks the language by its ending. The division slash keeps "origin/main" in one piece. */
export const titlePath = (title: string) => `/${excerpt(title, 40).replace(/[/\\]/g, '∕')}`;

/** Tabs and headers show a file's name as it is, so what it hides is spelled out. */
export const shownFile = ({ path }: FileChange) => vscode.Uri.file(unmasked(path).replaceAll('\\u{', '{U+'));

/** A side with no file has no blob, and one whose content is not known has a null one. */
export function sideUri(decision: Decision, change: FileChange, type: 'before' | 'after'): vscode.Uri {
  return uriOf(shownFile(change).path, { type, decision: decision.id, blob: change[type]?.blob });
}

export function receiptUri(decision: Decision): vscode.Uri {
  return uriOf(`${titlePath(capitalized(describeAction(decision)))} (receipt)`, {
    type: 'receipt',
    decision: decision.id,
  });
}

export function decisionOfUri(uri: vscode.Uri | undefined): string | undefined {
  const address = uri && documentAt(uri);
  return address && 'decision' in address ? address.decision : undefined;
}

/** The stable API has no class for the input of a multi-file diff. */
const MultiDiff = z.object({ textDiffs: z.array(z.object({ modified: z.custom<vscode.Uri>() })) });
export const isMultiDiff = (tab: vscode.Tab | undefined) => MultiDiff.safeParse(tab?.input).success;

/** The document that a tab shows: the right side of a diff, and the first file of a multi-file diff. */
export function uriOfTab(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  if (input instanceof vscode.TabInputText) return input.uri;
  if (input instanceof vscode.TabInputTextDiff) return input.modified;
  return MultiDiff.safeParse(input).data?.textDiffs[0]?.modified;
}

/** Where to open something that explains the tab in front, so that both can be seen. */
export function columnForDetails(): vscode.ViewColumn {
  const { activeTab, viewColumn } = vscode.window.tabGroups.activeTabGroup;
  if (!decisionOfUri(uriOfTab(activeTab)) && !(activeTab?.input instanceof vscode.TabInputWebview)) return viewColumn;
  return viewColumn > vscode.ViewColumn.One ? viewColumn - 1 : vscode.ViewColumn.Beside;
}

export async function closeTabs(showing: (uri: vscode.Uri) => boolean): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const matching = tabs.filter((tab) => {
    const uri = uriOfTab(tab);
    return uri && showing(uri);
  });
  await vscode.window.tabGroups.close(matching, true);
}

/** The decision that a command is about: given as an id, a row of a tree, a document, a comment thread or a reply. */
export function decisionIdOf(argument: unknown): string | undefined {
  if (typeof argument === 'string') return argument;
  if (argument instanceof vscode.Uri) return decisionOfUri(argument);
  if (typeof argument !== 'object' || argument === null) return undefined;
  if ('thread' in argument) return decisionIdOf(argument.thread);
  if ('uri' in argument) return decisionIdOf(argument.uri);
  return 'decisionId' in argument ? decisionIdOf(argument.decisionId) : undefined;
}
