import path from 'node:path';
import { AGENT_NOTES, CACHES } from '../../catalog/caches';
import type { Zone } from '../../model/effect';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import { decoded } from '../data';
import { below, folded, slashed } from './spelling';

const SCRATCH_AT_HOME = [...CACHES, ...AGENT_NOTES];
const AGENT_MEMORY = /^\.claude\/projects\/[^/]+\/memory(\/|$)/;

export function zoneOf(file: string, workspace: Workspace): Zone {
  const { root, home, temp, writHome } = workspace;
  if (isWithin(writHome, file)) return 'elsewhere';
  const rootHoldsHome = isWithin(root, home);
  if (isWithin(root, file) && !rootHoldsHome) return 'workspace';
  if (inLinkedWorktree(file, workspace)) return 'workspace';
  const atHome = isWithin(home, file) ? slashed(below(home, file)) : undefined;
  // A folder that holds the workspace or the home folder is no scratch, wherever it lies.
  if (isWithin(file, root) || isWithin(file, home)) return 'elsewhere';
  if (atHome !== undefined && isScratchAtHome(atHome)) return 'scratch';
  if (temp.some((folder) => isWithin(folder, file) && (atHome === undefined || !isWithin(folder, home))))
    return 'scratch';
  // A session that starts in the home folder works on its documents, not on its settings.
  return rootHoldsHome && atHome !== undefined && !/^(\.|Library\b|AppData\b)/.test(atHome) ? 'workspace' : 'elsewhere';
}

/** The `.git` that a path is or lies in. */
export function gitFolderOf(file: string): string | undefined {
  if (!/\.git/i.test(file)) return undefined;
  const parts = file.split(path.sep);
  const depth = parts.findIndex((part) => folded(part) === '.git');
  return depth < 0 ? undefined : parts.slice(0, depth + 1).join(path.sep);
}

function isScratchAtHome(name: string): boolean {
  return AGENT_MEMORY.test(name) || SCRATCH_AT_HOME.some((folder) => `${name}/`.startsWith(`${folder}/`));
}

/** Whether the path lies in another work tree of the workspace's repository. It starts no process. */
function inLinkedWorktree(file: string, workspace: Workspace): boolean {
  const pointer = (from: string) => {
    const bytes = workspace.read(from);
    return bytes && decoded(bytes).replace('gitdir:', '').trim();
  };
  const own = path.resolve(workspace.root, pointer(path.join(workspace.root, '.git')) ?? '.git');
  const common = path.resolve(own, pointer(path.join(own, 'commondir')) ?? '.');
  const linked = workspace.list(path.join(common, 'worktrees')).flatMap((name) => {
    const folder = path.join(common, 'worktrees', name);
    const dotGit = pointer(path.join(folder, 'gitdir'));
    return dotGit ? [path.resolve(folder, dotGit)] : [];
  });
  const tops = [...linked, ...(common !== own && path.basename(common) === '.git' ? [common] : [])].map((dotGit) =>
    path.dirname(dotGit),
  );
  return tops.some((top) => isWithin(top, file) && !isWithin(top, workspace.home));
}
