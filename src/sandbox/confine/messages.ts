// What the two halves of a sandbox say over Node's IPC channel. A connection crosses as the message's handle.

export type ToInside =
  /** `inputAt`: the command's input is a file, to be read from this position. */
  | { type: 'start'; words: string[]; env: Record<string, string>; proxied: boolean; ports: number[]; inputAt?: number }
  | { type: 'signal'; signal: NodeJS.Signals }
  /** The ports that have a listener outside. */
  | { type: 'ports'; ports: number[] }
  | { type: 'connection'; port: number };

/** Confined code can take the inner half over, so the outer half trusts none of this. */
export type ToOutside =
  | { type: 'ports'; ports: number[] }
  | { type: 'connection'; port: number | 'proxy' | 'step' }
  /** `lingers`: the command has left processes behind. */
  | { type: 'exit'; code: number | null; signal: NodeJS.Signals | null; lingers: boolean };

/** The command's own stdin, stdout and stderr. Bubblewrap would hold 0, 1 and 2 open as long as anything lingers. */
export const COMMAND_STDIO = [4, 5, 6];

/** One line of JSON each, on the connection of a step that runs outside. `bytes` are in base64. */
export type StepRequest = { words: string[]; cwd: string; env: Record<string, string | undefined> };
export type StepReply = { descriptor: 1 | 2; bytes: string } | { code: number };
