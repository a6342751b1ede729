import * as vscode from 'vscode';
import * as z from 'zod';
import { isOwnTool, type Task } from '../../protocol/agent';
import type { ToolInvoker } from '../../protocol/editor-client';
import { lentTools, tokenFor } from '../planning/models';
import { invokeOwn } from './own-tools';

const PackageJson = z.object({
  isBuiltin: z.literal(false).optional(),
  contributes: z.object({ languageModelTools: z.array(z.object({ name: z.string() })) }),
});

const TextResource = z.object({
  mimeType: z.string().regex(/^text\/|^application\/json/),
  data: z.instanceof(Uint8Array),
});
const Failure = z.object({ hasError: z.literal(true) });
/** VS Code's whole result when a person presses Skip on its confirmation. */
const SKIPPED = /^The user chose to skip the tool call[^\n]*$/;

/**
 * The tools of MCP servers and of other extensions. Those of VS Code's own agent are left out: its edit tools fail
 * outside it, and its terminal, tasks and subagents would act where the gate cannot see.
 */
export function editorTools(): Task['tools'] {
  const contributed = vscode.extensions.all
    .filter(({ id }) => !/^github\.copilot/i.test(id))
    .flatMap(({ packageJSON }) => PackageJson.safeParse(packageJSON).data?.contributes.languageModelTools ?? [])
    .map(({ name }) => name);
  return lentTools(contributed);
}

/** With a chat's token, VS Code shows a tool's own confirmation in that chat, and otherwise in a dialog. */
export function invoker(folder: string, toolInvocationToken?: vscode.ChatParticipantToolToken): ToolInvoker {
  const hasUnsavedChanges = (file: string) =>
    vscode.workspace.textDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === file);
  return async ({ tool, input }, signal) => {
    if (isOwnTool(tool)) return invokeOwn(tool, input, { folder, hasUnsavedChanges, signal });
    const result = await vscode.lm.invokeTool(tool, { input, toolInvocationToken }, tokenFor(signal));
    const output = result.content.flatMap(textOf).join('\n');
    return { outcome: Failure.safeParse(result).success || SKIPPED.test(output) ? 'failed' : 'ok', output };
  };
}

function textOf(part: unknown): string[] {
  if (part instanceof vscode.LanguageModelTextPart) return [part.value];
  const resource = TextResource.safeParse(part).data;
  return resource ? [new TextDecoder().decode(resource.data)] : [];
}
