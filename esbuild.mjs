import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { BUILD_CONSTANTS } from './build-constants.mjs';
import { noticesFor } from './notices.mjs';

const WASM_FILES = [
  'web-tree-sitter/web-tree-sitter.wasm',
  '@vscode/tree-sitter-wasm/wasm/tree-sitter-powershell.wasm',
  '@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm',
  '@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm',
  '@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm',
  '@guanmingchiu/sqlparser-ts/wasm/sqlparser_rs_wasm_bg.wasm',
];

/** sqlparser-ts looks for its wasm one folder above the bundle, and has no option to say otherwise. */
const sqlWasmInsideDist = {
  name: 'sql-wasm-inside-dist',
  setup: (bundler) =>
    bundler.onLoad({ filter: /sqlparser-ts[\\/]dist[\\/]index\.mjs$/ }, (file) => ({
      contents: readFileSync(file.path, 'utf8').replaceAll('new URL("../wasm/', 'new URL("./wasm/'),
    })),
};

/** These tables are a third of the command's size and are seldom needed. As part of it, they would always be in memory. */
const TABLES = {
  'npm-high-impact': 'npm-high-impact',
  unhomoglyph: 'unhomoglyph',
  './well-known-packages.json': './src/catalog/well-known-packages.json',
};
const tableFile = (name) => `tables/${path.parse(name).name}`;
const tablesApart = {
  name: 'tables-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /high-impact|unhomoglyph|well-known/ }, ({ kind, path: name }) =>
      kind === 'dynamic-import' && Object.hasOwn(TABLES, name)
        ? { path: `./${tableFile(name)}.mjs`, external: true }
        : undefined,
    ),
};

const common = { bundle: true, minify: true, metafile: true, outdir: 'dist', logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...common,
    entryPoints: {
      writ: 'src/cli/main.ts',
      hook: 'src/cli/hook-client.ts',
      'confine-keeper': 'src/sandbox/confine/keeper.ts',
      'confine-network': 'src/sandbox/confine/inside.ts',
      'confined-step': 'src/sandbox/confine/step-client.ts',
      'confine-proxy': 'src/sandbox/confine/proxy.ts',
      'confine-seatbelt': 'src/sandbox/confine/seatbelt/main.ts',
      export: 'src/audit/export.ts',
      extension: 'src/extension/main.ts',
      uninstall: 'src/extension/uninstall.ts',
    },
    outExtension: { '.js': '.cjs' },
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    // jsonc-parser's CommonJS build loads its parts in a way that a bundler cannot follow.
    mainFields: ['module', 'main'],
    define: { ...BUILD_CONSTANTS, DIST_FOLDER: '__dirname', 'import.meta.url': '__bundleUrl' },
    banner: { js: "'use strict';const __bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
    plugins: [sqlWasmInsideDist, tablesApart],
  }),
  build({
    ...common,
    entryPoints: ['src/hosts/**/plugin.ts'],
    outbase: 'src/hosts',
    outdir: 'dist/plugins',
    // Users find these among their agents' plugins, and can read them.
    minify: false,
    platform: 'node',
    target: 'node20',
    format: 'esm',
  }),
  build({
    ...common,
    entryPoints: Object.fromEntries(Object.entries(TABLES).map(([name, source]) => [tableFile(name), source])),
    outExtension: { '.js': '.mjs' },
    platform: 'node',
    format: 'esm',
  }),
  build({ ...common, entryPoints: { webview: 'src/webview/main.ts' }, platform: 'browser', target: 'es2022' }),
]);
for (const file of WASM_FILES) cpSync(`node_modules/${file}`, `dist/wasm/${path.basename(file)}`);

const bundled = builds
  .flatMap(({ metafile }) => Object.values(metafile.outputs))
  .flatMap(({ inputs }) => Object.keys(inputs));
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  noticesFor([...bundled, ...WASM_FILES.map((file) => `node_modules/${file}`)]),
);
