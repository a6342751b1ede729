import type { Effect } from '../model/effect';
import { type EffectKind, traitsOf } from '../model/effect-kind';
import type { PlanTool } from '../model/plan';

/** Kinds that need no request. They are offered so that a plan can name sources and replan points, and reads whole. */
const READS: EffectKind[] = ['file.read', 'net.read', 'forge.read', 'db.read', 'infra.read', 'git.fetch'];
const ORDINARY: EffectKind[] = ['file.write', 'file.delete', 'code.run', 'package.install', 'git.change', 'git.commit'];

/** Secrets, downloaded code, forced pushes, access rights and the machine itself are left to the user's own words. */
const GRANTABLE: EffectKind[] = [
  'git.push',
  'forge.comment',
  'forge.pull-request',
  'forge.issue',
  'forge.ci',
  'forge.merge',
  'package.publish',
  'net.send',
  'db.write',
  'infra.change',
  'remote.run',
];

const entry = (acts: boolean) => (name: EffectKind) => ({ name, description: traitsOf(name).about, acts });

/** What every agent can do, whatever its host calls the tools for it. */
export const BUILT_IN_TOOLS: readonly PlanTool[] = [
  ...READS.map(entry(false)),
  ...[...ORDINARY, ...GRANTABLE].map(entry(true)),
  { name: 'config.workflow', description: 'Change a CI workflow', acts: true },
  { name: 'config.package-script', description: "Change a script in the project's manifest", acts: true },
];

export function isBuiltIn(name: string): boolean {
  return BUILT_IN_TOOLS.some((tool) => tool.name === name);
}

/** The names under which a plan can have this effect. `calledAs` is the host's name for the tool that causes it. */
export function planNamesOf({ kind, target = '', topic, zone }: Effect, calledAs: string): string[] {
  if (kind === 'tool.call' || kind === 'tool.read') return [calledAs, target].filter((name) => !isBuiltIn(name));
  const name = kind === 'config.change' && zone === 'workspace' ? `config.${topic}` : kind;
  return isBuiltIn(name) ? [name] : [];
}
