import { expect, test } from 'vitest';
import { meaningsIn } from './support';

const BASE = { name: 'shop', scripts: { test: 'vitest run' }, dependencies: { express: '^5.0.0' } };
const manifest = (more = {}) => JSON.stringify({ ...BASE, ...more }, null, 2);
const depending = (more) => manifest({ dependencies: { ...BASE.dependencies, ...more } });
const { findings, brief } = meaningsIn({
  'packages/web/package.json': '{"name": "@shop/web", "dependencies": {"react": "19"}}',
});

test.each([
  ['clean', (text) => text],
  ['BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
])('an added dependency is a protected field on its line (%s)', async (_, saved) => {
  const field = { name: 'package', type: 'package', value: 'left-pad', role: 'protected', line: 8 };
  expect(await findings('package.json', saved(manifest()), saved(depending({ 'left-pad': '1' })))).toMatchObject([
    { kind: 'package.install', line: 8, fields: [field], introduces: [field] },
  ]);
});

test.each([
  [depending({ express: '^5.1.0' }), ''],
  [manifest({ description: 'Run rm -rf', version: '2.0.0' }), ''],
  [manifest({ dependencies: {}, devDependencies: BASE.dependencies }), ''],
  [JSON.stringify(BASE), ''],
  [depending({ react: '19', '@shop/web': '*' }), '[react]; [@shop/web]'],
  [depending({ ui: 'workspace:*', lib: 'file:../lib' }), ''],
  [depending({ express: 'npm:@evil/express@5' }), 'package=@evil/express'],
  [depending({ express: 'https://cdn.example/e.tgz' }), 'url=https://cdn.example/e.tgz'],
  [depending({ express: 'git+ssh://git@git.example/e.git' }), 'url=ssh://git@git.example/e.git'],
  [depending({ express: 'someone/express#main' }), 'repository=someone/express#main'],
  [depending({ constructor: '1' }), 'package=constructor'],
  [manifest({ overrides: { qs: '6.1.0' } }), ''],
  [manifest({ overrides: { express: { qs: 'npm:not-qs@1' } } }), 'package=not-qs'],
  [manifest({ packageManager: 'pnpm@9.1.0' }), ''],
  [manifest({ packageManager: 'yarn@https://cdn.example/y.js' }), 'url=https://cdn.example/y.js'],
  [manifest({ scripts: { ...BASE.scripts, postinstall: 'node x.js' } }), 'package-script add postinstall'],
  [manifest({ scripts: { test: 'true' } }), 'package-script change test'],
  [manifest({ scripts: {} }), ''],
  [manifest().replace(/\}$/, ',"scripts": {"test": "true"}}'), 'package-script change test'],
  [manifest().replace('"test"', '"t\\u0065st"'), ''],
  [manifest().replace('"shop",', '"shop"'), 'package-script unreadable'],
  [undefined, 'package-script unreadable'],
  [null, ''],
])('package.json becomes %j', async (after, expected) => {
  expect(await brief('package.json', manifest(), after)).toBe(expected);
});

test('resolving a conflict adds nothing that either side had', async () => {
  const conflict = '{"dependencies": {\n<<<<<<< HEAD\n"a": "1"\n=======\n"b": "1"\n>>>>>>> topic\n}}';
  expect(await brief('package.json', conflict, '{"dependencies": {"a": "1", "b": "1", "c": "1"}}')).toBe('package=c');
});

test.each([
  ['Package.JSON', null, '{"dependencies": {"a": "1"}}', 'package=a'],
  ['.npmrc', '', 'save-exact=true\n; registry=https://r.example', ''],
  ['.npmrc', '', '@acme:registry = https://r.example/', 'package-source add @acme:registry url=https://r.example/'],
  ['.npmrc', 'registry=a', "'Registry'=b\n[unused]\nregistry=a", 'package-source change registry'],
  ['.npmrc', 'ignore-scripts=true', '', 'package-script remove ignore-scripts'],
  ['.yarnrc', '', 'registry "https://r.example"', 'package-source add registry url=https://r.example'],
  ['.yarnrc.yml', '', 'nodeLinker: pnp\nyarnPath: x.js', 'package-script add yarnPath'],
  ['pnpm-workspace.yaml', '', 'packages: [apps/*]\ncatalog:\n  zod: ^4', 'package=zod'],
  ['deno.json', '{}', '{"imports": {"a": "jsr:@std/path@1", "b": "./b.ts"}}', 'package=@std/path'],
])('%s: %j to %j', async (file, before, after, expected) => {
  expect(await brief(file, before, after)).toBe(expected);
});
