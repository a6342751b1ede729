// Git itself runs with no sandbox, since it needs the user's keys. It is pointed at a folder of stand-in hooks, each of
// which starts the repository's real hook in a sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { names } from '../../catalog/globs';
import { quoteSh } from '../../model/quoting';
import { replaceWhole } from './places';

/** A key that starts so stands for the hooks of the command after it. */
export const HOOKS_KEY = 'hooks_';

export const GIT_HOOKS = names(`
  applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
  pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc reference-transaction post-index-change`);

/** Below a repository's git folder: what chooses the programs that git runs, or says what the remotes hold. */
const LOCKED = names(`
  config config.worktree commondir gitdir hooks info modules objects/info packed-refs refs/remotes rebase-merge sequencer`);

/** What stays read-only where confined code may stage and stash, as lint-staged does. */
export function lockedInGit(commonFolder: string): string[] {
  const worktrees = path.join(commonFolder, 'worktrees');
  const linked = fs.existsSync(worktrees) ? fs.readdirSync(worktrees).map((name) => path.join(worktrees, name)) : [];
  return [commonFolder, ...linked].flatMap((folder) => LOCKED.map((name) => path.join(folder, name)));
}

/** Those of them that git would obey if they appeared, each with a content that changes nothing. Null is a folder. */
export function placeholdersInGit(commonFolder: string, gitFolder: string): Record<string, string | null> {
  return {
    [path.join(commonFolder, 'hooks')]: null,
    [path.join(commonFolder, 'commondir')]: '.\n',
    [path.join(gitFolder, 'config.worktree')]: '',
  };
}

/** Writes the stand-ins, and returns the lines with which the launcher's script starts a command that is to use them. */
export function installHooks(folder: string, launcher: string, permits: string): string {
  // Git reads this variable as it reads `-c`.
  const setting = quoteSh(`core.hooksPath=${folder}`);
  const standIn = `#!/bin/sh
# Written by Writ.
ours=${quoteSh(setting)}
rest="\${GIT_CONFIG_PARAMETERS%%"$ours"*}\${GIT_CONFIG_PARAMETERS#*"$ours"}"
GIT_CONFIG_PARAMETERS=\${rest# }
hook=$(git rev-parse --git-path "hooks/\${0##*/}") || exit
[ -x "$hook" ] || exit 0
exec ${quoteSh(launcher)} "$WRIT_HOOKS_KEY" "$hook" "$@"
`;
  fs.mkdirSync(folder, { recursive: true });
  for (const name of GIT_HOOKS) replaceWhole(path.join(folder, name), standIn, 0o700);
  return `case $1 in ${HOOKS_KEY}*)
  for permit in ${quoteSh(permits)}/"\${1#${HOOKS_KEY}}".*.permit; do
    [ -f "$permit" ] || break
    export WRIT_HOOKS_KEY="\${1#${HOOKS_KEY}}"
    export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"${quoteSh(setting)}
    shift
    exec "$@"
  done
esac`;
}
