// What both sandboxes show of the home folder. All else in it is hidden.
import fs from 'node:fs';
import path from 'node:path';
import { CACHES, TOOL_STATE } from '../../catalog/caches';
import { isSecretPath } from '../../catalog/secrets';
import { MADE_ON_FIRST_USE, TOOLCHAINS } from '../../catalog/toolchains';
import { attempt } from '../../workspace/disk';
import { isWithin } from '../paths';
import type { Permit } from './permit';
import { existing, textOf } from './places';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Variables that name the installation of a toolchain. */
const INSTALLATION_VARIABLES = /^(VIRTUAL_ENV|CONDA_PREFIX|GOROOT|\w+_(HOME|ROOT))$/;

/** All that confined code may write to, besides the workspace and the temp folders. */
export function writableFor({ home, writable, installs }: Permit, env: Variables): string[] {
  const active = installs ? existing([env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((top) => top || [])) : [];
  // A command can set these variables to anything, and conda's base environment holds all the others.
  const isVirtual = (top: string) => has(top, 'pyvenv.cfg') || (has(top, 'conda-meta') && !has(top, 'condabin'));
  return [...[...CACHES, ...TOOL_STATE].map((name) => path.join(home, name)), ...writable, ...active.filter(isVirtual)];
}

/** The toolchains that it may read: the catalog's, and those that its variables lead to. `programs` are its own files. */
export function readableFor({ home, readable }: Permit, env: Variables, programs: readonly string[]): string[] {
  const onPath = (env.PATH ?? '').split(':').filter((folder) => /^\/.*(bin|shims|scripts)\/?$/.test(folder));
  const files = existing(programs);
  const installations = [
    ...Object.entries(env).flatMap(([name, top = '']) => (INSTALLATION_VARIABLES.test(name) ? top : [])),
    ...[...onPath, ...files.map((file) => path.dirname(file))].flatMap((bin) => [bin, path.dirname(bin)]),
  ].filter((top) => path.isAbsolute(top) && isInstallation(top, home));
  const found = [...onPath, ...programs, ...installations].filter((file) => isWithin(home, path.resolve(file)));
  return [...TOOLCHAINS.map((name) => path.join(home, name)), ...found, ...files, ...readable];
}

/** Unlike a project, and unlike `~/.local`, where programs also keep the user's data. */
function isInstallation(top: string, home: string): boolean {
  const signs = ['lib', 'libexec', 'node_modules', 'resources', 'pyvenv.cfg'];
  return !isWithin(top, path.join(home, '.local')) && signs.some((name) => has(top, name)) && !has(top, '.git');
}

/** The secret files at the top of these folders, such as the `.env` of a project that was opened for reading. */
export function secretsIn(folders: readonly string[]): string[] {
  return folders
    .flatMap((folder) => attempt(() => fs.readdirSync(folder).map((name) => path.join(folder, name))) ?? [])
    .filter((file) => isSecretPath(file, () => textOf(file)));
}

/** A tool could not make its own folders in a read-only home folder. */
export function makeFolders({ home, tools }: Permit): void {
  for (const name of ['.cache', ...tools.flatMap((tool) => MADE_ON_FIRST_USE.get(tool) ?? [])])
    attempt(() => fs.mkdirSync(path.join(home, name), { recursive: true }));
}

/** Agents start MCP servers from npx's folder with no sandbox, so confined code gets another in its place. */
export function privateCaches(home: string): [string, string][] {
  const [shared] = existing([path.join(home, '.npm/_npx')]);
  const own = path.join(home, '.cache/writ-confined-npx');
  return shared && attempt(() => fs.mkdirSync(own, { recursive: true }) ?? own) ? [[shared, own]] : [];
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
