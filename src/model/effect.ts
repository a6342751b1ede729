import * as z from 'zod';
import { Subject } from './answer';
import type { CommandLine } from './command-line';
import { Concern } from './concern';
import type { Delta, DiskWrite } from './delta';
import { EffectKind, Stakes } from './effect-kind';
import { Field } from './field';
import { Origin } from './origin';

/** `scratch` is temp folders, tool caches and the agent's own notes. */
export const Zone = z.enum(['workspace', 'scratch', 'elsewhere']);
export type Zone = z.infer<typeof Zone>;

/** What a `config.change` is about. */
export const ConfigTopic = z.enum([
  'workflow',
  'package-script',
  'package-source',
  'git-hook',
  'git-config',
  'editor-settings',
  'agent-instructions',
  'agent-settings',
  'shell-profile',
]);
export type ConfigTopic = z.infer<typeof ConfigTopic>;

/**
 * What a program needs beyond the project's source, caches and registries.
 * - `machine`: what no sandbox gives, such as a daemon, a desktop, other rights or any host
 * - `mac-services`: on macOS, the system's services, or a sandbox of its own
 * - `manifests`: to write manifests and lockfiles
 * - `environment`: to change installed packages, in the project or in whichever environment is active
 * - `formatting`: to reformat any file, one that runs later too
 * - `staging`: to stage and stash changes, as a hook manager does
 * - `hook`: to be started by git, which itself needs the user's keys
 * - `registry`: to ask the user's usual registry, which a sandbox allows
 * - `named-server`: to reach the server in its URL, and no other
 */
export const Need = z.enum([
  'machine',
  'mac-services',
  'manifests',
  'environment',
  'formatting',
  'staging',
  'hook',
  'registry',
  'named-server',
]);
export type Need = z.infer<typeof Need>;

/** Something that exists nowhere else and would be gone. */
export const Loss = z.strictObject({
  of: z.enum(['untracked', 'edits', 'stash', 'commits', 'remote-history', 'data']),
  /** Fits after "would lose": "12 uncommitted lines in src/cart.js". */
  what: z.string(),
  /** The same without the name of the file, branch or stash, for a sentence that has just given it. */
  brief: z.string().optional(),
});
export type Loss = z.infer<typeof Loss>;

/** One thing that an action would do. Rules are about these, never about command text. */
export const Effect = z.strictObject({
  kind: EffectKind,
  /** Fits after "The agent wants to": "push 2 commits to origin/main". No prose from outside. */
  summary: z.string(),
  /** The file or folder, absolute and with links resolved, and where it lies. */
  path: z.string().optional(),
  zone: Zone.optional(),
  /** Every file of an effect that stands for many. `path` is then their common folder. */
  paths: z.array(z.string()).optional(),
  /** What else it acts on or with: a branch, a table, a program, a tool's name. */
  target: z.string().optional(),
  /** The action in a word or two, as its program or tool spells it: "close", "reset", "send email". */
  verb: z.string().optional(),
  /** The MCP server of a tool. */
  server: z.string().optional(),
  topic: ConfigTopic.optional(),
  /** The words of the simple command that causes it, after those of the commands that start that one. */
  commands: z.array(z.array(z.string())).optional(),
  /** How git reads the last of those commands: its first operands, and each flag with all the spellings that mean it. */
  parsed: z.strictObject({ operands: z.array(z.string()), flags: z.array(z.array(z.string())) }).optional(),
  /** The names and addresses of the git remote that this command reaches. */
  remotes: z.array(z.string()).optional(),
  /** Where the simple command that starts it stands in the agent's own text. It is not stored. */
  span: z.strictObject({ start: z.int(), end: z.int() }).optional(),
  /** The script or manifest in whose code that command stands. */
  script: z.string().optional(),
  /** What its program needs, and the programs that start that one. */
  needs: z.array(Need).optional(),
  /** The folder of a script's step whose words say all that it is given: it has no input and no variable of its own. */
  startsIn: z.string().optional(),
  /** A `code.run` of code that stands in the command, not in a file. */
  inline: z.literal(true).optional(),
  /** A `code.run` that can run no file of the checkout but these, which include those that say so. */
  runsOnly: z.array(z.string()).optional(),
  fields: z.array(Field),
  /** Values that it adds to the workspace's structured state. They keep the origin that they have now. */
  introduces: z.array(Field).optional(),
  /** The origins of the data that it sends, stores or runs. */
  carries: z.array(Origin).optional(),
  loss: Loss.optional(),
  /** An adapter sets this where it knows better than the kind does. Before an effect is authorised, each has it. */
  stakes: Stakes.optional(),
  /** What an answer about it would cover. A stage sets this where the kind does not say. */
  subject: Subject.optional(),
  /** The git folder of the repository from which a push goes. */
  repository: z.string().optional(),
  /** A push of what is checked out to this branch, which is published already. */
  updatesBranch: z.string().optional(),
  /** A `config.change` of a package script that no install or release starts by itself. */
  runsWhenCalled: z.literal(true).optional(),
  /** A `git.commit` that takes in a person's uncommitted work, and so is not the agent's own to drop. */
  adopts: z.literal(true).optional(),
  /** A `code.run` of a program that Writ knows nothing about. */
  unfamiliar: z.literal(true).optional(),
  /** An `unknown` that starts a program into which the agent can then type, with no hook seeing it. */
  interactive: z.literal(true).optional(),
  /** An `unknown` of code in the agent's own command that does not parse. */
  unparsed: z.literal(true).optional(),
  /** A `code.run` that was `unknown` until a rehearsal showed all that it does. */
  rehearsed: z.literal(true).optional(),
  concern: Concern.optional(),
  /** The line of the proposed content that it is about. */
  line: z.int().optional(),
  /** Lines for a person who wants to know more: the commits and files of a push, SQL statements. */
  details: z.array(z.string()).optional(),
});
export type Effect = z.infer<typeof Effect>;

/** Everything that the adapters worked out about an action. */
export interface Analysis {
  effects: Effect[];
  delta: Delta;
  /** Its steps on the disk, in order. */
  writes?: DiskWrite[];
  /** The bytes of the delta's blobs that are not on the disk yet, by id. */
  contents: Map<string, Uint8Array>;
  /** State beyond the delta that the effects rest on, by name: a script's blob, the commit that a push sends. */
  premises: Record<string, string>;
  /** Where the output that the agent will see comes from. */
  outputs: Origin[];
  /** Only of a bash command with no syntax error. */
  commandLine?: CommandLine;
  /** Every simple command that it would run, also those that have no effect. */
  ran?: Pick<Effect, 'commands' | 'parsed'>[];
}
