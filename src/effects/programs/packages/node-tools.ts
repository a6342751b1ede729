import path from 'node:path';
import { type Data, literal } from '../../data';
import { declaredIn, foldersUp } from '../../formats/declared';
import { npmArgument } from '../../formats/dependency';
import type { Invocation } from '../invocation';
import type { Outcome } from '../program';
import { type Handler, lookUp } from '../subcommands';
import { dependenciesOf, install, type Registry } from './install';

export const NPM: Registry = {
  ecosystem: 'npm',
  parse: npmArgument,
  sourceOptions: '--registry',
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
export const fetchAndRun: Handler = (given): Outcome | Promise<Outcome> => {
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
