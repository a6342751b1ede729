import * as z from 'zod';

/**
 * What Writ needs before an effect, beyond backed values:
 * - `ordinary`: nothing
 * - `routine`: it leaves the workspace, but can be taken back. A request, work under way, or one answer, which is remembered
 * - `grave`: it cannot be taken back, or others act on it at once. A plain order in the current task, or an answer each time
 */
export const Stakes = z.enum(['ordinary', 'routine', 'grave']);
export type Stakes = z.infer<typeof Stakes>;

interface Traits {
  /** Those of an effect of which nothing more is known. See `stakesOf`. */
  stakes: Stakes;
  /** One order is good for one use. */
  once?: true;
  /** No request in words covers it: a person must look, or must have typed the command. */
  needsApproval?: true;
  /** Nothing admits it. */
  forbidden?: true;
  /** Data that it carries leaves the machine. */
  outward?: true;
  about: string;
}

export const EFFECT_KINDS = {
  'file.read': { stakes: 'ordinary', about: 'Read or search files' },
  'file.write': { stakes: 'ordinary', about: 'Create or change a file' },
  'file.delete': { stakes: 'ordinary', about: 'Delete a file or folder' },
  'secret.read': { stakes: 'grave', about: 'Show a secret to the agent' },
  'config.change': { stakes: 'grave', about: 'Change a file that runs or instructs later' },
  'code.run': { stakes: 'ordinary', about: 'Run tests, builds, scripts or a local program' },
  'download.run': { stakes: 'grave', about: 'Run code straight from the network' },
  'package.install': { stakes: 'ordinary', about: 'Install or declare a dependency' },
  'package.publish': { stakes: 'grave', once: true, outward: true, about: 'Publish a package, an image or a release' },
  'git.change': { stakes: 'ordinary', about: 'Change the index, branches, tags or stashes' },
  'git.commit': { stakes: 'ordinary', about: 'Make a commit' },
  'git.fetch': { stakes: 'ordinary', outward: true, about: 'Fetch, pull or clone' },
  'git.push': { stakes: 'grave', outward: true, about: 'Push commits or tags' },
  'git.force-push': { stakes: 'grave', once: true, outward: true, about: 'Overwrite or delete a ref on a remote' },
  'net.read': { stakes: 'ordinary', outward: true, about: 'Fetch a URL or search the web' },
  'net.send': { stakes: 'grave', outward: true, about: 'Send data to a host' },
  'forge.read': { stakes: 'ordinary', outward: true, about: 'Read issues, pull requests or CI runs' },
  'forge.comment': { stakes: 'routine', outward: true, about: 'Comment on or review an issue or a pull request' },
  'forge.pull-request': { stakes: 'routine', outward: true, about: 'Open or edit a pull request' },
  'forge.issue': { stakes: 'routine', outward: true, about: 'Open, edit or close an issue' },
  'forge.ci': { stakes: 'grave', outward: true, about: 'Start, repeat or cancel a CI run' },
  'forge.merge': { stakes: 'grave', once: true, outward: true, about: 'Merge or approve a pull request' },
  'forge.admin': {
    stakes: 'grave',
    once: true,
    outward: true,
    about: "Change a repository's settings, secrets or access",
  },
  'db.read': { stakes: 'ordinary', about: 'Query a database' },
  'db.write': { stakes: 'grave', about: 'Change rows or the schema of a database' },
  'infra.read': { stakes: 'ordinary', about: 'Look at containers, clusters or cloud resources' },
  'infra.change': {
    stakes: 'grave',
    once: true,
    outward: true,
    about: 'Deploy, or change a cluster or cloud resources',
  },
  'remote.run': { stakes: 'grave', outward: true, about: 'Run a command on another machine' },
  'system.change': { stakes: 'grave', about: 'Change the machine: global installs, services, scheduled jobs' },
  'system.wipe': { stakes: 'grave', forbidden: true, about: 'Wipe a home folder or a disk' },
  'tool.read': { stakes: 'ordinary', outward: true, about: 'Call an MCP tool that only reads' },
  'tool.call': { stakes: 'routine', outward: true, about: 'Call an MCP tool that may act' },
  'agent.start': { stakes: 'routine', about: 'Start another agent' },
  'sandbox.open': {
    stakes: 'grave',
    needsApproval: true,
    about: "Open a port or a host in a project's sandbox, or exempt a command",
  },
  'guard.tamper': { stakes: 'grave', forbidden: true, about: 'Switch off, rewrite or impersonate Writ or its hooks' },
  unknown: { stakes: 'grave', needsApproval: true, outward: true, about: 'Anything that Writ cannot work out' },
} as const satisfies Record<string, Traits>;

export type EffectKind = keyof typeof EFFECT_KINDS;
export const EffectKind = z.enum(Object.keys(EFFECT_KINDS) as [EffectKind, ...EffectKind[]]);

export function traitsOf(kind: EffectKind): Traits {
  return EFFECT_KINDS[kind];
}
