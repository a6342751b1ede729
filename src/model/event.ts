import type { Action, Principal } from './action';

/** `skipped`: the host reported a call that never ran. */
export type CallOutcome = 'ok' | 'failed' | 'skipped';

export interface CallResult {
  outcome: CallOutcome;
  /** What the model got. Absent where the host hides it from hooks. */
  output?: string;
  /** A file that holds the whole output, where the host cut it short. */
  outputFile?: string;
  /** The host reports before the call has finished: an edit still on its way to the disk, a background command. */
  early?: boolean;
  /** How long it ran, without the wait at the host's own prompt. */
  durationMs?: number;
  /** What a person answered to a `question`. */
  answers?: { question: string; answer: string }[];
}

interface Context {
  principal: Principal;
  cwd: string;
}

/** A host's payload, in Writ's words. */
export type HostEvent = Context &
  (
    | { type: 'session-start' }
    | {
        type: 'prompt';
        text: string;
        /** False where the payload shows that no person typed it. */
        typed: boolean;
        turn?: string;
        /** File contents that the host appended to the typed text. */
        attached?: string;
      }
    | {
        type: 'proposal';
        action: Action;
        /** The host only now reveals that no person typed the prompt of this turn. */
        untypedTurn?: string;
      }
    /** The host is about to show its own prompt for an action that has been through the gate. */
    | { type: 'permission'; action: Action }
    | { type: 'result'; action: Action; result: CallResult }
    | { type: 'turn-end'; message?: string }
    /** The host is about to load a changed settings file. */
    | { type: 'settings-change'; path: string }
    | { type: 'other' }
  );

interface Rewrite {
  /** What the host is to run in place of a `rewritable` action's command. */
  command?: string;
}

/** Writ's answer, which the host's adapter spells in the host's own shape. */
export type Reply =
  /** No opinion: the host's own permission flow goes on. */
  | ({ type: 'pass' } & Rewrite)
  /** Answers the host's own prompt as well. Only after a person approved, or turned that on. */
  | ({ type: 'allow'; reason: string } & Rewrite)
  | ({ type: 'ask'; reason: string } & Rewrite)
  | { type: 'deny'; reason: string }
  /** After a call: a note for the model, and output to give it in place of the real one. */
  | { type: 'feedback'; note?: string; output?: string };
