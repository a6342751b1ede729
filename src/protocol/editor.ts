import * as z from 'zod';
import { HostName } from '../model/action';
import { Decision, PastAction, PastUndo } from '../model/decision';
import { Evidence } from '../model/evidence';
import { PromptPlanning } from '../model/plan';
import { Prompt } from '../model/prompt';
import { Verdict } from '../model/verdict';
import { ModelReply, ToolReply } from './planning';
import { Report, ReportAnswer } from './report';
import { UndoReport, UndoRequest } from './undo';

/** A question that waits for a person. Its id is that of the decision that asked. */
export const WaitingQuestion = z.strictObject({
  decision: Decision,
  /** What the user had typed when the agent tried this. */
  request: z.string().nullable(),
  /** False once the agent has stopped waiting. An approval then admits its next try. */
  held: z.boolean(),
  /** What a yes for the session covers, in plain words: "pushing fix/cart to origin". Empty where it holds only once. */
  covers: z.array(z.string()),
  /** A yes may cover that for the project too. */
  always: z.boolean(),
});
export type WaitingQuestion = z.infer<typeof WaitingQuestion>;

/** A yes that still holds. */
export const StandingAnswer = z.strictObject({
  id: z.string(),
  at: z.int(),
  /** Fits after "covers". */
  about: z.string(),
  workspace: z.string(),
  /** Null where it holds for the project. */
  session: z.string().nullable(),
});
export type StandingAnswer = z.infer<typeof StandingAnswer>;

export const Choice = z.enum(['once', 'session', 'always', 'reject']);
export type Choice = z.infer<typeof Choice>;

/**
 * `stale`: what it would do, or the policy, changed. `cancelled`: the agent's turn was cancelled, or it moved on.
 * `released`: the action would now pass unasked, as it does during a pause.
 */
export const Settlement = z.enum(['approved', 'rejected', 'stale', 'cancelled', 'released']);
export type Settlement = z.infer<typeof Settlement>;

export const SessionSummary = z.strictObject({
  session: z.string(),
  host: z.string(),
  workspace: z.string(),
  lastAt: z.int(),
  /** The first thing that the user typed. */
  title: z.string(),
  exposed: z.boolean(),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const AgentStatus = z.strictObject({
  host: HostName,
  label: z.string(),
  /** The agent seems to be installed on this machine. */
  present: z.boolean(),
  connected: z.boolean(),
  /** A probe through the installed hook command came back right. Null where none was sent. */
  probed: z.boolean().nullable(),
  /** When it last called its hooks. Null if it has not since they were last changed. */
  lastHeard: z.int().nullable(),
  /** What keeps the guard from being live, each with its remedy. */
  problems: z.array(z.string()),
  /** What this agent can do without any hook seeing it. */
  hiddenRoutes: z.array(z.string()),
});
export type AgentStatus = z.infer<typeof AgentStatus>;

export const PolicyStatus = z.strictObject({
  /** Where the workspace's policy and the user's own belong, whether or not they exist. */
  file: z.string(),
  userFile: z.string(),
  profile: z.enum(['observe', 'balanced', 'strict']),
  answerPrompts: z.boolean(),
  pausedUntil: z.int().nullable(),
  problems: z.array(z.strictObject({ file: z.string(), line: z.int(), message: z.string() })),
  /** The workspace's policy loosens something, and that waits for the user to accept this exact content. */
  unaccepted: z
    .strictObject({ text: z.string(), blob: z.string(), acceptedText: z.string(), loosens: z.array(z.string()) })
    .nullable(),
});
export type PolicyStatus = z.infer<typeof PolicyStatus>;

/** All that a window's status bar and its Agents view show. */
export const GuardStatus = z.strictObject({
  at: z.int(),
  agents: z.array(AgentStatus),
  /** By folder. With no folder open, Writ's own stands in: it has the user's policy and no other. */
  policies: z.record(z.string(), PolicyStatus),
});
export type GuardStatus = z.infer<typeof GuardStatus>;

const nothing = z.strictObject({});
const folder = z.string();

/** What the editor can ask of the service: `POST /editor/NAME`, with the secret. */
export const EDITOR_METHODS = {
  answer: {
    input: z.strictObject({ id: z.string(), choice: Choice, note: z.string().optional() }),
    output: z.strictObject({ settlement: Settlement }),
  },
  /** Those of the projects in these folders, and of their recent sessions. Newest first. */
  answers: { input: z.strictObject({ folders: z.array(folder) }), output: z.array(StandingAnswer) },
  revoke: { input: StandingAnswer.pick({ id: true, session: true }), output: nothing },
  /** The text of a blob of a delta or of evidence, with secrets redacted. Null if it is binary or was not kept. */
  text: { input: z.strictObject({ blob: z.string() }), output: z.strictObject({ text: z.string().nullable() }) },
  evidence: { input: z.strictObject({ id: z.string() }), output: z.strictObject({ evidence: Evidence.nullable() }) },
  /** Newest first. */
  sessions: { input: z.strictObject({ folders: z.array(folder) }), output: z.array(SessionSummary) },
  session: {
    input: z.strictObject({ session: z.string() }),
    output: z.strictObject({
      prompts: z.array(Prompt),
      evidence: z.array(Evidence),
      actions: z.array(PastAction),
      undos: z.array(PastUndo).optional(),
      plans: z.array(PromptPlanning).optional(),
    }),
  },
  modelReply: { input: ModelReply, output: nothing },
  toolReply: { input: ToolReply, output: nothing },
  /** From now on, Writ asks before the agent takes this step of the prompt's plan. */
  strike: { input: z.strictObject({ session: z.string(), prompt: z.string(), step: z.string() }), output: nothing },
  undo: { input: UndoRequest, output: UndoReport },
  /** Records what calls with no result yet have changed so far, so that it can be listed and undone. */
  catchUp: { input: nothing, output: nothing },
  /** A person saved this file in the editor. */
  saved: { input: z.strictObject({ path: z.string() }), output: nothing },
  agents: { input: z.strictObject({ folders: z.array(folder), probe: z.boolean() }), output: z.array(AgentStatus) },
  status: { input: z.strictObject({ folders: z.array(folder), probe: z.boolean() }), output: GuardStatus },
  acceptPolicy: { input: z.strictObject({ folder, blob: z.string() }), output: nothing },
  /** Which recent decisions in these folders would have changed, had a policy file held this text, accepted. */
  previewPolicy: {
    input: z.strictObject({ folders: z.array(folder), file: z.string(), text: z.string() }),
    output: z.array(z.strictObject({ decision: Decision, from: Verdict, to: Verdict })),
  },
  /** Changes the user's own policy file. */
  configure: {
    input: z.strictObject({ profile: PolicyStatus.shape.profile.optional(), answerPrompts: z.boolean().optional() }),
    output: nothing,
  },
  /** How many windows would be asked about this folder. */
  windows: { input: z.strictObject({ folder }), output: z.strictObject({ count: z.int() }) },
  /** A step of an agent that another extension runs. A proposal is held until it is decided. */
  report: { input: Report, output: ReportAnswer },
  /** Zero minutes resumes. */
  pause: { input: z.strictObject({ minutes: z.number().min(0).max(1440) }), output: nothing },
  /** The text of a file with unsaved changes, or null once it has none. */
  unsaved: { input: z.strictObject({ path: z.string(), text: z.string().nullable() }), output: nothing },
};

export type EditorMethod = keyof typeof EDITOR_METHODS;
export type MethodInput<Name extends EditorMethod> = z.infer<(typeof EDITOR_METHODS)[Name]['input']>;
export type MethodOutput<Name extends EditorMethod> = z.infer<(typeof EDITOR_METHODS)[Name]['output']>;

/** A window says which folders it has open: `POST /editor/watch`. The answer is one event a line, until either side ends. */
export const Watch = z.strictObject({ folders: z.array(folder) });

export const EditorEvent = z.discriminatedUnion('type', [
  /** All that wait in this window's folders, oldest first. Sent at the start and on each change. */
  z.strictObject({ type: z.literal('waiting'), questions: z.array(WaitingQuestion) }),
  z.strictObject({ type: z.literal('settled'), id: z.string(), settlement: Settlement }),
  /** The session has new records. */
  z.strictObject({ type: z.literal('activity'), session: z.string() }),
  /** An action did something other than what Writ committed to. */
  z.strictObject({ type: z.literal('escape'), decision: z.string(), messages: z.array(z.string()) }),
  /** Sent at the start and on each change. */
  z.strictObject({ type: z.literal('status'), status: GuardStatus }),
]);
export type EditorEvent = z.infer<typeof EditorEvent>;
