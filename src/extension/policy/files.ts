import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { count, excerpt } from '../../model/text';
import type { Verdict } from '../../model/verdict';
import { starterPolicy } from '../../policy/schema';
import type { PolicyStatus } from '../../protocol/editor';
import { describeAction } from '../../wording/headline';
import { ago, capitalized } from '../../wording/phrases';
import { label, markdown, oneLine } from '../../wording/safe-text';
import { closeTabs } from '../addresses';
import { type Commands, mention, notify } from '../commands';
import type { Comments } from '../comments';
import type { Connection } from '../connection';
import type { Documents } from '../documents';
import { firstChangedLine } from '../questions/placement';
import { STAYS_OPEN, type Status } from '../status';
import { button } from '../wording/comment';

const VERDICT_WORDS: Record<Verdict, string> = { allow: 'allowed', ask: 'asked', deny: 'blocked' };
const ReviewedPolicy = z.object({ folder: z.string(), blob: z.string() });

interface FolderPolicy {
  folder: string;
  policy: PolicyStatus;
}

async function createAndOpen(file: string, layer: 'user' | 'workspace'): Promise<void> {
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.writeFile(file, starterPolicy(layer), { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
  await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
}

/** The policy that is in front, else the only one, else the person's pick. Folders of one repository share theirs. */
async function choose(among: FolderPolicy[]): Promise<FolderPolicy | undefined> {
  const distinct = [...new Map(among.map((entry) => [entry.policy.file, entry])).values()];
  const inFront = distinct.find(({ policy }) => policy.file === vscode.window.activeTextEditor?.document.uri.fsPath);
  if (inFront || distinct.length === 1) return inFront ?? distinct[0];
  const items = distinct.map((entry) => ({
    ...entry,
    label: label(path.basename(entry.folder)),
    description: label(entry.policy.file),
  }));
  return vscode.window.showQuickPick(items, { title: "Which folder's policy?", ...STAYS_OPEN });
}

/** Creating `.writ/policy.json`, trying an edit of it on recent decisions, and accepting what it loosens. */
export function policyFileCommands(
  connection: Connection,
  status: Status,
  documents: Documents,
  comments: Comments,
): Commands {
  const announced = new Set<string>();
  let review: { blob: string; thread: vscode.CommentThread } | undefined;

  async function endReview() {
    const { thread } = review ?? {};
    review = undefined;
    thread?.dispose();
    await closeTabs((uri) => uri.toString() === thread?.uri.toString());
  }

  status.onDidChange(() => {
    const waiting = [...status.policies].flatMap(([folder, policy]) =>
      policy.unaccepted && !status.isDeclined(policy) ? { folder } : [],
    );
    const isReviewed = ({ unaccepted }: PolicyStatus) => unaccepted?.blob === review?.blob;
    if (review && ![...status.policies.values()].some(isReviewed)) connection.inBackground(endReview());
    for (const folder of announced) if (!waiting.some((policy) => policy.folder === folder)) announced.delete(folder);
    for (const { folder } of waiting.filter((policy) => !announced.has(policy.folder))) {
      announced.add(folder);
      notify(
        'information',
        `The policy of ${path.basename(folder)} loosens Writ. That part is off until you accept it.`,
        {
          Review: ['writ.reviewPolicy', folder],
        },
      );
    }
  });

  async function policies(): Promise<FolderPolicy[]> {
    await status.leaveDemo();
    if (!connection.folders.length) throw new Error('open a folder first.');
    return [...status.policies].map(([folder, policy]) => ({ folder, policy }));
  }

  async function openPolicy() {
    const file = (await choose(await policies()))?.policy.file;
    if (file) await createAndOpen(file, 'workspace');
  }

  async function openUserPolicy() {
    await status.leaveDemo();
    await createAndOpen(connection.where.policy, 'user');
  }

  async function reviewPolicy(argument: unknown) {
    const waiting = (await policies()).filter(({ policy }) => policy.unaccepted);
    if (!waiting.length) return notify('information', 'No saved policy waits for you to accept it.');
    const { folder, policy } = waiting.find((entry) => entry.folder === argument) ?? (await choose(waiting)) ?? {};
    if (!policy?.unaccepted) return;

    await endReview();
    const { acceptedText, text, blob, loosens } = policy.unaccepted;
    const name = vscode.Uri.file(policy.file).path;
    const proposed = await vscode.workspace.openTextDocument(documents.holding(name, text));
    await vscode.commands.executeCommand(
      'vscode.diff',
      documents.holding(name, acceptedText),
      proposed.uri,
      'policy.json (accepted ↔ new)',
    );
    const body = [
      "**This workspace's policy would loosen Writ**",
      loosens.map((loosening) => `- ${markdown(loosening)}`).join('\n'),
      'Anyone who can change the repository can write this file. Until you accept it, only what it tightens applies.',
      [
        button('Accept', 'writ.acceptPolicy', { folder, blob }, 'primary'),
        button('Decline', 'writ.declinePolicy', { folder, blob }, 'secondary'),
      ].join('&emsp;'),
    ].join('\n\n');
    review = {
      blob,
      thread: comments.open(proposed, firstChangedLine(acceptedText, text), 'policy', 'Waiting for your review', body),
    };
  }

  async function acceptPolicy(argument: unknown) {
    await connection.call('acceptPolicy', ReviewedPolicy.parse(argument));
    await status.refresh();
  }

  async function declinePolicy(argument: unknown) {
    const { folder, blob } = ReviewedPolicy.parse(argument);
    const policy = status.policies.get(folder);
    if (policy) await status.decline(policy, blob);
    await endReview();
    mention('What this policy loosens stays off');
  }

  /** The policy whose button was clicked or that is in front, be it the user's own, or else a workspace's. */
  async function previewPolicy(argument: unknown) {
    const among = await policies();
    const { fsPath } = (argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri) ?? {};
    const shown = among.flatMap(({ policy }) => [policy.userFile, policy.file]).find((file) => file === fsPath);
    const file = shown ?? (await choose(among))?.policy.file;
    if (!file) return;
    if (!existsSync(file))
      return notify('information', 'This workspace has no policy to preview.', { Create: ['writ.openPolicy'] });
    const document = await vscode.workspace.openTextDocument(file);
    const { parsePolicy } = await import('../../policy/parse');
    const [problem] = parsePolicy(document.getText()).problems;
    if (problem) throw new Error(`mend line ${problem.line} of the policy first: ${problem.message}`);
    const changes = await connection.call('previewPolicy', {
      folders: connection.folders,
      file,
      text: document.getText(),
    });
    if (!changes.length) return notify('information', 'This policy would change none of the recent decisions.');
    const items = changes.map(({ decision, from, to }) => ({
      label: label(capitalized(describeAction(decision))),
      description: `${VERDICT_WORDS[from]} → ${VERDICT_WORDS[to]} · ${ago(decision.manifest.at)}`,
      detail: decision.command && label(excerpt(decision.command)),
      id: decision.id,
    }));
    const title = `This policy would change ${count(changes.length, 'recent decision')}`;
    const chosen = await vscode.window.showQuickPick(items, { title, matchOnDetail: true });
    if (chosen) await vscode.commands.executeCommand('writ.showReceipt', chosen.id);
  }

  return {
    'writ.openPolicy': openPolicy,
    'writ.openUserPolicy': openUserPolicy,
    'writ.reviewPolicy': reviewPolicy,
    'writ.acceptPolicy': acceptPolicy,
    'writ.declinePolicy': declinePolicy,
    'writ.previewPolicy': previewPolicy,
  };
}

/** Shows what the service could not read in a policy file as errors. VS Code's own schema check gives only warnings. */
export function reportPolicyProblems(status: Status): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('writ');
  function mark() {
    // Every folder reports the problems of the user's own file.
    const all = [...status.policies.values()].flatMap((policy) => policy.problems);
    const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
    diagnostics.clear();
    diagnostics.set(
      [...distinct.values()].map(({ file, line, message }) => {
        const index = Math.max(line - 1, 0);
        const diagnostic = new vscode.Diagnostic(new vscode.Range(index, 0, index, 1000), oneLine(message));
        diagnostic.source = 'Writ';
        return [vscode.Uri.file(file), [diagnostic]];
      }),
    );
  }
  status.onDidChange(mark);
  // A document that is reloaded from the disk moves the marks that were set on it before.
  const reloads = vscode.workspace.onDidChangeTextDocument(({ document: { uri, isDirty } }) => {
    if (uri.path.endsWith('/policy.json') && !isDirty) mark();
  });
  return vscode.Disposable.from(diagnostics, reloads);
}
