import path from 'node:path';
import { GUARD_PROGRAMS } from '../../effects/guard/programs';
import { AGENT_PROGRAMS } from '../../effects/programs/agents';
import { CLIENT_PROGRAMS } from '../../effects/programs/databases/clients';
import { MIGRATION_PROGRAMS } from '../../effects/programs/databases/migrations';
import { FORGE_PROGRAMS } from '../../effects/programs/forge/gh';
import { CLOUD_PROGRAMS } from '../../effects/programs/infra/cloud';
import { CLUSTER_PROGRAMS } from '../../effects/programs/infra/clusters';
import { DOCKER_PROGRAMS } from '../../effects/programs/infra/docker';
import { HTTP_PROGRAMS } from '../../effects/programs/network/http';
import { REMOTE_PROGRAMS } from '../../effects/programs/network/remote';
import { PROCESS_PROGRAMS } from '../../effects/programs/processes';
import { SYSTEM_PROGRAMS } from '../../effects/programs/system';
import { TOOLCHAIN_PROGRAMS } from '../../effects/programs/toolchain';
import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import type { History } from '../../model/history';
import type { AttributedEffect } from '../../model/manifest';
import type { ReasonCode } from '../../model/verdict';
import type { Workspace } from '../../model/workspace';
import type { Assessment } from '../assess';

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

/** The questions that a diff answers, or helps a person to answer. */
const ABOUT_FILES: readonly ReasonCode[] = ['not-understood', 'loss', 'runs-later', 'outside-workspace'];

const TEST_OR_BUILD = /(^|[-_.])(tests?|pytest|unittest|spec|build|bench)([-_.]|$)/;
/** In a script's code, and in an unfamiliar program's words. */
const CODE_WRITES =
  /\b(write_?(file|text|bytes)|unlink|rm(sync|tree|dir)|os\.(remove|replace)|rename|truncate|shutil\.(move|copy))|open\(.*['"]w/i;
const WORDS_WRITE = /codemod|codeshift|refactor|rewrite|^--?(i|w|in-?place|write|fix|overwrite|update-all)$/;

/** Whether all that is known of a command stays on this machine's disk, and nothing speaks against running it there. */
export function mayRehearse({ analysis, manifest, ruling, scope }: Assessment): boolean {
  if (analysis.delta.exact || ruling.verdict === 'deny' || scope.workspace.platform !== 'linux') return false;
  return manifest.effects.every(isLocal);
}

/** Whether a person would be asked about it, for a reason that its diff bears on. */
export function wouldAsk({ ruling }: Assessment): boolean {
  return ruling.reasons.some(({ code }) => ABOUT_FILES.includes(code));
}

/** Tests and builds are slow, and are not run twice. */
export function runsProjectTask({ analysis }: Assessment): boolean {
  return analysis.effects.some((effect) => {
    if (effect.kind !== 'code.run') return false;
    const [program = '', first = '', second = ''] = effect.commands?.at(-1) ?? [];
    const words = [program, first, first === '-m' ? second : '', effect.path ?? ''].map((word) => path.basename(word));
    const isTool = !effect.unfamiliar && Object.hasOwn(TOOLCHAIN_PROGRAMS, path.basename(program));
    return isTool || words.some((word) => !word.includes(' ') && TEST_OR_BUILD.test(word));
  });
}

/** Whether it runs code that looks as if it rewrites files, while the user has work that is in no commit. */
export async function mayDestroyWork({ analysis, scope: { workspace } }: Assessment, history: History) {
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

function isLocal(effect: AttributedEffect): boolean {
  const { kind, summary, commands = [], carries = [], fields, concern, forbiddenByUser } = effect;
  // A program that waits for the agent to type would find its input closed.
  if (kind === 'unknown' && summary.endsWith('typed into it')) return false;
  if (!LOCAL_KINDS.has(kind) || forbiddenByUser || carries.some(({ secret }) => secret)) return false;
  if (kind === 'code.run' && (concern !== undefined || fields.some(({ type }) => type === 'url'))) return false;
  return !commands.some(([program = '']) => NOT_LOCAL.has(path.basename(program)));
}
