// What a project's own files say about its sandbox: which of them run later, and which servers it uses.
import path from 'node:path';
import { parseDocument } from 'yaml';
import { CODE_CACHES } from '../../catalog/caches';
import type { Workspace } from '../../model/workspace';
import { attempt } from '../../workspace/disk';

/** Of the files that run later, only these are looked for below the top, since a repository may list very many. */
const NESTED = /\/(package\.json|pyproject\.toml|Cargo\.toml|\.npmrc|\.envrc|(AGENTS|CLAUDE|GEMINI)\.md|Jenkinsfile)$/;
const COMPOSE_FILE = /(^|\/)(docker-)?compose([.-][\w.-]+)?\.ya?ml$/;
const TOOLCHAIN_SIGNS = CODE_CACHES.flatMap(({ signs }) => signs ?? []);
const TOOLCHAIN_FILE = new RegExp(TOOLCHAIN_SIGNS.map(({ source }) => source).join('|'));
/** Tests and builds rewrite and remove what lies in these. */
const CHURNS =
  /(^|\/)(\w*(fixture|snapshot)\w*|_*tests?_*|testdata|e2e|node_modules|vendor|dist|build|out|\w*generated\w*)\//i;
/** Each locked file is a mount, and bubblewrap reads all earlier mounts to make the next. */
const MOST_FILES = 20;
const LONGEST_RANGE = 50;

export interface TrackedFiles {
  /** The files below the top that run later, and the `.git` of each submodule. */
  nested: string[];
  compose: string[];
  /** For each toolchain that the project uses, a file that shows it. */
  toolchains: string[];
}

/** Of each kind the shallowest, from git's index. */
export async function trackedFiles(workspace: Workspace): Promise<TrackedFiles> {
  const { root } = workspace;
  const repository = await workspace.repository(root);
  const found: TrackedFiles = { nested: [], compose: [], toolchains: [] };
  for (const [file, { mode }] of repository?.root === root ? await repository.index() : []) {
    if (TOOLCHAIN_FILE.test(file.slice(file.lastIndexOf('/') + 1))) found.toolchains.push(file);
    if (mode === '160000') found.nested.push(`${file}/.git`);
    else if (NESTED.test(file) && !CHURNS.test(file)) found.nested.push(file);
    else if (COMPOSE_FILE.test(file)) found.compose.push(file);
  }
  const depth = (file: string) => (file.endsWith('/.git') ? 0 : file.split('/').length);
  const shallowest = (files: string[]) =>
    files
      .sort((a, b) => depth(a) - depth(b))
      .slice(0, MOST_FILES)
      .map((file) => path.join(root, file));
  const toolchains = TOOLCHAIN_SIGNS.flatMap((sign) =>
    shallowest(found.toolchains.filter((file) => sign.test(path.basename(file)))).slice(0, 1),
  );
  return { nested: shallowest(found.nested), compose: shallowest(found.compose), toolchains };
}

/** The ports of this machine that a compose file publishes. A variable counts with its default. */
export function publishedPorts(text: string): number[] {
  const services: { ports?: unknown }[] =
    attempt(() => Object.values(parseDocument(text, { merge: true }).toJS().services)) ?? [];
  return services
    .flatMap((service) => (Array.isArray(service?.ports) ? service.ports : []))
    .flatMap((entry) => {
      const spelled = String(entry?.published ? `${entry.published}:0` : entry).replace(/\$\{\w+:?-([^}]*)\}/g, '$1');
      const [, from, to = from] = /(?:^|:)(\d+)(?:-(\d+))?:[\d-]+(?:\/tcp)?$/.exec(spelled) ?? [];
      const length = Math.min(Number(to) - Number(from) + 1, LONGEST_RANGE);
      return Array.from({ length }, (_, index) => Number(from) + index);
    });
}
