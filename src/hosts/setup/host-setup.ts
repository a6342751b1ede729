import type { HookAdapter } from '../adapter';

/** Where things are for one user. `locations()` gives all that is required. */
export interface Installation {
  home: string;
  writHome: string;
  bin: string;
  hookSocket: string;
  /** For the variables that move an agent's settings, such as `CODEX_HOME`. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** A `gate` hook blocks the call when Writ fails. A `notice` must not: that would lock out prompts, or loop a stop. */
export type Role = 'gate' | 'notice';

/** How long a host waits for a hook: longer than the client does, because a host that gives up runs the tool. */
export const HOOK_TIMEOUT_SECONDS = 600;

/** Writ's hooks in one agent: entries in its settings, or files of their own. Changes return whether they made any. */
export interface Registration {
  /** Where the user finds them. */
  file: string;
  /** Throws, with nothing changed, if that would damage something of the user's. */
  add(): boolean;
  remove(): boolean;
  /** Rewrites what an earlier version installed, and adds nothing. */
  upgrade(): void;
  /** `gate` is what the agent starts before a call: a command or a file. */
  inspect(): { connected: boolean; gate?: string; problems: string[] };
}

/** A process that runs a hook. */
export interface HookProcess {
  program: string;
  args: string[];
  /** For cmd, which reads its own command line. */
  verbatim?: boolean;
  /** The payload is not on stdin. */
  noInput?: boolean;
}

/** A program that runs the hooks, and how it does that. `writ doctor` imitates it. */
export interface HookCaller {
  adapter: HookAdapter;
  /** Its payload before a shell call. */
  payload(session: string, cwd: string): object;
  /** `saved` puts the payload into a file. */
  start(gate: string, where: Installation, payload: { text: string; saved(): string }): HookProcess;
}

/** How Writ is registered with one agent. */
export interface HostSetup {
  adapter: HookAdapter;
  /** The agent's folder of user settings, and the program whose presence shows that it is installed. */
  folder(where: Installation): string;
  program: string;
  otherSigns?(where: Installation): string[];
  hooks(where: Installation): Registration;
  callers(where: Installation): HookCaller[];
  /** What keeps registered hooks from running, each with its remedy. */
  problems?(where: Installation, workspaces: readonly string[]): string[];
  /** What the user must still do after connecting. */
  nextStep: string;
  hiddenRoutes: readonly string[];
}

export function variable(where: Installation, name: string): string | undefined {
  return (where.env ?? process.env)[name] || undefined;
}

export const onWindows = (where: Installation) => (where.platform ?? process.platform) === 'win32';

export const reconnect = (host: string) => `Connect the agent again, or run \`writ init --host ${host}\`.`;
