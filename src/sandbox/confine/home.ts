// What both sandboxes show of the home folder. All else in it is hidden.

import fs from 'node:fs';
import path from 'node:path';
import { CACHES, FETCHED_PROGRAMS, isToolOutput, NOTES_IN_MODULES, TOOL_STATE } from '../../catalog/caches';
import { isSecretPath } from '../../catalog/secrets';
import { MADE_ON_FIRST_USE, TOOLCHAINS } from '../../catalog/toolchains';
import { isWithin } from '../../model/paths';
import { attempt } from '../../workspace/disk';
import type { Permit } from './permit';
import { existing, textOf } from './places';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Variables that name the installation of a toolchain. */
const INSTALLATION_VARIABLES = /^(VIRTUAL_ENV|CONDA_PREFIX|GOROOT|\w+_(HOME|ROOT))$/;

const MOST_SEARCHED = 1000;

/** All that confined code may write to, besides the workspace and the temp folders. */
export function writableFor(permit: Permit, env: Variables): string[] {
  const { home, writable, installs } = permit;
  const active = installs ? existing([env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((top) => top || [])) : [];
  // A command can set these variables to anything, and conda's base environment holds all the others.
  const isVirtual = (top: string) => has(top, 'pyvenv.cfg') || (has(top, 'conda-meta') && !has(top, 'condabin'));
  const all = [
    ...[...CACHES, ...TOOL_STATE].map((name) => path.join(home, name)),
    ...writable,
    ...active.filter(isVirtual),
  ];
  return all.filter((file) => !mayBePlanted(file, all, permit));
}

/** Whether the path leads through a link that confined code could have made, to have anything opened for its next run. */
function mayBePlanted(file: string, writable: readonly string[], { roots, temp, home }: Permit): boolean {
  const [real] = existing([file]);
  if (real === undefined) return false;
  const open = [...roots, ...writable, ...(isWithin(home, file) ? [] : temp)];
  const leadsAway = (top: string) => real !== existing([top])[0] + file.slice(top.length);
  return open.some((top) => isWithin(top, file) && leadsAway(top));
}

/** The toolchains that it may read: the catalog's, and those that its variables lead to. `programs` are its own files. */
export function readableFor(
  permit: Permit,
  env: Variables,
  programs: readonly string[],
  writable = writableFor(permit, env),
): string[] {
  const { home, readable } = permit;
  const onPath = (env.PATH ?? '').split(':').filter((folder) => /^\/.*(bin|shims|scripts)\/?$/.test(folder));
  const files = existing(programs);
  const installations = [
    ...Object.entries(env).flatMap(([name, top = '']) => (INSTALLATION_VARIABLES.test(name) ? top : [])),
    ...[...onPath, ...files.map((file) => path.dirname(file))].flatMap((bin) => [bin, path.dirname(bin)]),
  ].filter((top) => path.isAbsolute(top) && isInstallation(top, home));
  const found = [...onPath, ...programs, ...installations]
    .map((file) => path.resolve(file))
    .filter((file) => isWithin(home, file) && !mayBePlanted(file, writable, permit));
  return [...TOOLCHAINS.map((name) => path.join(home, name)), ...found, ...files, ...readable];
}

/** Unlike a project, and unlike `~/.local`, where programs also keep the user's data. */
function isInstallation(top: string, home: string): boolean {
  const signs = ['lib', 'libexec', 'node_modules', 'resources', 'pyvenv.cfg'];
  return !isWithin(top, path.join(home, '.local')) && signs.some((name) => has(top, name)) && !has(top, '.git');
}

/** The secret files in these folders, such as the `.env` of a project that was opened for reading. The shallowest are searched first. */
export function secretsIn(folders: readonly string[]): string[] {
  const [found, waiting] = [[] as string[], [...folders]];
  for (const folder of waiting) {
    if (isToolOutput(path.basename(folder)) || folder.endsWith('.git')) continue;
    for (const entry of attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      const file = path.join(folder, entry.name);
      if (isSecretPath(file, () => textOf(file))) found.push(file);
      else if (entry.isDirectory() && waiting.length < MOST_SEARCHED) waiting.push(file);
    }
  }
  return found;
}

/** A tool could not make its own folders in a read-only home folder or node_modules. */
export function makeFolders({ home, tools, readOnly }: Permit): void {
  for (const modules of readOnly.filter((file) => path.basename(file) === 'node_modules'))
    for (const name of NOTES_IN_MODULES.made) attempt(() => fs.mkdirSync(path.join(modules, name)));
  for (const name of ['.cache', ...tools.flatMap((tool) => MADE_ON_FIRST_USE.get(tool) ?? [])])
    attempt(() => fs.mkdirSync(path.join(home, name), { recursive: true }));
}

/** Each of the user's folders of fetched programs, with the one in `folder` that is shown in its place. */
export function privateCaches(home: string, folder: string): [string, string][] {
  return existing(FETCHED_PROGRAMS.map((name) => path.join(home, name))).map((shared) => {
    const own = path.join(folder, path.basename(shared));
    fs.mkdirSync(own, { recursive: true });
    return [shared, own];
  });
}

/** The file that a shell would start for this word. */
export function findProgram(word: string, { PATH = '' }: Variables): string[] {
  const candidates = word.includes('/') ? [word] : PATH.split(':').map((folder) => path.join(folder, word));
  return candidates
    .map((file) => path.resolve(file))
    .filter(isProgram)
    .slice(0, 1);
}

function isProgram(file: string): boolean {
  const stat = attempt(() => fs.statSync(file));
  return stat?.isFile() === true && (stat.mode & 0o111) !== 0;
}

function has(folder: string, name: string): boolean {
  return fs.existsSync(path.join(folder, name));
}

export function mayWrite(permit: Permit, file: string): boolean {
  const { roots, home, temp } = permit;
  const [real = file] = existing([file]);
  const liesIn = (folders: readonly string[]) => existing(folders).some((folder) => isWithin(folder, real));
  return liesIn([...roots, ...writableFor(permit, {})]) || (liesIn(temp) && !liesIn([home]));
}
