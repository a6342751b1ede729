import fs from 'node:fs';
import { expect, test } from 'vitest';
import { circlesIn, importsOfSource } from './support/imports';

const BELOW_PIPELINE = 'model catalog policy effects provenance intent gate workspace sandbox ledger planning';

/** The folders that each may import, as docs/architecture.md lists them. */
const MAY_IMPORT = {
  model: '',
  catalog: 'model',
  policy: 'model',
  effects: 'model catalog',
  provenance: 'model catalog',
  intent: 'model catalog',
  gate: 'model policy',
  workspace: 'model catalog',
  sandbox: 'model catalog workspace',
  ledger: 'model catalog',
  planning: 'model intent provenance protocol',
  pipeline: `${BELOW_PIPELINE} hosts protocol`,
  hosts: 'model catalog',
  protocol: 'model',
  wording: 'model',
  audit: 'model policy ledger protocol',
  service: `${BELOW_PIPELINE} pipeline hosts protocol audit`,
  cli: `${BELOW_PIPELINE} pipeline hosts protocol audit wording service`,
  extension: 'model protocol policy wording hosts',
  webview: 'model protocol',
};

/** These see the machine only through the interfaces in `model/`. */
const PURE = 'model catalog policy effects provenance intent gate'.split(' ');

const imports = importsOfSource();
const folderOf = (file) => file.split('/')[0];
const edges = [...imports].flatMap(([file, imported]) => imported.map((target) => ({ file, target })));

test('each folder imports only those below it', () => {
  const crossing = edges.filter(({ file, target }) => {
    const allowed = [folderOf(file), ...MAY_IMPORT[folderOf(file)].split(' ')];
    return imports.has(target) && !allowed.includes(folderOf(target));
  });
  expect(edges.length).toBeGreaterThan(1000);
  expect(crossing).toEqual([]);
});

test('the pure folders reach neither the disk nor the network', () => {
  const reaching = /^node:(fs|child_process|net|http|https|os)(\/|$)/;
  expect(edges.filter(({ file, target }) => PURE.includes(folderOf(file)) && reaching.test(target))).toEqual([]);
});

test('each type name has one meaning', () => {
  const declared = /^(?:export )?(?:abstract )?(?:interface|type|class) (\w+)/gm;
  const names = [...imports.keys()].flatMap((file) =>
    [...fs.readFileSync(`src/${file}`, 'utf8').matchAll(declared)].map(([, name]) => name),
  );
  expect(names).toContain('Effect');
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test('only the extension imports vscode', () => {
  expect(edges.filter(({ file, target }) => target === 'vscode' && folderOf(file) !== 'extension')).toEqual([]);
});

test('no files import each other in a circle, not even for types', () => {
  expect(circlesIn(imports)).toEqual([]);
  expect(circlesIn(new Map(Object.entries({ a: ['b'], b: ['c', 'zod'], c: ['a'], d: ['a'] })))).toEqual([
    ['a', 'b', 'c'],
  ]);
});
