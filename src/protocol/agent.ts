import * as z from 'zod';
import { ModelQuestion } from '../model/language-model';
import { PlanStep, Usage } from '../model/plan';
import { ModelOffer } from './planning';

const path = z.string().min(1).describe('Relative to the project folder');
const line = z.int().min(1).optional();
const glob = z.string().min(1).optional().describe('Only paths that match, such as "src/**" or "*.py"');

/** The inputs of the tools that Writ brings itself, because the editor's own do not work outside its agent. */
export const OWN_INPUTS = {
  read_file: z.strictObject({ path, startLine: line, endLine: line }),
  list_files: z.strictObject({ glob }),
  search_files: z.strictObject({ pattern: z.string().min(1).describe('An extended regular expression'), glob }),
  edit_file: z.strictObject({ path, oldText: z.string().min(1), newText: z.string() }),
  create_file: z.strictObject({ path, content: z.string() }),
  run_command: z.strictObject({ command: z.string().min(1) }),
};
export type OwnTool = keyof typeof OWN_INPUTS;
export type OwnInput<Name extends OwnTool> = z.infer<(typeof OWN_INPUTS)[Name]>;
export const isOwnTool = (name: string): name is OwnTool => Object.hasOwn(OWN_INPUTS, name);

export const Call = z.strictObject({ tool: z.string(), input: z.record(z.string(), z.unknown()) });
export type Call = z.infer<typeof Call>;

/**
 * A window asks for a run of the plan-first agent, and lends its model and tools: `POST /editor/run`.
 * The answer is one `RunEvent` a line. Closing it cancels the run.
 */
export const Task = ModelOffer.omit({ folders: true }).extend({
  folder: z.string().min(1),
  /** What a person typed. */
  request: z.string(),
  attached: z.string().optional(),
  /** How many characters of results fit into one question to the model. */
  room: z.int().min(1000),
});
export type Task = z.infer<typeof Task>;

export const StepProgress = z.strictObject({
  type: z.literal('step'),
  id: z.string(),
  /** `skipped`: there was nothing to do. `stopped`: it was due, and none of it worked. */
  state: z.enum(['running', 'done', 'partly', 'skipped', 'stopped']),
  note: z.string().optional(),
});
export type StepProgress = z.infer<typeof StepProgress>;

export const CallProgress = z.strictObject({
  type: z.literal('call'),
  id: z.string(),
  /** Absent for a read that only the answer needs. */
  step: z.string().optional(),
  summary: z.string(),
  /** `stopped`: by the gate or by a person. `dropped`: by the plan, before the gate. */
  state: z.enum(['waiting', 'running', 'done', 'failed', 'stopped', 'dropped']),
  repair: z.boolean(),
  notes: z.array(z.string()),
  decision: z.string().optional(),
});
export type CallProgress = z.infer<typeof CallProgress>;

/** Any text in these may be a model's or a stranger's. */
export const Progress = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('plan'), steps: z.array(PlanStep) }),
  StepProgress,
  CallProgress,
]);
export type Progress = z.infer<typeof Progress>;

/** `text` is the model's answer, or for `failed` what went wrong. `incomplete`: a step that was due did not work. */
export const Ending = z.strictObject({ outcome: z.enum(['done', 'incomplete', 'failed']), text: z.string() });
export type Ending = z.infer<typeof Ending>;

export const RunEvent = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('started'), session: z.string() }),
  /** To be answered through the method `modelReply`. */
  z.strictObject({ type: z.literal('question'), id: z.string(), question: ModelQuestion }),
  z.strictObject({ type: z.literal('cancel'), id: z.string() }),
  /** The gate has admitted this call. To be answered through the method `toolReply`. */
  z.strictObject({ type: z.literal('invoke'), id: z.string(), call: Call }),
  /** The total so far. */
  z.strictObject({ type: z.literal('usage'), usage: Usage }),
  Ending.extend({ type: z.literal('end') }),
  ...Progress.options,
]);
export type RunEvent = z.infer<typeof RunEvent>;
