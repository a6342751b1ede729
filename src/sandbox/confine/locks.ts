// What runs or instructs later, and so stays as it is while confined code runs.
import fs from 'node:fs';
import path from 'node:path';
import { isLocked, lockedAtTop, type Writes } from '../../catalog/runs-later';
import type { Workspace } from '../../model/workspace';

/** Of the files that run later, only these are looked for below the top, since a repository may list very many. */
const NESTED = /\/(package\.json|pyproject\.toml|Cargo\.toml|\.npmrc|\.envrc|(AGENTS|CLAUDE|GEMINI)\.md|Jenkinsfile)$/;
/** Tests and builds rewrite and remove what lies in these. */
const CHURNS =
  /(^|\/)(\w*(fixture|snapshot)\w*|_*tests?_*|testdata|e2e|node_modules|vendor|dist|build|out|\w*generated\w*)\//i;
/** Each is a mount, and bubblewrap reads all earlier mounts to make the next. */
const MOST_NESTED = 20;

export function keptAtTop(root: string, writes: Writes): string[] {
  return lockedAtTop(writes, fs.existsSync(root) ? fs.readdirSync(root) : []).map((name) => path.join(root, name));
}

/** The files of this kind that git tracks below the top, and the `.git` of each submodule. The shallowest come first. */
export async function nestedIn(workspace: Workspace): Promise<string[]> {
  const { root } = workspace;
  const repository = await workspace.repository(root);
  const index = repository?.root === root ? await repository.index() : [];
  const found: string[] = [];
  for (const [file, { mode }] of index) {
    if (mode === '160000') found.push(`${file}/.git`);
    else if (NESTED.test(file) && !CHURNS.test(file)) found.push(file);
  }
  const depth = (file: string) => (file.endsWith('/.git') ? 0 : file.split('/').length);
  return found
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MOST_NESTED)
    .map((file) => path.join(root, file));
}

export function isKept(nested: string, writes: Writes): boolean {
  return path.basename(nested) === '.git' || isLocked(nested, writes);
}
