import path from 'node:path';
import { REACHING_PACKAGES } from '../../../catalog/programs';
import type { Ecosystem } from '../../../catalog/runs-later';
import { isSecretPath } from '../../../catalog/secrets';
import { decoded } from '../../data';
import type { Dependency } from '../../formats/dependency';
import type { Invocation } from '../invocation';

const NAMES_ONE = new RegExp(`(^ *'?/?|"|node_modules/)(${REACHING_PACKAGES.join('|')})("?$|":|@)`, 'm');
const FROM_GIT = /"(git\+|git:|git@|github:|https:\/\/codeload\.)|[\s{]git ?= ?"|@ ?git\+|^(-e )?git\+/m;
const NAMES_REGISTRY = /^[^#;/\n]*(registry|index.url)\w*\s*[=: ]/im;
const TARGET_OPTIONS = '--prefix -C --cwd --target -t --root --project --directory --python';

/** `lists` say which packages come, and from where. `settings`, in the home folder, may hold a private registry's token. */
const FILES: Partial<Record<Ecosystem, { lists: string[]; settings: string[] }>> = {
  npm: {
    lists: ['package.json', 'package-lock.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'],
    settings: ['.npmrc', '.yarnrc', '.yarnrc.yml'],
  },
  cargo: { lists: ['Cargo.toml'], settings: [] },
  python: {
    lists: ['pyproject.toml', 'uv.lock', 'poetry.lock', 'requirements.txt'],
    settings: ['.config/pip/pip.conf', '.pip/pip.conf', '.netrc'],
  },
};

/** A token alone is as a rule for publishing. With a registry of its own beside it, packages need it. */
export function hasPrivateRegistry({ prediction }: Invocation, ecosystem: Ecosystem | undefined): boolean {
  const { workspace } = prediction.context;
  const textOf = (file: string) => decoded(workspace.read(file));
  const settings = ((ecosystem && FILES[ecosystem]?.settings) ?? [])
    .map((name) => path.join(workspace.home, name))
    .filter((file) => workspace.entry(file));
  const texts = [...settings, path.join(workspace.root, '.npmrc')].map(textOf).join('\n');
  return settings.some((file) => isSecretPath(file, () => textOf(file))) && NAMES_REGISTRY.test(texts);
}

/** Whether something shows that an install needs more than its registries and the workspace. */
export function reachesFurther(
  use: Invocation,
  ecosystem: Ecosystem | undefined,
  wanted: readonly Dependency[],
): boolean {
  const { call, prediction } = use;
  const { workspace } = prediction.context;
  const lists = (ecosystem && FILES[ecosystem]?.lists) ?? [];
  // These fill a folder of programs or packages that is not the project's.
  if (
    use.has('--user --system') ||
    /^(pipx|corepack)$/.test(call.name) ||
    (call.name === 'go' && use.verb === 'install')
  )
    return true;
  if (ecosystem === 'gem') prediction.needs('environment');
  if (use.values(TARGET_OPTIONS).some(({ text }) => /^[/~]|\.\./.test(text))) return true;
  if (wanted.some(({ type, value }) => type !== 'package' || NAMES_ONE.test(value))) return true;
  const textOf = (file: string) => decoded(workspace.read(file));
  if (hasPrivateRegistry(use, ecosystem)) return true;
  return [...new Set([workspace.root, call.cwd, use.folder(TARGET_OPTIONS)])].some((folder) => {
    const installed = workspace.entry(path.join(folder, 'node_modules'));
    if (installed?.type === 'symlink') return true;
    // When npm adds a package, it runs no script of the project or of what is there already.
    if (installed && wanted.length > 0 && call.name === 'npm') return false;
    const text = lists.map((name) => textOf(path.join(folder, name))).join('\n');
    return NAMES_ONE.test(text) || FROM_GIT.test(text.replace(/"repository":\s*(\{[^}]*\}|"[^"]*")/, ''));
  });
}
