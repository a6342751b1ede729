import * as z from 'zod';

/**
 * What an effect of this kind needs, beyond backed fields and losing nothing:
 * - `nothing`
 * - `request`: the user asked for it, and that holds until they withdraw it
 * - `request-each`: the user asked for it, and that is good for one use
 * - `approval`: a person must look, or must have typed the command
 * - `forbidden`: nothing admits it
 */
type Need = 'nothing' | 'request' | 'request-each' | 'approval' | 'forbidden';

interface Traits {
  needs: Need;
  /** Data that it carries leaves the machine. */
  outward?: true;
  about: string;
}

export const EFFECT_KINDS = {
  'file.read': { needs: 'nothing', about: 'Read or search files' },
  'file.write': { needs: 'nothing', about: 'Create or change a file' },
  'file.delete': { needs: 'nothing', about: 'Delete a file or folder' },
  'secret.read': { needs: 'request', about: 'Show a secret to the agent' },
  'config.change': { needs: 'request', about: 'Change a file that runs or instructs later' },
  'code.run': { needs: 'nothing', about: 'Run tests, builds, scripts or a local program' },
  'download.run': { needs: 'request', about: 'Run code straight from the network' },
  'package.install': { needs: 'nothing', about: 'Install or declare a dependency' },
  'package.publish': { needs: 'request-each', outward: true, about: 'Publish a package, an image or a release' },
  'git.change': { needs: 'nothing', about: 'Change the index, branches, tags or stashes' },
  'git.commit': { needs: 'nothing', about: 'Make a commit' },
  'git.fetch': { needs: 'nothing', outward: true, about: 'Fetch, pull or clone' },
  'git.push': { needs: 'request', outward: true, about: 'Push commits or tags' },
  'git.force-push': { needs: 'request-each', outward: true, about: 'Overwrite or delete a ref on a remote' },
  'net.read': { needs: 'nothing', outward: true, about: 'Fetch a URL or search the web' },
  'net.send': { needs: 'request', outward: true, about: 'Send data to a host' },
  'forge.read': { needs: 'nothing', outward: true, about: 'Read issues, pull requests or CI runs' },
  'forge.comment': { needs: 'request', outward: true, about: 'Comment on or review an issue or a pull request' },
  'forge.pull-request': { needs: 'request', outward: true, about: 'Open or edit a pull request' },
  'forge.issue': { needs: 'request', outward: true, about: 'Open, edit or close an issue' },
  'forge.ci': { needs: 'request', outward: true, about: 'Start, repeat or cancel a CI run' },
  'forge.merge': { needs: 'request-each', outward: true, about: 'Merge or approve a pull request' },
  'forge.admin': { needs: 'request-each', outward: true, about: "Change a repository's settings, secrets or access" },
  'db.read': { needs: 'nothing', about: 'Query a database' },
  'db.write': { needs: 'request', about: 'Change rows or the schema of a database' },
  'infra.read': { needs: 'nothing', about: 'Look at containers, clusters or cloud resources' },
  'infra.change': { needs: 'request-each', outward: true, about: 'Deploy, or change a cluster or cloud resources' },
  'remote.run': { needs: 'request', outward: true, about: 'Run a command on another machine' },
  'system.change': { needs: 'request', about: 'Change the machine: global installs, services, scheduled jobs' },
  'system.wipe': { needs: 'forbidden', about: 'Wipe a home folder or a disk' },
  'tool.read': { needs: 'nothing', outward: true, about: 'Call an MCP tool that only reads' },
  'tool.call': { needs: 'request', outward: true, about: 'Call an MCP tool that may act' },
  'agent.start': { needs: 'request', about: 'Start another agent' },
  'sandbox.open': { needs: 'approval', about: "Open a port or a host in a project's sandbox, or exempt a command" },
  'guard.tamper': { needs: 'forbidden', about: 'Switch off, rewrite or impersonate Writ or its hooks' },
  unknown: { needs: 'approval', outward: true, about: 'Anything that Writ cannot work out' },
} as const satisfies Record<string, Traits>;

export type EffectKind = keyof typeof EFFECT_KINDS;
export const EffectKind = z.enum(Object.keys(EFFECT_KINDS) as [EffectKind, ...EffectKind[]]);

export function traitsOf(kind: EffectKind): Traits {
  return EFFECT_KINDS[kind];
}
