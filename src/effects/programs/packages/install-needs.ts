import path from 'node:path';
import { REACHING_PACKAGES } from '../../../catalog/programs';
import type { Ecosystem } from '../../../catalog/runs-later';
import { isSecretPath } from '../../../catalog/secrets';
import { decoded } from '../../data';
import type { Dependency } from '../../formats/dependency';
import type { Invocation } from '../invocation';

const NAMES_ONE = new RegExp(`(^|"|node_modules/)(${REACHING_PACKAGES.join('|')})("?$|":|@)`, 'm');
const FROM_GIT = /"(git\+|git:|git@|github:|https:\/\/codeload\.)|[\s{]git ?= ?"|@ ?git\+|^(-e )?git\+/m;
const TARGET_OPTIONS = '--prefix -C --cwd --target -t --root --project --directory --python';

/** `lists` say which packages come, and from where. `settings`, in the home folder, may hold a private registry's token. */
const FILES: Partial<Record<Ecosystem, { lists: string[]; settings: string[] }>> = {
  npm: { lists: ['package.json', 'package-lock.json', 'yarn.lock'], settings: ['.npmrc', '.yarnrc', '.yarnrc.yml'] },
  python: {
    lists: ['pyproject.toml', 'uv.lock', 'requirements.txt'],
    settings: ['.config/pip/pip.conf', '.pip/pip.conf', '.netrc'],
  },
};

/** Whether something shows that an install needs more than its registries and the workspace. */
export function reachesFurther(
  use: Invocation,
  ecosystem: Ecosystem | undefined,
  wanted: readonly Dependency[],
): boolean {
  const { call, prediction } = use;
  const { workspace } = prediction.context;
  const files = ecosystem && FILES[ecosystem];
  const installsOnly =
    /^(npm|yarn|pip3?|uv)$/.test(call.name) && !/^(exec|x|dlx|init|create|tool)$/.test(use.subcommand[0] ?? '');
  if (!files || !installsOnly || use.has('--user --system')) return true;
  if (use.values(TARGET_OPTIONS).some(({ text }) => /^[/~]|\.\./.test(text))) return true;
  if (wanted.some(({ type, value }) => type !== 'package' || NAMES_ONE.test(value))) return true;
  const textOf = (file: string) => decoded(workspace.read(file));
  const holdsToken = (file: string) => workspace.entry(file) && isSecretPath(file, () => textOf(file));
  if (files.settings.some((name) => holdsToken(path.join(workspace.home, name)))) return true;
  return [...new Set([workspace.root, call.cwd, use.folder(TARGET_OPTIONS)])].some((folder) => {
    const installed = workspace.entry(path.join(folder, 'node_modules'));
    if (installed?.type === 'symlink') return true;
    // When npm adds a package, it runs no script of the project or of what is there already.
    if (installed && wanted.length > 0 && call.name === 'npm') return false;
    const text = files.lists.map((name) => textOf(path.join(folder, name))).join('\n');
    return NAMES_ONE.test(text) || FROM_GIT.test(text.replace(/"repository":\s*(\{[^}]*\}|"[^"]*")/, ''));
  });
}
