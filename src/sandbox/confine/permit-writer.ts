// Fits a permit to what one program needs.

import fs from 'node:fs';
import path from 'node:path';
import { CODE_CACHES, DEPENDENCY_FOLDERS, isToolOutput, NOTES_IN_MODULES } from '../../catalog/caches';
import { HUSKY, INSTALL_AS_THEY_RUN } from '../../catalog/programs';
import { isLocked, lockedAtTop, type Writes } from '../../catalog/runs-later';
import { isSecretPath } from '../../catalog/secrets';
import { SYSTEM_ENVIRONMENTS, USER_ENVIRONMENTS, VIRTUAL_ENVIRONMENTS } from '../../catalog/toolchains';
import type { Need } from '../../model/effect';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import { lockedInGit, placeholdersInGit } from './git-hooks';
import type { Openings } from './openings';
import type { OutsideStep, Permit } from './permit';
import { existing, textOf } from './places';
import { publishedPorts, type TrackedFiles } from './project';
import { LOCKFILES, registriesIn, registriesOf, SETTINGS_IN_PROJECT, type Server } from './registries';

/** These intercept requests by their host, which a proxy in the environment changes. */
const HTTP_MOCKS = /"(nock|msw|@pollyjs\/core)"\s*:/;

/** What one program may do beyond the plain sandbox. The gate has judged all of it with the rest of the command. */
export interface Allowance {
  needs: Need[];
  /** Writ does not know the program, so it gets no network and nothing that the user did not open. */
  unknown: boolean;
  tools: string[];
  /** The files that it is seen to read and to change, and its words that may be paths outside its folder. */
  reads: string[];
  changes: string[];
  arguments: string[];
  /** What the project's scripts are seen to delete, as `rm -rf node_modules/.vite` does. */
  cleanups: { script: string; file: string }[];
  servers: Server[];
  steps: OutsideStep[];
}

/** What all programs of one command share. */
export interface PermitContext {
  narrowest: Omit<Permit, 'programs'>;
  workspace: Workspace;
  cwd: string;
  roots: string[];
  tracked: TrackedFiles;
  openings: Openings;
  /** The policy's trusted hosts. */
  hosts: readonly string[];
  /** The folders of the workspace from which the running agent takes settings. */
  agentFolders: readonly string[];
  runsMarked: boolean;
  /** A project file's text, as far as it can be believed. Confined code could otherwise choose the next run's hosts. */
  believed(file: string): Promise<string>;
}

export async function permitFor(programs: string[], allowance: Allowance, context: PermitContext): Promise<Permit> {
  const { narrowest, workspace, roots, openings } = context;
  const { needs, tools, unknown } = allowance;
  const installs = needs.includes('manifests') || tools.some((tool) => INSTALL_AS_THEY_RUN.includes(tool));
  const servers = [
    ...openings.hosts,
    ...openings.ports,
    ...(unknown ? [] : await serversFor(allowance, installs, context)),
  ];
  const disk = await diskFor(allowance, context);
  const changesPackages = installs || needs.includes('environment');
  const packages = context.runsMarked ? await packagesKeptFrom(programs, changesPackages, allowance, context) : [];
  const notes = packages
    .filter((folder) => path.basename(folder) === 'node_modules')
    .flatMap((folder) =>
      Object.values(NOTES_IN_MODULES).flatMap((names) => names.map((name) => path.join(folder, name))),
    );
  return {
    ...narrowest,
    ...disk,
    programs,
    tools,
    roots,
    temp: workspace.temp,
    stages: needs.includes('staging'),
    installs: changesPackages,
    readOnly: [...disk.readOnly, ...packages],
    writable: [...narrowest.writable, ...disk.writable, ...notes],
    hosts: servers.filter((server) => typeof server === 'string'),
    ports: servers.filter((server) => typeof server === 'number'),
    managers: unknown ? undefined : narrowest.managers,
    proxied:
      installs || allowance.servers.length > 0 || !HTTP_MOCKS.test(textOf(path.join(workspace.root, 'package.json'))),
  };
}

/** The files at the top of a work tree that code which writes this much must leave alone. */
export function lockedIn(top: string, writes: Writes): string[] {
  return lockedAtTop(writes, fs.existsSync(top) ? fs.readdirSync(top) : []).map((name) => path.join(top, name));
}

async function serversFor({ servers }: Allowance, installs: boolean, context: PermitContext): Promise<Server[]> {
  const { root, home } = context.workspace;
  const read = (files: readonly string[]) =>
    Promise.all(files.map((file) => context.believed(path.resolve(root, file))));
  // All are read before the session's first confined code runs, which could write a host into one.
  const [settings, locks, compose] = await Promise.all(
    [SETTINGS_IN_PROJECT, LOCKFILES, context.tracked.compose].map(read),
  );
  return [
    ...context.hosts,
    ...servers,
    ...registriesOf(home, process.env, settings ?? []),
    ...(installs ? (locks ?? []).flatMap(registriesIn) : []),
    ...(compose ?? []).flatMap(publishedPorts),
  ];
}

async function diskFor(allowance: Allowance, context: PermitContext) {
  const { workspace, roots, tracked, openings } = context;
  const { root, home, platform } = workspace;
  const has = (need: Need) => allowance.needs.includes(need);
  const locked = (writes: Writes) => [
    ...roots.flatMap((top) => lockedIn(top, writes)),
    ...tracked.nested.filter((file) => path.basename(file) === '.git' || isLocked(file, writes)),
  ];
  const rewrites = has('formatting') || has('staging');
  // Seatbelt cannot show a copy in place of a file, so there a formatter gets the files themselves.
  const writes = rewrites && platform === 'darwin' ? 'settings' : rewrites || has('manifests') ? 'manifests' : 'code';
  const never = locked('settings');
  const repository = await workspace.repository(roots.at(-1) ?? root);
  const git = has('staging') ? repository : undefined;
  const husky = allowance.tools.includes('husky') && has('manifests');
  const atHome = (names: readonly string[]) => names.map((name) => path.join(home, name));
  const environments = [
    ...atHome(VIRTUAL_ENVIRONMENTS),
    // The user's own programs run from these, so marked code may not change them.
    ...(context.runsMarked || !has('environment') ? [] : [...atHome(USER_ENVIRONMENTS), ...SYSTEM_ENVIRONMENTS]),
  ];

  const toLock = locked(writes);
  const isLockedNow = (file: string) => toLock.some((top) => isWithin(top, file));
  const writable = [
    ...openings.writes,
    // A file that is not there yet can be made only if its folder is open.
    ...allowance.changes.filter(isLockedNow).map((file) => (fs.existsSync(file) ? file : path.dirname(file))),
    // Git puts unstaged changes aside by replacing the file, which a mount does not let it.
    ...(git ? await changedAmong(toLock, workspace) : []),
    ...(git ? [git.commonFolder] : []),
    ...(husky ? [path.join(root, HUSKY.stubs)] : []),
    ...(has('manifests') || has('environment') ? environments : []),
  ];
  const readOnly = [...toLock, ...(git ? lockedInGit(git.commonFolder) : [])].filter(
    (file) => !writable.includes(file),
  );
  return {
    writable,
    readable: [...openings.reads, ...(repository ? [repository.commonFolder] : []), ...namedFiles(allowance, context)],
    readOnly,
    reformattable: locked('manifests').filter((file) => readOnly.includes(file) && !never.includes(file)),
    placeholders: {
      ...Object.fromEntries(context.agentFolders.map((folder) => [folder, null])),
      ...(git && placeholdersInGit(git.commonFolder, git.gitFolder)),
      ...(husky && { [path.join(root, HUSKY.stubs)]: null }),
    },
    steps: [...allowance.steps, ...(husky ? HUSKY.steps.map((words) => ({ words, cwd: root, once: false })) : [])],
  };
}

/** The installed code that marked code must leave alone, since it would run later with no sandbox, and bears no mark. */
async function packagesKeptFrom(
  programs: readonly string[],
  installs: boolean,
  { cleanups }: Allowance,
  { workspace: { home, platform }, roots, tracked, openings, believed }: PermitContext,
): Promise<string[]> {
  // Seatbelt cannot open a folder inside one that it locks, and builds write into node_modules.
  const names = DEPENDENCY_FOLDERS.filter((name) => !installs && (platform !== 'darwin' || name !== 'node_modules'));
  const folders = roots.flatMap((top) => names.map((name) => path.join(top, name)));
  // A marked script or a marked manifest must not choose a cache, so only the command's own program and believed files do.
  for (const { folders: caches, signs } of CODE_CACHES) {
    const sign = tracked.toolchains.find((file) => signs?.test(path.basename(file)));
    const isNeeded = signs ? programs.some((name) => signs.test(name)) || (sign && (await believed(sign))) : installs;
    if (!isNeeded) folders.push(...caches.map((name) => path.join(home, name)));
  }
  // Nothing can be removed from a locked folder. The script that asks for that must not be a marked one.
  const cleaned: string[] = [];
  for (const { script, file } of cleanups.filter(({ file }) => roots.some((top) => isWithin(top, file))))
    if (folders.some((folder) => isWithin(folder, file)) && (await believed(script)) === textOf(script))
      cleaned.push(file);
  const isOpened = (folder: string) =>
    cleaned.some((file) => isWithin(folder, file)) || openings.writes.some((top) => isWithin(top, folder));
  return folders.filter((folder) => !isOpened(folder));
}

/** What the command names in the home folder, the agent could read as well. So could it the target of a shared `node_modules`. */
function namedFiles(
  { unknown, reads, arguments: words }: Allowance,
  { workspace, cwd, roots }: PermitContext,
): string[] {
  if (unknown) return [];
  const shared = existing(
    roots.flatMap((top) =>
      workspace
        .list(top)
        .filter(isToolOutput)
        .map((name) => path.join(top, name)),
    ),
  );
  const named = existing([...reads, ...words.map((word) => path.resolve(cwd, word.replace(/^-[\w-]+=/, '')))]);
  const holdsOthers = (file: string) =>
    isWithin(file, workspace.root) || isWithin(file, path.join(workspace.home, '.config'));
  return [...named, ...shared.filter((folder) => isToolOutput(path.basename(folder)))].filter(
    (file) => !isWithin(workspace.root, file) && !holdsOthers(file) && !isSecretPath(file, () => textOf(file)),
  );
}

async function changedAmong(files: readonly string[], workspace: Workspace): Promise<string[]> {
  const repository = await workspace.repository(workspace.root);
  if (!repository) return [];
  const tracked = files.filter((file) => isWithin(repository.root, file) && workspace.entry(file)?.type === 'file');
  const names = tracked.map((file) => path.relative(repository.root, file)).filter((name) => !name.endsWith('.git'));
  const status = names.length > 0 ? await repository.status(names) : [];
  return status.flatMap(({ path: name, state }) =>
    state === 'changed' && names.includes(name) ? path.join(repository.root, name) : [],
  );
}
