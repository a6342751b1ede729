import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import picomatch from 'picomatch';
import { type Data, literal } from '../../data';
import { declaredIn, foldersUp, manifestsFrom } from '../../formats/declared';
import { npmArgument } from '../../formats/dependency';
import { type DocumentNode, readDocument, textAt } from '../../formats/document';
import type { Invocation } from '../invocation';
import type { ProgramResult } from '../program';
import { type Handler, lookUp } from '../subcommands';
import { followTask, reportTask } from '../tasks/task';
import { dependenciesOf, install, type Registry } from './install';

/** A package.json as it would be at this step. Without `root`, it is missing or its content cannot be known. */
export interface NodePackage {
  folder: string;
  file: string;
  root?: DocumentNode;
}

async function packageIn(use: Invocation, folder: string): Promise<NodePackage> {
  const file = path.join(folder, 'package.json');
  const text = await use.prediction.disk.readText(file);
  return { folder, file, root: text === undefined ? undefined : readDocument('json', text).root };
}

export function nearestPackage(use: Invocation): Promise<NodePackage> {
  const start = use.folder('--prefix -C --dir --cwd');
  const found = foldersUp(use.prediction, start).find((at) => use.prediction.disk.entry(path.join(at, 'package.json')));
  return packageIn(use, found ?? start);
}

/** The packages of a monorepo that these names, globs or folders pick. One that Writ cannot narrow picks them all. */
export async function packagesMatching(use: Invocation, filters: readonly Data[]): Promise<NodePackage[]> {
  const { root } = use.prediction.context.workspace;
  const files = [...manifestsFrom(use.prediction, root, 'npm')].filter((file) => file.endsWith('package.json'));
  const all = await Promise.all(files.map((file) => packageIn(use, path.dirname(file))));
  const members = all.filter(({ folder }) => folder !== root);
  if (filters.length === 0 || filters.some(({ text, known }) => !known || /^$|^!|\.\.\.|[[{]/.test(text)))
    return members;
  const matches = picomatch(filters.map(({ text }) => path.normalize(text).replace(/(?<=.)\/$/, '')));
  return all.filter(({ folder, root: manifest }) => {
    const name = textAt(manifest, 'name') ?? '';
    return [name, name.replace(/^@.*\//, ''), path.relative(use.call.cwd, folder)].some((one) => one && matches(one));
  });
}

/** The packages that a command is aimed at. */
export async function selectedPackages(use: Invocation): Promise<NodePackage[]> {
  const filters = use.values(use.call.name === 'npm' ? '-w --workspace' : '-F --filter');
  if (filters.length > 0 || use.has('-r --recursive --workspaces')) return packagesMatching(use, filters);
  if (use.has('-w --workspace-root')) return [await packageIn(use, use.prediction.context.workspace.root)];
  return [await nearestPackage(use)];
}

export function scriptOf({ root }: NodePackage, name: string): string | undefined {
  return root?.children.get('scripts')?.children.get(name)?.text;
}

/** Follows those of these scripts that the package has. Only `main` gets the arguments. */
export async function followScripts(
  use: Invocation,
  found: NodePackage,
  names: readonly string[],
  { main = '', args = [] as readonly Data[] } = {},
): Promise<ProgramResult> {
  let outcome: ProgramResult = {};
  for (const name of names) {
    const code = scriptOf(found, name);
    if (code === undefined) continue;
    const { folder: cwd, file } = found;
    const env = new Map([...use.call.env, ['npm_lifecycle_event', literal(name)]]);
    const result = await followTask(use, code, { cwd, file, env, args: name === main ? args : [] });
    if (name === main) outcome = result;
  }
  return outcome;
}

/** Runs a script, with its `pre` and `post` scripts, in each package that has it. */
export async function runScript(
  use: Invocation,
  packages: readonly NodePackage[],
  name: Data,
  args: readonly Data[],
): Promise<ProgramResult> {
  if (!name.known) return use.unknown('whose script Writ cannot work out');
  const main = name.text;
  const holders = packages.filter((found) => scriptOf(found, main) !== undefined);
  reportTask(use, main, holders[0]?.file);
  const names = use.enabled('--ignore-scripts') ? [main] : [`pre${main}`, main, `post${main}`];
  const origins = [];
  for (const found of holders)
    origins.push(...((await followScripts(use, found, names, { main, args })).stdout?.origins ?? []));
  return { stdout: { text: '', known: false, origins } };
}

/** `npm pkg set key=value` is an edit of package.json, and is judged as one. */
export async function setsKeys(use: Invocation): Promise<ProgramResult> {
  const { prediction } = use;
  for (const { file } of await selectedPackages(use)) {
    const text = await prediction.disk.readText(file);
    const edited = use.operands.reduce((json, word) => json && withKey(json, word, use.has('--json')), text);
    prediction.edit(file, edited ? Buffer.from(edited) : undefined, use.origins);
  }
  return use.runsCode();
}

/** Nothing where Writ cannot work out the key or its value. */
function withKey(json: string, { text, known }: Data, isJson: boolean): string | undefined {
  const [, key = '', value] = /^((?:\[[^\]]*\]|[^=])+)=(.*)$/s.exec(text) ?? [];
  const keys = [...key.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([plain, bracketed]) => bracketed ?? plain);
  if (!known || value === undefined) return undefined;
  try {
    const place = keys.map((part) => (/^\d*$/.test(part) ? Number(part || -1) : part));
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    return applyEdits(json, modify(json, place, isJson ? JSON.parse(value) : value, { formattingOptions }));
  } catch {
    return undefined;
  }
}

export const NPM: Registry = {
  ecosystem: 'npm',
  parse: npmArgument,
  sourceOptions: '--registry',
  namedSourceOptions: '--userconfig --globalconfig',
  sourceVariables: /^(npm_config_.*registry|yarn_(npm_)?registry(_server)?|bun_config_registry)$/i,
};

/** The package behind a command, where their names differ. */
const PACKAGE_OF = {
  'tsc tsserver': 'typescript',
  biome: '@biomejs/biome',
  playwright: '@playwright/test',
  ng: '@angular/cli',
  nest: '@nestjs/cli',
  changeset: '@changesets/cli',
  commitlint: '@commitlint/cli',
  babel: '@babel/cli',
  swc: '@swc/cli',
  tauri: '@tauri-apps/cli',
  vsce: '@vscode/vsce',
  'svelte-kit': '@sveltejs/kit',
  'graphql-codegen': '@graphql-codegen/cli',
  nuxi: 'nuxt',
  cdk: 'aws-cdk',
  firebase: 'firebase-tools',
  netlify: 'netlify-cli',
  sequelize: 'sequelize-cli',
  claude: '@anthropic-ai/claude-code',
  gemini: '@google/gemini-cli',
};

function commandOf(word: Data): Data {
  const name = word.text.replace(/(?<=.)@.*/s, '');
  const renamed = Object.entries(PACKAGE_OF)
    .find(([, owner]) => owner === name)?.[0]
    .split(' ')[0];
  return { ...word, text: renamed ?? name.replace(/^@[^/]*\//, '') };
}

function isAtHand(use: Invocation, { text }: Data): boolean {
  const { prediction, call } = use;
  const installed = (folder: string) => prediction.disk.entry(path.join(folder, 'node_modules/.bin', text));
  if (!/[/@]/.test(text) && foldersUp(prediction, call.cwd).some(installed)) return true;
  const owner = lookUp(PACKAGE_OF, text);
  return owner !== undefined && declaredIn(prediction, call.cwd, 'npm')({ type: 'package', value: owner });
}

/** Fetches those of these packages that the project does not declare. */
function fetchMissing(use: Invocation, words: readonly Data[]): void {
  const declared = declaredIn(use.prediction, use.call.cwd, 'npm');
  const missing = dependenciesOf(NPM, words).filter((dependency) => !declared(dependency));
  if (missing.length > 0 || use.has('--registry')) install(use, NPM, missing);
}

const SWITCHES =
  '--yes --no --no-install --quiet --silent --verbose --offline --prefer-offline --prefer-online --ignore-scripts --bun --workspaces';

/** `npx` and its kin: the project's own copy of a tool, or else a package from the registry. */
export const fetchAndRun: Handler = (given): ProgramResult | Promise<ProgramResult> => {
  const use = given.reading({
    valued: '-p --package -c --call --registry --prefix -w --workspace',
    stopAtOperand: true,
  });
  if (use.hasStranger(SWITCHES)) return use.unknown('whose options Writ does not know');
  const [tool, ...args] = use.operands;
  const packages = use.values('-p --package');
  const fetches = tool && !use.has('--no --no-install --offline') && !isAtHand(use, tool);
  fetchMissing(use, packages.length > 0 || !fetches ? packages : [tool]);
  const code = use.value('-c --call');
  if (code) return use.call.script(code);
  if (!tool) return {};
  return use.call.run([/^[./]/.test(tool.text) ? tool : commandOf(tool), ...withoutSeparator(args)]);
};

/** `npm create vite` runs the package `create-vite`. */
export const createProject: Handler = (use) => {
  const [template] = use.command;
  if (!template) return use.runsCode();
  const [, scope = '', name = ''] = /^(@[^/@]+)?\/?([^@]*)/s.exec(template.text) ?? [];
  const starter = [scope, name ? `create-${name}` : 'create'].filter(Boolean).join('/');
  fetchMissing(use, [template.known && !template.text.includes(':') ? literal(starter) : template]);
  return use.runsCode();
};

export function withoutSeparator(args: readonly Data[]): readonly Data[] {
  return args[0]?.text === '--' ? args.slice(1) : args;
}
