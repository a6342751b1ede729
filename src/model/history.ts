import type { Decision } from './decision';
import type { Evidence, FileLabel, IntroducedValue } from './evidence';
import type { FieldType } from './field';
import type { Prompt } from './prompt';

/** The ledger, read-only, as one session sees it. One object serves a session, and its lists only grow. */
export interface History {
  session: string;
  /** Oldest first. A prompt that turns out to be untyped is taken out. */
  prompts: readonly Prompt[];
  evidence: readonly Evidence[];
  /** The agent has read outside text, or may have: a read of some was admitted, or the session's records have a gap. */
  readonly exposed: boolean;
  /** The session's admitted actions, reads of files aside. */
  admitted: readonly Decision[];
  /** Prompts that the agent itself wrote, for subagents or for later. */
  delegated: readonly string[];
  /** When the prompt came: how many actions had been `admitted`, and which calls of the turn before it Writ had `stopped`. */
  before(prompt: string): { admitted: number; stopped: readonly Decision[] };
  /** Evidence text, or a kept file, by its blob. */
  text(blob: string): string | undefined;
  /** How many uses of a capability were consumed and are not known to have failed. */
  uses(capability: string): number;

  // The rest spans all sessions.
  label(path: string): FileLabel | undefined;
  introduced(type: FieldType, value: string): IntroducedValue | undefined;
  /** What the file held before agents alone changed it into this content. Null if they made it from nothing. */
  editedFrom(path: string, blob: string): string | null | undefined;
  /** Whether agents made the file from nothing: this content of it, or without a blob, the path. */
  madeByAgent(path: string, blob?: string): boolean;
  /** The files that agents last left with this content. They may have changed since. */
  writtenWith(blob: string): string[];
  /** The files from which a person's content came to this one, before agents changed or removed them. */
  displacedFrom(path: string, blob: string): string[];
  /** Whether an agent made this commit or stash, of its own work alone. */
  committedByAgent(commit: string): boolean;
  /** When an agent last changed the file, as the number of this session's evidence then, if it was in this session. */
  writtenAt(path: string): number | undefined;
  /** Whether any agent has changed the file since the session began. */
  changedSinceStart(path: string): boolean;
}
