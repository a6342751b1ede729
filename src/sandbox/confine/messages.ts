// What the keeper and its helper in the sandboxes' network say over Node's IPC channel. A connection crosses as the
// message's handle.

export type ToInside =
  /** `keeper` is a process in the machine's network. */
  | { type: 'open'; keeper: number }
  /** The ports that have a listener outside. */
  | { type: 'ports'; ports: number[] }
  /** The first process of the sandbox that now uses the network. */
  | { type: 'sandbox'; pid: number }
  | { type: 'close' }
  | { type: 'connection'; port: number };

/** `pid` is a process in the network. The ports lead to the proxy, and to the steps that run outside. */
export type OpenNetwork = { type: 'open'; pid: number; proxyPort: number; stepPort: number };

export type ToOutside =
  | OpenNetwork
  /** It stays closed, since something still holds a socket of an earlier sandbox. */
  | { type: 'used' }
  | { type: 'ports'; ports: number[] }
  | { type: 'connection'; port: number | 'proxy' | 'step' };

/** One line of JSON each, on the connection of a step that runs outside. `bytes` are in base64. */
export type StepRequest = { words: string[]; cwd: string; env: Record<string, string | undefined> };
export type StepReply = { descriptor: 1 | 2; bytes: string } | { code: number };
