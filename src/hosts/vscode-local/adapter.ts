import os from 'node:os';
import * as z from 'zod';
import type { Action } from '../../model/action';
import type { CallResult } from '../../model/event';
import type { HookAdapter } from '../adapter';
import { denial, noteToModel, spellVerdict } from '../replies';
import { editorShell } from '../shells';
import { jsonIn, textOf } from '../tools';
import { localOperation } from './tools';

const SKIPPED = 'The user chose to skip the tool call';
const AUTOPILOT = 'The user is not available';
const STILL_RUNNING = /(is|is now) running in terminal with ID/;
const SAVED_OUTPUT = /\[Output too large \(\d+KB\)\. Full output saved to: (.+copilot-terminal-output.+)\]/;

const Review = z.object({ rejected: z.literal(false), feedback: z.literal('').optional() });
const Questions = z.object({ questions: z.array(z.object({ header: z.string(), question: z.string() })) });
const Answers = z.object({
  answers: z.record(z.string(), z.object({ selected: z.array(z.string()), freeText: z.string().nullable() })),
});

/** The agent that runs inside VS Code's extension host. It reads Copilot's hook file. */
export const vscodeLocal: HookAdapter = {
  host: 'vscode-local',
  events: {
    SessionStart: 'session-start',
    UserPromptSubmit: 'prompt',
    PreToolUse: 'proposal',
    PostToolUse: 'result',
    Stop: 'turn-end',
  },
  canAsk: true,
  rewrites: ['run_in_terminal'],
  windowsShell: (_payload, context) => editorShell(context),
  // A window with no folder sends no `cwd`, and its terminal starts at home.
  normalize: (raw) => ({ cwd: os.homedir(), ...raw }),
  interpret: (tool, payload, context) => ({ operation: localOperation(tool, payload.tool_input, context) }),
  result: (action, payload) => resultOf(action, textOf(payload.tool_response)),
  prompt: (text) => ({ text, typed: !/^\s*\[Terminal \S+ notification:/.test(text) }),
  denial,
  // It cannot withhold a result.
  spell: (reply, event) =>
    reply.type === 'feedback' ? noteToModel('PostToolUse', reply.note) : spellVerdict(reply, event),
};

function resultOf({ operation, input }: Action, response: string): CallResult {
  if (response.startsWith(SKIPPED)) return { outcome: 'skipped' };
  switch (operation.type) {
    case 'edit':
      return { outcome: 'ok', output: response, early: true };
    case 'shell':
      return {
        outcome: 'ok',
        output: response,
        outputFile: SAVED_OUTPUT.exec(response)?.[1],
        ...(STILL_RUNNING.test(response) && { early: true }),
      };
    case 'plan':
      return { outcome: jsonIn(response, Review) ? 'ok' : 'skipped' };
    case 'question':
      return { outcome: 'ok', output: '', answers: answersTo(input, response) };
    default:
      // For many tools the hook gets an empty string, whatever the model got.
      return { outcome: 'ok', output: response || undefined };
  }
}

function answersTo(input: unknown, response: string): CallResult['answers'] {
  const given = new Map(Object.entries(jsonIn(response, Answers)?.answers ?? {}));
  return Questions.safeParse(input).data?.questions.flatMap(({ header, question }) => {
    const { selected = [], freeText } = given.get(header) ?? {};
    const answer = [...selected, freeText].filter(Boolean).join(', ');
    return answer && !answer.startsWith(AUTOPILOT) ? [{ question, answer }] : [];
  });
}
