import * as z from 'zod';
import type { CallResult } from '../../model/event';
import { textOf } from '../tools';

const Shell = z.looseObject({
  stdout: z.string(),
  stderr: z.string().default(''),
  interrupted: z.boolean().optional(),
  backgroundTaskId: z.string().optional(),
  backgroundOutputPath: z.string().optional(),
  persistedOutputPath: z.string().optional(),
});
const FileText = z.looseObject({ file: z.looseObject({ content: z.string() }) });
const Page = z.looseObject({ result: z.string() });
const Matches = z.looseObject({ content: z.string().optional(), filenames: z.array(z.string()) });
const Plan = z.object({
  plan: z.string().nullish(),
  isAgent: z.boolean().optional(),
  awaitingLeaderApproval: z.boolean().optional(),
});
const Answers = z.object({ answers: z.record(z.string(), z.string()), afkTimeoutMs: z.number().optional() });

/** What came of a call of one of Claude Code's tools. A string is taken as the output itself. */
export function claudeResult(tool: string, response: unknown, failed = false): CallResult {
  if (failed) return { outcome: 'failed', output: textOf(response) };
  if (typeof response === 'string') return { outcome: 'ok', output: response };
  return { outcome: 'ok', ...(resultByTool(tool, response) ?? { output: textOf(response) }) };
}

function resultByTool(tool: string, response: unknown): Partial<CallResult> | undefined {
  switch (tool) {
    case 'Bash':
    case 'PowerShell': {
      const run = Shell.safeParse(response).data;
      return (
        run && {
          ...(run.interrupted && { outcome: 'failed' }),
          ...(run.backgroundTaskId && { early: true }),
          output: [run.stdout, run.stderr].filter(Boolean).join('\n'),
          outputFile: run.persistedOutputPath ?? run.backgroundOutputPath,
        }
      );
    }
    case 'Monitor':
      return { early: true, output: '' };
    case 'Read':
      // Images, PDFs and notebooks come in other shapes, which hold no plain text.
      return { output: FileText.safeParse(response).data?.file.content };
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit':
      // The response holds the whole old file, which the model is not shown.
      return { output: '' };
    case 'Grep':
    case 'Glob': {
      const matches = Matches.safeParse(response).data;
      return matches && { output: matches.content ?? matches.filenames.join('\n') };
    }
    case 'WebFetch': {
      const page = Page.safeParse(response).data;
      return page && { output: page.result };
    }
    case 'ExitPlanMode': {
      const plan = Plan.safeParse(response).data;
      // A subagent leaves plan mode without any person having seen its plan.
      return (
        plan && {
          output: plan.plan ?? '',
          ...((plan.isAgent || plan.awaitingLeaderApproval) && { outcome: 'skipped' }),
        }
      );
    }
    case 'AskUserQuestion': {
      const given = Answers.safeParse(response).data;
      if (!given || given.afkTimeoutMs !== undefined) return undefined;
      return { output: '', answers: Object.entries(given.answers).map(([question, answer]) => ({ question, answer })) };
    }
  }
  return undefined;
}

/** The response with other output in it. Claude Code ignores a replacement that is not in the tool's own shape. */
export function withOutput(tool: string, response: unknown, output: string): unknown {
  if (tool.startsWith('mcp__')) return [{ type: 'text', text: output }];
  const run = Shell.safeParse(response).data;
  if (run) return { ...run, stdout: output, stderr: '' };
  const read = FileText.safeParse(response).data;
  if (read) return { ...read, file: { ...read.file, content: output } };
  const page = Page.safeParse(response).data;
  if (page) return { ...page, result: output };
  const matches = Matches.safeParse(response).data;
  return matches?.content === undefined ? undefined : { ...matches, content: output };
}
