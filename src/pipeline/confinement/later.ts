// What runs or instructs later, and so stays as it is while confined code runs.
import path from 'node:path';
import type { Workspace } from '../../model/workspace';

const names = (text: string) => text.trim().split(/\s+/);

/** What a command may change beyond the code and the output: an install its manifests, a formatter any setting. */
export type Writes = 'code' | 'manifests' | 'settings';

const MANIFESTS = names('package.json pyproject.toml Cargo.toml');
/** Cargo and uv write theirs as they run the tests. */
const LOCKFILES = names('package-lock.json yarn.lock');
/** No formatter touches these. */
const SCRIPTS = names('.git .gitmodules .gitattributes .husky .githooks .envrc');
const SETTINGS = names(`
  .pre-commit-config.yaml lefthook.yml .lefthook.yml
  .github .gitlab-ci.yml .circleci .vscode .idea .zed .devcontainer mise.toml .mise.toml
  .writ .claude .codex .gemini .cursor .agents .mcp.json .cursorrules AGENTS.md CLAUDE.md CLAUDE.local.md GEMINI.md
  .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml uv.toml .cargo/config.toml`);

const KEPT_AT_TOP: Record<Writes, string[]> = {
  code: [...SCRIPTS, ...SETTINGS, ...MANIFESTS, ...LOCKFILES],
  manifests: [...SCRIPTS, ...SETTINGS],
  settings: SCRIPTS,
};
const NESTED = new Set([...MANIFESTS, ...names('.npmrc .envrc AGENTS.md CLAUDE.md GEMINI.md')]);
/** Tests and builds rewrite and remove what lies in these. */
const CHURNS =
  /(^|\/)(\w*(fixture|snapshot)\w*|_*tests?_*|testdata|e2e|node_modules|vendor|dist|build|out|\w*generated\w*)\//i;
/** Each is a mount, and bubblewrap reads all earlier mounts to make the next. */
const MOST_NESTED = 20;

export function keptAtTop(root: string, writes: Writes): string[] {
  return KEPT_AT_TOP[writes].map((name) => path.join(root, name));
}

/** The files of this kind that git tracks below the top, and the `.git` of each submodule. The shallowest come first. */
export async function nestedIn(workspace: Workspace): Promise<string[]> {
  const { root } = workspace;
  const repository = await workspace.repository(root);
  const index = repository?.root === root ? await repository.index() : [];
  const found: string[] = [];
  for (const [file, { mode }] of index) {
    const slash = file.lastIndexOf('/');
    if (mode === '160000') found.push(`${file}/.git`);
    else if (slash > 0 && NESTED.has(file.slice(slash + 1)) && !CHURNS.test(file)) found.push(file);
  }
  const depth = (file: string) => (file.endsWith('/.git') ? 0 : file.split('/').length);
  return found
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MOST_NESTED)
    .map((file) => path.join(root, file));
}

export function isKept(nested: string, writes: Writes): boolean {
  return KEPT_AT_TOP[writes].includes(path.basename(nested));
}
