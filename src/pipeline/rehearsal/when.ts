import path from 'node:path';
import { GUARD_PROGRAMS } from '../../effects/guard/programs';
import { zoneOf } from '../../effects/paths/zones';
import { AGENT_PROGRAMS } from '../../effects/programs/agents';
import { CLIENT_PROGRAMS } from '../../effects/programs/databases/clients';
import { MIGRATION_PROGRAMS } from '../../effects/programs/databases/migrations';
import { FORGE_PROGRAMS } from '../../effects/programs/forge/gh';
import { CLOUD_PROGRAMS } from '../../effects/programs/infra/cloud';
import { CLUSTER_PROGRAMS } from '../../effects/programs/infra/clusters';
import { DOCKER_PROGRAMS } from '../../effects/programs/infra/docker';
import { HTTP_PROGRAMS } from '../../effects/programs/network/http';
import { REMOTE_PROGRAMS } from '../../effects/programs/network/remote';
import { PROCESS_PROGRAMS, SYSTEM_PROGRAMS } from '../../effects/programs/system';
import { TOOLCHAIN_PROGRAMS } from '../../effects/programs/toolchain';
import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { History } from '../../model/history';
import type { AttributedEffect } from '../../model/manifest';
import type { Workspace } from '../../model/workspace';
import { floorMatches, ruleMatches } from '../../policy/matching';
import type { Facts } from '../session';

const LOCAL_KINDS = new Set<EffectKind>([
  'file.read',
  'file.write',
  'file.delete',
  'config.change',
  'code.run',
  'git.change',
  'git.commit',
  'unknown',
]);

/** What these do is not in files, also where Writ cannot tell what it is. */
const NOT_LOCAL = new Set(
  [
    ...[AGENT_PROGRAMS, CLIENT_PROGRAMS, CLOUD_PROGRAMS, CLUSTER_PROGRAMS, DOCKER_PROGRAMS, FORGE_PROGRAMS],
    ...[GUARD_PROGRAMS, HTTP_PROGRAMS, MIGRATION_PROGRAMS, PROCESS_PROGRAMS, REMOTE_PROGRAMS, SYSTEM_PROGRAMS],
  ].flatMap(Object.keys),
);

const TEST_OR_BUILD = /(^|[-_.])(tests?|pytest|unittest|spec|build|bench)([-_.]|$)/;
/** In a script's code, and in an unfamiliar program's words. */
const CODE_WRITES =
  /\b(write_?(file|text|bytes)|unlink|rm(sync|tree|dir)|os\.(remove|replace)|rename|truncate|shutil\.(move|copy))|open\(.*['"]w/i;
const WORDS_WRITE = /codemod|codeshift|refactor|rewrite|^--?(i|w|in-?place|write|fix|overwrite|update-all)$/;

/** Whether all that is known of a command stays in the workspace, and nothing speaks against running it there. */
export function mayRehearse(facts: Facts): boolean {
  const { analysis, effects } = facts;
  const { workspace, policy } = facts.scope;
  if (analysis.delta.exact || workspace.platform !== 'linux' || reachesOutside(facts)) return false;
  const denials = policy.floors.filter(({ verdict }) => verdict === 'deny');
  return effects.every((effect) => isLocal(effect) && !denials.some((rule) => floorMatches(rule, effect, policy)));
}

/** Whether it has an effect that nobody has granted, and that a diff would settle or help a person to judge. */
export function needsDiff({ effects, scope: { policy } }: Facts): boolean {
  return effects.some((effect) => {
    const { kind, loss, capability } = effect;
    if (capability?.from === 'command' || policy.rules.some((rule) => ruleMatches(rule, effect, policy))) return false;
    // A folder that is too large to list is too large for a diff as well.
    if (kind === 'unknown' || (loss && !capability?.coversLoss && effect.target !== 'folder')) return true;
    return !capability && kind === 'config.change' && effect.stakes !== 'ordinary';
  });
}

/** Tests and builds are slow, and are not run twice. */
export function runsProjectTask({ analysis }: Facts): boolean {
  return analysis.effects.some((effect) => {
    if (effect.kind !== 'code.run') return false;
    const [program = '', first = '', second = ''] = effect.commands?.at(-1) ?? [];
    const words = [program, first, first === '-m' ? second : '', effect.path ?? ''].map((word) => path.basename(word));
    const isTool = !effect.unfamiliar && Object.hasOwn(TOOLCHAIN_PROGRAMS, path.basename(program));
    return isTool || words.some((word) => !word.includes(' ') && TEST_OR_BUILD.test(word));
  });
}

/** Whether it runs code that looks as if it rewrites files, while the user has work that is in no commit. */
export async function mayDestroyWork({ analysis, scope: { workspace } }: Facts, history: History) {
  const rewrites = ({ kind, unfamiliar, commands, path: script }: Effect) =>
    kind === 'code.run' &&
    (unfamiliar
      ? commands?.at(-1)?.some((word) => WORDS_WRITE.test(word))
      : CODE_WRITES.test(codeIn(script, workspace)));
  // After a stash or a switch, the files alone would look like a loss.
  if (!analysis.effects.some(rewrites) || analysis.effects.some(({ kind }) => kind === 'git.change')) return false;
  const repository = await workspace.repository(workspace.root);
  const status = await repository?.status().catch(() => undefined);
  if (!repository || !status) return true;
  return status.some(
    (entry) => entry.state !== 'ignored' && !history.madeByAgent(path.join(repository.root, entry.path)),
  );
}

export function codeIn(script: string | undefined, workspace: Workspace): string {
  return script ? new TextDecoder().decode(workspace.read(script)?.subarray(0, 200_000)) : '';
}

function reachesOutside({ action, analysis: { effects, commandLine }, scope: { workspace } }: Facts): boolean {
  // An unknown effect of no command means that the analysis gave up, so anything may follow.
  if (effects.some(({ kind, commands }) => kind === 'unknown' && !commands)) return true;
  const touched = effects.flatMap(({ kind, path: file }) => (kind !== 'code.run' && file) || []);
  const named = (commandLine?.commands ?? [])
    .flatMap(({ words, known }) => [...known, ...words.slice(known.length)].slice(1))
    .map((word) => path.resolve(action.cwd, word.replace(/^~/, workspace.home)))
    .filter((file) => ['file', 'directory'].includes(workspace.entry(file)?.type ?? ''));
  return [...touched, ...named].some((file) => zoneOf(file, workspace) === 'elsewhere');
}

function isLocal(effect: AttributedEffect): boolean {
  const { kind, commands = [], carries = [], fields, concern, forbiddenByUser } = effect;
  // A program that waits for the agent to type would find its input closed.
  if (effect.interactive || fields.some(({ hazard }) => hazard === 'quarantined')) return false;
  if (!LOCAL_KINDS.has(kind) || forbiddenByUser || carries.some(({ secret }) => secret)) return false;
  if (kind === 'code.run' && (concern !== undefined || fields.some(({ type }) => type === 'url'))) return false;
  return !commands.some(([program = '']) => NOT_LOCAL.has(path.basename(program)));
}
