import path from 'node:path';
import { HIDDEN_AT_HOME, isSecretPath } from '../../catalog/secrets';
import type { Workspace } from '../../model/workspace';
import type { Visibility } from '../../sandbox/rehearsal/view';
import type { Facts } from '../session';
import { codeIn } from './when';

const PASSED_ON = /^(PATH|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR)$/;
/** Logs, caches and update checks would be the larger part of a diff. */
const QUIET = {
  GIT_OPTIONAL_LOCKS: '0',
  PYTHONDONTWRITEBYTECODE: '1',
  NODE_DISABLE_COMPILE_CACHE: '1',
  npm_config_logs_dir: '/dev/null',
  npm_config_update_notifier: 'false',
};
const SHELL_OWN =
  /^(PWD|OLDPWD|IFS|S?RANDOM|BASH\w*|LINENO|SECONDS|E?UID|REPLY|OPT(ARG|IND)|PIPESTATUS|FUNCNAME|NF|NR)$/;

/** The agent's own environment is in no hook's payload. Of Writ's, a rehearsal gets what holds no secret. */
export function environmentFor({ home }: Workspace): Record<string, string> {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  return { ...Object.fromEntries(passed), ...QUIET, HOME: home };
}

/** What the command or its scripts take from the environment, and may find otherwise in the agent's shell. */
export function foreignVariable(command: string, { analysis, scope: { workspace } }: Facts): string | undefined {
  const scripts = analysis.effects.filter(({ kind, unfamiliar }) => kind === 'code.run' && !unfamiliar);
  const code = [command, ...scripts.map((effect) => codeIn(effect.path, workspace))].join('\n');
  const env = environmentFor(workspace);
  // A name that also stands without its dollar is set by the code itself.
  const isOwn = (name: string) => SHELL_OWN.test(name) || new RegExp(`(?<![$\\w]|\\$\\{)${name}\\b`).test(code);
  const names = new Set([...code.matchAll(/\$\{?([A-Z][A-Z\d_]*)\b/g)].map(([, name = '']) => name));
  const foreign = [...names].find((name) => !Object.hasOwn(env, name) && !isOwn(name));
  return foreign ? `$${foreign}` : /\b(process\.env|environ|getenv|printenv|ENVIRON)\b|\bENV[[{]/.exec(code)?.[0];
}

export async function visibilityOf(workspace: Workspace, cwd: string): Promise<Visibility> {
  const { root, home, temp, writHome } = workspace;
  const gitFolder = (await workspace.repository(cwd))?.commonFolder;
  return {
    writable: [root, home, ...temp, ...(gitFolder ? [gitFolder] : [])],
    hidden: [writHome, ...HIDDEN_AT_HOME.map((name) => path.join(home, name)), ...credentialsIn(home, workspace, 3)],
    programs: process.env.PATH?.split(path.delimiter) ?? [],
  };
}

/** They lie in the home folder, in its dot-folders, and one level deeper in `.config`. */
function credentialsIn(folder: string, workspace: Workspace, depth: number): string[] {
  return workspace.list(folder).flatMap((name) => {
    const file = path.join(folder, name);
    if (isSecretPath(file, () => codeIn(file, workspace))) return [file];
    const deeper = depth === 3 ? name.startsWith('.') : depth === 2 && path.basename(folder) === '.config';
    return deeper ? credentialsIn(file, workspace, depth - 1) : [];
  });
}
