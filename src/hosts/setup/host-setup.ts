import type { Node } from 'jsonc-parser';
import type { HookAdapter } from '../adapter';

/** Where things are for one user. `locations()` gives all that is required. */
export interface Installation {
  home: string;
  writHome: string;
  bin: string;
  socket: string;
  /** For the variables that move an agent's settings, such as `CODEX_HOME`. Default: this process's. */
  env?: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** A `gate` hook blocks the call when Writ fails. A `notice` must not: that would lock out prompts, or loop a stop. */
export type Role = 'gate' | 'notice';

/** How long a host waits for a hook: longer than the client does, because a host that gives up runs the tool. */
export const HOOK_TIMEOUT_SECONDS = 600;

/** One of Writ's hooks, as it stands in a settings file. */
export interface WritHook {
  event: string;
  command: string;
  /** The object that holds the command, and the element of the event's list that it is in. They can be the same. */
  node: Node;
  element: Node;
  /** An earlier hook of the same event runs Writ too. */
  repeated: boolean;
}

/** How Writ is registered with one agent. */
export interface HostSetup {
  adapter: HookAdapter;
  /** The agent's folder of user settings, and the program whose presence shows that it is installed. */
  folder(where: Installation): string;
  program: string;
  otherSigns?(where: Installation): string[];
  /** The file with the hooks, within that folder. */
  file: string;
  /** Nothing but Writ's hooks belongs in that file. */
  ownFile?: boolean;
  /** What the agent accepts in that file beyond plain JSON. With anything else it loads none of the file. */
  tolerates?: 'comments' | 'a byte order mark';
  /** Top-level settings that the file must have. */
  preamble?: Record<string, unknown>;
  /** One element of an event's list of hooks. */
  entry(command: string, role: Role, windows: boolean): object;
  shellTool: string;
  /** What keeps registered hooks from running, each with its remedy. */
  problems(where: Installation, workspaces: readonly string[], hooks: readonly WritHook[]): string[];
  /** What the user must still do after connecting. */
  nextStep: string;
  hiddenRoutes: readonly string[];
}

export function variable(where: Installation, name: string): string | undefined {
  return (where.env ?? process.env)[name] || undefined;
}

export const onWindows = (where: Installation) => (where.platform ?? process.platform) === 'win32';
